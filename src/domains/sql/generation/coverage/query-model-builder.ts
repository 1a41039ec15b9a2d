import { getAt } from "../../../../collections.js";
import type { ResolvedWindow } from "../../analysis/name-resolver.js";
import type { QueryAnalysis } from "../../analysis/query-analysis.js";
import type { FieldBinding, RangeVariable, RelationField, SelectScope } from "../../analysis/scope.js";
import type { CallNode, ColumnNode, ExpressionNode, QueryNode, SelectItemNode, SortKeyNode } from "../../ast/nodes.js";
import { stripOperatorNegation } from "../../ast/operators.js";
import { asOperationNode, collectExpressions, getChildExpressions, getConjuncts } from "../../ast/traversal.js";
import type { CompiledProgram } from "../../execution/program-cache.js";
import type { SchemaLayout, TableLayout } from "../../execution/schema-layout.js";
import { buildMemberTerm, TermBuilder } from "../../solver/term-builder.js";
import {
  asApplicationTerm,
  collectSubterms,
  createConstantTerm,
  flattenAndOrOperands,
  getRowVariable,
  type OptionalTerm,
  type RowVariable,
  type Term,
  tryCreateApplicationTerm,
} from "../../solver/terms.js";
import { isTrue, toNumber } from "../../solver/values.js";
import type { QueryModel } from "./query-model.js";
import { findScopeOfComputedCall, hasMatchingMaxCall, type SiblingRow, SiblingRows } from "./sibling-rows.js";

/** Bounds on inlining, because each CTE in a chain can double the number of relations. */
const MAX_ROW_VARIABLES = 12;
const MAX_INLINED_SELECTS = 40;

const modelCache = new WeakMap<CompiledProgram, Map<string, QueryModel>>();

export function getQueryModel(program: CompiledProgram, layout: SchemaLayout, today: string): QueryModel {
  return modelCache
    .getOrInsertComputed(program, () => new Map())
    .getOrInsertComputed(today, () => new QueryModelBuilder(program.analysis, layout, today).build());
}

