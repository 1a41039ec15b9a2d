import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { isRecursiveCteScope, type RelationField, type SelectScope } from "../analysis/scope.js";
import { ValuePass } from "../analysis/value-pass.js";
import type { ExpressionNode, Operator } from "../ast/nodes.js";
import { asOperationNode, getChildExpressions, getConstantValue } from "../ast/traversal.js";
import { type ColumnDefinition, isDeclaredUnique, type TableDefinition } from "../catalog/definition.js";
import { findBaseColumn } from "../descriptions/row-sources.js";
import { isNumericCodeColumnName, isPersonIdentifierName } from "../profiling/name-heuristics.js";
import { GroupLabelFinder } from "./group-labels.js";

const PATTERN_OPERATORS: Operator[] = ["like", "ilike", "glob", "similar to", "regexp", "iregexp"];

/** Returns, for each output column of a query, whether its cells may reveal values of a private column. */
export function findPrivateOutputs(analysis: QueryAnalysis): boolean[] {
  const { names, scopesWithViews } = analysis;
  const pass = new PrivacyPass(analysis);
  const hasUntracedValue = scopesWithViews.some(
    (scope) =>
      scope.expressions.some((node) => readsWholeRow(analysis, node)) ||
      pass.hasPrivateMergedColumn(scope) ||
      // A recursive arm can move a value into another column at each step, which the pass does not follow.
      (isRecursiveCteScope(scope) && names.getOutputFields(scope.query).some((field) => pass.get(field))),
  );
  return names.getOutputFields(analysis.query).map((field) => hasUntracedValue || pass.get(field));
}

/** Whether `node` is a name that resolves to no column, such as a table's alias, or has a star as its argument. */
function readsWholeRow({ names, functions }: QueryAnalysis, node: ExpressionNode): boolean {
  if (node.kind === "column") return !names.getBinding(node);
  return !functions.hasMeaning(node, "count") && getChildExpressions(node).some(({ kind }) => kind === "star");
}

/** Returns the columns that the query matches with one constant, one pattern or the one value of a subquery. */
function listMatchedColumns({ scopesWithViews, lineage, facts }: QueryAnalysis): BaseColumn[] {
  const isSingleValue = (node: ExpressionNode): boolean =>
    node.kind === "subquery" || lineage.get(node).inputs.length === 0;
  const matchedOperands = scopesWithViews
    .flatMap(({ expressions }) => expressions)
    .flatMap((node) => {
      const operands = asOperationNode(node, "=", ...PATTERN_OPERATORS)?.operands ?? [];
      return operands.some(isSingleValue) ? operands.filter((operand) => !isSingleValue(operand)) : [];
    });
  return [
    ...matchedOperands.flatMap((operand) => lineage.get(operand).inputs),
    // These include IN lists and the arms of a CASE.
    ...facts.predicates.filter(({ operator }) => operator === "=").map(({ column }) => column),
  ];
}

/**
 * A value is private if it is computed from a private column, unless it summarizes rows: a count, a statistic of numbers,
 * or the label of a group that is a period or one of a few public choices.
 */
class PrivacyPass extends ValuePass<boolean> {
  readonly #summaries = new Set<ExpressionNode | RelationField>();
  readonly #labels: GroupLabelFinder;
  readonly #matchedColumns: BaseColumn[];

