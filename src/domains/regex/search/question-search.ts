import { getAt, sumBy, unique } from "../../../collections.js";
import { Random } from "../../../random.js";
import type { FoundQuestion, RankedCandidate, SearchRequest } from "../../domain.js";
import { getCachedRegexAutomata, type PatternAutomata } from "../automata/automata.js";
import { getHighestNumberString } from "../highest-number.js";
import { matchStringsAgainstRegexes } from "../matching.js";
import type { ParsedPattern } from "../notations/notation.js";
import { buildStringQuestion, COVERAGE_ACCEPTED, COVERAGE_HIGHEST, computeRegexQuestionFits } from "../question.js";
import { sampleRegexTestStrings } from "../string-sampler.js";
import type { PatternVariantReach } from "../variants/variant-generator.js";
import { StringObjective } from "./objective.js";
import { DistinguishingStringFinder, type WeightedPattern } from "./string-finder.js";

export const REGEX_BASELINES = ["sampled-strings", "accepted-string"];

/** Groups with less than this weight relative to the leader do not affect the choice of string. */
const MIN_RELATIVE_WEIGHT = 1e-4;
/** From this leader share on, the remaining uncertainty is mostly about the boundary of the leader's language. */
const CLEAR_LEADER_SHARE = 0.9;
/** From this leader share on, its near misses are offered too: they both distinguish its rivals and confirm it. */
const LIKELY_LEADER_SHARE = 0.5;
/** Weight factor for a rival that an asked string distinguishes. Asking another person about that string is better. */
const DISTINGUISHED_RIVAL_DISCOUNT = 0.02;
/** In the paper, length only breaks ties. */
const TIE_BREAK_LENGTH_COST = 1e-6;
const FALLBACK_STRING_COUNT = 12;

/** `patterns` has one entry for each of `request.contenders`. */
export function searchRegexQuestions(
  request: SearchRequest,
  patterns: ParsedPattern[],
  getVariants: (pattern: ParsedPattern, reach: PatternVariantReach) => WeightedPattern[],
): FoundQuestion[] {
  const { contenders, effort, seed, baseline } = request;
  const [leader] = patterns;
  if (!leader) return [];
  const asked = request.asked.map((example) => String(example.string));
  const automata = getCachedRegexAutomata(patterns);
  const buildResults = (strings: string[]): FoundQuestion[] =>
    computeRegexQuestionFits(automata, patterns, strings).map((fits, index) => ({
      question: buildStringQuestion(getAt(strings, index)),
      fits,
    }));
  const sampleUnaskedStrings = (): string[] =>
    sampleRegexTestStrings(automata.alphabet, [leader], 200, seed).filter((text) => !asked.includes(text));
  if (baseline === "accepted-string") {
    const strings = new Random(seed).shuffle(sampleUnaskedStrings());
    const [matchResults] = matchStringsAgainstRegexes(automata, [leader], strings);
    return buildResults(strings.filter((_, index) => matchResults?.[index]).slice(0, 1));
  }

  const rivals = selectRivalRegexes(automata, contenders, patterns);
  if (baseline) {
    const finder = new DistinguishingStringFinder(automata, rivals, asked, seed);
    return buildResults(
      finder.findBySampling(new StringObjective({ ...effort, cells: TIE_BREAK_LENGTH_COST })).slice(0, 1),
    );
  }

  const activeRivals = discountDistinguishedRivals(automata, rivals, asked, DISTINGUISHED_RIVAL_DISCOUNT);
  const leaderShare = getAt(activeRivals, 0).weight / sumBy(activeRivals, ({ weight }) => weight);
  const shouldTestBoundary = request.purpose === "check" || leaderShare >= CLEAR_LEADER_SHARE;
  const objective = new StringObjective(effort);
  const finder = new DistinguishingStringFinder(automata, activeRivals, asked, seed);
  const strings = [
    ...finder.findBestStrings(objective),
    ...(leaderShare >= LIKELY_LEADER_SHARE ? finder.findNearMisses(objective) : []),
  ];
  const highestNumberString =
    leaderShare >= LIKELY_LEADER_SHARE && request.uncovered.includes(COVERAGE_HIGHEST)
      ? getHighestNumberString(leader)
      : undefined;
  if (highestNumberString !== undefined && !asked.includes(highestNumberString))
    return buildResults([highestNumberString]);
  const uncoveredTags = shouldTestBoundary ? request.uncovered : [];
  const findBoundaryStrings = (reach: PatternVariantReach): string[] => {
    const boundaryFinder = createBoundaryStringFinder(leader, getVariants(leader, reach), asked, seed);
    return [
      ...boundaryFinder.findBestStrings(
        uncoveredTags.includes(COVERAGE_ACCEPTED) ? new StringObjective(effort, true) : objective,
      ),
      ...boundaryFinder.findNearMisses(objective),
    ];
  };
  if (strings.length === 0 || shouldTestBoundary) strings.push(...findBoundaryStrings("near"));
  if (strings.length === 0) strings.push(...findBoundaryStrings("wide"));
  // Every known variant has been tested, but the intended pattern may be an unknown one.
  if (strings.length === 0) strings.push(...sampleUnaskedStrings().slice(0, FALLBACK_STRING_COUNT));

  const weights = new Map(activeRivals.map(({ pattern, weight }) => [pattern, weight]));
  return objective.rankQuestions(
    buildResults(unique(strings)),
    patterns.map((pattern) => weights.get(pattern) ?? 0),
    leaderShare,
    uncoveredTags,
  );
}

