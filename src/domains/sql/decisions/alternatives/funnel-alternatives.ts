// A request such as "viewed, then bought" asks for its steps in time order, which candidates often leave out.

import { getAt, unique } from "../../../../collections.js";
import type { BaseColumn } from "../../analysis/facts.js";
import type { QueryAnalysis } from "../../analysis/query-analysis.js";
import type { RangeVariable, SelectScope } from "../../analysis/scope.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode } from "../../ast/traversal.js";
import type { TableDefinition } from "../../catalog/definition.js";
import { isKeyColumnName } from "../../profiling/name-heuristics.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import { buildAddConditionEdits } from "../condition-edits.js";
import type { EditableQuery } from "../editable-query.js";
import { type Alternative, createTextEditAlternative } from "./alternative.js";

const SEQUENCE_WORDS =
  /\b(then|funnel|followed by|went on to|afterwards?|subsequently|later|convert\w*|conversion|in that order|after \w+ing)\b/i;
const ODDS = 0.5;
const MAX_STEPS = 5;

/** A condition such as `e.name = 'view'`. */
interface StepTest {
  editor: SelectEditor;
  node: ExpressionNode;
  range: RangeVariable;
  table: TableDefinition;
  column: BaseColumn;
  literalSql: string;
}

function listStepTests({ editors, analysis }: EditableQuery): StepTest[] {
  const tests = editors.flatMap((editor) =>
    editor.scope.expressions.flatMap((node) => {
      const [reference, literal] = asOperationNode(node, "=")?.operands ?? [];
      const { range, field } = (reference && analysis.names.getBinding(reference)) ?? {};
      const isText = literal?.kind === "literal" && literal.type === "text";
      return range?.table && field?.baseColumn && isText
        ? { editor, node, range, table: range.table, column: field.baseColumn, literalSql: analysis.getText(literal) }
        : [];
    }),
  );
  return tests.sort((a, b) => a.node.start - b.node.start);
}

/** Whether the query sorts by `column`, or compares two values that are computed from it. */
function ordersByTime({ names, lineage, facts }: QueryAnalysis, table: string, column: string): boolean {
  const isTime = (other: BaseColumn): boolean => other.table === table && other.column === column;
  return (
    facts.sortedColumns.some(isTime) ||
    names.expressions.some((node) =>
      asOperationNode(node, "<", "<=", ">", ">=")?.operands.every((side) => lineage.get(side).inputs.some(isTime)),
    )
  );
}

function isWithinScope(scope: SelectScope | undefined, outer: SelectScope): boolean {
  return !!scope && (scope === outer || isWithinScope(scope.outer, outer));
}

/** For steps that a self-join or a subquery reads from different rows: compares each row's time with the one before. */
function buildRowOrderEdits(tests: StepTest[], time: string): TextEdit[] {
  const formatTime = ({ editor, range }: StepTest): string => editor.formatColumnReference(range, time, true);
  const pairs = tests.slice(1).map((later, index) => ({ earlier: getAt(tests, index), later }));
  const isComparable = ({ earlier, later }: (typeof pairs)[number]): boolean =>
    earlier.range.name !== later.range.name && isWithinScope(later.editor.scope, earlier.editor.scope);
  if (!pairs.every(isComparable)) return [];
  // Conditions for one clause are added together, since the clause may not exist yet.
  return [
    ...Map.groupBy(pairs, ({ later: { editor, range } }) => (range.isNullable ? range : editor)).values(),
  ].flatMap((members) => {
    const { editor, range } = getAt(members, 0).later;
    const conditions = members.map(({ earlier, later }) => `${formatTime(later)} > ${formatTime(earlier)}`);
    return buildAddConditionEdits(editor, range, conditions.join(" AND "));
  });
}

/** For any other form: makes each test require earlier rows of the same actor for the `steps` before its own. */
function buildEarlierStepEdits(
  { names, syntax }: QueryAnalysis,
  tests: StepTest[],
  steps: string[],
  time: string,
): TextEdit[] {
  const { table, column } = getAt(tests, 0);
  const actor = names.expressions
    .flatMap((node) => names.getBinding(node)?.field?.baseColumn ?? [])
    .find(
      (other) =>
        other.table === table.name && isKeyColumnName(other.column) && !table.primaryKey.includes(other.column),
    )?.column;
  if (!actor) return [];
  return tests.flatMap(({ editor, node, range, literalSql }) => {
    /** Requires each step before `stepIndex`, in order, before the row whose columns `formatLater` names. */
    const formatEarlierSteps = (stepIndex: number, formatLater: (name: string) => string): string => {
      if (stepIndex === 0) return "";
      const alias = `step_${stepIndex}`;
      const format = (name: string): string => `${alias}.${syntax.quoteIdentifier(name)}`;
      const conditions = [
        `${format(actor)} = ${formatLater(actor)}`,
        `${format(column.column)} = ${getAt(steps, stepIndex - 1)}`,
        `${format(time)} <= ${formatLater(time)}${formatEarlierSteps(stepIndex - 1, format)}`,
      ];
      return ` AND EXISTS (SELECT 1 FROM ${editor.formatTableName(table)} ${alias} WHERE ${conditions.join(" AND ")})`;
    };
    const suffix = formatEarlierSteps(steps.indexOf(literalSql), (name) =>
      editor.formatColumnReference(range, name, true),
    );
    return suffix ? createReplacementEdit(node, `(${editor.getText(node)}${suffix})`) : [];
  });
}

/** `tests` are all on one column. Its steps are in the order in which the query first names them. */
function buildOrderedAlternative(query: EditableQuery, tests: StepTest[]): Alternative | undefined {
  const { analysis } = query;
  const { table } = getAt(tests, 0);
  const steps = unique(tests.map(({ literalSql }) => literalSql));
  const time = table.columns.find(({ holds }) => holds === "date")?.name;
  if (!time || steps.length < 2 || steps.length > MAX_STEPS || ordersByTime(analysis, table.name, time))
    return undefined;
  const edits = [buildRowOrderEdits(tests, time), buildEarlierStepEdits(analysis, tests, steps, time)].find(
    ({ length }) => length > 0,
  );
  return edits && createTextEditAlternative(query, edits, ["ordered-steps"], ODDS);
}

export function findFunnelAlternatives(query: EditableQuery, request: string): Alternative[] {
  if (!SEQUENCE_WORDS.test(request)) return [];
  return [...Map.groupBy(listStepTests(query), ({ column }) => `${column.table}.${column.column}`).values()].flatMap(
    (tests) => buildOrderedAlternative(query, tests) ?? [],
  );
}
