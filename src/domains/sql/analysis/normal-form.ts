import type { CallNode, FromNode, OperationNode, QueryNode, SelectNode, SqlNode } from "../ast/nodes.js";
import { asOperationNode, getConjuncts } from "../ast/traversal.js";
import type { ResolvedQuery } from "./resolved-query.js";
import type { FieldBinding, RangeVariable, SelectScope } from "./scope.js";

/** The parts of a query that a form may leave out or replace, given what else is known of the data. */
export interface FormReductions {
  /** Relations, conditions, group keys, and the operands of counts that count rows. */
  omittedNodes: Set<SqlNode>;
  /** For column references, other columns that always have the same value. */
  bindings: Map<SqlNode, FieldBinding>;
  needlessDistincts: Set<SelectNode>;
  /** A SELECT whose columns may be in any order. */
  outputSelect?: SelectNode;
}

/** Whether the order of the scope's relations, and the clause that holds each condition, make no difference. */
export function canReorderJoins({ select, ranges, mergedColumns }: SelectScope): boolean {
  return (
    mergedColumns.length === 0 &&
    ranges.every((range) => !range.isNullable) &&
    select.items.every((item) => item.expression.kind !== "star")
  );
}

/**
 * Serializes a query independently of letter case, whitespace, quoting and aliases, with conditions and inner joins
 * sorted. A node without a rule of its own is serialized with all its properties, so different queries never share a
 * form.
 */
export class NormalFormWriter {
  private readonly queries: QueryNode[];
  private readonly rangeLabels = new Map<FromNode, string>();
  private readonly scopes = new Map<SelectNode, SelectScope>();
  private readonly cachedForms = new Map<SqlNode, string>();

  constructor(
    private readonly analysis: ResolvedQuery,
    private readonly reductions?: FormReductions,
  ) {
    const { names, syntax } = analysis;
    this.queries = [...names.queries.keys()];
    const occurrenceCounts = new Map<string, number>();
    for (const scope of names.scopes) {
      this.scopes.set(scope.select, scope);
      for (const { relation, query, table } of scope.ranges) {
        const name = relation.kind === "table" ? syntax.normalizeIdentifier(`${relation.schema}.${relation.name}`) : "";
        const relationKey = query ? `#${this.queries.indexOf(query)}` : JSON.stringify(table?.name ?? name);
        occurrenceCounts.set(relationKey, (occurrenceCounts.get(relationKey) ?? 0) + 1);
        this.rangeLabels.set(relation, `${relationKey}${occurrenceCounts.get(relationKey)}:`);
      }
    }
  }

  formatNode(node: SqlNode): string {
    let form = this.cachedForms.get(node);
    if (form === undefined) {
      form = this.formatUncachedNode(node);
      this.cachedForms.set(node, form);
    }
    return form;
  }

  formatField(range: RangeVariable, index: number): string {
    return `${this.rangeLabels.get(range.relation)}${index}`;
  }

  private formatUncachedNode(node: SqlNode): string {
    switch (node.kind) {
      case "query":
        return this.formatQuery(node);
      case "select":
        return this.formatSelect(node);
      case "cte":
        return `#${this.queries.indexOf(node.query)}${this.formatNode(node.query)}`;
      case "subquery":
        return this.formatNode(node.query);
      case "select-item":
        return this.formatNode(node.expression);
      case "table":
        return `${this.rangeLabels.get(node)}${node.only ? "only" : ""}`;
      case "derived-table":
        return `${this.rangeLabels.get(node)}${this.formatNode(node.query)}`;
      case "table-function":
        return `${this.rangeLabels.get(node)}${this.formatProperties(node)}`;
      case "column":
      case "literal": {
        const binding = this.reductions?.bindings.get(node) ?? this.analysis.names.getBinding(node);
        if (!binding) return `<${this.analysis.getText(node)}>`;
        return binding.item ? this.formatNode(binding.item) : this.formatBinding(binding);
      }
      case "star":
        return node.qualifier === undefined && !node.excluded ? "*" : `*${this.analysis.sql}`;
      case "call":
        return this.formatCall(node);
      case "operation":
        return this.formatOperation(node);
      default:
        return this.formatProperties(node);
    }
  }

