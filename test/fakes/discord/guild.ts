// Fixtures for one Discord guild (server) and its bot, in the API's payload formats.
export const TOKEN = "stand-in.discord.token";
export const BOT = { id: "100000000000000001", username: "apel", discriminator: "0", bot: true };
export const GUILD_ID = "200000000000000001";
export const EXTERNAL_GUILD_ID = "200000000000000002";
export const CHANNEL_IDS: [string, string] = ["300000000000000001", "300000000000000002"];
/** A channel in which the bot lacks the Send Messages permission. */
export const READ_ONLY_CHANNEL_ID = "300000000000000003";
export const EXTERNAL_CHANNEL_ID = "300000000000000004";
export const FORUM_CHANNEL_ID = "300000000000000005";
/** A channel that @everyone may not view. */
export const PRIVATE_CHANNEL_ID = "300000000000000006";
export const GUILD_CHANNEL_IDS = [...CHANNEL_IDS, READ_ONLY_CHANNEL_ID, FORUM_CHANNEL_ID, PRIVATE_CHANNEL_ID];
export const MESSAGE_CONTENT_INTENT = 1 << 15;
export const DIRECT_MESSAGES_INTENT = 1 << 12;
/** A direct message's ID is its user's, with this first digit. */
export const DIRECT_CHANNEL_PREFIX = "5";
export const PERMISSIONS = "309237746688";

const DISCORD_EPOCH_MS = 1_420_070_400_000;
const VIEW_CHANNEL = "1024";
const SEND_MESSAGES = "2048";
const PERMISSION_OVERWRITES: Record<string, object[]> = {
  [READ_ONLY_CHANNEL_ID]: [{ id: GUILD_ID, type: 0, allow: "0", deny: SEND_MESSAGES }],
  [PRIVATE_CHANNEL_ID]: [
    { id: GUILD_ID, type: 0, allow: "0", deny: VIEW_CHANNEL },
    { id: BOT.id, type: 1, allow: VIEW_CHANNEL, deny: "0" },
  ],
};

export interface FakeThread {
  id: string;
  parent: string;
  archived: boolean;
  locked: boolean;
  isPrivate?: boolean;
  name?: string;
}

let lastTimestampMs = 0;

/** Each ID's timestamp is at least 1 ms after the previous one, so that events are strictly ordered. */
export function generateSnowflake(): string {
  lastTimestampMs = Math.max(Date.now(), lastTimestampMs + 1);
  return `${BigInt(lastTimestampMs - DISCORD_EPOCH_MS) << 22n}`;
}

export function getSnowflakeTime(id: string): string {
  return new Date(Number(BigInt(id) >> 22n) + DISCORD_EPOCH_MS).toISOString();
}

export function buildChannelPayload(id: string): object {
  const guild_id = id === EXTERNAL_CHANNEL_ID ? EXTERNAL_GUILD_ID : GUILD_ID;
  return {
    id,
    type: id === FORUM_CHANNEL_ID ? 15 : 0,
    guild_id,
    name: `channel-${id.at(-1)}`,
    permission_overwrites: PERMISSION_OVERWRITES[id] ?? [],
  };
}

export function buildThreadPayload({ id, parent, archived, locked, isPrivate, name = "thread" }: FakeThread): object {
  const thread_metadata = { archived, locked, auto_archive_duration: 1440, archive_timestamp: getSnowflakeTime(id) };
  return { id, type: isPrivate ? 12 : 11, guild_id: GUILD_ID, parent_id: parent, name, thread_metadata };
}

export function buildRolePayloads(guildId: string): object[] {
  return [{ id: guildId, name: "@everyone", permissions: PERMISSIONS, colors: { primary_color: 0 } }];
}

export function buildGuildPayload(id: string): object {
  const channels = id === GUILD_ID ? GUILD_CHANNEL_IDS : [EXTERNAL_CHANNEL_ID];
  const name = id === GUILD_ID ? "Shop" : "Strangers";
  return {
    id,
    name,
    permissions: PERMISSIONS,
    roles: buildRolePayloads(id),
    channels: channels.map(buildChannelPayload),
    members: [],
  };
}
