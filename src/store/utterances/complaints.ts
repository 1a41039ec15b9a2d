import type { Store } from "../store.js";

/** One person's report that a result looks wrong. `text` may be empty. */
export interface Complaint {
  id: string;
  person: string;
  text: string;
}

/** Stores `complaint` as unresolved, replacing one with the same id. */
export function saveComplaint(store: Store, utterance: number, complaint: Complaint): void {
  const sql = "REPLACE INTO complaints (id, utterance, person, text) VALUES (@id, @utterance, @person, @text)";
  store.run(sql, { ...complaint, utterance });
}

/** Returns the `seq` of the complaint's utterance, or undefined if `id` is unknown. */
export function deleteComplaint(store: Store, id: string): number | undefined {
  return store.get<{ utterance: number }>("DELETE FROM complaints WHERE id = ? RETURNING utterance", id)?.utterance;
}

/** Returns whether any was unresolved. */
export function resolveComplaints(store: Store, utterance: number): boolean {
  return (
    store.run("UPDATE complaints SET is_resolved = 1 WHERE utterance = ? AND NOT is_resolved", utterance).changes > 0
  );
}

/** Returns the utterance's complaints, oldest first. */
export function listComplaints(store: Store, utterance: number): (Complaint & { isResolved: boolean })[] {
  const sql = "SELECT id, person, text, is_resolved AS isResolved FROM complaints WHERE utterance = ? ORDER BY rowid";
  return store
    .all<Complaint & { isResolved: number }>(sql, utterance)
    .map((row) => ({ ...row, isResolved: row.isResolved === 1 }));
}

/** Returns the ids of the utterances that have an unresolved complaint. */
export function listUtterancesWithComplaints(store: Store): string[] {
  const sql = `SELECT id FROM utterances WHERE seq IN (SELECT utterance FROM complaints WHERE NOT is_resolved) ORDER BY seq`;
  return store.all<{ id: string }>(sql).map(({ id }) => id);
}
