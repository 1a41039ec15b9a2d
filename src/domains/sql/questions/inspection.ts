import { getAt, unique } from "../../../collections.js";
import type { ProgramInspection, QuestionContent } from "../../domain.js";
import type { RowCountThreshold } from "../analysis/facts.js";
import { getColumnId } from "../catalog/definition.js";
import { describeQuery } from "../descriptions/query-description.js";
import { areOutcomesDistinguishable, isEmptyOutcome, type QueryOutcome } from "../equivalence/query-outcome.js";
import { rewriteRowCountThresholds } from "../equivalence/threshold-scaling.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../execution/schema-layout.js";
import type { SearchContext } from "../search/search-context.js";
import { deserializeExample } from "./example-serialization.js";
import { applyNumberSubstitutions } from "./substitutions.js";

const UNREACHABLE_ROW_COUNT = 1_000_000;

/** An example, and the inspected program after the example's substitutions. */
interface AnsweredExample {
  database: ExampleDatabase;
  program: CompiledProgram;
}

/** Lists the tables, views and columns that `program` reads, and what `questions` leave untested. */
export async function inspectProgram(
  context: SearchContext,
  program: CompiledProgram,
  questions: QuestionContent[],
): Promise<ProgramInspection> {
  const { layout, runner } = context;
  const examples: AnsweredExample[] = [];
  for (const { example } of questions) {
    const [programAsRead = program] = await applyNumberSubstitutions(context.programs, example, [program]);
    examples.push({ database: deserializeExample(layout, example), program: programAsRead });
  }
  const outcomes: QueryOutcome[] = [];
  for (const answered of examples)
    outcomes.push(...((await runner.runWithExtremeOrders(answered.database, [answered.program])) ?? []));
  const wasEmpty = outcomes.length > 0 && outcomes.every(isEmptyOutcome);
  return {
    reads: [
      ...program.tables.map(({ table }) => table.name),
      ...program.analysis.viewNames,
      ...program.columns.map(getColumnLayoutId),
    ],
    description: describeQuery(program.analysis),
    untested: unique([
      ...(await describeUntestedThresholds(context, program, examples)),
      ...(wasEmpty ? ["Its output was empty on every example, so the columns that it returns went untested."] : []),
      ...describeUntestedSpellings(program, layout),
    ]),
  };
}

async function describeUntestedThresholds(
  context: SearchContext,
  program: CompiledProgram,
  examples: AnsweredExample[],
): Promise<string[]> {
  const untested: string[] = [];
  for (const [index, { text, minRowCount }] of program.facts.thresholds.entries()) {
    const testedTexts: string[] = [];
    for (const answered of examples) {
      const threshold = answered.program.facts.thresholds[index];
      if (threshold && (await wasThresholdReached(context, answered, threshold))) testedTexts.push(threshold.text);
    }
    if (testedTexts.length === 0) untested.push(`${text} went untested: it takes an example with ${minRowCount} rows.`);
    else if (!testedTexts.includes(text)) untested.push(`${text} was tested as ${testedTexts[0]}.`);
  }
  return untested;
}

/**
 * Enough rows in a table need not be enough in one group, so `program` is also compared with a copy whose `threshold`
 * is unreachable.
 */
async function wasThresholdReached(
  { programs, runner }: SearchContext,
  { program, database }: AnsweredExample,
  threshold: RowCountThreshold,
): Promise<boolean> {
  const isLargeEnough = program.tables.some(
    ({ index }) => getAt(database.tables, index).length >= threshold.minRowCount,
  );
  if (!isLargeEnough || !threshold.literal || threshold.minRowCount <= 2) return isLargeEnough;
  const [raisedProgram] = await programs.get([
    rewriteRowCountThresholds(program, [threshold], () => UNREACHABLE_ROW_COUNT),
  ]);
  if (!(raisedProgram instanceof CompiledProgram)) return true;
  const outcomes = await runner.runWithExtremeOrders(database, [program, raisedProgram]);
  return !!outcomes && areOutcomesDistinguishable(getAt(outcomes, 0), getAt(outcomes, 1));
}

/**
 * Examples contain whichever literal a candidate compares with, so no answer can show that the real data has that
 * spelling. If the source has rows, the spelling is checked on them as an assumption.
 */
function describeUntestedSpellings({ facts, analysis }: CompiledProgram, layout: SchemaLayout): string[] {
  return facts.predicates.flatMap(({ column, operator, value, transforms }) => {
    const columnLayout = layout.getColumn(column);
    const { stored, choices, holds } = columnLayout.column;
    const isWord = typeof value === "string" && /\p{L}/u.test(value) && holds !== "date";
    if (!isWord || transforms.length > 0 || !["=", "<>"].includes(operator) || (stored ?? choices)?.includes(value))
      return [];
    const isColumnName = analysis.schema.findTablesWithColumns([analysis.syntax.normalizeIdentifier(value)]).length > 0;
    const spellingNote = `Whether ${getColumnLayoutId(columnLayout)} spells it '${value}' went untested: the source has no rows.`;
    return [
      ...(columnLayout.hasSampleData ? [] : [spellingNote]),
      ...(isColumnName ? [`'${value}' is taken as text here, though a column has that name.`] : []),
    ];
  });
}

function getColumnLayoutId({ tableLayout, column }: ColumnLayout): string {
  return getColumnId(tableLayout.table, column);
}
