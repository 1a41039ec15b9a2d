import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type {
  CallNode,
  ColumnNode,
  CteNode,
  ExpressionNode,
  FromNode,
  QueryNode,
  RelationNode,
  SelectItemNode,
  SelectNode,
  SqlNode,
  StarNode,
  TableFunctionNode,
  TableNode,
  ValuesNode,
  WindowNode,
} from "../ast/nodes.js";
import { DepthLimiter } from "../ast/syntax.js";
import { asOperationNode, collectColumnNames, collectExpressions } from "../ast/traversal.js";
import type { ViewSchema } from "../catalog/catalog.js";
import type { SqlLanguage } from "../dialect.js";
import type { SchemaIndex } from "./schema-index.js";
import {
  applyColumnAliases,
  type FieldBinding,
  getSortKeys,
  type NameBinding,
  type QueryRole,
  type RangeVariable,
  type RelationField,
  type SelectScope,
} from "./scope.js";

/** The schema and dialect against which a query is analyzed. */
export interface ResolutionContext {
  schema: SchemaIndex;
  dialect: SqlLanguage;
  analyzeView(view: ViewSchema): { query: QueryNode; names: NameResolver };
}

/** A call's window, including the parts that it inherits from named windows. */
export type ResolvedWindow = Pick<WindowNode, "partitionBy" | "orderBy" | "frame">;

/** The names that are visible at one position in a query, other than those of its own FROM clause. */
interface Environment {
  outer?: SelectScope;
  /** Each CTE, with the environment of its definition. */
  ctes: ReadonlyMap<string, { cte: CteNode; environment: Environment }>;
}

/**
 * SQLite's limit, which is above PostgreSQL's. Without a limit, each `SELECT *, *` in a chain would double the work.
 */
const MAX_COLUMNS = 2_000;

/**
 * The name resolution pass. An unknown table throws a `UserError`; an unknown column is left for the database to
 * reject. The methods also accept the nodes of any view that the query reads, so later passes see through views.
 */
export class NameResolver extends DepthLimiter {
  /** Inner scopes precede the scope that contains them. */
  readonly scopes: SelectScope[] = [];
  /** Every query and subquery, with its role. */
  readonly queries = new Map<QueryNode, QueryRole>();
  /** The expressions of every SELECT and VALUES, inner ones first. */
  readonly expressions: ExpressionNode[] = [];
  readonly views = new Set<ViewSchema>();
  /** The output columns of each query and arm, after those of the queries that it reads. */
  readonly outputs = new Map<QueryNode["arms"][number], RelationField[]>();
  private readonly bindings = new Map<ExpressionNode, NameBinding>();
  private readonly windows = new Map<CallNode, ResolvedWindow>();
  private readonly unfinishedQueries = new Set<QueryNode>();

  constructor(
    root: QueryNode,
    private readonly context: ResolutionContext,
  ) {
    super();
    this.resolveQuery(root, "output", { ctes: new Map() });
  }

  getBinding(node: ExpressionNode | undefined): NameBinding | undefined {
    return node && this.bindings.get(node);
  }

  /**
   * Returns the item expression that an alias, or a position in GROUP BY or ORDER BY, refers to; otherwise `node`
   * itself.
   */
  resolveAlias(node: ExpressionNode): ExpressionNode {
    return this.bindings.get(node)?.item?.expression ?? node;
  }

  /** Returns undefined unless `node` is a call with OVER. */
  getWindow(node: ExpressionNode): ResolvedWindow | undefined {
    return node.kind === "call" ? this.windows.get(node) : undefined;
  }

  getOutputFields(node: QueryNode["arms"][number]): RelationField[] {
    return this.outputs.get(node) ?? [];
  }

  private resolveQuery(query: QueryNode, role: QueryRole, { outer, ctes: outerCtes }: Environment): void {
    this.queries.set(query, role);
    this.unfinishedQueries.add(query);
    const ctes = new Map(outerCtes);
    const environment = { outer, ctes };
    const definitions = query.ctes.map((cte) => {
      const definition = { cte, environment: query.recursive ? environment : { outer, ctes: new Map(ctes) } };
      ctes.set(this.normalizeIdentifier(cte.name), definition);
      return definition;
    });
    for (const definition of definitions) this.resolveCte(definition.cte, definition.environment);
    for (const arm of query.arms) {
      if (arm.kind === "query") this.resolveQuery(arm, role, environment);
      else if (arm.kind === "values") this.resolveValues(arm, environment);
      else this.resolveSelect(arm, query, role, environment);
      // A recursive arm reads the fields of the arms before it.
      const [previousFields, fields] = [this.outputs.get(query), this.getOutputFields(arm)];
      this.outputs.set(
        query,
        previousFields?.map((field, index) => ({ name: field.name, sources: [field, fields[index] ?? field] })) ??
          fields,
      );
    }
    // The sort keys of a compound refer to its output columns, and stay unbound.
    if (query.arms.length > 1 || query.arms[0]?.kind !== "select") this.bindExpressions(query.orderBy, { ctes });
    this.bindExpressions([query.limit], environment);
    this.unfinishedQueries.delete(query);
  }

