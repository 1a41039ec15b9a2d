import type { LearnedModel } from "../inference/training/em-trainer.js";
import { generateRowRevision } from "./revision.js";
import { MODEL_JSON } from "./schemas.js";
import type { Store } from "./store.js";

export interface ModelFitMetadata {
  revision: number;
  /** The id of the last answer that the model was fitted to. */
  lastAnswer: number;
  fittedAt: number;
}

export function readModelFitMetadata(store: Store): ModelFitMetadata | undefined {
  return store.get("SELECT revision, last_answer AS lastAnswer, fitted_at AS fittedAt FROM model");
}

export function readLearnedModel(store: Store): LearnedModel {
  const { slips, misreads, missing, prior, effort } = MODEL_JSON.parse(
    (store.get("SELECT body FROM model") as { body: string }).body,
  );
  return {
    slips: new Map(slips),
    misreads: new Map(misreads),
    missing: new Map(missing),
    prior: new Map(prior),
    effort,
  };
}

export function writeLearnedModel(
  store: Store,
  model: LearnedModel,
  { lastAnswer, fittedAt }: Omit<ModelFitMetadata, "revision">,
): void {
  store.run(
    "REPLACE INTO model (id, revision, last_answer, fitted_at, body) VALUES (1, ?, ?, ?, ?)",
    generateRowRevision(),
    lastAnswer,
    fittedAt,
    MODEL_JSON.stringify({
      slips: [...model.slips],
      misreads: [...model.misreads],
      missing: [...model.missing],
      prior: [...model.prior],
      effort: model.effort,
    }),
  );
}
