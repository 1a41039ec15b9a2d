import { z } from "zod";
import { createJsonCodec } from "../../json-codec.js";
import type { Store } from "../store.js";

export interface ChatChannel {
  platform: string;
  channel: string;
}

/** The `origin` of an utterance that was submitted in chat. */
export interface ChatOrigin extends ChatChannel {
  /** True if the utterance was uploaded in a file; its card is then queued behind `maxOpenCards`. */
  bulk?: boolean;
}

const chatOriginSchema = z.object({ platform: z.string(), channel: z.string(), bulk: z.boolean().optional() });

export const CHAT_ORIGIN_JSON = createJsonCodec<ChatOrigin>()(chatOriginSchema);

/** Returns undefined for any other `origin`, since the library's callers may attach arbitrary data. */
export function parseChatOrigin(origin: unknown): ChatOrigin | undefined {
  return origin === undefined ? undefined : chatOriginSchema.safeParse(origin).data;
}

/** Returns the value of the `channel` column for an utterance that was submitted in this channel. */
export function getChannelKey({ platform, channel }: ChatChannel): string {
  return `${platform}:${channel}`;
}

/** True for a row of `utterances` unless it was submitted in a private channel other than `@visibleIn`. */
export const VISIBLE_IN_CHANNEL_SQL =
  "(channel IS NULL OR channel = @visibleIn OR channel IN (SELECT channel FROM chat_public_channels))";

export function isUtteranceVisibleIn(store: Store, id: string, visibleIn: string): boolean {
  const sql = `SELECT 1 FROM utterances WHERE id = @id AND ${VISIBLE_IN_CHANNEL_SQL}`;
  return store.get(sql, { id, visibleIn }) !== undefined;
}

/** Returns the ids of the channels of `platform` in which utterances were submitted. */
export function listOriginChannels(store: Store, platform: string): string[] {
  const prefix = getChannelKey({ platform, channel: "" });
  return store
    .all<{ channel: string }>("SELECT DISTINCT channel FROM utterances WHERE channel GLOB ?", `${prefix}*`)
    .map(({ channel }) => channel.slice(prefix.length));
}

export function listPublicChannelKeys(store: Store): string[] {
  return store
    .all<{ channel: string }>("SELECT channel FROM chat_public_channels ORDER BY channel")
    .map(({ channel }) => channel);
}

export function setChannelPublic(store: Store, channel: ChatChannel, isPublic: boolean): void {
  store.run(
    isPublic
      ? "INSERT OR IGNORE INTO chat_public_channels VALUES (?)"
      : "DELETE FROM chat_public_channels WHERE channel = ?",
    getChannelKey(channel),
  );
}

/** Records that `channel` is a direct message between one person and the bot. */
export function recordDirectChannel(store: Store, channel: ChatChannel): void {
  store.run("INSERT OR IGNORE INTO chat_direct_channels VALUES (?)", getChannelKey(channel));
}

export function isDirectChannel(store: Store, channel: ChatChannel): boolean {
  return store.get("SELECT 1 FROM chat_direct_channels WHERE channel = ?", getChannelKey(channel)) !== undefined;
}
