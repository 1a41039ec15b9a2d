import type { Store } from "../store.js";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** Per-person chat state other than answers: muting, last activity and the daily request count. */
export class ChatPeople {
  constructor(readonly store: Store) {}

  isMuted(person: string): boolean {
    return this.store.get("SELECT 1 FROM chat_people WHERE person = ? AND muted", person) !== undefined;
  }

  setMuted(person: string, muted: boolean): void {
    const sql =
      "INSERT INTO chat_people (person, muted) VALUES (?, ?) ON CONFLICT DO UPDATE SET muted = excluded.muted";
    this.store.run(sql, person, Number(muted));
  }

  /** Only reminders read this, so it is written at most once an hour and without fsync. */
  recordAnswerActivity(person: string, channel: string, now: number): void {
    const recentSql = "SELECT 1 FROM chat_people WHERE person = ? AND answered_in = ? AND answered_at > ?";
    if (this.store.get(recentSql, person, channel, now - HOUR_MS)) return;
    const upsertSql = `INSERT INTO chat_people (person, answered_in, answered_at) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET answered_in = excluded.answered_in, answered_at = excluded.answered_at`;
    this.store.derivedTransaction(() => this.store.run(upsertSql, person, channel, now));
  }

  /** Returns the unmuted people whose last answer was in `channel`, most recent first. */
  listRecentAnnotators(channel: string): string[] {
    const sql = "SELECT person FROM chat_people WHERE answered_in = ? AND NOT muted ORDER BY answered_at DESC, person";
    return this.store.all<{ person: string }>(sql, channel).map(({ person }) => person);
  }

  /** Counts one request. Returns false instead if `person` has already made `maxRequests` since midnight UTC. */
  tryConsumeRequestQuota(person: string, maxRequests: number, now: number): boolean {
    const { changes } = this.store.run(
      `INSERT INTO chat_people (person, request_day, requests) VALUES (@person, @day, 1)
       ON CONFLICT DO UPDATE SET requests = iif(request_day IS @day, requests + 1, 1), request_day = @day
       WHERE request_day IS NOT @day OR requests < @maxRequests`,
      { person, maxRequests, day: Math.floor(now / DAY_MS) },
    );
    return changes > 0;
  }
}
