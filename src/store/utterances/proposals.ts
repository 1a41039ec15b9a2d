import type { Proposal } from "../../proposer/proposer.js";
import { PROPOSALS_JSON, STRING_LIST_JSON } from "../schemas.js";
import type { Store } from "../store.js";

/** Programs that were proposed together, in their original text. */
export interface ProposalBatch {
  origin: "given" | "sampled" | "remark" | "audit" | "owner";
  programs: Proposal[];
  promptedBy: string[];
}

/** No person typed such programs, so a stored value in them must not survive unsharing. */
export function isGeneratedBatch({ origin }: ProposalBatch): boolean {
  return origin === "sampled" || origin === "remark";
}

export function insertProposalBatch(
  store: Store,
  utterance: number,
  { origin, programs, promptedBy }: ProposalBatch,
): void {
  store.run(
    "INSERT INTO proposals (utterance, origin, programs, prompted_by) VALUES (?, ?, ?, ?)",
    utterance,
    origin,
    PROPOSALS_JSON.stringify(programs),
    STRING_LIST_JSON.stringify(promptedBy),
  );
}

export function listProposalBatchesAfter(
  store: Store,
  utterance: number,
  afterBatchId: number,
): (ProposalBatch & { id: number })[] {
  const rows = store.all<{ id: number; origin: ProposalBatch["origin"]; programs: string; promptedBy: string }>(
    "SELECT id, origin, programs, prompted_by AS promptedBy FROM proposals WHERE utterance = ? AND id > ? ORDER BY id",
    utterance,
    afterBatchId,
  );
  return rows.map((row) => ({
    ...row,
    programs: PROPOSALS_JSON.parse(row.programs),
    promptedBy: STRING_LIST_JSON.parse(row.promptedBy),
  }));
}

export function replaceBatchPrograms(store: Store, batchId: number, programs: Proposal[]): void {
  store.run("UPDATE proposals SET programs = ? WHERE id = ?", PROPOSALS_JSON.stringify(programs), batchId);
}

export function deleteSampledBatches(store: Store, utterance: number): void {
  store.run("DELETE FROM proposals WHERE utterance = ? AND origin IN ('sampled', 'remark')", utterance);
}

export function getLastBatchId(store: Store, utterance: number): number {
  return (
    store.get<{ id: number | null }>("SELECT max(id) AS id FROM proposals WHERE utterance = ?", utterance)?.id ?? 0
  );
}

/** Makes `program` the utterance's only audited program. A previous one remains as an ordinary candidate. */
export function insertAuditedProgram(store: Store, utterance: number, program: string): void {
  store.run("UPDATE proposals SET origin = 'given' WHERE utterance = ? AND origin = 'audit'", utterance);
  insertProposalBatch(store, utterance, { origin: "audit", programs: [{ program, weight: 1 }], promptedBy: [] });
}

const SELECT_AUDITED_PROGRAM =
  "SELECT programs ->> '$[0].program' AS program FROM proposals WHERE origin = 'audit' AND utterance =";

/** Returns the program that was last submitted for audit under the utterance `id`. */
export function findSubmittedAuditProgram(store: Store, id: string): string | undefined {
  return store.get<{ program: string }>(`${SELECT_AUDITED_PROGRAM} (SELECT seq FROM utterances WHERE id = ?)`, id)
    ?.program;
}

/** Also returns undefined while the pool predates the program, because that pool cannot give a verdict on it. */
export function findAuditedProgram(store: Store, utterance: number): string | undefined {
  return store.get<{ program: string }>(
    `${SELECT_AUDITED_PROGRAM} @utterance
     AND NOT EXISTS (SELECT 1 FROM pools WHERE utterance = @utterance AND body ->> '$.lastBatchId' < proposals.id)`,
    { utterance },
  )?.program;
}
