import type { Store } from "../store.js";
import type { ChatChannel } from "./channels.js";

/** A cron pattern, and the IANA time zone in which it is read. */
export interface Recurrence {
  pattern: string;
  timeZone: string;
}

export interface Schedule extends ChatChannel, Recurrence {
  id: number;
  utterance: string;
  /** Who made it. Null once that person is forgotten. */
  person: string | null;
  nextRunAt: number;
}

const COLUMNS = "id, platform, channel, utterance, person, pattern, time_zone AS timeZone, next_run_at AS nextRunAt";

export function insertSchedule(store: Store, schedule: Omit<Schedule, "id">): Schedule {
  const sql = `INSERT INTO chat_schedules VALUES (NULL, @platform, @channel, @utterance, @person, @pattern, @timeZone, @nextRunAt)
    RETURNING ${COLUMNS}`;
  return store.get(sql, schedule) as Schedule;
}

export function findSchedule(store: Store, id: number): Schedule | undefined {
  return store.get(`SELECT ${COLUMNS} FROM chat_schedules WHERE id = ?`, id);
}

export function listChannelSchedules(store: Store, { platform, channel }: ChatChannel): Schedule[] {
  const sql = `SELECT ${COLUMNS} FROM chat_schedules WHERE platform = ? AND channel = ? ORDER BY id`;
  return store.all(sql, platform, channel);
}

export function listDueSchedules(store: Store, platform: string, now: number): Schedule[] {
  return store.all(`SELECT ${COLUMNS} FROM chat_schedules WHERE platform = ? AND next_run_at <= ?`, platform, now);
}

/** Also stores `utterance`. Returns false if the schedule was canceled, or another process has advanced it meanwhile. */
export function tryAdvanceSchedule(
  store: Store,
  { id, utterance, nextRunAt }: Schedule,
  newNextRunAt: number,
): boolean {
  const sql = "UPDATE chat_schedules SET utterance = ?, next_run_at = ? WHERE id = ? AND next_run_at = ?";
  return store.run(sql, utterance, newNextRunAt, id, nextRunAt).changes > 0;
}

export function deleteSchedule(store: Store, id: number): void {
  store.run("DELETE FROM chat_schedules WHERE id = ?", id);
}
