import { getAt, sumBy } from "../../../collections.js";
import { estimateAnswerSeconds } from "../../../inference/effort.js";
import type { SearchRequest } from "../../domain.js";
import {
  canFitSameAnswer,
  isEmptyOutcome,
  isNondeterministic,
  type QueryOutcome,
} from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { WeightedProgram } from "../generation/generation-hints.js";
import { countRuleViolations } from "../generation/row-constraints.js";
import {
  type AnswerDistribution,
  type AnswerMass,
  computeAnswerDistribution,
  type ProgramWeight,
} from "../questions/option-selection.js";
import { computeExampleTriviality, isConclusiveOutcome } from "../questions/triviality.js";
import type { VisibleSchema } from "../questions/visible-schema.js";
import type { SearchObjective } from "./hill-climber.js";

/** Costs on top of reading time: per row, per violated inferred rule, and per expected further question. */
const COST_SECONDS = { row: 4.8, ruleViolation: 1.5, question: 22 };
/**
 * The cost of a further question, by the number asked so far. Uncertainty that has survived a search will be no cheaper
 * to resolve later.
 */
const FOLLOW_UP_SECONDS = [COST_SECONDS.question, 75, 130];
/** Costs measured in expected further questions. */
const COST_QUESTIONS = {
  entropyBit: 0.5,
  /** For an example on which no neighbour query differs from the leader. */
  neighbours: 1.2,
  /** For an empty correct answer. This replaces appendix C's mass on RETURN NULL. */
  empty: 3.8,
  /** For an example that cannot be the leader's first confirmation, which verifying requires. */
  uncovered: 0.8,
};

/** The paper's usual row limit. Each row beyond it costs several times as much. */
const SOFT_MAX_ROWS = 15;
/** Scales the value of a confirmation after the first question, by whether verifying still requires one. */
const CONFIRMATION_FACTORS = { required: 2, repeated: 0.5 };
/** When rivals keep this share of an answer's mass, the probability of another question is about 0.5. */
const TOLERATED_RIVAL_SHARE = 0.03;

const IDLE_STEPS = { min: 3, perFollowUpSecond: 0.6 };

/**
 * Scores an example by its negated cost: the seconds needed to answer it, plus those of the questions expected to
 * follow.
 * Unlike plain information gain, this charges a whole question for a low-weight rival that remains undistinguished.
 */
export class QuestionCostObjective implements SearchObjective {
  readonly programs: CompiledProgram[];
  readonly #weights: ProgramWeight[];

