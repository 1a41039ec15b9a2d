import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { QueryAnalysis } from "../../../../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../../../../analysis/query-analyzer.js";
import {
  getSortKeys,
  isRecursiveCteScope,
  type RangeVariable,
  type RelationField,
  type SelectScope,
} from "../../../../analysis/scope.js";
import type { ColumnNode, ExpressionNode, FromNode, LimitNode, QueryNode, SelectNode } from "../../../../ast/nodes.js";
import { quoteSqlIdentifier } from "../../../../catalog/sql-tokenizer.js";
import { getFieldNames } from "../schema-analyzer.js";
import { findOutputReferences } from "./clause-references.js";
import { combineQueries, formatSelectList } from "./compounds.js";
import { translateExpressionNode } from "./expressions.js";
import { compareRows } from "./operations.js";
import {
  formatOrderBy,
  formatTotalOrderBy,
  getColumnName,
  getColumnValues,
  type TranslatedQuery,
  type TranslationContext,
} from "./translation-context.js";
import {
  createInteger,
  getColumnType,
  getGroupKey,
  type MysqlType,
  type TypedSql,
  throwUnsupported,
  toNumber,
  withSql,
} from "./values.js";

/** Translates a MySQL query to SQLite. Throws a `UserError` that names the first construct without a translation. */
export function translateToSqlite(analyzer: QueryAnalyzer, sql: string): string {
  const analysis = analyzer.analyze(sql);
  const query = new QueryTranslator(analyzer, analysis).translateQuery(analysis.query);
  const items = getFieldNames(analysis, analysis.query).map(
    (name, index) => `${getColumnName(index)} AS ${quoteSqlIdentifier(name)}`,
  );
  // SQLite keeps the order of a subquery whose outer query only renames its columns.
  return `SELECT ${items} FROM (${query.sql})`;
}

/** Translates an expression on the columns of one table, such as a CHECK. */
export function translateRowExpression(analyzer: QueryAnalyzer, tableSqlName: string, sql: string): TypedSql {
  const analysis = analyzer.analyze(`SELECT ${sql} FROM ${tableSqlName}`);
  const { select, ranges } = getAt(analysis.names.scopes, 0);
  const translator = new QueryTranslator(analyzer, analysis);
  translator.bindTableColumns(getAt(ranges, 0), "");
  return translator.translateExpression(getAt(select.items, 0).expression);
}

/** Every relation and column gets a generated name, so that SQLite's rules for resolving names do not matter. */
class QueryTranslator implements TranslationContext {
  readonly #scopes: Map<SelectNode, SelectScope>;
  readonly #ranges: Map<FromNode, RangeVariable>;
  readonly #rangeValues = new Map<RangeVariable, TypedSql[]>();
  readonly #outputReferences = new Map<ExpressionNode, TypedSql>();
  readonly #ctes = new Map<QueryNode, { name: string; types?: MysqlType[] }>();

  constructor(
    private readonly analyzer: QueryAnalyzer,
    readonly analysis: QueryAnalysis,
  ) {
    const { scopes } = analysis.names;
    this.#scopes = new Map(scopes.map((scope) => [scope.select, scope]));
    this.#ranges = new Map(scopes.flatMap(({ ranges }) => ranges.map((range) => [range.relation, range])));
  }

  translateExpression(node: ExpressionNode): TypedSql {
    return this.#outputReferences.get(node) ?? translateExpressionNode(this, node);
  }

  translateColumn(node: ColumnNode): TypedSql {
    const { range, field } = this.analysis.names.getBinding(node) ?? {};
    const value = range && field && this.#getFieldValue(range, field, node.qualifier === undefined);
    if (!value) throw new UserError(`The column ${this.analysis.getText(node)} is unknown or ambiguous.`);
    return value;
  }

  translateQuery(query: QueryNode): TranslatedQuery {
    const definitions = query.ctes.map((cte) => this.#translateCte(cte.query));
    const prefix = definitions.length > 0 ? `WITH RECURSIVE ${definitions.join(", ")} ` : "";
    const { sql, types } = this.#translateBody(query);
    return { sql: prefix + sql + formatLimit(query.limit), types };
  }

  /** Makes the columns of a base table available, as their names after `prefix`. */
  bindTableColumns(range: RangeVariable, prefix: string): void {
    const columns = range.table?.columns ?? [];
    this.#rangeValues.set(
      range,
      columns.map((column) => withSql(getColumnType(column), prefix + quoteSqlIdentifier(column.name))),
    );
  }

