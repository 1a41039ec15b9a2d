import { getAt, unique } from "../../../../collections.js";
import type { RangeVariable } from "../../analysis/scope.js";
import type { CallNode, ExpressionNode } from "../../ast/nodes.js";
import { createInsertionEdit, createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode, collectExpressions, getConstantValue } from "../../ast/traversal.js";
import { findBaseColumn, findSelectScope, resolveDefiningExpression } from "../../descriptions/row-sources.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import type { DecisionHandler } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { formatPortableColumn, PortableSql, toPortableSql } from "../portable-sql.js";

/** An amount of one range that is summed or averaged. */
export interface Measure {
  editor: SelectEditor;
  /** `table` itself, or a CTE or derived table that passes its columns on. */
  range: RangeVariable;
  table: string;
  value: string;
  /** The text to replace. */
  node: ExpressionNode;
  /** Set if `node` is a difference of aggregates, as in `sum(a) - sum(b)`. */
  aggregateName?: string;
  isOperand: boolean;
}

function asSumOrAvgCall({ analysis }: SelectEditor, node: ExpressionNode | undefined): CallNode | undefined {
  const isPlain = node?.kind === "call" && !node.distinct && analysis.functions.hasMeaning(node, "sum", "avg");
  return isPlain ? node : undefined;
}

/** Returns the amount inside casts and changes of unit, such as `/ 100.0`. */
function stripCastsAndUnitScaling(node: ExpressionNode): ExpressionNode {
  if (node.kind === "cast") return stripCastsAndUnitScaling(node.operand);
  const [left, right] = asOperationNode(node, "*", "/")?.operands ?? [];
  return left && getConstantValue(right) !== undefined ? stripCastsAndUnitScaling(left) : node;
}

/** Like `toPortableColumn`, but also for a column that a CTE or derived table passes on. */
function toPortableBaseColumn({ analysis }: SelectEditor, node: ExpressionNode): string | undefined {
  const column = findBaseColumn(analysis, node);
  const table = column && analysis.schema.findTable(column.table);
  return table && formatPortableColumn(analysis.syntax, table, column.column);
}

/** Returns undefined unless `node` is arithmetic on the columns of one range and one base table. */
function parseMeasureExpression(
  editor: SelectEditor,
  node: ExpressionNode,
): Pick<Measure, "range" | "table" | "value"> | undefined {
  const { analysis } = editor;
  const { functions, schema } = analysis;
  const parts = collectExpressions([node]);
  const isArithmetic = parts.every(
    (part) =>
      part.kind === "column" ||
      part.kind === "literal" ||
      asOperationNode(part, "+", "-", "*") ||
      functions.hasMeaning(part, "coalesce"),
  );
  const [range, ...otherRanges] = editor.findReferencedRanges(node);
  if (!isArithmetic || !range || range.view || otherRanges.length > 0) return undefined;
  const [table, ...otherTables] = unique(parts.flatMap((part) => findBaseColumn(analysis, part)?.table ?? []));
  if (!table || otherTables.length > 0) return undefined;
  const stripNeedlessCoalesce = (part: ExpressionNode): ExpressionNode => {
    const operand = part.kind === "call" ? part.operands[0] : undefined;
    const column = operand?.kind === "column" && findBaseColumn(analysis, operand);
    return column && schema.getColumnDefinition(column).notNull ? operand : part;
  };
  const value = toPortableSql(editor, [node], node, stripNeedlessCoalesce, toPortableBaseColumn);
  return value === undefined ? undefined : { range, table, value };
}

function readDifferenceOfTotals(editor: SelectEditor, node: ExpressionNode): Measure | undefined {
  const [left, right] = (asOperationNode(node, "-")?.operands ?? []).map((operand) => asSumOrAvgCall(editor, operand));
  if (!left || left.name !== right?.name || [left, right].some(({ filter, window }) => filter || window))
    return undefined;
  const [minuend, subtrahend] = [left, right].map(({ operands: [operand] }) =>
    operand?.kind === "column" ? parseMeasureExpression(editor, operand) : undefined,
  );
  if (!minuend || minuend.range !== subtrahend?.range) return undefined;
  const value = `${minuend.value} - ${subtrahend.value}`;
  return {
    editor,
    range: minuend.range,
    table: minuend.table,
    value,
    node,
    aggregateName: editor.analysis.sql.slice(left.start, left.start + left.name.length),
    isOperand: false,
  };
}

