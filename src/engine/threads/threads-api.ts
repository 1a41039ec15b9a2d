import { LIMITS } from "../../limits.js";
import { deleteComplaint, resolveComplaints, saveComplaint } from "../../store/utterances/complaints.js";
import { updateUtterance } from "../../store/utterances/utterances.js";
import type { Threads } from "../api.js";
import type { EngineContext } from "../context.js";
import { assertMaxLength } from "../operations/submission.js";
import { createTokenAllowance } from "../steps/model-calls.js";

export function createThreadsApi(context: EngineContext): Threads {
  const { store, stateCache, stateWriter } = context;
  /** Runs `write` in a transaction, and marks the utterance whose `seq` it returns as changed. */
  const writeAndNotify = (write: () => number | undefined): void =>
    store.transaction(() => {
      const seq = write();
      if (seq === undefined) return;
      updateUtterance(store, seq, {});
      stateWriter.scheduleChangeEvent();
    });
  return {
    readReply: async ({ id, person, text, isFollowUp }) =>
      context.proposer?.readReply?.({
        request: stateCache.getUtterance(id).text,
        text,
        isFollowUp,
        allowance: createTokenAllowance(context, null, person),
        signal: context.closeSignal,
      }),
    putComplaint: (id, complaint) =>
      writeAndNotify(() => {
        assertMaxLength("The complaint", complaint.text, LIMITS.explanationCharacters);
        const { seq } = stateCache.getUtterance(id);
        saveComplaint(store, seq, complaint);
        return seq;
      }),
    eraseComplaint: (complaintId) => writeAndNotify(() => deleteComplaint(store, complaintId)),
    resolveComplaints: (id) =>
      writeAndNotify(() => {
        const { seq } = stateCache.getUtterance(id);
        return resolveComplaints(store, seq) ? seq : undefined;
      }),
    clearOrigin: (id) =>
      writeAndNotify(() => {
        const { seq } = stateCache.getUtterance(id);
        updateUtterance(store, seq, { origin: null });
        return seq;
      }),
  };
}