  #translateCte(query: QueryNode): string {
    const cte: { name: string; types?: MysqlType[] } = { name: `"#cte${query.start}"` };
    this.#ctes.set(query, cte);
    if (!query.arms.some((arm) => arm.kind === "select" && isRecursiveCteScope(this.#getScope(arm)))) {
      const { sql, types } = this.translateQuery(query);
      cte.types = types;
      return `${cte.name} AS (${sql})`;
    }
    // The first arm gives the types, and SQLite finds the recursive arms only at the top level.
    const arms = query.arms.map((arm, index) => {
      const { sql, types } = this.#translateArm(arm);
      cte.types ??= types;
      return `${query.operators[index - 1] ?? ""} ${sql}`;
    });
    return `${cte.name} AS (${arms.join(" ")}${formatLimit(query.limit)})`;
  }

  #translateBody(query: QueryNode): TranslatedQuery {
    const arms = query.arms.map((arm) => this.#translateArm(arm));
    const combined = arms.reduce((left, right, index) =>
      combineQueries(left, getAt(query.operators, index - 1), right),
    );
    if (arms.length === 1 && query.arms[0]?.kind === "select") return combined;
    const [values, names] = [getColumnValues(combined), getFieldNames(this.analysis, query)];
    const orderBy = formatOrderBy(query.orderBy, (key) => {
      const name = key.kind === "column" && key.qualifier === undefined ? key.name.toLowerCase() : undefined;
      const index =
        key.kind === "literal" ? Number(key.value) - 1 : names.findIndex((other) => other.toLowerCase() === name);
      return values[index] ?? throwUnsupported("Sorting a compound query by anything but its columns");
    });
    return { types: combined.types, sql: `SELECT * FROM (${combined.sql})${orderBy}` };
  }

  #translateArm(arm: QueryNode["arms"][number]): TranslatedQuery {
    if (arm.kind === "values") return throwUnsupported("VALUES");
    return arm.kind === "query" ? this.translateQuery(arm) : this.#translateSelect(this.#getScope(arm));
  }

