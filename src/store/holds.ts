import type { Store } from "./store.js";

/**
 * Reserves `question` for `person`, replacing their previous hold. Holding the same question again keeps the start
 * time, unless that is before `expiredBefore`.
 */
export function placeQuestionHold(
  store: Store,
  person: string,
  question: string,
  now: number,
  expiredBefore: number,
): void {
  store.run(
    `INSERT INTO holds (person, question, since) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
     SET question = excluded.question, since = excluded.since WHERE question != excluded.question OR since < ?`,
    person,
    question,
    now,
    expiredBefore,
  );
}

export function findQuestionHoldStartTime(store: Store, person: string, question: string): number | undefined {
  const sql = "SELECT since FROM holds WHERE person = ? AND question = ?";
  return store.get<{ since: number }>(sql, person, question)?.since;
}

export function releaseQuestionHold(store: Store, person: string, question: string): void {
  store.run("DELETE FROM holds WHERE person = ? AND question = ?", person, question);
}

export function listQuestionHolds(
  store: Store,
  utterance: number,
  since: number,
): { person: string; question: string }[] {
  return store.all(
    "SELECT person, question FROM questions JOIN holds ON question = id WHERE utterance = ? AND since >= ?",
    utterance,
    since,
  );
}

export function deleteHoldByPerson(store: Store, person: string): void {
  store.run("DELETE FROM holds WHERE person = ?", person);
}