  /** A CTE may be read before its definition, and is then resolved at that point. */
  private resolveCte({ query }: CteNode, environment: Environment): void {
    if (!this.queries.has(query)) this.runNested(() => this.resolveQuery(query, "table", environment));
  }

  private resolveValues(values: ValuesNode, environment: Environment): void {
    for (const node of this.bindExpressions([values], environment)) this.expressions.push(node);
    const fields = getAt(values.rows, 0).map((_, index) => ({
      name: `column${index + 1}`,
      sources: values.rows.flatMap((row) => row[index] ?? []),
    }));
    this.outputs.set(values, fields);
  }

  private resolveSelect(select: SelectNode, query: QueryNode, role: QueryRole, { outer, ctes }: Environment): void {
    const scope: SelectScope = {
      select,
      query,
      role,
      outer,
      ranges: [],
      joins: [],
      fields: [],
      expressions: [],
      mergedColumns: [],
    };
    const environment = { outer: scope, ctes };
    const argumentExpressions = select.from ? this.addRanges(select.from, scope, ctes, false) : [];
    const itemExpressions = this.bindExpressions(select.items, environment);
    for (const node of itemExpressions) this.bindLateralAlias(node, select.items);
    scope.fields = select.items.flatMap((item) => this.getItemFields(item, scope));
    if (scope.fields.length > MAX_COLUMNS) throw new UserError(`A SELECT has more than ${MAX_COLUMNS} columns.`);

    const sortExpressions = [...select.distinctOn, ...getSortKeys(scope).map((key) => key.expression)];
    for (const key of [...select.groupBy, ...sortExpressions]) {
      const item = this.findReferencedItem(key, select, sortExpressions.includes(key));
      if (item) this.bindings.set(key, { item });
    }
    if (this.context.dialect.syntax.aliasesHideColumns) {
      for (const node of collectExpressions([...select.groupBy, select.having, select.qualify, ...sortExpressions])) {
        const item = node.kind === "column" && this.findReferencedItem(node, select, true);
        if (item) this.bindings.set(node, { item });
      }
    }
    const clauses = [
      ...scope.joins.map(({ on }) => on),
      select.where,
      ...select.groupBy,
      select.having,
      select.qualify,
    ];
    const clauseExpressions = this.bindExpressions([...clauses, ...sortExpressions], environment, select.items);
    const windowExpressions = this.bindExpressions(select.windows, environment);
    scope.expressions = [...itemExpressions, ...argumentExpressions, ...clauseExpressions, ...windowExpressions];
    for (const node of scope.expressions) {
      this.expressions.push(node);
      if (node.kind === "call" && node.window) this.windows.set(node, this.resolveWindow(node.window, select.windows));
    }
    this.outputs.set(select, scope.fields);
    this.scopes.push(scope);
  }

  /** Some dialects let a select item use the alias of an earlier one. */
  private bindLateralAlias(node: ExpressionNode, items: SelectItemNode[]): void {
    if (node.kind !== "column" || node.qualifier !== undefined || this.bindings.has(node)) return;
    const item = items.findLast(({ alias, end }) => end <= node.start && this.isSameIdentifier(alias, node.name));
    if (item) this.bindings.set(node, { item });
  }

  /** A definition can only inherit from an earlier one. */
  private resolveWindow(window: WindowNode, definitions: WindowNode[]): ResolvedWindow {
    const baseIndex = definitions.findIndex(({ name }) => this.isSameIdentifier(name, window.base));
    const base = definitions[baseIndex];
    const inherited = base ? this.runNested(() => this.resolveWindow(base, definitions.slice(0, baseIndex))) : window;
    return {
      partitionBy: (window.partitionBy.length > 0 ? window : inherited).partitionBy,
      orderBy: (window.orderBy.length > 0 ? window : inherited).orderBy,
      frame: window.frame ?? inherited.frame,
    };
  }

