import { unique } from "../../../collections.js";
import type {
  CallNode,
  ExpressionNode,
  OperationNode,
  Operator,
  QuantifiedNode,
  QueryNode,
  Span,
} from "../ast/nodes.js";
import { isComparisonOperator, MIRRORED_COMPARISONS, stripOperatorNegation } from "../ast/operators.js";
import { asOperationNode, getChildExpressions, getConstantValue } from "../ast/traversal.js";
import type { BaseColumn, ColumnPredicate, QueryFacts } from "./facts.js";
import type { Lineage } from "./lineage.js";
import { getOperatorPredicates } from "./operator-predicates.js";
import { getMinRowCountForCall, getMinRowCountForRate } from "./query-features.js";
import type { ResolvedQuery } from "./resolved-query.js";
import { getSortKeys, isRecursiveCteScope, type QueryRole, type RelationField, type SelectScope } from "./scope.js";

/** The operators that compare their first operand with each of the others, besides the comparison operators. */
const LIST_COMPARISONS: Partial<Record<Operator, ColumnPredicate["operator"]>> = {
  is: "=",
  "is not": "<>",
  in: "=",
  "not in": "<>",
};

export type CollectedFacts = Omit<QueryFacts, "ordered" | "orderSensitive">;

/** Collects the facts of one query and adds them to `viewFacts`, those of the views that it reads. */
export class FactCollector {
  private readonly facts: CollectedFacts;

  constructor(
    private readonly analysis: ResolvedQuery,
    viewFacts: CollectedFacts[],
  ) {
    this.facts = {
      tables: [],
      columns: [],
      predicates: [],
      constants: [],
      joins: [],
      comparedColumns: [],
      groupedColumns: [],
      partitionColumns: [],
      sortedColumns: [],
      aggregatedColumns: [],
      nullSensitiveColumns: [],
      nullRequiredColumns: [],
      roundedColumns: [],
      thresholds: [],
      operations: [],
      usesToday: false,
      usesRecursion: false,
    };
    for (const { usesToday, usesRecursion, thresholds, ...lists } of viewFacts) {
      this.facts.usesToday ||= usesToday;
      this.facts.usesRecursion ||= usesRecursion;
      this.facts.thresholds.push(...thresholds.map(({ text, minRowCount }) => ({ text, minRowCount })));
      for (const [key, list] of Object.entries(lists))
        (this.facts[key as keyof typeof lists] as unknown[]).push(...list);
    }
  }

  /** Omits columns that are only passed through to the output, because a query that reads a view may not use them. */
  collect(): CollectedFacts {
    const { facts } = this;
    const { names } = this.analysis;
    for (const scope of names.scopes) this.visitScope(scope);
    for (const node of names.expressions) this.visitExpression(node);
    for (const [query, role] of names.queries) this.visitQuery(query, role);
    for (const key of [
      "columns",
      "groupedColumns",
      "sortedColumns",
      "aggregatedColumns",
      "nullSensitiveColumns",
    ] as const)
      facts[key] = unique(facts[key]);
    facts.tables = unique(facts.tables);
    facts.constants = unique(facts.constants);
    facts.operations = unique(facts.operations);
    return facts;
  }

  private visitScope(scope: SelectScope): void {
    const { select, query, role, ranges, joins, fields, mergedColumns } = scope;
    const { facts } = this;
    const { names, lineage } = this.analysis;
    facts.tables.push(...ranges.flatMap((range) => range.table?.name ?? []));
    facts.usesRecursion ||= isRecursiveCteScope(scope);
    const groupKeys = [...select.groupBy, ...select.distinctOn];
    const sortExpressions = getSortKeys(scope).map((key) => key.expression);
    const tableFunctions = ranges.map(({ relation }) =>
      relation.kind === "table-function" ? relation.call : undefined,
    );
    const clauses = [
      ...tableFunctions,
      ...joins.map(({ on }) => on),
      select.where,
      ...groupKeys,
      select.having,
      select.qualify,
    ];
    facts.columns.push(...this.getInputs([...clauses.filter((node) => node !== undefined), ...sortExpressions]));
    const outputColumns = this.getInputs(fields);
    // A position after a star is not bound to an item, so it may refer to any output column.
    const sortsByPosition = sortExpressions.some((key) => key.kind === "literal" && !names.getBinding(key));
    if (sortsByPosition) facts.sortedColumns.push(...outputColumns);
    if (role === "values" || sortsByPosition || select.distinct || query.arms.length > 1)
      facts.columns.push(...outputColumns);
    facts.groupedColumns.push(...this.getInputs(groupKeys), ...(select.distinct ? outputColumns : []));
    facts.sortedColumns.push(...this.getInputs(sortExpressions));
    for (const [left, right] of mergedColumns) {
      facts.columns.push(...this.getInputs([left.field, right.field]));
      this.addColumnPairs(lineage.get(left.field), lineage.get(right.field), true);
    }
  }