class QueryModelBuilder extends TermBuilder {
  readonly #model: QueryModel = {
    rows: [],
    antiJoins: [],
    filters: [],
    branches: [],
    groupKeys: [],
    partitionKeys: [],
    sortKeys: [],
    values: [],
    frameOffsets: [],
    conversions: [],
    unmodeledNodes: [],
  };
  /** The latest inlining of each relation and item. That of a CTE is replaced each time that it is read. */
  readonly #ranges = new Map<RangeVariable, { fields: OptionalTerm[]; rows: RowVariable[] }>();
  readonly #items = new Map<SelectItemNode, OptionalTerm>();
  /** The first element of each list that has been unnested. */
  readonly #elements: { alias?: string; term: OptionalTerm }[] = [];
  readonly #siblingRows = new SiblingRows((table) => this.#addRow(table));
  readonly #scopes: SelectScope[];
  #inlinedSelectCount = 0;

  constructor(
    private readonly analysis: QueryAnalysis,
    private readonly layout: SchemaLayout,
    today: string,
  ) {
    super(analysis.dialect, today);
    this.#scopes = analysis.scopesWithViews;
  }

  build(): QueryModel {
    const model = this.#model;
    appendNewCellTerms(model.values, this.#inlineQuery(this.analysis.query));
    const conditions = [...model.values, ...model.groupKeys, ...model.filters]
      .flatMap(collectSubterms)
      .flatMap((term) => asApplicationTerm(term, "if")?.operands[0] ?? []);
    appendNewCellTerms(model.branches, [...conditions, ...model.values.filter(isBooleanTerm)]);
    return model;
  }

  override buildTerm(node: ExpressionNode | undefined): OptionalTerm {
    const term = super.buildTerm(node);
    if (node && !term && this.#isScalarApplication(node)) this.#model.unmodeledNodes.push(node);
    if (term && this.dialect.capabilities.enforcesColumnTypes && (node?.kind === "cast" || node?.kind === "call"))
      appendNewCellTerms(this.#model.conversions, collectSubterms(term).filter(isTextConversion));
    return term;
  }

  protected override buildScopedTerm(node: ExpressionNode): OptionalTerm {
    if (node.kind === "call") return this.#buildAggregate(node);
    if (node.kind === "subquery") return this.#inlineQuery(node.query)[0];
    if (node.kind === "operation") {
      this.buildTerm(node.operands[0]);
      return createConstantTerm(1);
    }
    const binding = this.analysis.names.getBinding(node);
    if (!binding) return node.kind === "column" ? this.#buildElementMember(node) : undefined;
    return binding.item ? this.#buildItem(binding.item) : this.#getField(binding);
  }

  #isScalarApplication(node: ExpressionNode): boolean {
    if (node.kind === "call") return !this.dialect.functions.getSemantics(node).kind;
    return node.kind === "operation" && !["and", "or", "not"].includes(node.operator);
  }

  /** Name resolution does not know the fields of an unnested struct, so a name that it left may be one. */
  #buildElementMember({ schema, qualifier, name }: ColumnNode): OptionalTerm {
    const path = [schema, qualifier, name].filter((part) => part !== undefined);
    const named = this.#elements.findLast(({ alias }) => alias?.toLowerCase() === path[0]?.toLowerCase());
    if (named && path.length === 1) return named.term;
    return buildMemberTerm((named ?? this.#elements.at(-1))?.term, ...path.slice(named ? 1 : 0));
  }

  /** Returns the terms of the query's output columns. */
  #inlineQuery(query: QueryNode): OptionalTerm[] {
    const [firstArm, ...otherArms] = query.arms;
    const fields = firstArm ? this.#inlineArm(firstArm) : [];
    for (const [index, arm] of otherArms.entries()) {
      const operator = getAt(query.operators, index);
      const matchArm = (): void => {
        const equalities = this.#inlineArm(arm).map((field, fieldIndex) =>
          tryCreateApplicationTerm("=", field, fields[fieldIndex]),
        );
        appendNewCellTerms(operator.startsWith("union") ? this.#model.branches : this.#model.filters, equalities);
      };
      if (operator.startsWith("except")) this.#model.antiJoins.push(this.#collectRows(matchArm));
      else matchArm();
    }
    return fields;
  }

  #inlineArm(arm: QueryNode["arms"][number]): OptionalTerm[] {
    if (arm.kind === "query") return this.#inlineQuery(arm);
    if (arm.kind === "values") return getAt(arm.rows, 0).map((node) => this.buildTerm(node));
    const scope = this.#scopes.find(({ select }) => select === arm);
    const isInlined = scope && !scope.ranges.some(({ isRecursive }) => isRecursive);
    return isInlined && ++this.#inlinedSelectCount <= MAX_INLINED_SELECTS ? this.#inlineSelect(scope) : [];
  }

  #inlineSelect(scope: SelectScope): OptionalTerm[] {
    const { select, query, ranges, joins, mergedColumns } = scope;
    const model = this.#model;
    for (const item of select.items) this.#items.delete(item);
    for (const range of ranges) {
      let fields: OptionalTerm[] = [];
      const rows = this.#collectRows(() => {
        fields = this.#inlineRange(range, scope);
      });
      this.#ranges.set(range, { fields, rows });
    }
    appendNewCellTerms(
      model.filters,
      mergedColumns.map((pair) => tryCreateApplicationTerm("=", ...pair.map((binding) => this.#getField(binding)))),
    );
    for (const condition of [...joins.map(({ on }) => on), select.where, select.having].flatMap(getConjuncts))
      this.#addFilter(condition);
    const fields = scope.fields.map((field) => this.#buildOutputField(field, scope));
    appendNewCellTerms(model.groupKeys, [
      ...select.groupBy.map((key) => this.#buildKey(key)),
      ...(select.distinct ? fields : []),
    ]);
    appendNewCellTerms(
      model.partitionKeys,
      select.distinctOn.map((key) => this.#buildKey(key)),
    );
    if (query.arms.length === 1) this.#addSortKeys(query.orderBy);
    return fields;
  }

  /** Drops the arms of a UNION ALL whose literal columns fail a condition of `scope`, as with tables by month. */
  #dropExcludedArms(query: QueryNode, range: RangeVariable, { select }: SelectScope): QueryNode {
    if (query.arms.length < 2 || query.operators.some((operator) => operator !== "union all")) return query;
    const conditions = getConjuncts(select.where).filter((condition) =>
      collectExpressions([condition]).every(
        (node) =>
          node.kind !== "subquery" && (node.kind !== "column" || this.analysis.names.getBinding(node)?.range === range),
      ),
    );
    const arms = query.arms.filter((arm) => {
      const items = arm.kind === "select" && arm.items.length === range.fields.length ? arm.items : [];
      const fields = items.map(({ expression }) =>
        expression.kind === "literal" ? this.buildTerm(expression) : undefined,
      );
      this.#ranges.set(range, { fields, rows: [] });
      return conditions
        .map((condition) => this.buildTerm(condition))
        .every((term) => term?.kind !== "constant" || isTrue(term.value));
    });
    return arms.length > 0 ? { ...query, arms } : query;
  }

  #inlineRange(range: RangeVariable, scope: SelectScope): OptionalTerm[] {
    const { table, query, viewQuery, relation } = range;
    const innerQuery = query ?? viewQuery;
    if (innerQuery) {
      const included = this.#dropExcludedArms(innerQuery, range, scope);
      // The tables of a wildcard are alike, and would use up the row variables.
      const isWildcard = range.view?.hiddenColumn !== undefined;
      const arms = included.arms.filter((_, index) => !isWildcard || index === 0 || index === included.arms.length - 1);
      return this.#inlineQuery({ ...included, arms });
    }
    const row = table && this.#addRow(this.layout.findTable(table.name) as TableLayout);
    if (row) return row.cells.map((cell) => this.buildCellTerm(cell));
    if (relation.kind !== "table-function" || relation.call.kind !== "call") return [];
    // A series is represented by its first element.
    const [start] = relation.call.operands.map((operand) =>
      this.buildTerm(operand.kind === "named-argument" ? operand.operand : operand),
    );
    const { elementColumn, keyColumn = -1, approximation } = this.dialect.functions.getSemantics(relation.call);
    if (elementColumn === undefined) return relation.call.name === "generate_series" ? [start] : [];
    const keyField = range.fields[keyColumn];
    const isKeyRead =
      keyField && scope.expressions.some((node) => this.analysis.names.getBinding(node)?.field === keyField);
    const element = buildMemberTerm(approximation ? this.buildTerm(approximation) : start, isKeyRead ? "a" : 0);
    this.#elements.push({ alias: relation.alias, term: element });
    appendNewCellTerms(this.#model.filters, [
      tryCreateApplicationTerm("not", tryCreateApplicationTerm("is", element, null)),
    ]);
    return [...Array.from({ length: elementColumn }, () => undefined), element];
  }

  #addFilter(condition: ExpressionNode): void {
    const { filters, antiJoins } = this.#model;
    const unmatchedRange = this.analysis.names.getBinding(asOperationNode(condition, "is null")?.operands[0])?.range;
    const subqueryTest = getNegatedSubqueryTest(condition);
    if (unmatchedRange?.isNullable) antiJoins.push(this.#ranges.get(unmatchedRange)?.rows ?? []);
    else if (subqueryTest) antiJoins.push(this.#collectRows(() => this.#addFilter(subqueryTest)));
    else {
      const term = this.buildTerm(condition);
      if (term) appendNewCellTerms(filters, flattenAndOrOperands(term, "and"));
    }
  }

  /** Returns the value of an aggregate over one row, and records what it and a window depend on. */
  #buildAggregate(call: CallNode): OptionalTerm {
    const model = this.#model;
    const { meaning } = this.dialect.functions.getSemantics(call);
    const operand = this.buildTerm(call.withinGroup ? call.orderBy[0]?.expression : call.operands[0]);
    const filter = this.buildTerm(call.filter);
    appendNewCellTerms(model.values, [operand]);
    appendNewCellTerms(model.branches, [filter]);
    if (call.distinct) appendNewCellTerms(model.groupKeys, [operand]);
    if ((meaning === "min" || meaning === "max") && operand?.cells.length)
      model.sortKeys.push({ term: operand, descending: meaning === "max" });
    const window = this.analysis.names.getWindow(call);
    if (window) {
      appendNewCellTerms(
        model.partitionKeys,
        window.partitionBy.map((key) => this.buildTerm(key)),
      );
      this.#addSortKeys(window.orderBy);
      for (const { offset } of window.frame?.unit === "range" ? [window.frame.lower, window.frame.upper] : []) {
        const term = this.buildTerm(offset);
        if (term?.kind === "constant") model.frameOffsets.push(toNumber(term.value));
      }
    }
    // The sum of a constant, or of a choice between constants, is a count and has no value for one row.
    const isValue =
      meaning === "sum" || meaning === "avg"
        ? isMeasureTerm(operand)
        : meaning === "min" || meaning === "max" || meaning === "percentile";
    if (meaning === "row-offset" && window) return this.#buildOffsetRowValue(call, operand, window);
    if (!isValue || window) return undefined;
    const value = call.filter ? tryCreateApplicationTerm("if", filter, operand, null) : operand;
    return ((meaning === "min" || meaning === "max") && this.#buildExtremeRowValue(call, value)) || value;
  }

  /** Returns the value of `lag` or `lead`. Other rows may still sort between the two. */
  #buildOffsetRowValue(
    { name }: CallNode,
    value: OptionalTerm,
    { partitionBy, orderBy: [key] }: ResolvedWindow,
  ): OptionalTerm {
    const sortKey = key && this.#buildKey(key.expression);
    const comparison = (name === "lag") === !key?.descending ? "<" : ">";
    return this.#addSiblingRow(value, partitionBy, (toSibling) =>
      tryCreateApplicationTerm(comparison, toSibling(sortKey), sortKey),
    );
  }

  /** Gives a `min` or `max` its own row if it has a condition, as in a funnel, or is the `min` of `max(x) - min(x)`. */
  #buildExtremeRowValue(call: CallNode, value: OptionalTerm): OptionalTerm {
    const scope = findScopeOfComputedCall(this.analysis, call);
    const [condition, whenTrue, whenFalse] = asApplicationTerm(value, "if")?.operands ?? [];
    if (scope && whenFalse?.kind === "constant" && whenFalse.value === null)
      return this.#addSiblingRow(whenTrue, scope.select.groupBy, (toSibling) => toSibling(condition));
    if (!scope || !this.dialect.functions.hasMeaning(call, "min") || !hasMatchingMaxCall(this.analysis, scope, call))
      return undefined;
    return this.#addSiblingRow(value, scope.select.groupBy, (toSibling) =>
      tryCreateApplicationTerm("<", toSibling(value), value),
    );
  }

  #addSiblingRow(
    value: OptionalTerm,
    keys: ExpressionNode[],
    buildCondition: SiblingRow["buildCondition"],
  ): OptionalTerm {
    const { filters } = this.#model;
    const sibling = this.#siblingRows.add(
      { value, keys: keys.map((key) => this.#buildKey(key)), buildCondition },
      filters,
    );
    appendNewCellTerms(filters, sibling?.filters ?? []);
    return sibling?.value;
  }

  #addRow(table: TableLayout): RowVariable | undefined {
    const { rows } = this.#model;
    if (rows.length >= MAX_ROW_VARIABLES) return undefined;
    const row = getRowVariable(table, rows.filter((other) => other.table === table).length);
    rows.push(row);
    return row;
  }

  #addSortKeys(keys: SortKeyNode[]): void {
    for (const { expression, descending } of keys) {
      const term = this.#buildKey(expression);
      if (term?.cells.length) this.#model.sortKeys.push({ term, descending });
    }
  }

  /** A key may be the position of an item. If the solver cannot compute it, its first operand stands in for it. */
  #buildKey(node: ExpressionNode): OptionalTerm {
    const { names, functions } = this.analysis;
    const item = names.getBinding(node)?.item;
    const term = item ? this.#buildItem(item) : this.buildTerm(node);
    const expression = item?.expression ?? node;
    if (term || functions.getSemantics(expression).kind) return term;
    return this.buildTerm(getChildExpressions(expression).find(({ kind }) => kind === "column"));
  }

  #buildOutputField({ sources: [source] }: RelationField, { select, ranges }: SelectScope): OptionalTerm {
    const item = select.items.find(({ expression }) => expression === source);
    if (item) return this.#buildItem(item);
    const field = source as RelationField;
    const range = ranges.find(({ fields }) => fields.includes(field));
    return range && this.#getField({ range, field });
  }

  #buildItem(item: SelectItemNode): OptionalTerm {
    return this.#items.getOrInsertComputed(item, () => this.buildTerm(item.expression));
  }

  #getField({ range, field }: FieldBinding): OptionalTerm {
    return this.#ranges.get(range)?.fields[range.fields.indexOf(field)];
  }

  /** Returns the row variables that `inline` adds. */
  #collectRows(inline: () => void): RowVariable[] {
    const previousCount = this.#model.rows.length;
    inline();
    return this.#model.rows.slice(previousCount);
  }
}