  #translateSelect(scope: SelectScope): TranslatedQuery {
    const { select, fields, expressions } = scope;
    if (select.distinctOn.length > 0 || select.qualify) throwUnsupported("DISTINCT ON or QUALIFY");
    const from = select.from ? ` FROM ${this.#translateFrom(select.from, scope)}` : "";
    const values = this.#translateOutputs(scope);
    for (const [node, index] of findOutputReferences(this.analysis, scope)) {
      if (!fields[index]) throw new UserError(`Unknown column '${index + 1}'`);
      this.#outputReferences.set(node, getAt(values, index));
    }
    const formatCondition = (node: ExpressionNode | undefined): string[] =>
      node ? [toNumber(this.translateExpression(node)).sql] : [];
    const formatClause = (keyword: string, terms: string[], separator: string): string =>
      terms.length > 0 ? ` ${keyword} ${terms.join(separator)}` : "";
    const isGrouped =
      select.groupBy.length > 0 || expressions.some((node) => this.analysis.functions.isAggregate(node));
    const clauses = [
      from,
      // Without grouping, HAVING filters rows.
      formatClause("WHERE", [select.where, isGrouped ? undefined : select.having].flatMap(formatCondition), " AND "),
      formatClause(
        "GROUP BY",
        select.groupBy.map((key) => getGroupKey(this.translateExpression(key))),
        ", ",
      ),
      formatClause("HAVING", formatCondition(isGrouped ? select.having : undefined), ""),
    ].join("");
    const sortKeys = getSortKeys(scope);
    const sortValues = sortKeys.map(({ expression }) => this.translateExpression(expression));
    // SQLite takes a query without GROUP BY for an aggregate only if its select list has one.
    const addedValues = isGrouped && select.groupBy.length === 0 && select.having ? [createInteger("count(*)")] : [];
    if (!select.distinct && addedValues.length === 0)
      return {
        types: values,
        sql: `SELECT ${formatSelectList(values)}${clauses}${formatTotalOrderBy(sortKeys, sortValues)}`,
      };
    const allValues = [...values, ...sortValues, ...addedValues];
    const columns = getColumnValues({ sql: "", types: allValues });
    const outputColumns = columns.slice(0, values.length);
    const orderBy = formatTotalOrderBy(sortKeys, columns.slice(values.length, values.length + sortValues.length));
    return {
      types: values,
      sql: `SELECT ${formatSelectList(outputColumns)} FROM (SELECT ${formatSelectList(allValues)}${clauses}) GROUP BY ${outputColumns.map(getGroupKey)}${orderBy}`,
    };
  }

  #translateOutputs(scope: SelectScope): TypedSql[] {
    return scope.select.items.flatMap(({ expression }) => {
      if (expression.kind !== "star") return this.translateExpression(expression);
      const qualifier = expression.qualifier?.toLowerCase();
      const ranges = scope.ranges.filter(({ name }) => qualifier === undefined || name?.toLowerCase() === qualifier);
      if (ranges.length === 0 || expression.excluded) throwUnsupported(this.analysis.getText(expression));
      const isMerged = (range: RangeVariable, field: RelationField): boolean =>
        qualifier === undefined &&
        scope.mergedColumns.some(([, right]) => right.range === range && right.field === field);
      return ranges.flatMap((range) =>
        range.fields.flatMap((field) =>
          isMerged(range, field) ? [] : (this.#getFieldValue(range, field, qualifier === undefined) ?? []),
        ),
      );
    });
  }

  /** Without a qualifier, a column of USING means whichever side is not NULL. */
  #getFieldValue(range: RangeVariable, field: RelationField, isUnqualified: boolean): TypedSql | undefined {
    const value = this.#rangeValues.get(range)?.[range.fields.indexOf(field)];
    const mergedColumns =
      isUnqualified && range.isNullable ? this.analysis.names.scopes.flatMap((scope) => scope.mergedColumns) : [];
    const right = mergedColumns.find(([left]) => left.range === range && left.field === field)?.[1];
    const rightValue = right && this.#getFieldValue(right.range, right.field, false);
    return value && rightValue ? withSql(value, `coalesce(${value.sql}, ${rightValue.sql})`) : value;
  }

  #translateFrom(node: FromNode, scope: SelectScope): string {
    if (node.kind !== "join") return this.#translateRelation(this.#ranges.get(node) as RangeVariable);
    if (node.type === "full") throwUnsupported("FULL JOIN");
    const [left, right] = [this.#translateFrom(node.left, scope), this.#translateFrom(node.right, scope)];
    const isWithin = ({ relation }: RangeVariable, { start, end }: FromNode): boolean =>
      relation.start >= start && relation.end <= end;
    const conditions = scope.mergedColumns
      .filter((pair) => isWithin(pair[0].range, node.left) && isWithin(pair[1].range, node.right))
      .map((pair) => pair.map(({ range, field }) => this.#getFieldValue(range, field, false) as TypedSql))
      .map((pair) => compareRows(pair.slice(0, 1), "=", pair.slice(1)));
    if (conditions.length < node.using.length) throw new UserError(`A column of USING (${node.using}) is unknown.`);
    if (node.on) conditions.push(toNumber(this.translateExpression(node.on)).sql);
    const keyword = node.type === "left" || node.type === "right" ? `${node.type} JOIN` : "JOIN";
    return `${left} ${keyword} ${node.right.kind === "join" ? `(${right})` : right} ON ${conditions.join(" AND ") || 1}`;
  }

  #translateRelation(range: RangeVariable): string {
    const { relation, table } = range;
    const alias = `"#range${relation.start}"`;
    if (table) {
      this.bindTableColumns(range, `${alias}.`);
      return `${quoteSqlIdentifier(table.name)} AS ${alias}`;
    }
    const { sql, types } = this.#translateDerivedRelation(range);
    this.#rangeValues.set(
      range,
      types.map((type, index) => withSql(type, `${alias}.${getColumnName(index)}`)),
    );
    return `${sql} AS ${alias}`;
  }

  #translateDerivedRelation({ relation, query, view }: RangeVariable): TranslatedQuery {
    const parenthesize = ({ sql, types }: TranslatedQuery): TranslatedQuery => ({ sql: `(${sql})`, types });
    if (relation.kind === "table-function") return throwUnsupported("A table function");
    if (relation.kind === "derived-table")
      return relation.lateral ? throwUnsupported("LATERAL") : parenthesize(this.translateQuery(relation.query));
    if (view) {
      const analysis = this.analyzer.analyzeView(view);
      return parenthesize(new QueryTranslator(this.analyzer, analysis).translateQuery(analysis.query));
    }
    const { name, types } = (query && this.#ctes.get(query)) ?? {};
    if (!name || !types) throw new UserError(`The CTE ${relation.name} is read before it is defined.`);
    return { sql: name, types };
  }

  #getScope(select: SelectNode): SelectScope {
    return this.#scopes.get(select) as SelectScope;
  }
}

function formatLimit(limit: LimitNode | undefined): string {
  if (!limit) return "";
  const formatNumber = (node: ExpressionNode | undefined): string =>
    node?.kind === "literal" && node.type === "integer" && Number(node.value) >= 0
      ? `${Math.min(Number(node.value), Number.MAX_SAFE_INTEGER)}`
      : throwUnsupported("A LIMIT that is not a number");
  return ` LIMIT ${formatNumber(limit.count)}${limit.offset ? ` OFFSET ${formatNumber(limit.offset)}` : ""}`;
}