  private visitQuery(query: QueryNode, role: QueryRole): void {
    const { names, lineage } = this.analysis;
    const [firstArmFields, ...otherArmFields] = query.arms.map((arm) => names.getOutputFields(arm));
    for (const fields of otherArmFields) {
      for (const [index, field] of fields.entries())
        this.addColumnPairs(lineage.get(firstArmFields?.[index] ?? field), lineage.get(field), true);
    }
    const outputColumns = this.getInputs(names.getOutputFields(query));
    if (query.arms.some(({ kind }) => kind !== "select")) this.facts.columns.push(...outputColumns);
    if (otherArmFields.length > 0) {
      this.facts.groupedColumns.push(...outputColumns);
      if (query.orderBy.length > 0) this.facts.sortedColumns.push(...outputColumns);
    }
    if (query.limit && role !== "exists") {
      const minRowCount =
        Number(getConstantValue(query.limit.count) ?? 0) + Number(getConstantValue(query.limit.offset) ?? 0);
      if (minRowCount > 0)
        this.addThreshold(query.limit, minRowCount + 1, query.limit.offset ? undefined : query.limit.count);
    }
  }

  private visitExpression(node: ExpressionNode): void {
    const { facts } = this;
    const { names, functions } = this.analysis;
    facts.usesToday ||= functions.getSemantics(node).readsClock ?? false;
    if (node.kind === "literal") {
      const constant = names.getBinding(node) ? undefined : getConstantValue(node);
      if (constant !== undefined) facts.constants.push(constant);
    } else if (node.kind === "extract") {
      facts.constants.push(node.field);
    } else if (node.kind === "call") {
      this.visitCall(node);
    } else if (node.kind === "operation" || node.kind === "quantified") {
      this.visitOperation(node);
    } else if (node.kind === "case" && node.operand) {
      for (const { condition } of node.arms) this.visitComparison(node, node.operand, "=", condition);
    }
  }

  private visitCall(node: CallNode): void {
    const { facts } = this;
    const { names, lineage, functions } = this.analysis;
    const { kind, meaning } = functions.getSemantics(node);
    const inputs = this.getInputs(node.operands);
    if (meaning) facts.operations.push(meaning);
    if (node.distinct) facts.groupedColumns.push(...inputs);
    switch (meaning) {
      case "count":
      case "coalesce":
        facts.nullSensitiveColumns.push(...inputs);
        break;
      case "min":
      case "max":
        facts.sortedColumns.push(...inputs);
        break;
      case "round":
        for (const { column, transforms } of lineage.get(node).origins)
          if (!transforms.some(({ isAggregate }) => isAggregate)) facts.roundedColumns.push(column);
        break;
      default:
        if (kind === "aggregate") facts.aggregatedColumns.push(...inputs);
    }
    const window = names.getWindow(node);
    const partitionColumns = this.getInputs(window?.partitionBy ?? []);
    facts.groupedColumns.push(...partitionColumns);
    facts.partitionColumns.push(...partitionColumns);
    facts.sortedColumns.push(
      ...this.getInputs([...node.orderBy, ...(window?.orderBy ?? [])].map((key) => key.expression)),
    );
    const minRowCount = getMinRowCountForCall(node, this.analysis);
    if (minRowCount > 2) this.addThreshold(node, minRowCount);
  }

