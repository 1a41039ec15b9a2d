import { getToday } from "../../today.js";
import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import { generateRowRevision } from "../revision.js";
import type { Store } from "../store.js";
import { PROGRESS_JSON, type StepProgress } from "./progress.js";
import { STATUS_REASON_JSON, type StatusReason, WITHDRAWAL_JSON, type Withdrawal } from "./reasons.js";
import { STATUSES, type Status } from "./status.js";

/** The priority of an utterance's pending background work, as stored in its `work` column. */
export const WORK_PRIORITY = { none: 0, bulk: 1, interactive: 2 } as const;

export type { Guarantees } from "./progress.js";

/** The columns of an utterance's row that are derived from its answers. */
export interface UtteranceOutcome {
  status: Status;
  reason: StatusReason | null;
  /** Set from the end of a verification until the utterance is verified again, fails or becomes stale. */
  withdrawal: Withdrawal | null;
  program: string | null;
  confidence: number;
  work: number;
  /** The `maxQuestions` value that stopped it, so that a higher value resumes it. */
  cappedAt: number | null;
  /** 1 if it has answers that the fields above do not reflect yet. */
  recomputeDeferred: number;
}

export interface UtteranceRecord extends UtteranceOutcome {
  seq: number;
  id: string;
  source: string;
  text: string;
  asker: string | null;
  /** JSON. */
  origin: string | null;
  urgent: number;
  createdAt: number;
  discarded: number;
  approvedBy: string | null;
  /** Answers up to this id predate the last reopening. They count in the posterior, but not towards verification. */
  reopenedAfterAnswer: number;
  /** The day, as YYYY-MM-DD, on which words such as "last month" in `text` are read. */
  asOf: string;
  /** The day from which `text` names other dates than the fixed ones in `program`. Null if it never will. */
  expiresOn: string | null;
  change: number;
  revision: number;
}

type UtteranceRow = Omit<UtteranceRecord, "reason" | "withdrawal"> & Record<"reason" | "withdrawal", string | null>;

/** `progress` is large and only steps need it, so it is not part of `UtteranceRecord`. See `readUtteranceStepProgress`. */
type UtteranceColumns = UtteranceRecord & { progress: StepProgress };

type NewUtterance = Pick<
  UtteranceColumns,
  "id" | "source" | "text" | "asker" | "origin" | "urgent" | "createdAt" | "progress" | "work"
>;

const SELECT_UTTERANCES = `SELECT seq, id, source, text, asker, origin, urgent, created_at AS createdAt, discarded,
  approved_by AS approvedBy, reopened_after_answer AS reopenedAfterAnswer, status, reason, withdrawal, program,
  confidence, work, capped_at AS cappedAt, recompute_deferred AS recomputeDeferred, as_of AS asOf,
  expires_on AS expiresOn, change, revision FROM utterances`;
/** The negation of `hasExpiredDates`. It takes the parameter `today`. */
export const HAS_CURRENT_DATES_SQL = "(expires_on IS NULL OR expires_on > @today)";
const NEXT_CHANGE_SQL = "(SELECT coalesce(max(change), 0) + 1 FROM utterances)";

const COLUMN_BY_FIELD = {
  status: "status",
  reason: "reason",
  withdrawal: "withdrawal",
  program: "program",
  confidence: "confidence",
  work: "work",
  cappedAt: "capped_at",
  recomputeDeferred: "recompute_deferred",
  discarded: "discarded",
  approvedBy: "approved_by",
  reopenedAfterAnswer: "reopened_after_answer",
  progress: "progress",
  origin: "origin",
  asOf: "as_of",
  expiresOn: "expires_on",
} as const;

export type UtteranceUpdate = Partial<Pick<UtteranceColumns, keyof typeof COLUMN_BY_FIELD>>;

/** Such an utterance is the record of what was asked on `asOf`. Its words are a new request today. */
export function hasExpiredDates({ expiresOn }: Pick<UtteranceRecord, "expiresOn">): boolean {
  return expiresOn !== null && expiresOn <= getToday();
}

function parseUtteranceRow(row: UtteranceRow): UtteranceRecord {
  return {
    ...row,
    reason: row.reason === null ? null : STATUS_REASON_JSON.parse(row.reason),
    withdrawal: row.withdrawal === null ? null : WITHDRAWAL_JSON.parse(row.withdrawal),
  };
}

function queryUtteranceRows(store: Store, clauses: string, ...parameters: unknown[]): UtteranceRecord[] {
  return store.all<UtteranceRow>(`${SELECT_UTTERANCES} ${clauses}`, ...parameters).map(parseUtteranceRow);
}

export function readUtteranceStepProgress(store: Store, seq: number): StepProgress {
  const row = store.get("SELECT progress FROM utterances WHERE seq = ?", seq) as { progress: string };
  return PROGRESS_JSON.parse(row.progress);
}

export function insertUtterance(store: Store, utterance: NewUtterance): number {
  const { lastInsertRowid } = store.run(
    `INSERT INTO utterances (id, source, text, asker, origin, urgent, created_at, as_of, progress, work, revision, change)
     VALUES (@id, @source, @text, @asker, @origin, @urgent, @createdAt, @asOf, @progress, @work, @revision, ${NEXT_CHANGE_SQL})`,
    {
      ...utterance,
      asOf: getToday(),
      progress: PROGRESS_JSON.stringify(utterance.progress),
      revision: generateRowRevision(),
    },
  );
  return Number(lastInsertRowid);
}

