// Only what a card showed counts as evidence. A program that reads hidden cells is judged on the completed example if
// its output is the same however they are filled in. Otherwise the question does not judge it.

import { unique } from "../../../collections.js";
import type { QuestionContent, QuestionFit } from "../../domain.js";
import type { Cell, Option } from "../../scene.js";
import { canFitSameAnswer, isEmptyOrZero, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { type CompiledProgram, dedupeByNormalForm } from "../execution/program-cache.js";
import type { ColumnLayout } from "../execution/schema-layout.js";
import type { SearchContext } from "../search/search-context.js";
import { deserializeExample } from "./example-serialization.js";
import {
  buildAlternativeDatabases,
  fillHiddenCellsWithDefaults,
  getVisibleColumns,
  hasUsualValues,
  isHiddenColumn,
} from "./hidden-cells.js";
import { computeSqlOptionFits, runProgramsOnDatabase } from "./option-fits.js";
import type { VisibleColumns } from "./scene-builder.js";

type Card = Pick<QuestionContent, "scene" | "options">;

/** The alternative to a date that the card does not state. It differs in year, month, day and weekday. */
const HIDDEN_DATE_OFFSET = { days: 1_900 };

/** Returns each program's fit on a stored question. */
export async function computeFitsOnStoredQuestion(
  context: SearchContext,
  question: QuestionContent,
  programs: (CompiledProgram | undefined)[],
): Promise<QuestionFit[]> {
  const database = await fillHiddenCellsWithDefaults(
    context,
    deserializeExample(context.layout, question.example),
    getVisibleColumns(context.layout, question.scene),
  );
  const outcomes = await runProgramsOnDatabase(context, database, programs);
  const fits = await computeProgramFitsOnCard(context, database, question, programs, outcomes);
  if (question.example.maskedViews === context.layout.maskedViewsHash) return fits;
  // The views now have other invented literals than when the example was built.
  return fits.map((fit, index) => {
    const program = programs[index];
    return program?.analysis.viewNames.length && !fit.runaway ? toUnjudgedFit(fit, program, question.options) : fit;
  });
}

/** `database` is the card's completed example, and `outcomes` are those of `programs` on it. */
export async function computeProgramFitsOnCard(
  context: SearchContext,
  database: ExampleDatabase,
  { scene, options }: Card,
  programs: (CompiledProgram | undefined)[],
  outcomes: Map<string, QueryOutcome>,
): Promise<QuestionFit[]> {
  const fits = await computeSqlOptionFits(context, database, options, programs, outcomes);
  const visibleColumns = getVisibleColumns(context.layout, scene);
  const isDateHidden = !scene.notes.some((note) => note.includes(database.today));
  const readsHiddenInput = ({ tables, columns, facts }: CompiledProgram): boolean =>
    tables.some((table) => !visibleColumns.has(table)) ||
    columns.some((column) => isHiddenColumn(visibleColumns, column)) ||
    (facts.usesToday && isDateHidden);
  const hiddenReaders = dedupeByNormalForm(
    programs.filter((program) => program !== undefined).filter(readsHiddenInput),
  );
  const judgedForms = await findIndependentPrograms(context, database, visibleColumns, isDateHidden, {
    programs: hiddenReaders,
    outcomes,
  });
  return fits.map((fit, index) => {
    const program = programs[index];
    if (!program || fit.runaway || !readsHiddenInput(program)) return fit;
    // An empty hidden table explains an output that no option has, such as a count of zero in each row.
    const readsEmptyTable = program.tables.some(
      (table) => !visibleColumns.has(table) && database.tables[table.index]?.length === 0,
    );
    const isJudged = judgedForms.has(program.normalForm) && (fit.options.length > 0 || !readsEmptyTable);
    // No `covers`: verifying takes a card that showed all that the program reads.
    return isJudged ? { options: fit.options, strength: fit.strength } : toUnjudgedFit(fit, program, options);
  });
}

/** Returns the normal forms of the programs whose output depends on hidden cells only through their usual values. */
async function findIndependentPrograms(
  context: SearchContext,
  database: ExampleDatabase,
  visibleColumns: VisibleColumns,
  isDateHidden: boolean,
  { programs, outcomes }: { programs: CompiledProgram[]; outcomes: Map<string, QueryOutcome> },
): Promise<Set<string>> {
  const isUnknown = (column: ColumnLayout): boolean =>
    isHiddenColumn(visibleColumns, column) && !hasUsualValues(database, column);
  const isInEmptyTable = ({ tableLayout }: ColumnLayout): boolean => database.tables[tableLayout.index]?.length === 0;
  // No sample of values shows that a filter cannot pass, and an empty output is what such a filter leaves.
  let remaining = programs.filter(({ normalForm, facts }) => {
    const outcome = outcomes.get(normalForm);
    const hasUnknownFilter = facts.predicates.some(({ column, operator }) => {
      const columnLayout = context.layout.getColumn(column);
      return operator !== "<>" && isUnknown(columnLayout) && !isInEmptyTable(columnLayout);
    });
    return outcome && !isEmptyOrZero(outcome) && !hasUnknownFilter;
  });
  if (remaining.length === 0) return new Set();

  const { databases, fixedColumns } = await buildAlternativeDatabases(
    context,
    database,
    visibleColumns,
    unique(remaining.flatMap(({ columns }) => columns)).filter(isUnknown),
    unique(remaining.flatMap(({ tables }) => tables)).filter((table) => !visibleColumns.has(table)),
  );
  remaining = remaining.filter(
    ({ columns }) => !columns.some((column) => fixedColumns.has(column) && isUnknown(column)),
  );
  const today = isDateHidden ? `${Temporal.PlainDate.from(database.today).add(HIDDEN_DATE_OFFSET)}` : database.today;
  for (const alternative of databases) {
    const alternativeOutcomes = await context.runner.runWithExtremeOrders({ ...alternative, today }, remaining);
    remaining = remaining.filter(({ normalForm }, index) =>
      hasNoNewOutput(outcomes.get(normalForm) as QueryOutcome, alternativeOutcomes?.[index]),
    );
  }
  return new Set(remaining.map(({ normalForm }) => normalForm));
}

function hasNoNewOutput(outcome: QueryOutcome, alternative: QueryOutcome | undefined): boolean {
  return (
    !!alternative?.outputs.length &&
    alternative.outputs.every((output) => canFitSameAnswer(outcome, { ...alternative, outputs: [output] }))
  );
}

/** Whatever the hidden cells hold, a program cannot return another number of columns, or words in a numeric column. */
function toUnjudgedFit(fit: QuestionFit, { query, analysis }: CompiledProgram, options: Option[]): QuestionFit {
  const numericCount = analysis.names
    .getOutputFields(analysis.query)
    .map((field) => analysis.types.get(field))
    .filter(({ type, array }) => !array && (type === "integer" || type === "real")).length;
  const isPossibleRow = (row: Cell[]): boolean =>
    row.every((cell) => cell === null) ||
    (row.length === query.columns.length &&
      row.filter((cell) => typeof cell === "string" && Number.isNaN(Number(cell))).length <= row.length - numericCount);
  const possibleOptions = options.filter(({ output }) => output?.rows.every(isPossibleRow)).map(({ key }) => key);
  return { options: fit.options, strength: 0, possibleOptions };
}
