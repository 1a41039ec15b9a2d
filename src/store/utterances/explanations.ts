import type { Interpretation } from "../../proposer/proposer.js";
import { INTERPRETATION_JSON } from "../schemas.js";
import type { Store } from "../store.js";

export interface ExplanationRecord {
  id: string;
  question: string;
  person: string;
  text: string;
  /** 1 while the language model has yet to interpret it. */
  unread: number;
  interpretation?: Interpretation;
}

export function writeExplanation(store: Store, explanation: Omit<ExplanationRecord, "interpretation">): void {
  store.run(
    `INSERT INTO explanations (id, question, person, text, unread) VALUES (@id, @question, @person, @text, @unread)
     ON CONFLICT DO UPDATE SET text = @text, unread = @unread, interpretation = NULL WHERE text != @text`,
    explanation,
  );
}

/** Does nothing if the explanation was deleted or its text no longer equals `text`. */
export function setExplanationInterpretation(
  store: Store,
  { id, text }: { id: string; text: string },
  interpretation?: Interpretation,
): void {
  store.run(
    "UPDATE explanations SET unread = 0, interpretation = ? WHERE id = ? AND text = ?",
    interpretation ? INTERPRETATION_JSON.stringify(interpretation) : null,
    id,
    text,
  );
}

export function findExplanation(
  store: Store,
  id: string,
): { id: string; text: string; person: string; utterance: number } | undefined {
  return store.get(
    "SELECT e.id, text, person, utterance FROM explanations e JOIN questions q ON q.id = question WHERE e.id = ?",
    id,
  );
}

export function deleteExplanation(store: Store, id: string): void {
  store.run("DELETE FROM explanations WHERE id = ?", id);
}

export function listExplanations(store: Store, utterance: number): ExplanationRecord[] {
  const rows = store.all<Omit<ExplanationRecord, "interpretation"> & { interpretation: string | null }>(
    `SELECT e.id, question, person, text, unread, interpretation
     FROM questions q JOIN explanations e ON question = q.id WHERE utterance = ? ORDER BY e.rowid`,
    utterance,
  );
  return rows.map((row) => ({
    ...row,
    interpretation: row.interpretation ? INTERPRETATION_JSON.parse(row.interpretation) : undefined,
  }));
}
