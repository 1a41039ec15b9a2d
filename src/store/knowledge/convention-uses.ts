import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import type { Store } from "../store.js";
import type { Audience } from "./conventions.js";

export interface ConventionUse {
  seq: number;
  utterance: string;
  request: string;
  /** 1 if the convention was applied without a question. */
  isSettled: number;
}

export function replaceConventionUses(
  store: Store,
  utterance: number,
  uses: { id: number; isSettled: boolean }[],
): void {
  store.run("DELETE FROM convention_uses WHERE utterance = ?", utterance);
  // Unsharing may have deleted a convention while the step ran.
  const sql =
    "INSERT INTO convention_uses (convention, utterance, is_settled) SELECT id, ?, ? FROM conventions WHERE id = ?";
  for (const { id, isSettled } of uses) store.run(sql, utterance, Number(isSettled), id);
}

/** Records which of the conventions that were applied to `utterance` its program follows. */
export function setFollowedConventions(store: Store, utterance: number, ids: number[]): void {
  const sql =
    "UPDATE convention_uses SET is_followed = convention IN (SELECT value FROM json_each(?)) WHERE utterance = ?";
  store.run(sql, JSON.stringify(ids), utterance);
}

/** Returns the ids of the conventions that the program of `utterance` follows, and that were applied without a question. */
export function listSettledConventionIds(store: Store, utterance: number): number[] {
  const sql = "SELECT convention FROM convention_uses WHERE utterance = ? AND is_settled AND is_followed";
  return store.all<{ convention: number }>(sql, utterance).map(({ convention }) => convention);
}

/** Returns the utterances whose result depends on the convention. One that an owner approved does not. */
export function listConventionUses(store: Store, convention: number, visibleIn?: Audience): ConventionUse[] {
  return store.all(
    `SELECT seq, id AS utterance, text AS request, is_settled AS isSettled
     FROM convention_uses JOIN utterances ON seq = utterance
     WHERE convention = @convention AND NOT discarded AND approved_by IS NULL AND status NOT IN ('failed', 'stale')
       AND (is_followed OR status <> 'verified') AND ${visibleIn === undefined ? "TRUE" : VISIBLE_IN_CHANNEL_SQL}
     ORDER BY seq`,
    { convention, visibleIn },
  );
}
