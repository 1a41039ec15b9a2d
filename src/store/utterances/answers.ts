import { STRING_LIST_JSON } from "../schemas.js";
import type { Store } from "../store.js";
import { ATTENTIVE_CLICK, type ClickAssessment } from "./careless-clicks.js";

export type Flag = "ambiguous" | "confusing";

export interface AnswerRecord {
  id: number;
  question: string;
  person: string;
  choice: string;
  alsoAccepts: string[];
  flag: Flag | null;
  expert: number;
  seconds: number | null;
  sameUtterance: number;
  sameExample: number;
  /** The bit set of `BLIND_STRATEGIES` that explain the person's clicks up to this one. */
  blindStrategies: number;
  at: number;
}

type AnswerRow = Omit<AnswerRecord, "alsoAccepts"> & { alsoAccepts: string };

/**
 * Appends `answer`. It supersedes the person's previous answer to the question and is returned, unless that one has a
 * later `at` or `assessment` is careless, in which case the result is undefined.
 */
export function appendAnswer(
  store: Store,
  answer: Omit<AnswerRecord, "id">,
  event: string | null,
  assessment: ClickAssessment = ATTENTIVE_CLICK,
): AnswerRecord | undefined {
  const { lastInsertRowid } = store.run(
    `INSERT INTO answers (question, person, choice, also_accepts, flag, expert, seconds, same_utterance, same_example, event, at,
       careless, position_log_ratio, size_log_ratio, blind_strategies)
     VALUES (@question, @person, @choice, @alsoAccepts, @flag, @expert, @seconds, @sameUtterance, @sameExample, @event, @at,
       @careless, @positionLogRatio, @sizeLogRatio, @blindStrategies)`,
    { ...answer, ...assessment, alsoAccepts: STRING_LIST_JSON.stringify(answer.alsoAccepts), event },
  );
  if (assessment.careless) return undefined;
  const { changes } = store.run(
    `INSERT INTO latest_answers (question, person, answer) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
     SET answer = excluded.answer WHERE (SELECT at FROM answers WHERE id = latest_answers.answer) <= ?`,
    answer.question,
    answer.person,
    lastInsertRowid,
    answer.at,
  );
  return changes > 0 ? { id: Number(lastInsertRowid), ...answer } : undefined;
}

export function findAnswerByEvent(store: Store, event: string): Pick<ClickAssessment, "careless"> | undefined {
  return store.get("SELECT careless FROM answers WHERE event = ?", event);
}

/** Returns each person's latest answer to each of the utterance's questions, oldest first. */
export function listLatestAnswers(store: Store, utterance: number): AnswerRecord[] {
  const rows = store.all<AnswerRow>(
    `SELECT a.id, a.question, a.person, choice, also_accepts AS alsoAccepts, flag, expert, seconds,
       same_utterance AS sameUtterance, same_example AS sameExample, blind_strategies AS blindStrategies, at
     FROM questions q JOIN latest_answers l ON l.question = q.id JOIN answers a ON a.id = l.answer
     WHERE q.utterance = ? ORDER BY a.id`,
    utterance,
  );
  return rows.map((row) => ({ ...row, alsoAccepts: STRING_LIST_JSON.parse(row.alsoAccepts) }));
}

export interface LastAnswer extends ClickAssessment {
  question: string;
  choice: string;
  utterance: number;
  exampleKey: number;
  blindStrategies: number;
  at: number;
}

export function findLastAnswerByPerson(store: Store, person: string): LastAnswer | undefined {
  return store.get(
    `SELECT question, choice, utterance, example_key AS exampleKey, at, careless, blind_strategies AS blindStrategies,
       position_log_ratio AS positionLogRatio, size_log_ratio AS sizeLogRatio
     FROM answers JOIN questions ON questions.id = question
     WHERE person = ? ORDER BY answers.id DESC LIMIT 1`,
    person,
  );
}

export function findLatestChoice(store: Store, question: string, person: string): string | undefined {
  const sql = "SELECT choice FROM latest_answers l JOIN answers ON id = answer WHERE l.question = ? AND l.person = ?";
  return store.get<{ choice: string }>(sql, question, person)?.choice;
}

export function findAnswerAuthor(store: Store, answerId: number): string | undefined {
  return store.get<{ person: string }>("SELECT person FROM answers WHERE id = ?", answerId)?.person;
}

export function getLastAnswerId(store: Store): number {
  return store.get<{ id: number | null }>("SELECT max(id) AS id FROM answers")?.id ?? 0;
}

export function listAnsweredUtterances(store: Store): number[] {
  const rows = store.all<{ seq: number }>(
    `SELECT seq FROM utterances WHERE NOT discarded AND status NOT IN ('stale', 'failed') AND EXISTS (
       SELECT 1 FROM questions JOIN latest_answers ON question = questions.id WHERE utterance = seq)`,
  );
  return rows.map(({ seq }) => seq);
}

export function listAnswerTotals(store: Store): { person: string; answers: number; seconds: number }[] {
  return store.all(
    `SELECT l.person, count(*) AS answers, total(seconds) AS seconds
     FROM latest_answers l JOIN answers ON id = answer GROUP BY l.person ORDER BY l.person`,
  );
}
