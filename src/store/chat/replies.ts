import type { Store } from "../store.js";

/** How long a reply's version is kept. Slack stops redelivering an event after five minutes. */
const RETENTION_MS = 3_600_000;

/** The version recorded for a deleted reply. It is greater than the version of any edit. */
export const DELETED_REPLY_VERSION = Number.MAX_SAFE_INTEGER;

/** Records `version` for reply `id`. Returns false, without recording it, if a newer version is already stored. */
export function tryRecordReplyVersion(store: Store, id: string, version: number, now: number): boolean {
  // After an outage, the replies from just before it are fetched again and must be recognized as duplicates.
  const oldestCursor = store.get<{ until: number | null }>("SELECT min(until) AS until FROM chat_heard")?.until ?? now;
  store.run("DELETE FROM chat_replies WHERE seen_at < ?", oldestCursor - RETENTION_MS);
  const { changes } = store.run(
    `INSERT INTO chat_replies VALUES (@id, @version, @now)
     ON CONFLICT DO UPDATE SET version = @version, seen_at = @now WHERE version <= @version`,
    { id, version, now },
  );
  return changes > 0;
}

export function isKnownReply(store: Store, id: string, version: number): boolean {
  return store.get("SELECT 1 FROM chat_replies WHERE id = ? AND version >= ?", id, version) !== undefined;
}

/** Returns the time up to which the platform's replies have been stored. */
export function getReplyCursor(store: Store, platform: string): number | undefined {
  return store.get<{ until: number }>("SELECT until FROM chat_heard WHERE platform = ?", platform)?.until;
}

export function setReplyCursor(store: Store, platform: string, until: number): void {
  store.run("INSERT OR REPLACE INTO chat_heard VALUES (?, ?)", platform, until);
}

/** The chat message that an explanation was read from, and the time of that version. */
export interface ReplyLocation {
  channel: string;
  parentMessage: string;
  message: string;
  writtenAt: number;
}

/** The location is deleted with its explanation. */
export function saveReplyLocation(store: Store, platform: string, explanation: string, reply: ReplyLocation): void {
  store.run(
    "REPLACE INTO chat_reply_locations VALUES (?, ?, ?, ?, ?, ?)",
    ...[explanation, platform, reply.channel, reply.parentMessage, reply.message, reply.writtenAt],
  );
}

/** Returns the newest first. */
export function listReplyLocations(store: Store, platform: string): ReplyLocation[] {
  return store.all(
    `SELECT channel, parent_message AS parentMessage, message, written_at AS writtenAt FROM chat_reply_locations
     WHERE platform = ? ORDER BY written_at DESC`,
    platform,
  );
}