  private visitOperation(node: OperationNode | QuantifiedNode): void {
    const { facts } = this;
    const operands = getChildExpressions(node);
    const [firstOperand, ...otherOperands] = operands;
    facts.operations.push(node.operator);
    if (!firstOperand) return;
    if (asOperationNode(node, "is null", "is not null", "not in"))
      facts.nullSensitiveColumns.push(...this.getInputs(operands));
    if (node.operator === "is null") facts.nullRequiredColumns.push(...this.getInputs(operands));
    for (const { operand, transforms: operatorTransforms, ...predicate } of getOperatorPredicates(node)) {
      for (const { column, transforms } of this.analysis.lineage.get(operand).origins)
        facts.predicates.push({ ...predicate, column, transforms: [...transforms, ...operatorTransforms] });
    }
    if (node.kind === "quantified" && node.collection.kind !== "subquery") return;
    const operator = LIST_COMPARISONS[node.operator] ?? stripOperatorNegation(node.operator);
    for (const [index, operand] of otherOperands.entries()) {
      if (operator === "between" || operator === "between symmetric")
        this.visitComparison(node, firstOperand, index === 0 ? ">=" : "<=", operand);
      else if (isComparisonOperator(operator) || (index === 0 && (operator === "like" || operator === "glob")))
        this.visitComparison(node, firstOperand, operator, operand);
    }
  }

  private visitComparison(
    comparison: ExpressionNode,
    left: ExpressionNode,
    operator: ColumnPredicate["operator"],
    right: ExpressionNode,
  ): void {
    const { analysis } = this;
    const { names, lineage } = analysis;
    const rowOperands = asOperationNode(left, "row")?.operands;
    if (rowOperands) {
      const rightValues = right.kind === "subquery" ? names.getOutputFields(right.query) : getChildExpressions(right);
      for (const [index, rightValue] of rightValues.entries())
        this.addColumnPairs(lineage.get(rowOperands[index] ?? left), lineage.get(rightValue), true);
      return;
    }
    const value = getConstantValue(right);
    const leftLineage = lineage.get(left);
    if (value !== undefined) {
      this.facts.predicates.push(
        ...leftLineage.origins.map(({ column, transforms }) => ({ column, transforms, operator, value })),
      );
      if (leftLineage.isCount && typeof value === "number")
        this.addThreshold(comparison, operator === ">" || operator === "<=" ? value + 1 : value, right);
      const expression = names.resolveAlias(left);
      const minRowCount =
        leftLineage.origins.length === 0 ? getMinRowCountForRate(expression, Number(value), analysis) : 0;
      const rate = { text: analysis.getText(expression), bound: `${operator} ${value}` };
      if (minRowCount > 2) this.facts.thresholds.push({ text: analysis.getText(comparison), minRowCount, rate });
    } else if (getConstantValue(left) !== undefined && isComparisonOperator(operator)) {
      this.visitComparison(comparison, right, MIRRORED_COMPARISONS[operator], left);
    } else {
      this.addColumnPairs(leftLineage, lineage.get(right), operator === "=" || !!asOperationNode(comparison, "not in"));
    }
  }

  private addColumnPairs(left: Lineage, right: Lineage, isEquality: boolean): void {
    for (const leftOrigin of left.origins) {
      for (const rightOrigin of right.origins) {
        const isJoin = isEquality && leftOrigin.transforms.length + rightOrigin.transforms.length === 0;
        if (!isJoin || leftOrigin.column !== rightOrigin.column)
          (isJoin ? this.facts.joins : this.facts.comparedColumns).push([leftOrigin.column, rightOrigin.column]);
      }
    }
  }

  private addThreshold(span: Span, minRowCount: number, countNode?: ExpressionNode): void {
    const value = getConstantValue(countNode);
    const literal =
      countNode && Number.isInteger(value)
        ? { start: countNode.start, end: countNode.end, value: Number(value) }
        : undefined;
    this.facts.thresholds.push({ text: this.analysis.getText(span), minRowCount: Math.ceil(minRowCount), literal });
  }

  private getInputs(values: (ExpressionNode | RelationField)[]): BaseColumn[] {
    return values.flatMap((value) => this.analysis.lineage.get(value).inputs);
  }
}
