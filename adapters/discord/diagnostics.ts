import {
  type APIGuildChannel,
  type APIGuildMember,
  type APIRole,
  type APIUser,
  type ChannelType,
  PermissionsBitField,
  type REST,
  type RESTGetAPICurrentUserGuildsResult,
  Routes,
} from "discord.js";
import type { ChatSettings } from "../cli/settings/chat.js";
import type { DoctorFinding } from "../platform.js";
import { createRestClient, fetchDiscordBotIdentity, getApiErrorCode, isForum } from "./client.js";
import { buildInviteUrl, NO_SERVERS_MESSAGE, REQUIRED_PERMISSIONS } from "./setup.js";

type GuildTextChannel = APIGuildChannel<ChannelType.GuildText>;

/** Checks the Discord setup without posting or opening a socket. Throws an error that prevents the remaining checks. */
export async function* runDiscordDiagnostics(settings: ChatSettings): AsyncGenerator<DoctorFinding> {
  const { DISCORD_TOKEN: token = "", DISCORD_SERVERS: servers, DISCORD_CHANNEL: channel } = settings;
  const rest = createRestClient(token, settings.DISCORD_API_URL);
  const { applicationId, name, hasMessageContentIntent, interactionsEndpoint } = await fetchDiscordBotIdentity(rest);
  const inviteRemedy = `Add the bot with ${buildInviteUrl(applicationId)}`;
  yield { level: "ok", text: `The token belongs to the application ${name}.` };

  if (interactionsEndpoint) {
    const remedy = "Clear the Interactions Endpoint URL on the application's General Information page.";
    yield { level: "fault", text: "Discord sends commands and clicks to a web address, not to the bot.", remedy };
  }
  yield hasMessageContentIntent
    ? { level: "ok", text: "The Message Content intent is on, so every reply under a card can be read." }
    : {
        level: "note",
        text: "The Message Content intent is off, so only replies that mention the bot can be read.",
        remedy: "To read them all, switch it on under Bot, Privileged Gateway Intents, and restart.",
      };

  const joinedServers = (await rest.get(Routes.userGuilds())) as RESTGetAPICurrentUserGuildsResult;
  if (servers.length === 0) {
    const names = joinedServers.map((server) => `${server.name} (${server.id})`).join(", ");
    yield { level: "fault", text: NO_SERVERS_MESSAGE, remedy: names ? `The bot is in ${names}.` : inviteRemedy };
  }
  for (const id of servers) {
    const server = joinedServers.find((joinedServer) => joinedServer.id === id);
    yield server
      ? checkPermissions(BigInt(server.permissions), `the server ${server.name}`, inviteRemedy)
      : { level: "fault", text: `The bot is not in the server ${id}.`, remedy: inviteRemedy };
  }
  if (channel) yield await checkDiscordChannelAccess(rest, channel, servers);
}

async function checkDiscordChannelAccess(rest: REST, id: string, servers: string[]): Promise<DoctorFinding> {
  const channel = (await rest.get(Routes.channel(id)).catch((error) => {
    if (getApiErrorCode(error) === undefined) throw error;
  })) as GuildTextChannel | undefined;
  if (!channel?.guild_id || !servers.includes(channel.guild_id)) {
    return {
      level: "fault",
      text: `The bot sees no channel ${id} in DISCORD_SERVERS.`,
      remedy: "Add the bot in the channel's permissions, or correct DISCORD_CHANNEL.",
    };
  }
  if (isForum(channel.type)) {
    const text = `#${channel.name} is a forum, which takes no messages.`;
    return { level: "fault", text, remedy: "Set DISCORD_CHANNEL to a text channel." };
  }
  const granted = await computeChannelPermissions(rest, channel, channel.guild_id);
  return checkPermissions(
    granted,
    `the channel #${channel.name}`,
    "Allow them for the bot in the channel's permissions.",
  );
}

/**
 * Applies Discord's order: role permissions, then the channel's overwrites for @everyone, for roles and for the member.
 */
async function computeChannelPermissions(rest: REST, channel: GuildTextChannel, serverId: string): Promise<bigint> {
  const bot = (await rest.get(Routes.user())) as APIUser;
  const { roles } = (await rest.get(Routes.guildMember(serverId, bot.id))) as APIGuildMember;
  const serverRoles = (await rest.get(Routes.guildRoles(serverId))) as APIRole[];
  const combineBitfields = (bitfields: string[]): bigint =>
    bitfields.reduce((total, bitfield) => total | BigInt(bitfield), 0n);
  let granted = combineBitfields(
    serverRoles.filter(({ id }) => id === serverId || roles.includes(id)).map((role) => role.permissions),
  );
  for (const subjectIds of [[serverId], roles, [bot.id]]) {
    const overwrites = channel.permission_overwrites?.filter(({ id }) => subjectIds.includes(id)) ?? [];
    granted =
      (granted & ~combineBitfields(overwrites.map(({ deny }) => deny))) |
      combineBitfields(overwrites.map(({ allow }) => allow));
  }
  return granted;
}

function checkPermissions(granted: bigint, location: string, remedy: string): DoctorFinding {
  const missing = new PermissionsBitField(granted).missing(REQUIRED_PERMISSIONS);
  return missing.length === 0
    ? { level: "ok", text: `The bot has every permission that it needs in ${location}.` }
    : { level: "fault", text: `In ${location}, the bot lacks the permissions ${missing.join(", ")}.`, remedy };
}