/** Appends those of `terms` that read a cell and that `list` lacks. */
function appendNewCellTerms(list: Term[], terms: OptionalTerm[]): void {
  for (const term of terms) if (term?.cells.length && !list.some(({ key }) => key === term.key)) list.push(term);
}

/** Returns `x IN (...)` for `x NOT IN (...)`, and likewise for NOT EXISTS. */
function getNegatedSubqueryTest(condition: ExpressionNode): ExpressionNode | undefined {
  const notIn = asOperationNode(condition, "not in");
  const test = notIn
    ? { ...notIn, operator: stripOperatorNegation(notIn.operator) }
    : asOperationNode(asOperationNode(condition, "not")?.operands[0], "in", "exists");
  return test?.operands.at(-1)?.kind === "subquery" ? test : undefined;
}

function isTextConversion(term: Term): boolean {
  const operand = asApplicationTerm(term, "to-number", "to-timestamp", "parse-date", "parse-json")?.operands[0];
  const type = operand?.kind === "cell" && operand.columnLayout.column.type;
  return type === "text" || (type === "integer" && !!asApplicationTerm(term, "parse-date"));
}

function isBooleanTerm(term: Term): boolean {
  return (
    !!asApplicationTerm(term, "and", "or", "not", "like", "regexp") ||
    (term.kind === "application" && !!term.operation.isComparison)
  );
}

function isMeasureTerm(term: OptionalTerm): boolean {
  if (!term || term.kind === "constant" || isBooleanTerm(term)) return false;
  return asApplicationTerm(term, "if")?.operands.slice(1).some(isMeasureTerm) ?? true;
}