  /** Adds the relations and joins of `node` to `scope`. Returns the expressions of its table functions. */
  private addRanges(
    node: FromNode,
    scope: SelectScope,
    ctes: Environment["ctes"],
    isNullable: boolean,
  ): ExpressionNode[] {
    if (node.kind !== "join") {
      const expressions = this.bindExpressions([node], { outer: scope, ctes });
      const { name, fields, table, query, view, viewQuery, isRecursive } = this.resolveRelation(node, scope, ctes);
      scope.ranges.push({
        relation: node,
        name: node.alias ?? name,
        fields: applyColumnAliases(fields, node.columns),
        table,
        query,
        view,
        viewQuery,
        isRecursive,
        isNullable,
      });
      return expressions;
    }
    const { type, natural, using, alias } = node;
    const leftIndex = scope.ranges.length;
    const leftExpressions = this.addRanges(node.left, scope, ctes, isNullable || type === "right" || type === "full");
    const rightIndex = scope.ranges.length;
    scope.joins.push(node);
    const rightExpressions = this.addRanges(node.right, scope, ctes, isNullable || type === "left" || type === "full");
    const [leftRanges, rightRanges] = [scope.ranges.slice(leftIndex, rightIndex), scope.ranges.slice(rightIndex)];
    for (const name of natural ? rightRanges.flatMap(({ fields }) => fields.map((field) => field.name)) : using) {
      const [[leftMatch], [rightMatch]] = [this.findFields(leftRanges, name), this.findFields(rightRanges, name)];
      if (leftMatch && rightMatch) scope.mergedColumns.push([leftMatch, rightMatch]);
    }
    for (const range of alias === undefined ? [] : scope.ranges.slice(leftIndex)) range.joinAlias = alias;
    return [...leftExpressions, ...rightExpressions];
  }

  private resolveRelation(relation: RelationNode, scope: SelectScope, ctes: Environment["ctes"]): RelationContents {
    if (relation.kind === "table") return this.resolveTable(relation, scope, ctes);
    if (relation.kind === "table-function") return this.resolveTableFunction(relation);
    const { query, lateral } = relation;
    this.resolveQuery(query, "table", { outer: lateral ? scope : scope.outer, ctes });
    return { query, fields: this.getOutputFields(query) };
  }

  private resolveTable(
    { name, schema: schemaName }: TableNode,
    scope: SelectScope,
    ctes: Environment["ctes"],
  ): RelationContents {
    const definition = schemaName === undefined ? ctes.get(this.normalizeIdentifier(name)) : undefined;
    if (definition) {
      const { query, columns } = definition.cte;
      this.resolveCte(definition.cte, definition.environment);
      const fields = applyColumnAliases(this.getOutputFields(query), columns);
      return { name, query, fields, isRecursive: this.unfinishedQueries.has(query) };
    }
    const { schema, dialect } = this.context;
    const isDefaultSchema = schemaName === undefined || this.isSameIdentifier(schemaName, dialect.syntax.defaultSchema);
    const qualifiedName = isDefaultSchema ? name : `${schemaName}.${name}`;
    const table = schema.findTable(qualifiedName);
    if (table) return { name, table, fields: schema.getFields(table) };
    const view =
      schema.findView(qualifiedName) ??
      schema.findImplicitView(qualifiedName, dialect.syntax, collectColumnNames(scope.select, getSortKeys(scope)));
    if (!view) throw new UserError(`no such table: ${qualifiedName}`);
    this.views.add(view);
    const { names, query } = this.context.analyzeView(view);
    for (const [node, fields] of names.outputs) this.outputs.set(node, fields);
    for (const [node, binding] of names.bindings) this.bindings.set(node, binding);
    for (const [node, window] of names.windows) this.windows.set(node, window);
    const fields = applyColumnAliases(names.getOutputFields(query), view.columns);
    for (const field of fields) if (field.name === view.hiddenColumn) field.isHidden = true;
    return { name, view, viewQuery: query, fields };
  }

  private resolveTableFunction(relation: TableFunctionNode): RelationContents {
    const name = relation.call.kind === "call" ? relation.call.name : undefined;
    const { columns = [relation.alias ?? name ?? ""] } = this.context.dialect.functions.getSemantics(relation.call);
    const columnNames = relation.columnTypes ? (relation.columns ?? []) : columns;
    const fields = [...columnNames, ...(relation.withOrdinality ? ["ordinality"] : [])].map((columnName, index) => ({
      name: columnName,
      functionOutput: { relation, index },
      sources: [],
    }));
    return { name, fields };
  }

  /** Resolves the column references and subqueries under `roots`, and returns all the expressions there. */
  private bindExpressions(
    roots: (SqlNode | undefined)[],
    environment: Environment,
    aliasedItems: SelectItemNode[] = [],
  ): ExpressionNode[] {
    let expressions = collectExpressions(roots);
    const fieldPaths = expressions.filter((node) => this.splitFieldPath(node, environment.outer));
    if (fieldPaths.length > 0) expressions = collectExpressions(roots);
    let existsOperand: ExpressionNode | undefined;
    for (const node of expressions) {
      existsOperand = asOperationNode(node, "exists")?.operands[0] ?? existsOperand;
      if (node.kind === "subquery")
        this.resolveQuery(node.query, node === existsOperand ? "exists" : "values", environment);
      const binding =
        node.kind === "column" && !this.bindings.has(node) && this.resolveColumn(node, environment.outer, aliasedItems);
      if (binding) this.bindings.set(node, binding);
    }
    return expressions;
  }

