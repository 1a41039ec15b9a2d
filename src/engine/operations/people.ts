import { randomUUID } from "node:crypto";
import { UserError } from "../../errors.js";
import { DEFAULT_MISREAD_RATE, estimateTypicalSlipRate, getPersonFeatureName } from "../../inference/error-model.js";
import type { FeatureWeights } from "../../inference/feature-weights.js";
import { revokeLease } from "../../store/leases.js";
import { readModelFitMetadata, writeLearnedModel } from "../../store/model.js";
import { erasePerson } from "../../store/person-erasure.js";
import { listAnswerTotals } from "../../store/utterances/answers.js";
import type { EngineContext } from "../context.js";
import { REFIT_LEASE_NAME } from "../learning/learner.js";
import { applyExternalUpdate } from "../state/invalidation.js";
import { ANONYMOUS_ASKER } from "../verification/quorum.js";
import type { Reliability } from "../views.js";

export function listAnnotatorReliability({ store, stateCache }: EngineContext): Reliability[] {
  const { slips, misreads } = stateCache.model;
  return listAnswerTotals(store)
    .filter(({ person }) => person !== ANONYMOUS_ASKER)
    .map((totals) => ({
      ...totals,
      slipRate: estimateTypicalSlipRate(slips, totals.person),
      misreadRate: misreads.get(totals.person) ?? DEFAULT_MISREAD_RATE,
    }));
}

function renameWeightKey(weights: FeatureWeights, oldKey: string, newKey: string): FeatureWeights {
  return new Map([...weights].map(([name, weight]) => [name === oldKey ? newKey : name, weight]));
}

export function forgetPerson(context: EngineContext, person: string): number {
  const { store, stateCache } = context;
  const alias = `forgotten:${randomUUID().slice(0, 8)}`;
  const answerCount = store.transaction(() => {
    const erased = erasePerson(store, person, alias);
    const [fitMetadata, model] = [readModelFitMetadata(store), stateCache.model];
    const slips = renameWeightKey(model.slips, getPersonFeatureName(person), getPersonFeatureName(alias));
    if (fitMetadata)
      writeLearnedModel(
        store,
        { ...model, slips, misreads: renameWeightKey(model.misreads, person, alias) },
        fitMetadata,
      );
    // A running refit still holds the name in memory and would write it back.
    revokeLease(store, REFIT_LEASE_NAME);
    for (const seq of erased.utterances) applyExternalUpdate(context, seq, {});
    return erased.answers;
  });
  if (!store.database.inTransaction && !store.purgeOldPages()) {
    throw new UserError(
      `The erasure is incomplete: apel no longer shows ${person}, but the name is still in the home's files, because ` +
        'another process is reading them. Let that backup or SQLite client finish, then run "apel forget" again.',
    );
  }
  return answerCount;
}