  private formatQuery(query: QueryNode): string {
    const { ctes, arms, operators, orderBy, limit } = query;
    // The sort keys of a compound refer to its output columns by name.
    const hasUnboundKeys = orderBy.length > 0 && (arms.length > 1 || arms[0]?.kind !== "select");
    const columnNames = hasUnboundKeys ? this.analysis.names.getOutputFields(query).map((field) => field.name) : [];
    return this.formatValue([ctes, arms, operators, columnNames, orderBy, limit]);
  }

  private formatSelect(select: SelectNode): string {
    const scope = this.scopes.get(select) as SelectScope;
    const { ranges, joins, mergedColumns } = scope;
    const { distinctOn, from, where, groupBy, distinctGroupingSets, having, qualify } = select;
    const distinct = select.distinct && !this.reductions?.needlessDistincts.has(select);
    const isReorderable = canReorderJoins(scope);
    const formatUnordered = (nodes: SqlNode[]): string[] =>
      nodes
        .filter((node) => !this.reductions?.omittedNodes.has(node))
        .map((node) => this.formatNode(node))
        .sort();
    const items = select === this.reductions?.outputSelect ? formatUnordered(select.items) : select.items;
    return [
      this.formatValue([distinct, distinctOn, items, distinctGroupingSets, having, ...(qualify ? [qualify] : [])]),
      isReorderable ? formatUnordered(ranges.map((range) => range.relation)) : this.formatValue(from),
      mergedColumns.flat().map((binding) => this.formatBinding(binding)),
      formatUnordered([where, ...(isReorderable ? joins.map(({ on }) => on) : [])].flatMap(getConjuncts)),
      formatUnordered(groupBy),
    ].join(";");
  }

  private formatBinding({ range, field }: FieldBinding): string {
    return this.formatField(range, range.fields.indexOf(field));
  }

  private formatCall(node: CallNode): string {
    const { names, functions } = this.analysis;
    const [firstOperand] = node.operands;
    const isRowCount =
      functions.hasMeaning(node, "count") &&
      !node.distinct &&
      firstOperand?.kind === "literal" &&
      firstOperand.value !== null;
    const isReduced = isRowCount || (firstOperand && this.reductions?.omittedNodes.has(firstOperand));
    return this.formatProperties({
      ...node,
      ...(isReduced && { operands: [], distinct: false }),
      window: names.getWindow(node),
    });
  }

  private formatOperation(node: OperationNode): string {
    const negated = node.operator === "not" ? asOperationNode(node.operands[0], "in", "like", "between") : undefined;
    const operands = (negated ?? node).operands.map((operand) => this.formatNode(operand));
    if (asOperationNode(node, "=", "<>", "and", "or") && !this.isCollated(node)) operands.sort();
    return `[${negated ? `not ${negated.operator}` : node.operator};${operands}]`;
  }

  /** SQLite compares with the left operand's collation, so collated operands must not be reordered. */
  private isCollated({ operands }: OperationNode): boolean {
    const { schema } = this.analysis;
    return operands.some(
      (operand) =>
        operand.kind === "collate" ||
        (operand.kind === "column" &&
          schema.hasCollations &&
          this.analysis.lineage.get(operand).inputs.some((column) => schema.getColumnDefinition(column).collation)),
    );
  }

  private formatValue(value: unknown): string {
    if (Array.isArray(value)) return `[${value.reduce((form, element) => `${form}${this.formatValue(element)},`, "")}]`;
    if (typeof value === "string") return `${value.length}:${value}`;
    if (typeof value !== "object" || value === null) return `${value ?? ""}`;
    return "kind" in value ? this.formatNode(value as SqlNode) : this.formatProperties(value);
  }

  private formatProperties(object: object): string {
    let form = "";
    for (const key in object) {
      const value = object[key as keyof object];
      if (value !== undefined && key !== "start" && key !== "end") form += `${key}=${this.formatValue(value)};`;
    }
    return `{${form}}`;
  }
}
