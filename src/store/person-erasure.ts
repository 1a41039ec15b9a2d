import type { Store } from "./store.js";

const STALE_APPROVER_JSON_PATH = "'$.beforeStale.approvedBy'";

/**
 * Replaces `person` with `alias` and deletes their explanations and complaints. Returns their answer count and the affected
 * utterances.
 */
export function erasePerson(store: Store, person: string, alias: string): { answers: number; utterances: number[] } {
  const affectedRows = store.all<{ seq: number }>(
    `SELECT seq FROM utterances WHERE asker = @person OR approved_by = @person OR progress ->> ${STALE_APPROVER_JSON_PATH} = @person
     UNION SELECT utterance FROM complaints WHERE person = @person
     UNION SELECT utterance FROM questions WHERE id IN (
       SELECT question FROM answers WHERE person = @person UNION SELECT question FROM explanations WHERE person = @person)`,
    { person },
  );
  // `event` is cleared because a platform's event id can contain the user id.
  const answers = store.run("UPDATE answers SET person = ?, event = NULL WHERE person = ?", alias, person).changes;
  store.run("UPDATE latest_answers SET person = ? WHERE person = ?", alias, person);
  store.run("UPDATE utterances SET approved_by = ? WHERE approved_by = ?", alias, person);
  store.run(
    `UPDATE utterances SET progress = json_set(progress, ${STALE_APPROVER_JSON_PATH}, ?) WHERE progress ->> ${STALE_APPROVER_JSON_PATH} = ?`,
    alias,
    person,
  );
  store.run("UPDATE utterances SET asker = NULL WHERE asker = ?", person);
  store.run("UPDATE spending SET person = NULL WHERE person = ?", person);
  for (const table of ["explanations", "complaints", "holds", "passes"])
    store.run(`DELETE FROM ${table} WHERE person = ?`, person);
  return { answers, utterances: affectedRows.map(({ seq }) => seq) };
}