/** Returns the amounts that make up the `argument` of an aggregate, also in the arms of a CASE or in a CTE's column. */
function readAggregateArgument(editor: SelectEditor, argument: ExpressionNode): Measure[] {
  const node = stripCastsAndUnitScaling(argument);
  if (node.kind === "case")
    return [...node.arms.map(({ result }) => result), node.defaultResult ?? []]
      .flat()
      .flatMap((result) => readAggregateArgument(editor, result));
  const definition = resolveDefiningExpression(editor.analysis, node);
  if ("kind" in definition && definition !== node) {
    const innerEditor = editor.allEditors.find(({ scope }) => scope.expressions.includes(definition));
    return innerEditor ? readAggregateArgument(innerEditor, definition) : [];
  }
  const amount = parseMeasureExpression(editor, node);
  return amount ? [{ ...amount, editor, node, isOperand: node !== argument }] : [];
}

/** Returns the measures of each table that has only one. With several, nothing says which one a decision is about. */
export function findMeasuresByTable({ editors }: EditableQuery): Map<string, Measure[]> {
  const measures = editors.flatMap((editor) => {
    const differences = editor.scope.expressions.flatMap((node) => readDifferenceOfTotals(editor, node) ?? []);
    const totals = editor.scope.expressions.flatMap((call): Measure[] => {
      const argument = asSumOrAvgCall(editor, call)?.operands[0];
      if (!argument || differences.some(({ node }) => node.start <= call.start && call.end <= node.end)) return [];
      return readAggregateArgument(editor, argument);
    });
    return [...differences, ...totals];
  });
  const measuresByTable = Map.groupBy(
    new Map(measures.map((measure) => [measure.node, measure])).values(),
    ({ table }) => table,
  );
  return new Map([...measuresByTable].filter(([, members]) => unique(members.map(({ value }) => value)).length === 1));
}

/** Adds to the CTE or derived table `range` the columns of `amount` that it lacks. Returns undefined if it cannot. */
function buildPassThroughEdits({ editor, range, table }: Measure, amount: PortableSql): TextEdit[] | undefined {
  const { analysis, allEditors } = editor;
  const missingNames = unique(amount.columns.map(({ name }) => name)).filter(
    (name) => !range.table && !range.fields.some((field) => field.name.toLowerCase() === name.toLowerCase()),
  );
  if (missingNames.length === 0) return [];
  const inner = allEditors.find(({ scope }) => scope === findSelectScope(analysis, range.query));
  const innerRange = inner?.ranges.find((other) => other.table?.name === table);
  if (!inner || !innerRange || inner.isGrouped || inner.select.distinct) return undefined;
  const items = missingNames.map((name) => `, ${inner.formatColumnReference(innerRange, name)}`);
  return [createInsertionEdit(inner.select.items.at(-1)?.end ?? 0, items.join(""))];
}

/** Replaces the amount of `measure` with `text`, which needs parentheses as an operand if `isCompound`. */
export function buildMeasureEdit(
  { editor, node, aggregateName, isOperand }: Measure,
  text: string,
  isCompound: boolean,
): TextEdit {
  const isEnclosed = editor.tokens.includeParentheses(node).start < node.start;
  const needsParentheses = isOperand && !isEnclosed && isCompound;
  return createReplacementEdit(node, aggregateName || needsParentheses ? `${aggregateName ?? ""}(${text})` : text);
}

/** Which amount of a table is summed or averaged. */
export const measureHandler: DecisionHandler = {
  list(query) {
    return [...findMeasuresByTable(query)].map(([subject, measures]) => ({ subject, value: getAt(measures, 0).value }));
  },

  apply(query, { subject, value }) {
    const measures = findMeasuresByTable(query).get(subject);
    if (!measures || value === null) return undefined;
    const amount = new PortableSql(query.analysis, value);
    if (amount.tables?.map(({ name }) => name).join() !== subject) return undefined;
    const passThroughEdits = [...Map.groupBy(measures, ({ range }) => range.query).values()].map((members) =>
      buildPassThroughEdits(getAt(members, 0), amount),
    );
    if (!passThroughEdits.every((edits) => edits !== undefined)) return undefined;
    const amountEdits = measures.map((measure) => {
      const text = amount.format((name) => measure.editor.formatColumnReference(measure.range, name));
      return buildMeasureEdit(measure, text, amount.columns.length > 1);
    });
    return query.edit([...passThroughEdits.flat(), ...amountEdits]);
  },
};
