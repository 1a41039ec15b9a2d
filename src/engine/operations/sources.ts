import { rmSync } from "node:fs";
import { unique } from "../../collections.js";
import type { Domain } from "../../domains/domain.js";
import { BUILT_IN_SOURCES, type Source } from "../../domains/registry.js";
import { UserError } from "../../errors.js";
import { erasePostedResults } from "../../store/chat/results.js";
import { getSourceCacheDirectory } from "../../store/home-files.js";
import { getUtteranceLeaseName, revokeLease } from "../../store/leases.js";
import { deleteSource, getSourceRevision, upsertSourceRow } from "../../store/sources.js";
import { listQuestions } from "../../store/utterances/questions.js";
import {
  type Guarantees,
  getUtteranceBySeq,
  listUtterances,
  type UtteranceRecord,
} from "../../store/utterances/utterances.js";
import type { SourceChange, SourceOutcome, Sources } from "../api.js";
import type { EngineContext } from "../context.js";
import { invalidateKnowledge } from "../knowledge/dependents.js";
import { readSettingsRules, replaceSettingsRules } from "../knowledge/rule-updates.js";
import { applyExternalUpdate, resetCandidatePool } from "../state/invalidation.js";
import { listUnrecordedAssumptions } from "../validation/revalidation.js";
import { beginSourceCheck, resumeSourceChecks, runSourceCheck } from "../validation/source-checks.js";
import { eraseQuestionsCopyingColumns, judgeUnpooledProposals } from "./question-erasure.js";
import { markUtteranceStale, restoreStaleUtterances } from "./staleness.js";
import { dropProgramsWithPrivateValues, findStillSharedPrograms } from "./unsharing.js";

function assertNotBuiltIn(name: string): void {
  if (BUILT_IN_SOURCES.some((source) => source.name === name)) {
    throw new UserError(`"${name}" is a built-in source, which cannot be changed. Choose another name.`);
  }
}

/** Returns the tables and columns that each utterance's program reads. `domain` must have the old definition. */
async function collectTablesAndColumnsRead(
  domain: Domain,
  utterances: UtteranceRecord[],
): Promise<Map<number, string[]>> {
  const readsByUtterance = new Map<number, string[]>();
  for (const { seq, program, status } of utterances) {
    if (program !== null && status !== "stale") readsByUtterance.set(seq, (await domain.inspect(program, [])).reads);
  }
  return readsByUtterance;
}

function selectSchemaGuarantees(guarantees: Guarantees | undefined, objectNames: string[]): Guarantees | undefined {
  const hashesByName = new Map(Object.entries(guarantees ?? {}));
  return guarantees && Object.fromEntries(objectNames.map((name) => [name, hashesByName.get(name) ?? []]));
}

/** Drops the programs that contain values of `change.unshared`, and updates the `withdrawn` questions' utterances. */
function finishUnsharing(
  context: EngineContext,
  name: string,
  safePrograms: Set<string>,
  change: SourceChange,
  withdrawn: number[],
): SourceOutcome {
  if (!change.unshared?.length) return { stale: [], withdrawn: 0 };
  const stale = dropProgramsWithPrivateValues(context, name, safePrograms, change);
  for (const seq of unique(withdrawn)) applyExternalUpdate(context, seq, {});
  return { stale, withdrawn: withdrawn.length };
}

/** Overwrites the earlier versions of the rows that held unshared values or erased results. */
function purgeErasedValues({ store }: EngineContext, { unshared = [] }: SourceChange, hasErasedResults: boolean): void {
  if ((unshared.length === 0 && !hasErasedResults) || store.purgeOldPages()) return;
  throw new UserError(
    "The erasure is incomplete: apel no longer shows the unshared values, but they are still in the home's files, " +
      "because another process is reading them. They are overwritten once that backup or SQLite client has " +
      "finished and every apel process has stopped.",
  );
}

