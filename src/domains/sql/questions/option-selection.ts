import { getAt } from "../../../collections.js";
import { type HashedOutput, isNondeterministic, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { isPresentationVariant, isProjectionVariant, type ProgramOutput } from "./presentation-variants.js";

/** An option before it is given a key and column headers. */
export interface AnswerChoice {
  output: HashedOutput;
  /** Set only when programs disagree about row order. */
  order?: "this" | "any";
  /** The index of the most probable program that returns `output`. */
  programIndex: number;
}

/** A program's probability, and whether its output may become an option. */
export interface ProgramWeight {
  program: CompiledProgram;
  weight: number;
  /** False when the card hides something that its output depends on. */
  isEligible: boolean;
}

/** The probability of an answer, and the largest contribution to it from one program. */
export interface AnswerMass {
  mass: number;
  maxProgramMass: number;
}

export interface AnswerDistribution {
  /** Sorted by descending `mass`. */
  choices: (AnswerChoice & AnswerMass)[];
  none: AnswerMass;
  /** The expected entropy over the programs after a correct answer, in bits. */
  entropy: number;
}

const OPTION_COUNT = { max: 4, unconditional: 3 };
/**
 * Beyond the first `OPTION_COUNT.unconditional`, an option is shown only if it has this probability of being correct.
 */
const MIN_OPTION_MASS = 0.05;
/** An output that only adds or drops columns of a likelier one needs this probability, unless it is the only rival. */
const MIN_PROJECTION_MASS = 0.15;
/** Specific row orders are offered when programs that require one have this share of the mass on those rows. */
const MIN_ORDERED_SHARE = 0.2;

export function doesOutcomeFitChoice(
  { outputs, ordered }: QueryOutcome,
  { output, order }: Pick<AnswerChoice, "output" | "order">,
): boolean {
  if (ordered && order === "any") return false;
  for (const possibleOutput of outputs)
    if (
      possibleOutput.multisetHash === output.multisetHash &&
      (!ordered || possibleOutput.sequenceHash === output.sequenceHash)
    )
      return true;
  return false;
}

/**
 * Selects the fewest choices such that each program fits one, so that no two differ only by nondeterminism. The most
 * probable are kept, each in its most probable presentation, and the rest count as "None of these".
 * `weights` must be in descending order and sum to 1.
 */
export function computeAnswerDistribution(
  outcomes: readonly QueryOutcome[],
  weights: readonly ProgramWeight[],
): AnswerDistribution {
  const choices = addRowOrderChoices(selectCoveringChoices(outcomes, weights), outcomes, weights);
  const distribution = distributeWeightOverChoices(choices, outcomes, weights);
  choices.sort((a, b) => b.mass - a.mass);
  const toProgramOutput = ({ programIndex, output }: AnswerChoice): ProgramOutput => ({
    program: getAt(weights, programIndex).program,
    rows: output.rows,
  });
  const kept: typeof choices = [];
  for (const choice of choices) {
    if (kept.length >= (choice.mass >= MIN_OPTION_MASS ? OPTION_COUNT.max : OPTION_COUNT.unconditional)) break;
    const repeatsAnswer = kept.some(
      (other) =>
        other.output.multisetHash !== choice.output.multisetHash &&
        isPresentationVariant(toProgramOutput(other), toProgramOutput(choice)),
    );
    const isMinorProjection =
      choice.mass < MIN_PROJECTION_MASS &&
      (kept.length > 1 || choice !== choices.at(-1)) &&
      kept.some((other) => isProjectionVariant(other.output.rows, choice.output.rows));
    if (!repeatsAnswer && !isMinorProjection) kept.push(choice);
  }
  return kept.length < choices.length ? distributeWeightOverChoices(kept, outcomes, weights) : distribution;
}

function selectCoveringChoices(
  outcomes: readonly QueryOutcome[],
  weights: readonly ProgramWeight[],
): AnswerDistribution["choices"] {
  const choices: AnswerDistribution["choices"] = [];
  // The most deterministic programs go first, because the others may fit their choices.
  for (let pass = 0; pass < 3; pass++) {
    for (let programIndex = 0; programIndex < weights.length; programIndex++) {
      const outcome = getAt(outcomes, programIndex);
      const output = outcome.outputs[0];
      const nondeterminismLevel =
        outcome.ordered && outcome.outputs.length === 1 ? 0 : isNondeterministic(outcome) ? 2 : 1;
      if (nondeterminismLevel !== pass || !output || !getAt(weights, programIndex).isEligible) continue;
      const existingChoice = choices.find((choice) => doesOutcomeFitChoice(outcome, choice));
      if (existingChoice) existingChoice.programIndex = Math.min(existingChoice.programIndex, programIndex);
      else choices.push({ output, programIndex, order: undefined, mass: 0, maxProgramMass: 0 });
    }
  }
  return choices;
}

/**
 * Where programs agree on the rows but not on their order, adds "in any order" beside or instead of the specific
 * orders.
 */
function addRowOrderChoices(
  choices: AnswerDistribution["choices"],
  outcomes: readonly QueryOutcome[],
  weights: readonly ProgramWeight[],
): AnswerDistribution["choices"] {
  let result = choices;
  for (const { output, order, programIndex } of choices) {
    if (output.hasIdenticalRows || order) continue;
    let orderedMass = 0;
    let unorderedMass = 0;
    let firstProgramIndex = programIndex;
    for (let index = 0; index < weights.length; index++) {
      const { outputs, ordered } = getAt(outcomes, index);
      if (outputs[0]?.multisetHash !== output.multisetHash) continue;
      if (!ordered) unorderedMass += getAt(weights, index).weight;
      else if (outputs.length === 1) orderedMass += getAt(weights, index).weight;
      if (getAt(weights, index).isEligible) firstProgramIndex = Math.min(firstProgramIndex, index);
    }
    const sameRowChoices = choices.filter((other) => other.output.multisetHash === output.multisetHash);
    if (sameRowChoices.length < 2 && (orderedMass === 0 || unorderedMass === 0)) continue;
    for (const choice of sameRowChoices) choice.order = "this";
    if (orderedMass < MIN_ORDERED_SHARE * (orderedMass + unorderedMass))
      result = result.filter((other) => !sameRowChoices.includes(other));
    result = [...result, { output, order: "any", programIndex: firstProgramIndex, mass: 0, maxProgramMass: 0 }];
  }
  return result;
}

/** Divides each program's weight equally among the choices that it fits, updating `choices` in place. */
function distributeWeightOverChoices(
  choices: AnswerDistribution["choices"],
  outcomes: readonly QueryOutcome[],
  weights: readonly ProgramWeight[],
): AnswerDistribution {
  const none = { mass: 0, maxProgramMass: 0 };
  let entropy = 0;
  for (const choice of choices) choice.mass = choice.maxProgramMass = 0;
  for (let index = 0; index < weights.length; index++) {
    const outcome = getAt(outcomes, index);
    let fittedCount = 0;
    for (const choice of choices) if (doesOutcomeFitChoice(outcome, choice)) fittedCount++;
    const share = getAt(weights, index).weight / Math.max(1, fittedCount);
    if (fittedCount === 0) addAnswerProbabilityMass(none, share);
    else
      for (const choice of choices) if (doesOutcomeFitChoice(outcome, choice)) addAnswerProbabilityMass(choice, share);
    entropy += Math.max(1, fittedCount) * computeEntropyTerm(share);
  }
  for (const { mass } of choices) entropy -= computeEntropyTerm(mass);
  return { choices, none, entropy: entropy - computeEntropyTerm(none.mass) };
}

function addAnswerProbabilityMass(answerMass: AnswerMass, share: number): void {
  answerMass.mass += share;
  answerMass.maxProgramMass = Math.max(answerMass.maxProgramMass, share);
}

function computeEntropyTerm(mass: number): number {
  return mass > 0 ? -mass * Math.log2(mass) : 0;
}
