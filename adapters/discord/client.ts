import {
  type APIApplication,
  ApplicationFlags,
  ChannelType,
  type Client,
  DiscordAPIError,
  REST,
  type RESTOptions,
  Routes,
} from "discord.js";
import { getErrorMessage, UserError } from "../../src/errors.js";

export const TIMEOUT_MS = 20_000;

export interface DiscordIdentity {
  applicationId: string;
  name: string;
  /** Whether the privileged Message Content intent is enabled. If it is not, requesting it closes the gateway. */
  hasMessageContentIntent: boolean;
  /** If set, Discord sends interactions to this URL instead of the gateway. */
  interactionsEndpoint?: string;
}

export function buildRestOptions(apiUrl: string): Partial<RESTOptions> {
  // discord.js keeps a queue per interaction token until the next sweep, which is hourly by default.
  return { api: apiUrl.replace(/\/+$/, ""), timeout: TIMEOUT_MS, handlerSweepInterval: 10_000 };
}

/** Creates a client that never retries, and throws on a rate limit instead of waiting. */
export function createRestClient(token: string, apiUrl: string): REST {
  return new REST({ ...buildRestOptions(apiUrl), retries: 0, rejectOnRateLimit: () => true }).setToken(token);
}

export async function fetchDiscordBotIdentity(rest: REST): Promise<DiscordIdentity> {
  const application = (await rest.get(Routes.currentApplication()).catch((error) => {
    throw new UserError(
      error instanceof DiscordAPIError
        ? `Discord refused DISCORD_TOKEN (${error.message}). Reset the token on the application's Bot page, and copy it.`
        : `Discord could not be reached (${getErrorMessage(error)}). Check the network and DISCORD_API_URL.`,
    );
  })) as APIApplication;
  const contentFlags = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;
  return {
    applicationId: application.id,
    name: application.name,
    hasMessageContentIntent: (application.flags & contentFlags) !== 0,
    interactionsEndpoint: application.interactions_endpoint_url ?? undefined,
  };
}

/** Returns Discord's error code, such as 10008 for an unknown message, or undefined for a transport error. */
export function getApiErrorCode(error: unknown): number | undefined {
  return error instanceof DiscordAPIError ? Number(error.code) : undefined;
}

/** Whether a message in a channel of this `type` can start a thread. */
export function canHaveThreads(type?: ChannelType): boolean {
  return type === ChannelType.GuildText || type === ChannelType.GuildAnnouncement;
}

/** Whether a channel of this `type` holds only posts, and no messages of its own. */
export function isForum(type?: ChannelType): boolean {
  return type === ChannelType.GuildForum || type === ChannelType.GuildMedia;
}

/**
 * Returns the ID by which the conversation knows `channel`. A public thread is part of its parent channel. A private
 * thread is not, or its requests would be posted outside it. Nor is a forum post, because a forum takes no messages.
 */
export function getConversationChannelId(
  client: Client,
  { id, type, parentId }: { id: string; type: ChannelType; parentId?: string | null },
): string {
  const isPublicThread = type === ChannelType.PublicThread || type === ChannelType.AnnouncementThread;
  return isPublicThread && parentId && !isForum(client.channels.cache.get(parentId)?.type) ? parentId : id;
}