async function addOrReplaceSource(
  context: EngineContext,
  source: Source,
  change: SourceChange = {},
): Promise<SourceOutcome> {
  const { changed = [], unshared = [], guarantees: { before, after } = {} } = change;
  const { store, domains } = context;
  const { name } = source;
  assertNotBuiltIn(name);
  const readsByUtterance =
    changed.length > 0 && getSourceRevision(store, name)
      ? await collectTablesAndColumnsRead(domains.getDomain(name), listUtterances(store, { source: name }))
      : undefined;
  const changedNames = new Set(changed.map((objectName) => objectName.toLowerCase()));
  const safePrograms = unshared.length > 0 ? await findStillSharedPrograms(context, name, unshared) : new Set<string>();
  const proposalFits = await judgeUnpooledProposals(context, name, unshared);
  const unrecordedAssumptions = change.keepsData ? undefined : await listUnrecordedAssumptions(context, name);
  const rules = change.rules && (await readSettingsRules(domains.openUnsavedDomain(source), change.rules));
  let hasErasedResults = false;
  const { check, ...outcome } = store.transaction(() => {
    change.beforeWrite?.();
    // This comes before any pool is reset, because it keeps the pools' fits.
    const withdrawn = eraseQuestionsCopyingColumns(context, name, unshared, proposalFits);
    const previousLevel = domains.list().find((stored) => stored.name === name)?.answersInChat;
    const isLevelLowered = source.answersInChat !== true && source.answersInChat !== previousLevel;
    if (unshared.length > 0 || isLevelLowered) hasErasedResults = erasePostedResults(store, name);
    upsertSourceRow(store, source);
    invalidateKnowledge(context, name, change);
    const stale: string[] = [];
    const affectedUtterances = changed.length > 0 || unshared.length > 0 ? listUtterances(store, { source: name }) : [];
    for (const utterance of affectedUtterances) {
      const reads = readsByUtterance?.get(utterance.seq) ?? [];
      const changedReads = reads.filter((objectName) => changedNames.has(objectName.toLowerCase()));
      if (changedReads.length > 0) {
        markUtteranceStale(
          context,
          utterance,
          { code: "source-changed", objects: changedReads },
          selectSchemaGuarantees(before, reads),
        );
        stale.push(utterance.id);
      } else if (utterance.status === "preparing" || utterance.status === "open") {
        // Its other candidates may read what changed, and its variants may contain values that are no longer shared.
        resetCandidatePool(context, utterance);
      } else {
        // A running model call has the old schema and values in its prompt. The step starts again.
        revokeLease(store, getUtteranceLeaseName(utterance.seq));
      }
    }
    const unsharing = finishUnsharing(context, name, safePrograms, change, withdrawn);
    const check = beginSourceCheck(context, name, {
      ruleIds: rules ? replaceSettingsRules(context, name, rules) : [],
      unrecordedAssumptions: unrecordedAssumptions && [...unrecordedAssumptions],
    });
    return { stale: [...stale, ...unsharing.stale], withdrawn: unsharing.withdrawn, check };
  });
  purgeErasedValues(context, change, hasErasedResults);
  if (after) await restoreStaleUtterances(context, name, after);
  const { stale, reopened } = await runSourceCheck(context, check);
  await resumeSourceChecks(context);
  return { ...outcome, stale: [...outcome.stale, ...stale], ...(reopened.length > 0 && { reopened }) };
}

function removeSource(context: EngineContext, name: string, change: SourceChange = {}): Promise<SourceOutcome> {
  const { store, domains } = context;
  assertNotBuiltIn(name);
  const markRemoved = (utterance: UtteranceRecord, reliedOn?: Guarantees): void =>
    markUtteranceStale(context, utterance, { code: "source-removed" }, reliedOn);
  const { domain, utterances, revisions, withdrawn, hasErasedResults } = store.transaction(() => {
    const domain = domains.getDomain(name);
    change.beforeWrite?.();
    deleteSource(store, name);
    const hasErasedResults = erasePostedResults(store, name);
    rmSync(getSourceCacheDirectory(store.home, name), { recursive: true, force: true });
    invalidateKnowledge(context, name, change);
    const utterances = listUtterances(store, { source: name });
    for (const utterance of utterances) {
      const reliesOnNothing = utterance.program === null && listQuestions(store, utterance.seq).length === 0;
      markRemoved(utterance, reliesOnNothing ? {} : undefined);
    }
    const erased = eraseQuestionsCopyingColumns(context, name, change.unshared ?? [], new Map());
    const { withdrawn } = finishUnsharing(context, name, new Set(), change, erased);
    const revisions = new Set(listUtterances(store, { source: name }).map(({ revision }) => revision));
    return { domain, utterances, revisions, withdrawn, hasErasedResults };
  });
  // The removal does not wait for the sandbox, so what each program relied on is recorded afterwards.
  return collectTablesAndColumnsRead(domain, utterances).then((readsByUtterance) => {
    purgeErasedValues(context, change, hasErasedResults);
    return store.transaction(() => {
      for (const utterance of utterances) {
        const reads = readsByUtterance.get(utterance.seq);
        if (reads?.length && revisions.has(getUtteranceBySeq(store, utterance.seq).revision))
          markRemoved(utterance, selectSchemaGuarantees(change.guarantees?.before, reads));
      }
      return { stale: utterances.filter(({ status }) => status !== "stale").map(({ id }) => id), withdrawn };
    });
  });
}

export function createSourcesApi(context: EngineContext): Sources {
  const { domains } = context;
  return {
    list: () => domains.list(),
    get: (name) => domains.getSource(name),
    domain: (name) => domains.getDomain(name),
    put: (source, change) => addOrReplaceSource(context, source, change),
    remove: (name, change) => removeSource(context, name, change),
  };
}