  constructor(private readonly analysis: QueryAnalysis) {
    super(analysis.names);
    this.#labels = new GroupLabelFinder(analysis);
    this.#matchedColumns = listMatchedColumns(analysis);
    for (const scope of analysis.scopesWithViews)
      for (const node of this.#listSummaries(scope)) this.#summaries.add(node);
    this.evaluateOutputs();
  }

  override get(value: ExpressionNode | RelationField): boolean {
    return !this.#summaries.has(value) && super.get(value);
  }

  /** After a right or full join with USING, the name of the left column can stand for the right one. */
  hasPrivateMergedColumn({ mergedColumns }: SelectScope): boolean {
    return mergedColumns.some(
      ([left, right]) =>
        left.range.isNullable &&
        this.get(right.field) &&
        (!this.get(left.field) || this.#labels.get(left.field) !== this.#labels.get(right.field)),
    );
  }

  protected override evaluateField({ baseColumn, functionOutput, sources }: RelationField): boolean {
    if (baseColumn) return !this.#getDefinition(baseColumn).shared;
    if (functionOutput) return this.get(functionOutput.relation.call);
    return sources.length === 0 || sources.some((source) => this.get(source));
  }

  protected override evaluateExpression(node: ExpressionNode): boolean {
    if (this.analysis.functions.hasMeaning(node, "count", "rank", "ntile") || this.#readsSharedMember(node))
      return false;
    return getChildExpressions(node).some((child) => this.get(child));
  }

  #readsSharedMember(node: ExpressionNode): boolean {
    const { functions } = this.analysis;
    if (node.kind !== "json-access" && !functions.hasMeaning(node, "json-scalar", "json-document")) return false;
    const [document, path, ...others] = getChildExpressions(node);
    if (!document || others.length > 0) return false;
    const column = findBaseColumn(this.analysis, document);
    const member = `${getConstantValue(path) ?? ""}`.replace(/^\$\./, "");
    return !!column && !!this.#getDefinition(column).sharedMembers?.includes(member);
  }

  #listSummaries(scope: SelectScope): ExpressionNode[] {
    const { analysis } = this;
    const keys = scope.select.groupBy.flatMap((element) => this.#resolveGroupKeys(scope, element));
    const singleRowTables = this.#findSingleRowTables(scope, keys);
    const labelForms = new Set(
      keys.flatMap((key) => ("kind" in key && this.#labels.get(key) ? analysis.getExpressionForm(key) : [])),
    );
    // `max(salary)` in a group of one salary is that salary.
    const privateKeyColumns = new Set(
      keys.filter((key) => !this.#labels.get(key)).flatMap((key) => this.#listPrivateInputs(key)),
    );
    const isStatisticOfSeveralValues = (node: ExpressionNode): boolean =>
      this.#isStatistic(node) && !this.#listPrivateInputs(node).some((column) => privateKeyColumns.has(column));
    return scope.expressions.filter(
      (node) =>
        (isStatisticOfSeveralValues(node) ||
          (labelForms.size > 0 && labelForms.has(analysis.getExpressionForm(node)))) &&
        this.#listPrivateInputs(node).every(({ table }) => !singleRowTables.has(table)),
    );
  }

  /** Returns the values that an element of GROUP BY stands for. A position may point into a star. */
  #resolveGroupKeys(scope: SelectScope, element: ExpressionNode): (ExpressionNode | RelationField)[] {
    if (element.kind === "grouping-set") return element.elements.flatMap((key) => this.#resolveGroupKeys(scope, key));
    const field = element.kind === "literal" ? scope.fields[Number(element.value) - 1] : undefined;
    return field?.sources ?? [this.analysis.names.resolveAlias(element)];
  }

  /** Returns the tables of which a group may hold just one row, so that a sum over the group is that row's value. */
  #findSingleRowTables(scope: SelectScope, keys: (ExpressionNode | RelationField)[]): Set<string> {
    const { lineage, names } = this.analysis;
    const fixedColumns = new Set([...keys.flatMap((key) => lineage.get(key).inputs), ...this.#matchedColumns]);
    const equalities = this.analysis.getColumnEqualities(scope).flatMap(([a, b]) => [[a, b] as const, [b, a] as const]);
    for (let size = -1; size < fixedColumns.size;) {
      size = fixedColumns.size;
      for (const [a, b] of equalities) {
        const isOuterReference = !scope.ranges.some((range) => range === names.getBinding(a)?.range);
        if (isOuterReference || lineage.get(a).inputs.some((column) => fixedColumns.has(column)))
          for (const column of lineage.get(b).inputs) fixedColumns.add(column);
      }
    }
    return new Set([...fixedColumns].filter((column) => this.#identifiesRow(column)).map(({ table }) => table));
  }

  #identifiesRow(column: BaseColumn): boolean {
    const table = this.analysis.schema.findTable(column.table) as TableDefinition;
    return (
      this.#getDefinition(column).label === true ||
      isPersonIdentifierName(column.column) ||
      isDeclaredUnique(table, column.column) ||
      table.rules.some((rule) => rule.kind === "unique" && rule.column === column.column)
    );
  }

  #isStatistic(node: ExpressionNode): boolean {
    const { functions } = this.analysis;
    if (node.kind !== "call" || node.window || functions.getSemantics(node).kind !== "aggregate") return false;
    if (functions.hasMeaning(node, "sum", "avg")) return true;
    // These return one row's value. With a second argument or an array of fractions, they return many.
    const hasOneValue = functions.hasMeaning(node, "percentile")
      ? node.operands.every(
          (operand) => typeof getConstantValue(operand) === "number" || this.#listPrivateInputs(operand).length > 0,
        )
      : functions.hasMeaning(node, "min", "max") && node.operands.length === 1;
    const inputs = this.#listPrivateInputs(node).map((column) => this.#getDefinition(column));
    return (
      hasOneValue &&
      inputs.length > 0 &&
      inputs.every(({ holds, name }) => holds === "date" || (holds === "number" && !isNumericCodeColumnName(name)))
    );
  }

  #listPrivateInputs(node: ExpressionNode | RelationField): BaseColumn[] {
    return this.analysis.lineage.get(node).inputs.filter((column) => !this.#getDefinition(column).shared);
  }

  #getDefinition(column: BaseColumn): ColumnDefinition {
    return this.analysis.schema.getColumnDefinition(column);
  }
}
