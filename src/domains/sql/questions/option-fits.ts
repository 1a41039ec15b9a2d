import { getAt } from "../../../collections.js";
import type { QuestionFit } from "../../domain.js";
import type { Option } from "../../scene.js";
import { roundToSixDigits } from "../equivalence/display-rounding.js";
import {
  canFitSameAnswer,
  type HashedOutput,
  hashOutput,
  isEmptyOrZero,
  isNondeterministic,
  type QueryOutcome,
} from "../equivalence/query-outcome.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import { type CompiledProgram, dedupeByNormalForm } from "../execution/program-cache.js";
import { confirmOutcomes } from "../remote/confirmation.js";
import type { SearchContext } from "../search/search-context.js";
import { doesOutcomeFitChoice } from "./option-selection.js";
import { computeExampleTriviality, isConclusiveOutcome } from "./triviality.js";

/**
 * Values of `Fit.strength`. `max` is below 1 because some wrong programs return the correct output even where every
 * clause matters.
 */
const STRENGTH = {
  max: 0.85,
  min: 0.2,
  empty: 0.25,
  nondeterministic: 0.7,
  /** "None of these" does not say what the correct output is. */
  none: 0.05,
};

/**
 * The coverage tag that verification requires: a confirmed output that is neither trivial nor an accident of
 * tie-breaking.
 */
export const NONTRIVIAL_OUTPUT_TAG = "an example on which it has output";

/** Runs `programs` and returns their outcomes by normal form. Empty when `database` violates a constraint. */
export async function runProgramsOnDatabase(
  { runner }: SearchContext,
  database: ExampleDatabase,
  programs: (CompiledProgram | undefined)[],
): Promise<Map<string, QueryOutcome>> {
  const runnable = dedupeByNormalForm(
    programs.filter((program): program is CompiledProgram => !!program && !program.resourceLimitMessage),
  );
  const outcomes = await confirmOutcomes(runner, database, runnable, await runner.runWithShuffles(database, runnable));
  return new Map(outcomes?.map((outcome, index) => [getAt(runnable, index).normalForm, outcome]));
}

/**
 * Returns the options that each program fits. Programs with the same options and the same determinism share the
 * strength of the first.
 */
export async function computeSqlOptionFits(
  context: SearchContext,
  database: ExampleDatabase,
  options: Option[],
  programs: (CompiledProgram | undefined)[],
  outcomes: Map<string, QueryOutcome>,
): Promise<QuestionFit[]> {
  // An answer is judged on the digits that its card showed.
  const showsSixDigits = options.some(({ precision }) => precision === undefined);
  const hashAsShown = (rows: readonly Row[]): HashedOutput =>
    hashOutput(showsSixDigits ? rows.map((row) => row.map(roundToSixDigits)) : rows);
  const choices = options.map(({ key, output }) => ({ key, output: hashAsShown(output?.rows ?? []) }));
  const confirmations = new Map<string, Omit<QuestionFit, "options">>();
  const fits: QuestionFit[] = [];
  for (const program of programs) {
    const outcome = program && outcomes.get(program.normalForm);
    if (!outcome || program.resourceLimitMessage) {
      fits.push({
        options: [],
        strength: 0,
        ...(program?.resourceLimitMessage && { runaway: program.resourceLimitMessage }),
      });
      continue;
    }
    const outputs = showsSixDigits ? outcome.outputs.map(({ rows }) => hashAsShown(rows)) : outcome.outputs;
    const keys = choices
      .filter((choice) => doesOutcomeFitChoice({ ...outcome, outputs }, choice))
      .map(({ key }) => key);

    const cacheKey = `${keys} ${isNondeterministic(outcome)}`;
    const confirmation =
      confirmations.get(cacheKey) ??
      (keys.length > 0
        ? await computeConfirmationStrength(context, database, program, outcome)
        : { strength: STRENGTH.none });
    confirmations.set(cacheKey, confirmation);
    fits.push({ options: keys, ...confirmation });
  }
  return fits;
}

/**
 * Estimates the strength of a confirmation, using neighbour queries as a sample of the unlisted, slightly wrong
 * programs.
 */
async function computeConfirmationStrength(
  { programs, runner }: SearchContext,
  database: ExampleDatabase,
  program: CompiledProgram,
  programOutcome: QueryOutcome,
): Promise<Omit<QuestionFit, "options">> {
  const neighbours = await programs.getNeighbourQueries(program);
  const outcomes = (await runner.runWithExtremeOrders(database, neighbours)) ?? [];
  const distinguishedCount = outcomes.filter((outcome) => !canFitSameAnswer(programOutcome, outcome)).length;
  const distinguishedShare = outcomes.length > 0 ? distinguishedCount / outcomes.length : 1;
  const discount = isEmptyOrZero(programOutcome)
    ? STRENGTH.empty
    : isNondeterministic(programOutcome)
      ? STRENGTH.nondeterministic
      : 1;
  const triviality = computeExampleTriviality(program, database, programOutcome);
  const strength =
    discount * (1 - triviality / 2) * (STRENGTH.min + (STRENGTH.max - STRENGTH.min) * distinguishedShare);
  const isConclusive = isConclusiveOutcome(program, programOutcome, distinguishedShare);
  return {
    strength: isConclusive ? strength : strength * STRENGTH.nondeterministic,
    covers: triviality < 1 && isConclusive ? [NONTRIVIAL_OUTPUT_TAG] : [],
  };
}
