import { once } from "node:events";
import { Client, Events, GatewayDispatchEvents, GatewayIntentBits as Intent, Options, Status } from "discord.js";
import { UserError } from "../../src/errors.js";
import type { ChatSettings } from "../cli/settings/chat.js";
import type { AdapterHost, PlatformConnection } from "../platform.js";
import { isProxyEnabled } from "../proxy.js";
import { buildRestOptions, createRestClient, fetchDiscordBotIdentity } from "./client.js";
import { routeWebSocketsThroughGlobalAgents } from "./gateway-proxy.js";
import { fetchRepliesSince, fetchReply } from "./incoming/history.js";
import { forwardInteractions } from "./incoming/interactions.js";
import { forwardMessages } from "./incoming/messages.js";
import { ServerResolver } from "./incoming/server-resolver.js";
import { DiscordPort } from "./port.js";
import { buildInviteUrl, NO_SERVERS_MESSAGE, registerCommands } from "./setup.js";

/** The events that can change who may read a channel. A new session replays none, and starts with `GuildCreate`. */
const ACCESS_EVENTS = [
  GatewayDispatchEvents.GuildCreate,
  GatewayDispatchEvents.GuildRoleUpdate,
  GatewayDispatchEvents.ChannelUpdate,
];

export async function openConnection(settings: ChatSettings, host: AdapterHost): Promise<PlatformConnection> {
  const { DISCORD_TOKEN: token = "", DISCORD_API_URL: apiUrl, DISCORD_SERVERS: servers } = settings;
  const rest = createRestClient(token, apiUrl);
  const { applicationId, hasMessageContentIntent } = await fetchDiscordBotIdentity(rest);
  const invite = buildInviteUrl(applicationId);
  if (servers.length === 0) throw new UserError(`${NO_SERVERS_MESSAGE} Add the bot to the server with ${invite}`);
  host.log.info({ invite, readsMessages: hasMessageContentIntent }, "The invite link adds the bot to a server");

  if (isProxyEnabled()) routeWebSocketsThroughGlobalAgents();
  const client = new Client({
    intents: [
      Intent.Guilds,
      Intent.GuildMessages,
      Intent.DirectMessages,
      ...(hasMessageContentIntent ? [Intent.MessageContent] : []),
    ],
    // This client mostly sends interaction responses, which are exempt from Discord's global rate limit.
    rest: { ...buildRestOptions(apiUrl), globalRequestsPerSecond: Number.POSITIVE_INFINITY },
    // These caches are never read, and would grow with every user and message.
    makeCache: Options.cacheWithLimits({ MessageManager: 0, UserManager: 0, GuildMemberManager: 0 }),
  });
  client.on(Events.Error, (err) => host.log.error({ err }, "The Discord client failed"));
  client.on(Events.ShardError, (err) => host.log.warn({ err }, "The Discord gateway failed"));
  client.on(Events.ShardDisconnect, ({ code }) =>
    host.fail(new UserError(`Discord closed the gateway for good (code ${code}). Run apel doctor to see why.`)),
  );
  // Fires for each server at login, and when the bot is added to a server.
  client.ws.on(GatewayDispatchEvents.GuildCreate, ({ id }: { id: string }) => {
    if (servers.includes(id)) host.trackTask(registerCommands(client.rest, applicationId, id));
    else host.log.warn({ server: id }, "The bot is in a server outside DISCORD_SERVERS, and refuses everyone there");
  });

  const reader = { client, hasMessageContentIntent, servers: new ServerResolver(client.rest, servers) };
  return {
    port: new DiscordPort(rest),
    workspaces: servers,
    async listen(conversation) {
      forwardInteractions(reader, conversation, host);
      forwardMessages(reader, conversation, host);
      for (const event of ACCESS_EVENTS)
        client.ws.on(event, () => host.trackTask(Promise.try(() => conversation.handleAccessChange())));
      client.ws.on(GatewayDispatchEvents.ThreadDelete, ({ id }: { id: string }) =>
        conversation.handleThreadDeletion(id),
      );
      await Promise.all([once(client, Events.ClientReady), client.login(token)]);
    },
    isConnected: () => client.isReady() && client.ws.shards.every(({ status }) => status === Status.Ready),
    fetchReplies: (thread, since) => fetchRepliesSince(rest, reader, thread, since),
    fetchReply: (location) => fetchReply(rest, reader, location),
    close: () => client.destroy(),
  };
}
