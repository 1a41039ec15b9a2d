import { memoizeByObject, sumBy } from "../../../collections.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SelectScope } from "../analysis/scope.js";
import type { ExpressionNode } from "../ast/nodes.js";
import {
  asOperationNode,
  collectExpressions,
  getConjuncts,
  getConstantValue,
  getFirstSelect,
} from "../ast/traversal.js";
import {
  countNonNumericTotals,
  countSelectedOuterColumns,
  countUnmatchableLiterals,
  countUnrelatedMatches,
} from "./mismatches.js";

/** Whether `variant` has a kind of defect that `parent` does not, and that nobody would write intentionally. */
export function introducesDefect(parent: QueryAnalysis, variant: QueryAnalysis): boolean {
  return DEFECT_COUNTERS.some((countDefects) => countDefects(variant) > 0 && countDefects(parent) === 0);
}

type DefectCounter = (analysis: QueryAnalysis) => number;

/** These defects also count against a proposed query. */
const SEVERE_DEFECT_COUNTERS: DefectCounter[] = [
  (analysis) => sumBy(analysis.names.scopes, (scope) => Number(hasContradictoryEqualities(scope, analysis))),
  (analysis) => sumBy(analysis.names.scopes, (scope) => Number(isGroupedByOwnKey(scope, analysis))),
  (analysis) => sumBy(analysis.names.scopes, (scope) => Number(hasForgottenJoinCondition(scope, analysis))),
  countTautologies,
  countUnrelatedMatches,
  countNonNumericTotals,
  countSelectedOuterColumns,
];

const DEFECT_COUNTERS: DefectCounter[] = [
  ...SEVERE_DEFECT_COUNTERS,
  // SQLite takes a bare column's value from an arbitrary row, and PostgreSQL rejects it.
  (analysis) => analysis.bareColumnCount,
  (analysis) => sumBy(analysis.names.scopes, (scope) => Number(countsOwnGroupKey(scope, analysis))),
  countConstantNullTests,
  countRepeatedOperands,
  countRepeatedOutputs,
  countMisplacedLiterals,
];

function countRepeatedOutputs(analysis: QueryAnalysis): number {
  const forms = (getFirstSelect(analysis.query)?.items ?? []).flatMap(({ expression }) =>
    expression.kind === "column" ? analysis.getExpressionForm(expression) : [],
  );
  return forms.length - new Set(forms).size;
}

/** Counts the texts that are compared with one column, although only another of the query's tables is known to store them. */
function countMisplacedLiterals({ facts, schema }: QueryAnalysis): number {
  return sumBy(facts.predicates, ({ column, operator, transforms, value }) => {
    if (operator !== "=" || transforms.length > 0 || typeof value !== "string") return 0;
    const storesValue = (table: string): boolean =>
      !!schema.findTable(table)?.columns.some(({ stored }) => stored?.includes(value));
    return Number(!storesValue(column.table) && facts.tables.some(storesValue));
  });
}

/** Detects `count(DISTINCT x)` with `GROUP BY x`, which is 1 in every group. */
function countsOwnGroupKey(scope: SelectScope, analysis: QueryAnalysis): boolean {
  const getForms = (nodes: ExpressionNode[]): Set<string> =>
    new Set(nodes.map((node) => analysis.getExpressionForm(node)));
  const operands = scope.expressions.flatMap((node) =>
    node.kind === "call" && node.distinct && analysis.functions.hasMeaning(node, "count") ? node.operands : [],
  );
  if (operands.length === 0) return false;
  const groupedForms = getForms(scope.select.groupBy);
  const equalColumns = analysis
    .getColumnEqualities(scope)
    .filter((pair) => !getForms(pair).isDisjointFrom(groupedForms));
  return !getForms(operands).isDisjointFrom(groupedForms.union(getForms(equalColumns.flat())));
}

/** Counts expressions such as `amount - amount` and `due < due`. */
function countRepeatedOperands(analysis: QueryAnalysis): number {
  return sumBy(analysis.names.expressions, (node) => {
    const [left, right] = asOperationNode(node, "+", "-", "/", "<", "<=", ">", ">=", "<>")?.operands ?? [];
    return Number(!!left && !!right && analysis.getExpressionForm(left) === analysis.getExpressionForm(right));
  });
}

