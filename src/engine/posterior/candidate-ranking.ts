import { getAt, sumBy } from "../../collections.js";
import { CONTRADICTS_REQUEST_SHAPE, DEGENERATE_SHAPE } from "../../domains/domain.js";
import { normalizeWeights } from "../../inference/numeric.js";
import { extractRequestWords, type RankingFeatures } from "../../inference/prior.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { encodeBitSet, listQuestionChoices, UNSURE_CHOICE } from "./choices.js";

/**
 * An interpreted explanation is weak evidence. Each applies this factor, and their product is clamped by the next
 * constant.
 */
const EXPLANATION_FACTOR = 2;
const MAX_EXPLANATION_FACTOR = 4;
/** The only shape tags that are penalized before learning. */
const FACTORS_BY_SHAPE: Record<string, number> = { [CONTRADICTS_REQUEST_SHAPE]: 0.01, [DEGENERATE_SHAPE]: 0.1 };

function getPenalizedWeight({ weight, shape, knowledgeFactor = 1 }: Candidate): number {
  return weight * knowledgeFactor * shape.reduce((product, tag) => product * (FACTORS_BY_SHAPE[tag] ?? 1), 1);
}

/**
 * Returns each candidate's weight factor from explanations. One is ignored if its author also answered that question.
 */
function computeExplanationFactors(
  { explanations, questions, answers }: UtteranceSnapshot,
  pool: CandidatePool,
): number[] {
  const countedExplanations = explanations.filter(
    ({ interpretation, person, question }) =>
      interpretation &&
      !answers.some(
        (answer) => answer.person === person && answer.question === question && answer.choice !== UNSURE_CHOICE,
      ),
  );
  const latestExplanations = new Map(
    countedExplanations.map((explanation) => [`${explanation.question} ${explanation.person}`, explanation]),
  );
  const interpretations = [...latestExplanations.values()].map(({ id, question, interpretation }) => {
    const questionIndex = questions.findIndex((record) => record.id === question);
    const choices = listQuestionChoices(getAt(questions, questionIndex).content, pool.traits);
    const [supports, opposes] = [interpretation?.supports ?? [], interpretation?.opposes ?? []];
    return { id, questionIndex, supports: encodeBitSet(choices, supports), opposes: encodeBitSet(choices, opposes) };
  });
  return pool.candidates.map(({ fits, promptedBy }) => {
    const factor = interpretations.reduce((product, { id, questionIndex, supports, opposes }) => {
      const fit = getAt(fits, questionIndex);
      if (fit & supports) return promptedBy?.includes(id) ? product : product * EXPLANATION_FACTOR;
      return supports === 0 && (fit & ~opposes) === 0 ? product / EXPLANATION_FACTOR : product;
    }, 1);
    return Math.min(MAX_EXPLANATION_FACTOR, Math.max(1 / MAX_EXPLANATION_FACTOR, factor));
  });
}

/** Assigns indexes to variant kinds and shape tags in order of first occurrence. */
function assignCandidateTagIndexes(candidates: Candidate[]): Pick<RankingFeatures, "tags" | "tagIndexes"> {
  const tags: string[] = [];
  const createTagIndexer = (family: string): ((name: string) => number) => {
    const indexByName = new Map<string, number>();
    return (name) => {
      if (!indexByName.has(name)) indexByName.set(name, tags.push(`${family}:${name}`) - 1);
      return indexByName.get(name) ?? 0;
    };
  };
  const [getKindIndex, getShapeIndex] = [createTagIndexer("kind"), createTagIndexer("shape")];
  const tagIndexes = candidates.map(({ kinds, shape }) =>
    kinds
      .map(getKindIndex)
      .concat(shape.map(getShapeIndex))
      .filter((tag, position, tagIndexes) => tagIndexes.indexOf(tag) === position),
  );
  return { tags, tagIndexes };
}

const poolFeaturesCache = new WeakMap<CandidatePool, Pick<RankingFeatures, "tags" | "tagIndexes" | "logGroupShares">>();

function computePoolFeatures(pool: CandidatePool): Pick<RankingFeatures, "tags" | "tagIndexes" | "logGroupShares"> {
  const totalWeight = sumBy(pool.candidates, getPenalizedWeight);
  const groups = Map.groupBy(pool.candidates, ({ group }) => group);
  const logShares = new Map(
    [...groups].map(([group, members]) => [group, Math.log(sumBy(members, getPenalizedWeight) / totalWeight)]),
  );

  return {
    ...assignCandidateTagIndexes(pool.candidates),
    logGroupShares: pool.candidates.map(({ group }) => logShares.get(group) ?? 0),
  };
}

/** Converts the candidates to the input of the learned prior. */
export function buildCandidateRanking(snapshot: UtteranceSnapshot, pool: CandidatePool): RankingFeatures {
  const poolFeatures = poolFeaturesCache.getOrInsertComputed(pool, () => computePoolFeatures(pool));
  const factors = snapshot.explanations.length > 0 ? computeExplanationFactors(snapshot, pool) : [];
  return {
    ...poolFeatures,
    basePrior: normalizeWeights(
      pool.candidates.map(
        (candidate, candidateIndex) => getPenalizedWeight(candidate) * (factors[candidateIndex] ?? 1),
      ),
    ),
    words: extractRequestWords(snapshot.utterance.text),
  };
}
