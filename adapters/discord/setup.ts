import {
  ApplicationCommandOptionType,
  PermissionsBitField,
  type REST,
  type RESTPostAPIChatInputApplicationCommandsJSONBody,
  Routes,
} from "discord.js";
import { listSlashSubcommands } from "../../src/conversation/routing/command-list.js";

export const REQUIRED_PERMISSIONS: Readonly<PermissionsBitField> = new PermissionsBitField([
  "ViewChannel",
  "SendMessages",
  "AttachFiles",
  "ReadMessageHistory",
  "CreatePublicThreads",
  "SendMessagesInThreads",
]).freeze();

export function buildInviteUrl(applicationId: string): string {
  const query = new URLSearchParams({
    client_id: applicationId,
    scope: "bot applications.commands",
    permissions: `${REQUIRED_PERMISSIONS.bitfield}`,
  });
  return `https://discord.com/oauth2/authorize?${query}`;
}

/**
 * Registers /apel in `serverId` only, so that other servers that add the bot never see it. Unchanged commands use no
 * quota.
 */
export async function registerCommands(rest: REST, applicationId: string, serverId: string): Promise<void> {
  const command: RESTPostAPIChatInputApplicationCommandsJSONBody = {
    name: "apel",
    description: "Ask for a query, or help to verify one",
    options: listSlashSubcommands().map(({ name, description, argument }) => ({
      type: ApplicationCommandOptionType.Subcommand,
      name,
      description,
      options: argument ? [{ type: ApplicationCommandOptionType.String, ...argument }] : [],
    })),
  };
  await rest.put(Routes.applicationGuildCommands(applicationId, serverId), { body: [command] });
}

export const NO_SERVERS_MESSAGE =
  "DISCORD_SERVERS is not set, so everybody would be refused. Set it to your server's ID (right-click the server, Copy Server ID).";