  /** The first contender is the leader. */
  constructor(
    readonly contenders: readonly WeightedProgram[],
    neighbours: readonly CompiledProgram[],
    readonly visibleSchema: VisibleSchema,
    private readonly request: Pick<SearchRequest, "effort" | "asked" | "uncovered" | "needsConfirmation">,
  ) {
    const totalWeight = sumBy(contenders, ({ weight }) => weight);
    this.programs = [...contenders.map(({ program }) => program), ...neighbours];
    this.#weights = contenders.map(({ program, weight }) => ({
      program,
      weight: weight / totalWeight,
      isEligible: visibleSchema.coversProgram(program),
    }));
  }

  computeScore(database: ExampleDatabase, outcomes: readonly QueryOutcome[]): number {
    const distribution = computeAnswerDistribution(outcomes, this.#weights);
    const rowCount = this.visibleSchema.countRows(database);

    const seconds =
      estimateAnswerSeconds(
        this.visibleSchema.computeEffortFeatures(database, distribution.choices),
        this.request.effort,
      ) +
      COST_SECONDS.row * (rowCount + 5 * Math.max(0, rowCount - SOFT_MAX_ROWS)) +
      COST_SECONDS.ruleViolation * countRuleViolations(database, this.visibleSchema.columnsByTable);
    return -(seconds + this.#computeFollowUpSeconds(database, outcomes, distribution));
  }

  /** Mutations mostly gain by settling more. Shrinking deals with an example that leaves nothing open. */
  getMaxIdleSteps(database: ExampleDatabase, outcomes: readonly QueryOutcome[]): number {
    const distribution = computeAnswerDistribution(outcomes, this.#weights);
    return (
      IDLE_STEPS.min + IDLE_STEPS.perFollowUpSecond * this.#computeFollowUpSeconds(database, outcomes, distribution)
    );
  }

  /** The expected time for the questions that would follow one on `database`. */
  #computeFollowUpSeconds(
    database: ExampleDatabase,
    outcomes: readonly QueryOutcome[],
    { choices, none, entropy }: AnswerDistribution,
  ): number {
    let expectedQuestions = COST_QUESTIONS.entropyBit * entropy + none.mass;
    for (const choice of choices) expectedQuestions += computeFollowUpProbability(choice);
    const askedCount = Math.min(this.request.asked.length, FOLLOW_UP_SECONDS.length - 1);
    const followUpSeconds = getAt(FOLLOW_UP_SECONDS, askedCount) * expectedQuestions;
    return followUpSeconds + COST_SECONDS.question * this.#computeConfirmationPenalty(database, outcomes);
  }

  getCriticalIndexes(outcomes: readonly QueryOutcome[]): number[] {
    const probableOutcomes = outcomes.filter((_, index) => index === 0 || (this.#weights[index]?.weight ?? 0) > 0.12);
    const overlapsProbableOutcome = (outcome: QueryOutcome): boolean =>
      probableOutcomes.some((other) => other === outcome || canFitSameAnswer(other, outcome));
    return [...outcomes.keys()].filter((index) => overlapsProbableOutcome(getAt(outcomes, index)));
  }

  /** The cost, in questions, of a confirmation on `database` being weak evidence against unlisted programs. */
  #computeConfirmationPenalty(database: ExampleDatabase, outcomes: readonly QueryOutcome[]): number {
    const contenderCount = this.#weights.length;
    const leader = getAt(outcomes, 0);
    let undistinguishedCount = 0;
    for (let index = contenderCount; index < outcomes.length; index++)
      if (canFitSameAnswer(leader, getAt(outcomes, index))) undistinguishedCount++;
    let emptyMass = isEmptyOutcome(leader) ? 0.5 : 0;
    for (let index = 0; index < contenderCount; index++)
      if (isEmptyOutcome(getAt(outcomes, index))) emptyMass += getAt(this.#weights, index).weight;
    const undistinguishedShare = undistinguishedCount / Math.max(1, outcomes.length - contenderCount);
    let triviality = 0;
    let uncoveredMass = 0;
    for (let index = 0; index < Math.min(3, contenderCount); index++) {
      const { program, weight } = getAt(this.#weights, index);
      const programTriviality = computeExampleTriviality(program, database, getAt(outcomes, index));
      triviality += weight * programTriviality;
      // Only the leader's neighbour queries are run.
      if (programTriviality === 1 || (index === 0 && !isConclusiveOutcome(program, leader, 1 - undistinguishedShare)))
        uncoveredMass += weight;
    }
    const weakConfirmationCost =
      COST_QUESTIONS.neighbours *
        Math.min(1, undistinguishedShare + (isNondeterministic(leader) && undistinguishedCount > 0 ? 0.4 : 0)) +
      triviality +
      (this.request.uncovered.length > 0 ? COST_QUESTIONS.uncovered * uncoveredMass : 0);
    const { asked, uncovered, needsConfirmation } = this.request;
    const laterFactor = CONFIRMATION_FACTORS[uncovered.length > 0 || needsConfirmation ? "required" : "repeated"];
    return weakConfirmationCost * (asked.length === 0 ? 1 : laterFactor) + COST_QUESTIONS.empty * emptyMass;
  }
}

/** The probability that this answer is given and still leaves too much uncertainty to stop. */
function computeFollowUpProbability({ mass, maxProgramMass }: AnswerMass): number {
  const rivalMass = mass - maxProgramMass;
  return mass > 0 ? (mass * rivalMass) / (rivalMass + TOLERATED_RIVAL_SHARE * mass) : 0;
}
