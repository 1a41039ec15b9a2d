// A verified utterance is held back from exports, and waits in the review queue, until an owner signs it off.

import { areDefinitionsInConflict, hashTermDefinition } from "../../knowledge/term-conflicts.js";
import { getUtteranceChannel } from "../../store/knowledge/conventions.js";
import { hasSignOff, insertSignOff } from "../../store/knowledge/sign-offs.js";
import {
  findTermDefinition,
  listVerifiedDefinitions,
  setTermDefinition,
} from "../../store/knowledge/term-definitions.js";
import { listSources } from "../../store/sources.js";
import type { Store } from "../../store/store.js";
import { listUtterances, type UtteranceRecord, updateUtterance } from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import type { PosteriorState } from "../posterior/posterior-state.js";
import type { StepJob } from "../steps/step.js";
import { formatReasonTemplate } from "../views/reason-text.js";

/** Returns the write that stores what the leader takes the request's term to mean. */
export async function recordTermDefinition({ context, domain }: StepJob, state: PosteriorState): Promise<() => void> {
  const { seq, text } = state.snapshot.utterance;
  const definition = await domain.readTermDefinition(text, state.leader.reported.program);
  const content = definition ? { term: definition.term, definition: hashTermDefinition(definition) } : undefined;
  return () => setTermDefinition(context.store, seq, content);
}

/**
 * Returns a function that explains why an utterance is held, or gives undefined. It caches what it reads, so use it
 * within one transaction.
 */
export function createExportHoldFinder(store: Store): (utterance: UtteranceRecord) => string | undefined {
  let sources: ReturnType<typeof listSources> | undefined;
  const definitionCache = new Map<string, ReturnType<typeof listVerifiedDefinitions>>();
  const describeConflict = ({ seq, source }: UtteranceRecord): string | undefined => {
    const own = findTermDefinition(store, seq);
    if (!own) return undefined;
    const query = { source, term: own.term, visibleIn: getUtteranceChannel(store, seq) };
    const rivals = definitionCache
      .getOrInsertComputed(JSON.stringify(query), () => listVerifiedDefinitions(store, query))
      .filter(({ definition }) => areDefinitionsInConflict(own.definition, definition));
    if (rivals.length === 0) return undefined;
    const id = rivals.find(({ visibleId }) => visibleId !== null)?.visibleId;
    return formatReasonTemplate("hold", id ? "conflict" : "private-conflict", { term: own.term, id: id ?? "" });
  };
  return (utterance) => {
    const { seq, source, status, discarded, approvedBy, program } = utterance;
    if (status !== "verified" || discarded || approvedBy !== null) return undefined;
    sources ??= listSources(store);
    const needsSignOff = sources.some(({ name, requireSignOff }) => name === source && requireSignOff);
    const reason = describeConflict(utterance) ?? (needsSignOff ? formatReasonTemplate("hold", "sign-off") : undefined);
    return reason && !hasSignOff(store, seq, program ?? "") ? reason : undefined;
  };
}

/** Returns the ids of the held utterances. */
export function listExportHolds({ store }: EngineContext): Set<string> {
  return store.readTransaction(() => {
    const utterances = listUtterances(store, { statuses: ["verified"] });
    return new Set(utterances.filter(createExportHoldFinder(store)).map(({ id }) => id));
  });
}

/** Signs off utterance `id` if it is held and `program` is its verified program. Returns whether it did. */
export function trySignOff({ store, stateCache, stateWriter }: EngineContext, id: string, program: string): boolean {
  return store.transaction(() => {
    const utterance = stateCache.getUtterance(id);
    if (utterance.program !== program || !createExportHoldFinder(store)(utterance)) return false;
    insertSignOff(store, utterance.seq, program);
    // Its result card says that it is held, so the conversation must see a change.
    updateUtterance(store, utterance.seq, {});
    stateWriter.scheduleChangeEvent();
    return true;
  });
}