/** Counts the tests for NULL of a NOT NULL column that no outer join can fill with NULL. */
function countConstantNullTests({ names, schema }: QueryAnalysis): number {
  return sumBy(names.expressions, (node) => {
    const { range, field } = names.getBinding(asOperationNode(node, "is null", "is not null")?.operands[0]) ?? {};
    return Number(!!field?.baseColumn && !range?.isNullable && schema.getColumnDefinition(field.baseColumn).notNull);
  });
}

/** Detects conditions such as `city = 'York' AND city = 'Bath'`. */
function hasContradictoryEqualities({ select }: SelectScope, analysis: QueryAnalysis): boolean {
  const requiredValues = new Map<string, string | number>();
  return getConjuncts(select.where).some((condition) => {
    const [left, right] = asOperationNode(condition, "=")?.operands ?? [];
    const value = getConstantValue(right);
    if (!left || value === undefined) return false;
    const previousValue = requiredValues.get(analysis.getExpressionForm(left)) ?? value;
    requiredValues.set(analysis.getExpressionForm(left), value);
    return previousValue !== value;
  });
}

/** Counts conditions such as `city <> 'York' OR city <> 'Bath'` and `age < 60 OR age > 18`, which every value meets. */
function countTautologies(analysis: QueryAnalysis): number {
  return sumBy(analysis.names.expressions, (node) => {
    const comparisons = (asOperationNode(node, "or")?.operands ?? []).flatMap((operand) => {
      const { operator, operands: [left, right] = [] } = asOperationNode(operand, "<>", "<", "<=", ">", ">=") ?? {};
      const value = getConstantValue(right);
      return operator && left && value !== undefined ? { operator, value, form: analysis.getExpressionForm(left) } : [];
    });
    type Comparison = (typeof comparisons)[number];
    const coverAllValues = (a: Comparison, b: Comparison): boolean =>
      a.operator === "<>"
        ? b.operator === "<>" && a.value !== b.value
        : a.operator.startsWith("<") && b.operator.startsWith(">") && Number(a.value) > Number(b.value);
    return Number(comparisons.some((a) => comparisons.some((b) => a.form === b.form && coverAllValues(a, b))));
  });
}

/** Whether a table is added by a plain JOIN that no condition relates to another table. CROSS JOIN shows intent. */
function hasForgottenJoinCondition({ select, joins, ranges }: SelectScope, { names }: QueryAnalysis): boolean {
  return joins.some(({ type, on, natural, using, right }) => {
    const range = ranges.find(({ relation }) => relation === right);
    if (type !== "inner" || on || natural || using.length > 0 || !range?.table) return false;
    return ![select.where, ...joins.map((join) => join.on)].flatMap(getConjuncts).some((condition) => {
      const readRanges = new Set(
        collectExpressions([condition]).flatMap((node) => names.getBinding(node)?.range ?? []),
      );
      return readRanges.has(range) && readRanges.size > 1;
    });
  });
}

/** Whether a single table is grouped by one of its keys, so that every group has one row. */
function isGroupedByOwnKey({ select, ranges: [range, ...otherRanges] }: SelectScope, analysis: QueryAnalysis): boolean {
  if (!range?.table || otherRanges.length > 0 || select.groupBy.length === 0) return false;
  const groupedForms = select.groupBy.map((key) => analysis.getExpressionForm(key));
  return [analysis.schema.getKeyColumns(range.table), ...range.table.uniques].some(
    (key) => key.length > 0 && key.every((column) => groupedForms.includes(analysis.getColumnForm(range, column))),
  );
}

/** Whether the query has a defect that nobody would intend, such as a condition that can never hold. */
export const isDegenerateQuery = memoizeByObject((analysis: QueryAnalysis): boolean => {
  // A variant may add an unmatchable literal, because its second edit can correct the spelling.
  return [...SEVERE_DEFECT_COUNTERS, countUnmatchableLiterals].some((countDefects) => countDefects(analysis) > 0);
});
