import { VISIBLE_IN_CHANNEL_SQL } from "./chat/channels.js";
import type { Store } from "./store.js";
import { WORK_PRIORITY } from "./utterances/utterances.js";

export interface UtteranceScope {
  sources?: string[];
  visibleIn?: string;
  utterance?: number;
}

function buildUtteranceScopeCondition({ sources, visibleIn, utterance }: UtteranceScope): string {
  return [
    sources ? " AND source IN (SELECT value FROM json_each(@sources))" : "",
    visibleIn === undefined ? "" : ` AND ${VISIBLE_IN_CHANNEL_SQL}`,
    utterance === undefined ? "" : " AND seq = @utterance",
  ].join("");
}

function buildScopeParameters({ sources, visibleIn, utterance }: UtteranceScope): Record<string, unknown> {
  return { sources: JSON.stringify(sources), visibleIn, utterance };
}

/** Returns the highest-priority utterance in `scope` that has pending work and no valid lease. */
export function findNextDueUtterance(
  store: Store,
  scope: UtteranceScope,
  minPriority: number = WORK_PRIORITY.bulk,
): { seq: number; work: number } | undefined {
  return store.get(
    `SELECT seq, work FROM utterances WHERE work > 0 AND work >= @minPriority${buildUtteranceScopeCondition(scope)}
     AND NOT EXISTS (SELECT 1 FROM leases WHERE name = 'utterance ' || seq AND expires >= @now)
     ORDER BY work DESC, seq LIMIT 1`,
    { ...buildScopeParameters(scope), minPriority, now: Date.now() },
  );
}

export function countDueUtterances(store: Store, scope: UtteranceScope, limit = -1): number {
  const sql = `SELECT count(*) AS count FROM (SELECT 1 FROM utterances WHERE work > 0${buildUtteranceScopeCondition(scope)} LIMIT +@limit)`;
  return store.get<{ count: number }>(sql, { ...buildScopeParameters(scope), limit })?.count ?? 0;
}

export interface AssignmentScope extends UtteranceScope {
  person: string;
  expert: boolean;
  exampleKey?: number;
  /** Excludes the questions on which another person has placed a hold at or after this time. */
  heldSince?: number;
}

/**
 * Returns utterances with a question that `scope.person` has not answered, by that question's stored score, descending.
 */
export function listAskableUtterances(store: Store, scope: AssignmentScope, limit: number, offset = 0): number[] {
  const rows = store.all<{ seq: number }>(
    `SELECT seq FROM questions q CROSS JOIN utterances ON seq = q.utterance
     WHERE q.score > 0 AND work = 0${buildUtteranceScopeCondition(scope).replace("seq =", "q.utterance =")}
     ${scope.exampleKey === undefined ? "" : "AND example_key = @exampleKey"}
     AND NOT EXISTS (SELECT 1 FROM latest_answers WHERE question = q.id AND person = @person AND answer > reopened_after_answer)
     AND NOT EXISTS (SELECT 1 FROM holds WHERE question = q.id AND person != @person AND since >= @heldSince)
     AND NOT EXISTS (SELECT 1 FROM passes WHERE passes.utterance = seq AND person = @person AND expert = @expert)
     ORDER BY q.score DESC LIMIT +@limit OFFSET @offset`,
    {
      ...buildScopeParameters(scope),
      person: scope.person,
      expert: Number(scope.expert),
      exampleKey: scope.exampleKey,
      heldSince: scope.heldSince,
      limit,
      offset,
    },
  );
  return rows.map(({ seq }) => seq);
}

/** Records that the utterance has no question for `person`, so that it is skipped for them until it changes. */
export function recordUtteranceSkip(store: Store, utterance: number, { person, expert }: AssignmentScope): void {
  store.run("REPLACE INTO passes (utterance, person, expert) VALUES (?, ?, ?)", utterance, person, Number(expert));
}

export function clearUtteranceSkips(store: Store, utterance: number): void {
  store.run("DELETE FROM passes WHERE utterance = ?", utterance);
}

export function clearUtteranceSkipsByPerson(store: Store, person: string): void {
  store.run("DELETE FROM passes WHERE person = ?", person);
}

export function listUtterancesCappedBelow(store: Store, maxQuestions: number): number[] {
  const sql = "SELECT seq FROM utterances WHERE status = 'stuck' AND NOT discarded AND capped_at < ?";
  return store.all<{ seq: number }>(sql, maxQuestions).map(({ seq }) => seq);
}