/** Every update increases `change`, which is how other processes and the conversation layer detect it. */
export function updateUtterance(
  store: Store,
  seq: number,
  update: UtteranceUpdate,
): Pick<UtteranceRecord, "change" | "revision"> {
  const assignments = (Object.keys(update) as (keyof UtteranceUpdate)[]).map(
    (field) => `${COLUMN_BY_FIELD[field]} = @${field}, `,
  );
  const revision = generateRowRevision();
  store.run(
    `UPDATE utterances SET ${assignments.join("")}revision = @revision, change = ${NEXT_CHANGE_SQL} WHERE seq = @seq`,
    {
      ...update,
      reason: update.reason && STATUS_REASON_JSON.stringify(update.reason),
      withdrawal: update.withdrawal && WITHDRAWAL_JSON.stringify(update.withdrawal),
      progress: update.progress && PROGRESS_JSON.stringify(update.progress),
      revision,
      seq,
    },
  );
  return {
    revision,
    change: store.get<{ change: number }>("SELECT change FROM utterances WHERE seq = ?", seq)?.change ?? 0,
  };
}

/** Returns the new revision. `change` does not increase until the deferred recomputation runs. */
export function markRecomputeDeferred(store: Store, seq: number): number {
  const revision = generateRowRevision();
  store.run("UPDATE utterances SET recompute_deferred = 1, revision = ? WHERE seq = ?", revision, seq);
  return revision;
}

export function listDeferredUtterances(store: Store): number[] {
  return store.all<{ seq: number }>("SELECT seq FROM utterances WHERE recompute_deferred").map(({ seq }) => seq);
}

export function findUtteranceById(store: Store, id: string): UtteranceRecord | undefined {
  return queryUtteranceRows(store, "WHERE id = ?", id)[0];
}

export function getUtteranceBySeq(store: Store, seq: number): UtteranceRecord {
  return queryUtteranceRows(store, "WHERE seq = ?", seq)[0] as UtteranceRecord;
}

export interface UtteranceFilter {
  statuses?: Status[];
  source?: string;
  sources?: string[];
  /** A chat channel ("platform:channel"). Excludes the utterances that were submitted in other private channels. */
  visibleIn?: string;
  asker?: string;
  /** Matches the whole text exactly. */
  text?: string;
  newestFirst?: boolean;
  limit?: number;
}

export function listUtterances(store: Store, filter: UtteranceFilter & { withDiscarded?: boolean }): UtteranceRecord[] {
  const { statuses, source, sources, visibleIn, asker, text, newestFirst, withDiscarded, limit = -1 } = filter;
  const conditions = [
    withDiscarded ? "TRUE" : "NOT discarded",
    statuses && "status IN (SELECT value FROM json_each(@statuses))",
    sources && "source IN (SELECT value FROM json_each(@sources))",
    source !== undefined && "source = @source",
    visibleIn !== undefined && VISIBLE_IN_CHANNEL_SQL,
    asker !== undefined && "asker = @asker",
    text !== undefined && "text = @text",
  ].filter(Boolean);
  return queryUtteranceRows(
    store,
    `WHERE ${conditions.join(" AND ")} ORDER BY seq ${newestFirst ? "DESC" : ""} LIMIT +@limit`,
    {
      source,
      visibleIn,
      asker,
      text,
      limit,
      statuses: JSON.stringify(statuses),
      sources: JSON.stringify(sources),
    },
  );
}

export function listUtterancesChangedSince(store: Store, change: number, limit: number): UtteranceRecord[] {
  return queryUtteranceRows(store, "WHERE change > ? ORDER BY change LIMIT +?", change, limit);
}

export function countUtterances(store: Store, sources?: string[], visibleIn?: string): Record<Status, number> {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  const rows = store.all<{ status: Status; source: string; count: number }>(
    `SELECT status, source, count(*) AS count FROM utterances
     WHERE NOT discarded AND ${visibleIn === undefined ? "TRUE" : VISIBLE_IN_CHANNEL_SQL} GROUP BY status, source`,
    { visibleIn },
  );
  for (const { status, source, count } of rows) if (!sources || sources.includes(source)) counts[status] += count;
  return counts;
}

/**
 * Returns the latest verified (request, program) pairs of the source of utterance `seq`, as few-shot examples for the
 * language model. Those of other private channels are excluded, because the model may copy from them. So are
 * those with expired dates.
 */
export function listVerifiedPairs(store: Store, seq: number, limit: number): { request: string; program: string }[] {
  return store.all(
    `SELECT text AS request, program FROM utterances WHERE status = 'verified' AND source = @source AND NOT discarded
     AND ${HAS_CURRENT_DATES_SQL} AND ${VISIBLE_IN_CHANNEL_SQL} ORDER BY seq DESC LIMIT +@limit`,
    {
      ...store.get<object>("SELECT source, channel AS visibleIn FROM utterances WHERE seq = ?", seq),
      limit,
      today: getToday(),
    },
  );
}

/** Lets a step that waits for its source run now. */
export function clearStepDelay(store: Store, seq: number): void {
  store.run("UPDATE utterances SET progress = json_remove(progress, '$.stepDelay') WHERE seq = ?", seq);
}
