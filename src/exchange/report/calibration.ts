import { sumBy } from "../../collections.js";
import type { Engine } from "../../engine/api.js";
import { createRequestMatcher, type Prediction } from "../prediction-check.js";

/** The result of comparing an utterance's best program with its gold program. */
export interface GoldComparison {
  id: string;
  confidence: number;
  verified: boolean;
  isCorrect: boolean;
}

export interface CalibrationBin {
  from: number;
  to: number;
  count: number;
  /** Equals `accuracy` if the confidence is well calibrated. */
  meanConfidence: number;
  accuracy: number;
}

/** Bins are narrower near 1, where most utterances end and the verification threshold lies. */
const BIN_EDGES = [0, 0.5, 0.8, 0.95, 0.99, 1];

/** A program counts as correct if the search finds no example on which it differs from the gold program. */
export async function compareWithGoldPrograms(
  engine: Engine,
  goldPredictions: Prediction[],
  onProgress: (done: number, total: number) => void,
): Promise<GoldComparison[]> {
  const sourceNames = new Set(engine.sources.list().map(({ name }) => name));
  const findUtterance = createRequestMatcher(
    engine.list().map((utterance) => ({ ...utterance, question: utterance.text })),
  );
  const comparisons = new Map<string, GoldComparison>();
  for (const [done, gold] of goldPredictions.entries()) {
    onProgress(done, goldPredictions.length);
    const utterance = findUtterance(gold);
    if (!utterance?.program || !sourceNames.has(utterance.source)) continue;
    // An approved program was chosen by an owner, so it is no evidence about calibration.
    if (utterance.approvedBy !== undefined) continue;
    const { id, source, program, confidence, status } = utterance;
    const verdict =
      gold.program === program
        ? "not-separated"
        : (await engine.sources.domain(source).diff(gold.program, program)).verdict;
    if (verdict === "invalid") continue;
    comparisons.set(id, { id, confidence, verified: status === "verified", isCorrect: verdict === "not-separated" });
  }
  return [...comparisons.values()];
}

/** Returns the non-empty confidence bins in ascending order. */
export function computeCalibrationBins(comparisons: GoldComparison[]): CalibrationBin[] {
  const lowerEdges = BIN_EDGES.slice(0, -1);
  const groups = Map.groupBy(comparisons, ({ confidence }) => lowerEdges.findLast((edge) => edge <= confidence));
  return lowerEdges.flatMap((from, index) => {
    const group = groups.get(from);
    if (!group) return [];
    const meanConfidence = sumBy(group, (comparison) => comparison.confidence) / group.length;
    const accuracy = sumBy(group, (comparison) => Number(comparison.isCorrect)) / group.length;
    return { from, to: BIN_EDGES[index + 1] ?? 1, count: group.length, meanConfidence, accuracy };
  });
}
