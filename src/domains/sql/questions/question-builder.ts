import { getAt, maxBy, sumBy } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { FoundQuestion } from "../../domain.js";
import { OPTION_KEYS, type Option } from "../../scene.js";
import { CellFormats } from "../descriptions/cell-formats.js";
import { buildOptionLabels, type OptionReading } from "../descriptions/option-labels.js";
import { buildSharedHeaders } from "../descriptions/output-headers.js";
import { DISPLAY_PRECISION, roundForDisplay } from "../equivalence/display-rounding.js";
import { type HashedOutput, hashOutput, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { WeightedProgram } from "../generation/generation-hints.js";
import { MAX_PROGRAMS } from "../search/search-budgets.js";
import type { SearchCandidates } from "../search/search-candidates.js";
import type { SearchContext } from "../search/search-context.js";
import { serializeExample } from "./example-serialization.js";
import { fillHiddenCellsWithDefaults } from "./hidden-cells.js";
import { computeProgramFitsOnCard } from "./judging.js";
import { runProgramsOnDatabase } from "./option-fits.js";
import { type AnswerChoice, computeAnswerDistribution, doesOutcomeFitChoice } from "./option-selection.js";
import { addDisambiguatingKeys, buildScene, listCopiedColumns } from "./scene-builder.js";
import { eraseTimesOfDay } from "./time-of-day.js";
import { VisibleSchema } from "./visible-schema.js";

const SHUFFLE_ATTEMPTS = 12;
/** Includes every program that the search tried to distinguish. */
const MAX_TIME_CHECKED_PROGRAMS = 1 + MAX_PROGRAMS.rivals;

/** Builds a question on `foundDatabase`. The card shows the tables and columns that `displayedPrograms` read. */
export async function buildQuestion(
  context: SearchContext,
  foundDatabase: ExampleDatabase,
  candidates: SearchCandidates,
  displayedPrograms: WeightedProgram[],
  random: Random,
): Promise<FoundQuestion | undefined> {
  const { layout } = context;
  const { distinctPrograms, contenderPrograms } = candidates;
  const visibleSchema = new VisibleSchema(layout, displayedPrograms, foundDatabase);
  const visibleColumns = addDisambiguatingKeys(visibleSchema.columnsByTable, foundDatabase);
  const completedDatabase = await fillHiddenCellsWithDefaults(context, foundDatabase, visibleColumns);
  const likelyPrograms = displayedPrograms.slice(0, MAX_TIME_CHECKED_PROGRAMS).map(({ program }) => program);
  const timelessDatabase = await eraseTimesOfDay(context, completedDatabase, likelyPrograms);
  const database = timelessDatabase ?? completedDatabase;
  const outcomes = await runProgramsOnDatabase(context, database, contenderPrograms);
  const totalWeight = sumBy(distinctPrograms, ({ weight }) => weight);
  const distinctOutcomes = distinctPrograms.map(
    ({ program }): QueryOutcome => outcomes.get(program.normalForm) ?? { outputs: [], ordered: false },
  );
  const { choices } = computeAnswerDistribution(
    distinctOutcomes,
    distinctPrograms.map(({ program, weight }) => ({
      program,
      weight: weight / totalWeight,
      isEligible: visibleSchema.coversProgram(program),
    })),
  );
  if (choices.length === 0) return undefined;

  const readings = choices.map(
    (choice): OptionReading => ({
      program: getAt(distinctPrograms, choice.programIndex).program,
      fittingPrograms: distinctPrograms
        .filter((_, index) => doesOutcomeFitChoice(getAt(distinctOutcomes, index), choice))
        .map(({ program }) => program),
      differsByOrder: choice.order !== undefined,
    }),
  );
  const optionPrograms = readings.map(({ program }) => program);
  const labels = await buildOptionLabels(context, database, readings);
  const headers = buildSharedHeaders(optionPrograms);
  const formats = new CellFormats(layout, optionPrograms, !timelessDatabase);
  const options = random.shuffle([...choices.entries()]).map(([choiceIndex, choice], index): Option => {
    const rows =
      choice.order === "any" ? shuffleRowsAvoidingSortOrders(choice, distinctOutcomes, random) : choice.output.rows;
    return {
      key: getAt(OPTION_KEYS, index),
      ...(labels && { description: getAt(labels, choiceIndex) }),
      output: { columns: getAt(headers, choiceIndex), rows: rows.map((row) => row.map(roundForDisplay)) },
      formats: formats.getOutputFormats(getAt(optionPrograms, choiceIndex)),
      precision: DISPLAY_PRECISION,
      ...(choice.order && { order: choice.order }),
    };
  });
  const usesToday = contenderPrograms.some((program) => program?.facts.usesToday);
  const question = {
    example: {
      ...serializeExample(layout, database, usesToday),
      ...(layout.maskedViewsHash !== undefined && { maskedViews: layout.maskedViewsHash }),
    },
    scene: buildScene(layout, database, visibleColumns, usesToday, formats),
    options,
    reading: visibleSchema.computeEffortFeatures(database, choices),
    copied: listCopiedColumns(layout, database),
  };
  return { question, fits: await computeProgramFitsOnCard(context, database, question, contenderPrograms, outcomes) };
}

/**
 * Orders the rows of an "in any order" option unlike any order that a program requires. With two rows that may be
 * impossible.
 */
function shuffleRowsAvoidingSortOrders(
  { output }: AnswerChoice,
  outcomes: QueryOutcome[],
  random: Random,
): readonly Row[] {
  const orderedOutcomes = outcomes.filter(
    (outcome) => outcome.ordered && outcome.outputs[0]?.multisetHash === output.multisetHash,
  );
  const shuffles = Array.from({ length: SHUFFLE_ATTEMPTS }, () => hashOutput(random.shuffle(output.rows)));
  const computeOrderPenalty = (shuffle: HashedOutput): number =>
    sumBy(orderedOutcomes, (outcome, index) => (doesOutcomeFitChoice(outcome, { output: shuffle }) ? 0.5 ** index : 0));
  return (maxBy(shuffles, (shuffle) => -computeOrderPenalty(shuffle)) ?? output).rows;
}