/**
 * Returns one pattern per group. Patterns merged without proof are kept separate, so a string can still distinguish
 * them.
 */
function selectRivalRegexes(
  automata: PatternAutomata,
  contenders: RankedCandidate[],
  patterns: ParsedPattern[],
): WeightedPattern[] {
  const groups = Map.groupBy(patterns.keys(), (index) => {
    const pattern = getAt(patterns, index);
    return automata.getStartState(pattern) ? getAt(contenders, index).group : pattern;
  });
  return [...groups.values()].map((members) => ({
    pattern: getAt(patterns, getAt(members, 0)),
    weight: sumBy(members, (index) => getAt(contenders, index).weight),
  }));
}

/**
 * Multiplies by `factor` the weight of each rival that `asked` distinguishes from the first, and drops negligible
 * rivals.
 */
function discountDistinguishedRivals(
  automata: PatternAutomata,
  rivals: WeightedPattern[],
  asked: string[],
  factor: number,
): WeightedPattern[] {
  const isSignificant = ({ weight }: WeightedPattern): boolean =>
    weight >= MIN_RELATIVE_WEIGHT * getAt(rivals, 0).weight;
  const significantRivals = rivals.filter(isSignificant);
  const matchResults = matchStringsAgainstRegexes(
    automata,
    significantRivals.map(({ pattern }) => pattern),
    asked,
  ).map(String);
  return significantRivals
    .map(({ pattern, weight }, index) => ({
      pattern,
      weight: matchResults[index] === matchResults[0] ? weight : factor * weight,
    }))
    .filter(isSignificant);
}

/** Sets `leader` against its `variants` that `asked` does not distinguish from it, with equal weight on both sides. */
function createBoundaryStringFinder(
  leader: ParsedPattern,
  variants: WeightedPattern[],
  asked: string[],
  seed: number,
): DistinguishingStringFinder {
  const automata = getCachedRegexAutomata([leader, ...variants.map(({ pattern }) => pattern)]);
  const untested = discountDistinguishedRivals(automata, [{ pattern: leader, weight: 1 }, ...variants], asked, 0).slice(
    1,
  );
  const rivals = [{ pattern: leader, weight: sumBy(untested, ({ weight }) => weight) || 1 }, ...untested];
  return new DistinguishingStringFinder(automata, rivals, asked, seed);
}