  /**
   * Only the names in scope tell whether `a.b` is a column of a table or a field of a column. In the second case, turns
   * `node` into the field access and returns true.
   */
  private splitFieldPath(node: ExpressionNode, scope: SelectScope | undefined): boolean {
    if (node.kind !== "column" || !node.partEnds || node.qualifier === undefined) return false;
    if (this.resolveColumn(node, scope, [])) return false;
    const { start, schema, qualifier, name, partEnds } = node;
    const end = getAt(partEnds, partEnds.length - 2);
    const operand: ColumnNode = { kind: "column", start, end, qualifier: schema, name: qualifier };
    operand.partEnds = partEnds.slice(0, -1);
    if (!this.splitFieldPath(operand, scope) && !this.resolveColumn(operand, scope, [])) return false;
    const cleared = { schema: undefined, qualifier: undefined, name: undefined, partEnds: undefined };
    Object.assign(node, cleared, { kind: "field-access", operand, field: name });
    return true;
  }

  private resolveColumn(
    node: ColumnNode,
    scope: SelectScope | undefined,
    aliasedItems: SelectItemNode[],
  ): NameBinding | undefined {
    if (!scope) return undefined;
    const [firstMatch, ...otherMatches] = this.findFields(this.filterRanges(node, scope), node.name);
    if (firstMatch)
      return otherMatches.every((match) => isColumnMergedByUsingJoin(match, scope)) ? firstMatch : undefined;
    const item =
      node.qualifier === undefined
        ? aliasedItems.find(({ alias }) => this.isSameIdentifier(alias, node.name))
        : undefined;
    return item ? { item } : this.resolveColumn(node, scope.outer, []);
  }

  /**
   * Resolves a position, or an alias in ORDER BY. An unqualified name matches an alias before a column in ORDER BY, and
   * a column before an alias in GROUP BY.
   */
  private findReferencedItem(
    key: ExpressionNode,
    { items }: SelectNode,
    isSortKey: boolean,
  ): SelectItemNode | undefined {
    if (key.kind === "column" && key.qualifier === undefined && isSortKey)
      return items.find(({ alias }) => this.isSameIdentifier(alias, key.name));
    if (key.kind !== "literal" || typeof key.value !== "number") return undefined;
    return items.slice(0, key.value).some((item) => item.expression.kind === "star") ? undefined : items[key.value - 1];
  }

  private getItemFields({ expression, alias }: SelectItemNode, scope: SelectScope): RelationField[] {
    if (expression.kind !== "star")
      return [{ name: alias ?? (expression.kind === "column" ? expression.name : ""), sources: [expression] }];
    return this.filterRanges(expression, scope).flatMap((range) =>
      range.fields
        .filter((field) => expression.qualifier !== undefined || !isColumnMergedByUsingJoin({ range, field }, scope))
        .filter(
          (field) => !field.isHidden && !expression.excluded?.some((name) => this.isSameIdentifier(name, field.name)),
        )
        .map((field) => ({ name: field.name, sources: [field] })),
    );
  }

  /** Returns the ranges that match the reference's qualifier, if it has one. */
  private filterRanges({ schema, qualifier }: ColumnNode | StarNode, { ranges }: SelectScope): RangeVariable[] {
    if (qualifier === undefined) return ranges;
    const { defaultSchema } = this.context.dialect.syntax;
    return ranges.filter(
      ({ name, joinAlias, relation }) =>
        (this.isSameIdentifier(name, qualifier) || this.isSameIdentifier(joinAlias, qualifier)) &&
        (schema === undefined ||
          (relation.kind === "table" && this.isSameIdentifier(relation.schema ?? defaultSchema, schema))),
    );
  }

  private findFields(ranges: RangeVariable[], name: string): FieldBinding[] {
    const matches: FieldBinding[] = [];
    for (const range of ranges) {
      const field = range.fields.find((rangeField) => this.isSameIdentifier(rangeField.name, name));
      if (field) matches.push({ range, field });
    }
    return matches;
  }

  private isSameIdentifier(a: string | undefined, b: string | undefined): boolean {
    if (a === undefined || a.length !== b?.length) return false;
    return a === b || this.normalizeIdentifier(a) === this.normalizeIdentifier(b);
  }

  private normalizeIdentifier(name: string): string {
    return this.context.dialect.syntax.normalizeIdentifier(name);
  }
}

type RelationContents = Omit<RangeVariable, "relation" | "isNullable">;

/** Whether the column is on the right of USING or NATURAL, so that its unqualified name means the left one. */
function isColumnMergedByUsingJoin({ range, field }: FieldBinding, { mergedColumns }: SelectScope): boolean {
  return mergedColumns.some(([, right]) => right.range === range && right.field === field);
}
