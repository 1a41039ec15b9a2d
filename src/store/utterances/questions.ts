import type { Example, QuestionContent } from "../../domains/domain.js";
import { hashText } from "../../hash.js";
import { QUESTION_CONTENT_JSON } from "../schemas.js";
import type { Store } from "../store.js";

export interface QuestionRecord {
  id: string;
  utterance: number;
  /** Equal for questions on the same example. */
  exampleKey: number;
  score: number;
  offered: number;
  withdrawn: number;
  content: QuestionContent;
}

const COLUMNS = "id, utterance, example_key AS exampleKey, score, offered, withdrawn";

export function computeExampleKey(source: string, example: Example): number {
  return hashText(JSON.stringify(example), hashText(source));
}

/** `index` is the question's position within its utterance, and its index in each `Candidate.fits`. */
export function insertQuestion(
  store: Store,
  utterance: { seq: number; source: string },
  index: number,
  content: QuestionContent,
): string {
  const id = `q${utterance.seq}-${index + 1}`;
  store.run(
    "INSERT INTO questions (id, utterance, number, example_key) VALUES (?, ?, ?, ?)",
    id,
    utterance.seq,
    index,
    computeExampleKey(utterance.source, content.example),
  );
  store.run(
    "INSERT INTO question_contents (question, content) VALUES (?, ?)",
    id,
    QUESTION_CONTENT_JSON.stringify(content),
  );
  return id;
}

function readQuestionContent(store: Store, id: string): QuestionContent {
  const row = store.get("SELECT content FROM question_contents WHERE question = ?", id) as { content: string };
  return QUESTION_CONTENT_JSON.parse(row.content);
}

/** The contents of `cachedQuestions` are reused instead of being read again. */
export function listQuestions(
  store: Store,
  utterance: number,
  cachedQuestions: QuestionRecord[] = [],
): QuestionRecord[] {
  return store
    .all<Omit<QuestionRecord, "content">>(
      `SELECT ${COLUMNS} FROM questions WHERE utterance = ? ORDER BY number`,
      utterance,
    )
    .map((row, index) => {
      const cached = cachedQuestions[index];
      return {
        ...row,
        content: cached?.exampleKey === row.exampleKey ? cached.content : readQuestionContent(store, row.id),
      };
    });
}

export function findQuestion(store: Store, id: string): Omit<QuestionRecord, "content"> | undefined {
  return store.get(`SELECT ${COLUMNS} FROM questions WHERE id = ?`, id);
}

/** Returns undefined if question `id` is unknown or withdrawn. */
export function findUtteranceOfQuestion(store: Store, id: string): { id: string; source: string } | undefined {
  const sql =
    "SELECT u.id, source FROM questions q JOIN utterances u ON seq = utterance WHERE q.id = ? AND NOT withdrawn";
  return store.get(sql, id);
}

export function setQuestionScore(store: Store, id: string, score: number): void {
  store.run("UPDATE questions SET score = ? WHERE id = ?", score, id);
}

export function setQuestionOfferedFlag(store: Store, id: string): void {
  store.run("UPDATE questions SET offered = 1 WHERE id = ? AND NOT offered", id);
}

export function clearOfferedQuestionFlags(store: Store, utterance: number): void {
  store.run("UPDATE questions SET offered = 0 WHERE utterance = ?", utterance);
}

/** Lists the source's questions that copied values of `columns`. `index` is the position within the utterance. */
export function listQuestionsCopyingColumns(
  store: Store,
  source: string,
  columns: string[],
): { id: string; utterance: number; index: number }[] {
  if (columns.length === 0) return [];
  return store.all(
    `SELECT id, utterance, number AS "index" FROM questions
     WHERE utterance IN (SELECT seq FROM utterances WHERE source = ?) AND EXISTS (
       SELECT 1 FROM question_contents, json_each(content, '$.copied') AS copied
       WHERE question = questions.id AND lower(copied.value) IN (SELECT lower(value) FROM json_each(?)))`,
    source,
    JSON.stringify(columns),
  );
}

/** Withdraws a question and replaces its content. The text of its explanations is erased, since it may quote values. */
export function withdrawAndRedactQuestion(store: Store, id: string, remainingContent: QuestionContent): void {
  // The new `example_key` makes every process read the content again.
  store.run("UPDATE questions SET withdrawn = 1, score = 0, example_key = 0 WHERE id = ?", id);
  store.run(
    "UPDATE question_contents SET content = ? WHERE question = ?",
    QUESTION_CONTENT_JSON.stringify(remainingContent),
    id,
  );
  store.run("UPDATE explanations SET text = '', unread = 0 WHERE question = ?", id);
}

const RECENT_QUESTION_LIMIT = 50;

/** Returns the examples that the source's other utterances are currently asking about, newest first. */
export function listOtherUtterancesOpenExamples(
  store: Store,
  utterance: { seq: number; source: string },
  limit: number,
): Example[] {
  const rows = store.all<{ id: string }>(
    `SELECT recent.id FROM (SELECT rowid AS position, * FROM questions ORDER BY rowid DESC LIMIT ${RECENT_QUESTION_LIMIT}) AS recent
     JOIN utterances ON seq = recent.utterance WHERE source = ? AND seq != ? AND score > 0
     GROUP BY example_key ORDER BY max(position) DESC LIMIT +?`,
    utterance.source,
    utterance.seq,
    limit,
  );
  return rows.map(({ id }) => readQuestionContent(store, id).example);
}
