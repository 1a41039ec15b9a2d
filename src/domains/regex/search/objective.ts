import { getAt, sumBy } from "../../../collections.js";
import { type EffortWeights, estimateAnswerSeconds } from "../../../inference/effort.js";
import type { FoundQuestion } from "../../domain.js";
import { getStringEffortFeatures } from "../question.js";

/** The extra reading time of a space or a non-ASCII letter, measured in ordinary characters. */
const UNUSUAL_CHARACTER_COST = 4;
/**
 * The best string with the opposite leader result is searched for only while it could reach this share of the best
 * score.
 */
const RUNNER_UP_RATIO = 0.9;
/** The approximate probability, midway through the questions, that no contender is the correct pattern. */
const ASSUMED_MISSING_MASS = 0.15;
/**
 * Score multiplier for a string that covers a tag which verification still requires, since one must be asked anyway.
 */
const UNCOVERED_TAG_BONUS = 2;

/** The entropy in bits of a yes/no answer. */
function computeBinaryEntropy(probability: number): number {
  return probability <= 0 || probability >= 0.999999
    ? 0
    : -probability * Math.log2(probability) - (1 - probability) * Math.log2(1 - probability);
}

/** Scores a string as a question: bits of information per second of reading. */
export class StringObjective {
  readonly #fixedSeconds: number;
  readonly #secondsPerCharacter: number;

  /** If `requiredLeaderResult` is given, strings on which the leader has the other result score zero. */
  constructor(
    effort: EffortWeights,
    private readonly requiredLeaderResult?: boolean,
  ) {
    this.#fixedSeconds = estimateAnswerSeconds(getStringEffortFeatures(0), effort);
    this.#secondsPerCharacter = effort.cells;
  }

  /** `acceptingShare` is the share of the total weight that accepts the string. */
  computeScore(acceptingShare: number, leaderAccepts: boolean, length: number, unusualCount: number): number {
    return this.requiredLeaderResult === !leaderAccepts
      ? 0
      : this.computeUpperBound(acceptingShare, acceptingShare, length, unusualCount);
  }

  scoreString(text: string, acceptingShare: number, leaderAccepts: boolean): number {
    return this.computeScore(acceptingShare, leaderAccepts, text.length, text.replace(/[!-~]/g, "").length);
  }

  /**
   * An upper bound on the score of strings of at least `length` whose accepting share is in [`minShare`, `maxShare`].
   */
  computeUpperBound(minShare: number, maxShare: number, length: number, unusualCount: number): number {
    const seconds = this.#fixedSeconds + this.#secondsPerCharacter * (length + UNUSUAL_CHARACTER_COST * unusualCount);
    return computeBinaryEntropy(Math.min(Math.max(0.5, minShare), maxShare)) / seconds;
  }

  /** Returns the score that a string must exceed, given the best rejected and accepted strings so far. */
  getScoreThreshold(bestRejectedScore: number, bestAcceptedScore: number): number {
    return Math.max(
      Math.min(bestRejectedScore, bestAcceptedScore),
      RUNNER_UP_RATIO * Math.max(bestRejectedScore, bestAcceptedScore),
    );
  }

  /**
   * Sorts `results` best first, including the information about a missing pattern and the coverage of `uncoveredTags`.
   */
  rankQuestions(
    results: FoundQuestion[],
    weights: number[],
    leaderShare: number,
    uncoveredTags: string[],
  ): FoundQuestion[] {
    const totalWeight = sumBy(weights, (weight) => weight);
    const scored = results.map((result) => {
      const acceptingWeight = sumBy(result.fits, ({ options, strength }, index) => {
        const deviationProbability = ASSUMED_MISSING_MASS * strength;
        return getAt(weights, index) * (options[0] === "yes" ? 1 - deviationProbability : deviationProbability);
      });
      const { options, strength, covers = [] } = getAt(result.fits, 0);
      // A string that also confirms the leader saves a question later.
      const score =
        (1 + leaderShare * strength) *
        this.scoreString(String(result.question.example.string), acceptingWeight / totalWeight, options[0] === "yes");
      return {
        one: result,
        score: covers.some((tag) => uncoveredTags.includes(tag)) ? UNCOVERED_TAG_BONUS * score : score,
      };
    });
    return scored.sort((a, b) => b.score - a.score).map(({ one: result }) => result);
  }
}
