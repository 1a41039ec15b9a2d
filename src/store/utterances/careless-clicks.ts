import { unique } from "../../collections.js";
import type { Store } from "../store.js";

/** Choosing an option for being the first, or the largest. */
export const CLICK_PATTERNS = ["position", "size"] as const;
export type ClickPattern = (typeof CLICK_PATTERNS)[number];

export type CarelessKind = "too-fast" | ClickPattern;

/** The result of the carelessness test that is stored with each answer. */
export interface ClickAssessment extends Record<`${ClickPattern}LogRatio`, number> {
  /** Null if the answer counts. */
  careless: CarelessKind | null;
}

/** An answer that counts, and ends its author's runs. */
export const ATTENTIVE_CLICK: ClickAssessment = { careless: null, positionLogRatio: 0, sizeLogRatio: 0 };

/** Selects the answers of `@person` since they last broke `pattern`. */
function buildClickSequenceCondition(pattern: ClickPattern): string {
  return `person = @person AND id > coalesce(
    (SELECT id FROM answers WHERE person = @person AND ${pattern}_log_ratio = 0 ORDER BY id DESC LIMIT 1), 0)`;
}

/** Whether `person` has ever read a card and chosen against `pattern`. */
export function hasBrokenClickPattern(store: Store, person: string, pattern: ClickPattern): boolean {
  const sql = `SELECT 1 FROM answers WHERE person = ? AND ${pattern}_log_ratio = 0 AND careless IS NOT 'too-fast' LIMIT 1`;
  return store.get(sql, person) !== undefined;
}

const RETURNING_UTTERANCE =
  "RETURNING id, question, (SELECT utterance FROM questions WHERE questions.id = question) AS utterance";

interface RunAnswer {
  id: number;
  question: string;
  utterance: number;
}

/** Marks the current run of `person` as careless. Returns the utterances that lose an answer. */
export function discardCarelessClickSequence(store: Store, person: string, pattern: ClickPattern): number[] {
  const answers = store.all<RunAnswer>(
    `UPDATE answers SET careless = @pattern WHERE ${buildClickSequenceCondition(pattern)} AND careless IS NULL ${RETURNING_UTTERANCE}`,
    { person, pattern },
  );
  for (const { question } of answers)
    store.run("DELETE FROM latest_answers WHERE question = ? AND person = ?", question, person);
  return unique(answers.map(({ utterance }) => utterance));
}

/** Reverses `discardCarelessClickSequence`, except for the answer to `skippedQuestion`. Returns the utterances that regain an answer. */
export function restoreCarelessClickSequence(
  store: Store,
  person: string,
  pattern: ClickPattern,
  skippedQuestion: string,
): number[] {
  const answers = store.all<RunAnswer>(
    `UPDATE answers SET careless = NULL
     WHERE ${buildClickSequenceCondition(pattern)} AND careless != 'too-fast' AND question != @skippedQuestion ${RETURNING_UTTERANCE}`,
    { person, skippedQuestion },
  );
  for (const { id, question } of answers)
    store.run("REPLACE INTO latest_answers (question, person, answer) VALUES (?, ?, ?)", question, person, id);
  return unique(answers.map(({ utterance }) => utterance));
}

/** Counts the careless clicks of `person` on those of the utterance's questions that they have not answered since. */
export function countCarelessClicks(store: Store, person: string, utterance: number): number {
  const sql = `SELECT count(*) AS count FROM questions q CROSS JOIN answers a ON a.question = q.id
    WHERE q.utterance = ? AND a.person = ? AND careless IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM latest_answers l WHERE l.question = q.id AND l.person = a.person AND answer > a.id)`;
  return store.get<{ count: number }>(sql, utterance, person)?.count ?? 0;
}
