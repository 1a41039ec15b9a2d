import type { PortableDecision } from "../../domains/knowledge.js";
import { createJsonCodec } from "../../json-codec.js";
import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import { STRING_LIST_JSON } from "../schemas.js";
import type { Store } from "../store.js";
import { type Audience, type ConventionRecord, NUMBER_LIST_JSON, portableDecisionSchema } from "./conventions.js";

const DECISION_JSON = createJsonCodec<PortableDecision>()(portableDecisionSchema);

export interface NewEvidence {
  /** The convention that the answers preferred to `rejected`, if they preferred one. */
  convention: number | null;
  rejected: PortableDecision;
  /** The terms of the request. */
  terms: string[];
  answerIds: number[];
}

export interface EvidenceRecord extends Pick<NewEvidence, "convention" | "rejected" | "terms"> {
  utterance: string;
  request: string;
  /** Only the evidence of a verified utterance counts. */
  status: "verified" | "stale";
  isVisible: boolean;
  answers: { person: string; question: string; expert: number }[];
}

export function replaceConventionEvidence(store: Store, utterance: number, evidence: NewEvidence[]): void {
  store.run("DELETE FROM convention_evidence WHERE utterance = ?", utterance);
  for (const { convention, rejected, terms, answerIds } of evidence) {
    store.run(
      "INSERT INTO convention_evidence (utterance, convention, rejected_key, rejected, terms, answers) VALUES (?, ?, ?, ?, ?, ?)",
      utterance,
      convention,
      rejected.key,
      DECISION_JSON.stringify(rejected),
      STRING_LIST_JSON.stringify(terms),
      NUMBER_LIST_JSON.stringify(answerIds),
    );
  }
}

type EvidenceRow = Pick<EvidenceRecord, "convention" | "utterance" | "request" | "status"> &
  Record<"rejected" | "terms" | "answers", string> & { isVisible: number | null };

/** Returns the evidence for and against `convention`, oldest first. */
export function listConventionEvidence(
  store: Store,
  convention: ConventionRecord,
  visibleIn: Audience,
): EvidenceRecord[] {
  const rows = store.all<EvidenceRow>(
    `SELECT convention, id AS utterance, text AS request, status, rejected, terms, answers,
       ${visibleIn === undefined ? "TRUE" : VISIBLE_IN_CHANNEL_SQL} AS isVisible
     FROM convention_evidence CROSS JOIN utterances ON seq = utterance
     WHERE (convention = @id OR rejected_key = @key) AND source = @source
       AND status IN ('verified', 'stale') AND NOT discarded
     ORDER BY seq, convention_evidence.rowid`,
    { id: convention.id, key: convention.decision.key, source: convention.source, visibleIn },
  );
  return rows.map((row) => ({
    ...row,
    isVisible: row.isVisible === 1,
    rejected: DECISION_JSON.parse(row.rejected),
    terms: STRING_LIST_JSON.parse(row.terms),
    // An answer that its author has replaced, or that was a careless click, is no longer in `latest_answers`.
    answers: store.all(
      `SELECT person, question, expert FROM answers JOIN latest_answers USING (question, person)
       WHERE id IN (SELECT value FROM json_each(?)) AND answer = id ORDER BY id`,
      row.answers,
    ),
  }));
}

/** Returns the ids of the conventions that the evidence of utterance `seq` supports or contradicts. */
export function listConventionsWithEvidenceFrom(store: Store, seq: number, source: string): number[] {
  const sql = `SELECT DISTINCT id FROM convention_evidence CROSS JOIN conventions
    WHERE utterance = ? AND source = ? AND (id = convention OR key = rejected_key)`;
  return store.all<{ id: number }>(sql, seq, source).map(({ id }) => id);
}

/** Returns, by the key of a decision, the number of verified utterances of `source` whose answers rejected it. */
export function countRejectionsByDecision(store: Store, source: string): Record<string, number> {
  const rows = store.all<{ key: string; count: number }>(
    `SELECT rejected_key AS key, count(DISTINCT utterance) AS count
     FROM convention_evidence CROSS JOIN utterances ON seq = utterance
     WHERE source = ? AND status = 'verified' AND NOT discarded GROUP BY rejected_key`,
    source,
  );
  return Object.fromEntries(rows.map(({ key, count }) => [key, count]));
}

export function deleteEvidenceRejectingDecision(
  store: Store,
  source: string,
  shouldDelete: (rejected: PortableDecision) => boolean,
): void {
  const rows = store.all<{ rowId: number; rejected: string }>(
    `SELECT convention_evidence.rowid AS rowId, rejected FROM convention_evidence JOIN utterances ON seq = utterance
     WHERE source = ?`,
    source,
  );
  for (const { rowId, rejected } of rows)
    if (shouldDelete(DECISION_JSON.parse(rejected)))
      store.run("DELETE FROM convention_evidence WHERE rowid = ?", rowId);
}
