// Keeps follow-ups consistent with their parents. Call every function within a transaction.

import { UserError } from "../../errors.js";
import { hashText } from "../../hash.js";
import { listFollowUpLinks, saveFollowUpLink } from "../../store/knowledge/follow-ups.js";
import { deleteSampledBatches } from "../../store/utterances/proposals.js";
import { getUtteranceBySeq, type UtteranceRecord, updateUtterance } from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import { resetCandidatePool } from "../state/invalidation.js";

function getVerifiedProgramHash({ status, discarded, program }: UtteranceRecord): number | null {
  return status === "verified" && !discarded && program !== null ? hashText(program) : null;
}

export function linkFollowUp({ store, stateCache }: EngineContext, seq: number, parentId: string): void {
  const parent = stateCache.getUtterance(parentId);
  const { source } = getUtteranceBySeq(store, seq);
  if (parent.source !== source)
    throw new UserError(`The parent "${parentId}" is about ${parent.source}, and its follow-up about ${source}.`);
  const programHash = getVerifiedProgramHash(parent);
  saveFollowUpLink(store, { utterance: seq, parent: parent.seq, programHash, isBased: Number(programHash !== null) });
}

/**
 * Call whenever the status of `parent` has been decided. When its verification ends, its follow-ups are judged on their
 * own answers. When it is verified with another program, they are sampled again from that.
 */
export function reviseFollowUps(context: EngineContext, parent: UtteranceRecord): void {
  const { store } = context;
  // A follow-up that reads what changed becomes stale by itself.
  if (parent.status === "stale") return;
  const verifiedHash = getVerifiedProgramHash(parent);
  for (const link of listFollowUpLinks(store, parent.seq)) {
    const hasNewProgram = verifiedHash !== null && verifiedHash !== link.programHash;
    const isBased = Number(verifiedHash !== null);
    if (!hasNewProgram && isBased === link.isBased) continue;
    saveFollowUpLink(store, { ...link, programHash: verifiedHash ?? link.programHash, isBased });
    const followUp = getUtteranceBySeq(store, link.utterance);
    const isVerified = followUp.status === "verified";
    const isIndependent = followUp.approvedBy !== null || (isVerified && link.programHash === null);
    if (isIndependent || followUp.discarded || followUp.status === "stale" || (isBased && !hasNewProgram)) continue;
    if (isVerified) updateUtterance(store, followUp.seq, { withdrawal: { cause: "parent-changed" } });
    if (hasNewProgram) deleteSampledBatches(store, followUp.seq);
    resetCandidatePool(context, followUp, hasNewProgram);
  }
}
