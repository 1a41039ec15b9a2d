import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { RangeVariable } from "../../../analysis/scope.js";
import type {
  CteNode,
  ExpressionNode,
  FromNode,
  JoinNode,
  QueryNode,
  RelationNode,
  SelectItemNode,
  SelectNode,
  SortKeyNode,
  TableNode,
  ValuesNode,
} from "../../../ast/nodes.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import { getNonCommentTokens, quoteSqlIdentifier, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import type { DataType } from "../engine/data-types.js";
import type { QueryTranslator, TranslationContext } from "../execution/translator.js";
import { formatOutputValue } from "./arithmetic.js";
import { coerceValue, parseWarehouseType, unifyComparedValues, unifyValues } from "./conversions.js";
import { ExpressionTranslator, type TranslatedQuery } from "./expression-translator.js";
import { type Field, findField, type Relation, type Scope } from "./scope.js";
import { createTypePruner, type TypePruner } from "./struct-pruning.js";
import { hasFamily, TYPES, throwUnsupported, type Value } from "./values.js";
import type { Warehouse } from "./warehouse.js";

/** A FROM clause, or a part of one. */
interface Source extends Pick<Scope, "relations" | "columns"> {
  sql: string;
}

export function createWarehouseTranslator(warehouse: Warehouse): QueryTranslator {
  return {
    randomExpression: warehouse.randomExpression,
    getStorageType: (column) => getStorageType(column, warehouse),
    translateQuery: (analysis, context) => new StatementTranslator(analysis, warehouse, context).translateStatement(),
    translateTableExpression(sql, table, context) {
      const analysis = context.analyzeQuery(`SELECT ${sql} FROM ${table.sqlName}`);
      const translator = new StatementTranslator(analysis, warehouse, context);
      const columns = table.columns.map((column) => ({
        name: column.name,
        value: { sql: quoteSqlIdentifier(column.name), type: getStorageType(column, warehouse) },
      }));
      const { expression } = getAt((analysis.query.arms[0] as SelectNode).items, 0);
      return translator.translateExpression(expression, { relations: [], columns }).sql;
    },
  };
}

export function getStorageType({ declaredType }: Pick<ColumnSchema, "declaredType">, warehouse: Warehouse): DataType {
  return parseWarehouseType(declaredType, warehouse, () => TYPES.opaque.name);
}

/** Writes DuckDB's text of one query, or of one view that it reads. */
class StatementTranslator extends ExpressionTranslator {
  readonly #ranges: Map<RelationNode, RangeVariable>;
  readonly #ctes = new Map<QueryNode, { name: string; fields: Field[] }>();
  #aliasCount = 0;

  constructor(
    analysis: QueryAnalysis,
    warehouse: Warehouse,
    private readonly context: TranslationContext,
    pruneType: TypePruner = createTypePruner(analysis, context),
  ) {
    super(analysis, warehouse, pruneType);
    warehouse.assertValidSyntax(analysis);
    this.#ranges = new Map(
      analysis.names.scopes.flatMap(({ ranges }) => ranges.map((range) => [range.relation, range] as const)),
    );
  }

  translateStatement(): string {
    const { sql, fields } = this.#toRelation(this.translateSubquery(this.analysis.query, undefined));
    let unnamedCount = 0;
    const items = fields.map(
      ({ name, text = "", value }) =>
        `${formatOutputValue(value)} AS ${quoteSqlIdentifier(name ?? this.warehouse.nameOutput(text, unnamedCount++))}`,
    );
    return `SELECT ${items} FROM ${sql}`;
  }

  protected override translateSubquery(query: QueryNode, outer: Scope | undefined): TranslatedQuery {
    const ctes = query.ctes.map((cte) => this.#translateCte(cte, outer));
    const prefix = ctes.length > 0 ? `WITH ${query.recursive ? "RECURSIVE " : ""}${ctes} ` : "";
    const [firstArm] = query.arms;
    const { sql, fields } =
      query.arms.length === 1 && firstArm?.kind === "select"
        ? this.#translateSelect(firstArm, query.orderBy, outer)
        : this.#sortCompound(this.#translateCompound(query, outer), query.orderBy);
    const { count, offset } = query.limit ?? {};
    const formatCount = (keyword: string, node: ExpressionNode | undefined): string => {
      if (node && (node.kind !== "literal" || node.type !== "integer"))
        throwUnsupported(`A ${keyword} that is not an integer`);
      return node ? ` ${keyword} ${node.value}` : "";
    };
    return { sql: prefix + sql + formatCount("LIMIT", count) + formatCount("OFFSET", offset), fields };
  }

  #translateCte({ query, columns }: CteNode, outer: Scope | undefined): string {
    const name = this.#createAlias();
    const register = ({ fields }: TranslatedQuery): void =>
      void this.#ctes.set(query, { name, fields: renameFields(fields, columns) });
    const isRecursive = this.#ranges.values().some((range) => range.query === query && range.isRecursive);
    if (
      isRecursive &&
      (query.operators.join() !== "union all" || query.ctes.length + query.orderBy.length > 0 || query.limit)
    )
      throwUnsupported("A recursive CTE that is not one UNION ALL");
    const translated = isRecursive
      ? this.#translateCompound(query, outer, register)
      : this.translateSubquery(query, outer);
    register(translated);
    return `${name} AS (${translated.sql})`;
  }

  /** `onAnchor` is set for a recursive CTE, whose first arm decides the types. */
  #translateCompound(
    { arms, operators }: QueryNode,
    outer: Scope | undefined,
    onAnchor?: (anchor: TranslatedQuery) => void,
  ): TranslatedQuery {
    const parts = arms.map((arm, index) => {
      const part =
        arm.kind === "query"
          ? this.translateSubquery(arm, outer)
          : arm.kind === "values"
            ? this.#translateValues(arm, outer)
            : this.#translateSelect(arm, [], outer);
      if (index === 0) onAnchor?.(part);
      return part;
    });
    const first = getAt(parts, 0);
    if (parts.length === 1) return first;
    const rows = parts.map(({ fields }) => fields.map(({ value }, index) => ({ ...value, sql: `c${index}` })));
    const unifiedRows = onAnchor
      ? rows.map((row) =>
          row.map((value, index) => coerceValue(value, first.fields[index]?.value.type ?? value.type, this.warehouse)),
        )
      : this.#unifyRows(rows);
    const selects = parts.map(({ sql }, index) => `SELECT ${formatItems(getAt(unifiedRows, index))} FROM (${sql})`);
    const sql = selects.reduce((left, right, index) => {
      const operator = getAt(operators, index - 1);
      if (operator !== "union all" && operator.endsWith("all")) throwUnsupported(operator.toUpperCase());
      return `${operator === "intersect" ? `(${left})` : left} ${operator} ${right}`;
    });
    return {
      sql,
      fields: first.fields.map((field, index) => ({ ...field, value: getAt(getAt(unifiedRows, 0), index) })),
    };
  }

  #translateValues({ rows }: ValuesNode, outer: Scope | undefined): TranslatedQuery {
    const scope = { relations: [], columns: [], outer };
    const unifiedRows = this.#unifyRows(rows.map((row) => row.map((node) => this.translateExpression(node, scope))));
    const fields = getAt(unifiedRows, 0).map((value, index) => ({
      name: `COLUMN${index + 1}`,
      value: { sql: value.sql, type: value.type },
    }));
    const tuples = unifiedRows.map((row) => `(${row.map(({ sql }) => sql)})`);
    return {
      sql: `SELECT * FROM (VALUES ${tuples}) AS ${this.#createAlias()}(${fields.map((_, index) => `c${index}`)})`,
      fields,
    };
  }

  /** Converts each column of `rows` to its common type. */
  #unifyRows(rows: Value[][]): Value[][] {
    const firstRow = getAt(rows, 0);
    const otherRow = rows.find(({ length }) => length !== firstRow.length);
    if (otherRow) throw new UserError(`Rows of ${firstRow.length} and of ${otherRow.length} columns are combined.`);
    const columns = firstRow.map((_, index) =>
      unifyValues(
        rows.map((row) => getAt(row, index)),
        this.warehouse,
      ),
    );
    return rows.map((_, rowIndex) => columns.map((column) => getAt(column, rowIndex)));
  }

  #sortCompound(compound: TranslatedQuery, keys: SortKeyNode[]): TranslatedQuery {
    const { sql, fields } = this.#toRelation(compound);
    const orderBy = this.#formatOrderBy(keys, fields, { relations: [], columns: fields });
    return { sql: `SELECT ${formatItems(fields.map(({ value }) => value))} FROM ${sql}${orderBy}`, fields };
  }

  #translateSelect(select: SelectNode, keys: SortKeyNode[], outer: Scope | undefined): TranslatedQuery {
    if (select.distinctOn.length > 0) throwUnsupported("DISTINCT ON");
    const source = select.from && this.#translateFrom(select.from, { relations: [], columns: [] }, outer);
    const fromScope: Scope = { relations: source?.relations ?? [], columns: source?.columns ?? [], outer };
    const [fields, aliasedFields]: [Field[], Field[]] = [[], []];
    const createScope = (hideColumns: boolean): Scope => ({
      ...fromScope,
      aliases: { fields: aliasedFields, hideColumns },
    });
    const rowScope = this.warehouse.hasLateralAliases ? createScope(false) : fromScope;
    for (const item of select.items) {
      for (const field of this.#translateItem(item, rowScope)) {
        fields.push(field);
        if (item.expression.kind !== "star" && field.name !== undefined) aliasedFields.push(field);
      }
    }
    const groupScope = createScope(!!this.analysis.syntax.aliasesHideColumns);
    const formatCondition = (keyword: string, node: ExpressionNode | undefined, scope: Scope): string =>
      node ? ` ${keyword} ${this.translateCondition(node, scope)}` : "";
    const groupKeys = select.groupBy.map((key) => this.#formatGroupingKey(key, fields, groupScope));
    const clauses = [
      `SELECT ${select.distinct ? "DISTINCT " : ""}${formatItems(fields.map(({ value }) => value))}`,
      source ? ` FROM ${source.sql}` : "",
      formatCondition("WHERE", select.where, rowScope),
      groupKeys.length > 0 ? ` GROUP BY ${groupKeys}` : "",
      formatCondition("HAVING", select.having, groupScope),
      formatCondition("QUALIFY", select.qualify, groupScope),
      this.#formatOrderBy(keys, fields, createScope(true)),
    ];
    return { sql: clauses.join(""), fields };
  }

  #translateItem({ expression, alias }: SelectItemNode, scope: Scope): Field[] {
    if (expression.kind !== "star") {
      const value = this.translateExpression(expression, scope);
      if (hasFamily(value, "interval")) throwUnsupported("An interval as an output column");
      const name =
        expression.kind === "column"
          ? expression.name
          : expression.kind === "field-access"
            ? expression.field
            : undefined;
      return [{ name: alias ?? name, text: this.analysis.getText(expression), value }];
    }
    const { qualifier, excluded = [] } = expression;
    const fields =
      qualifier === undefined
        ? scope.columns
        : scope.relations.find(({ name }) => this.isSameName(name, qualifier))?.fields;
    if (!fields?.length) throwUnsupported(`${this.analysis.getText(expression)} on anything but a table`);
    const unknownName = excluded.find((name) => !fields.some((field) => this.isSameName(field.name, name)));
    if (unknownName !== undefined) throw new UserError(`no such column: ${unknownName}`);
    return fields.filter((field) => !field.isHidden && !excluded.some((name) => this.isSameName(field.name, name)));
  }

  /** Translates a key that may be the position of one of `fields`. */
  #translateKey(node: ExpressionNode, fields: Field[], scope: Scope): Value {
    if (node.kind !== "literal" || node.type !== "integer") return this.translateExpression(node, scope);
    const field = fields[Number(node.value) - 1];
    if (!field) throw new UserError(`The position ${node.value} is not in a select list of ${fields.length} columns.`);
    return field.value;
  }

  #formatGroupingKey(node: ExpressionNode, fields: Field[], scope: Scope): string {
    const formatKeys = (keys: ExpressionNode[]): string =>
      `(${keys.map((key) => this.#formatGroupingKey(key, fields, scope))})`;
    if (node.kind === "grouping-set")
      return `${node.type === "sets" ? "GROUPING SETS" : node.type} ${formatKeys(node.elements)}`;
    if (node.kind === "operation" && node.operator === "row") return formatKeys(node.operands);
    return toPositional(this.#translateKey(node, fields, scope), fields).sql;
  }

  #formatOrderBy(keys: SortKeyNode[], fields: Field[], scope: Scope): string {
    const texts = keys.map((key) => {
      const value = this.#translateKey(key.expression, fields, scope);
      return this.formatSortKey(hasFamily(value, "json") ? value : toPositional(value, fields), key);
    });
    return texts.length > 0 ? ` ORDER BY ${texts}` : "";
  }

  /** `preceding` has the relations that a lateral one may read. */
  #translateFrom(node: FromNode, preceding: Omit<Source, "sql">, outer: Scope | undefined): Source {
    if (node.kind === "join") return this.#translateJoin(node, preceding, outer);
    const relation = this.#translateRelation(node, { ...preceding, outer });
    const named = {
      ...relation,
      name: node.alias ?? relation.name,
      fields: node.kind === "table-function" ? relation.fields : renameFields(relation.fields, node.columns),
    };
    return { sql: relation.sql, relations: [named], columns: named.fields };
  }

  #translateJoin(join: JoinNode, preceding: Omit<Source, "sql">, outer: Scope | undefined): Source {
    const { type, using, on } = join;
    if (join.natural) throwUnsupported("NATURAL JOIN");
    const hasComma = (node: FromNode): boolean =>
      node.kind === "join" && (node.type === "comma" || hasComma(node.left));
    if ((type === "right" || type === "full") && hasComma(join.left))
      throwUnsupported(`${type.toUpperCase()} JOIN after a comma`);
    const left = this.#translateFrom(join.left, preceding, outer);
    const right = this.#translateFrom(join.right, left, outer);
    const relations = [...left.relations, ...right.relations];
    const pairs = using.map((name) => {
      const fields = [left, right].flatMap(({ columns }) => findField(columns, name, this.isSameName) ?? []);
      if (fields.length < 2) throw new UserError(`The column ${name} of USING is not on both sides of the join.`);
      const [a, b] = unifyComparedValues(
        fields.map(({ value }) => value),
        false,
        this.warehouse,
      ) as [Value, Value];
      const value =
        type === "full"
          ? { sql: `coalesce(${a.sql}, ${b.sql})`, type: a.type }
          : getAt(fields, Number(type === "right")).value;
      return { fields, merged: { name: getAt(fields, 0).name, value }, condition: `${a.sql} = ${b.sql}` };
    });
    const unmerged = [...left.columns, ...right.columns].filter(
      (field) => !pairs.some(({ fields }) => fields.includes(field)),
    );
    const columns = [...pairs.map(({ merged }) => merged), ...unmerged];
    const condition = on
      ? this.translateCondition(on, { relations, columns, outer })
      : pairs.map((pair) => pair.condition).join(" AND ");
    const rightSql = join.right.kind === "join" ? `(${right.sql})` : right.sql;
    const keyword = type === "comma" || type === "cross" ? "inner" : type;
    return { sql: `${left.sql} ${keyword} JOIN ${rightSql} ON ${condition || "true"}`, relations, columns };
  }

  #translateRelation(node: RelationNode, scope: Scope): Relation {
    if (node.kind === "table") return { ...this.#translateTable(node), name: node.name };
    if (node.kind === "table-function")
      return this.warehouse.translateTableFunction(node, this.#createAlias(), (operand) =>
        this.translateExpression(operand, scope),
      );
    const relation = this.#toRelation(this.translateSubquery(node.query, node.lateral ? scope : scope.outer));
    return node.lateral ? { ...relation, sql: `LATERAL ${relation.sql}` } : relation;
  }

  #translateTable(node: TableNode): Relation {
    const { table, query, view } = this.#ranges.get(node) as RangeVariable;
    if (query) {
      const cte = this.#ctes.get(query) ?? throwUnsupported(`Reading the CTE ${node.name} before its definition`);
      return this.#toRelation({ sql: `FROM ${cte.name}`, fields: cte.fields });
    }
    if (table) {
      const [catalog, , , , name] = getNonCommentTokens(table.sqlName).map(unquoteToken);
      const declaredCatalog = name === undefined ? catalog?.split(".").at(-3) : catalog;
      if (
        node.catalog !== undefined &&
        declaredCatalog !== undefined &&
        !this.isSameName(node.catalog, declaredCatalog)
      )
        throw new UserError(`no such table: ${node.catalog}.${table.name}`);
      // BigQuery's table names are case-sensitive, unlike its other names.
      if (!table.name.endsWith(node.name)) throw new UserError(`no such table: ${node.name}`);
      const alias = this.#createAlias();
      const fields = table.columns.map((column) => ({
        name: column.name,
        value: {
          sql: `${alias}.${quoteSqlIdentifier(column.name)}`,
          type: this.pruneType(column.name, getStorageType(column, this.warehouse)),
        },
      }));
      return {
        sql: `${this.context.formatTable(
          table,
          fields.map(({ value }) => value.type),
        )} AS ${alias}`,
        fields,
      };
    }
    if (!view) throw new Error(`The view ${node.name} was not resolved.`);
    const analysis = this.context.analyzeView(view);
    const { sql, fields } = this.#toRelation(
      new StatementTranslator(analysis, this.warehouse, this.context, this.pruneType).translateSubquery(
        analysis.query,
        undefined,
      ),
    );
    return {
      sql,
      fields: renameFields(fields, view.columns).map((field) => ({
        ...field,
        isHidden: field.name !== undefined && field.name === view.hiddenColumn,
      })),
    };
  }

  #toRelation({ sql, fields }: TranslatedQuery): Relation {
    const alias = this.#createAlias();
    return {
      sql: `(${sql}) AS ${alias}`,
      fields: fields.map(({ name, text, value }, index) => ({
        name,
        text,
        value: { sql: `${alias}.c${index}`, type: value.type },
      })),
    };
  }

  #createAlias(): string {
    return `"apel ${++this.#aliasCount}"`;
  }
}

function formatItems(values: Value[]): string {
  return values.map(({ sql }, index) => `${sql} AS c${index}`).join(", ");
}

function renameFields(fields: Field[], names: string[] = []): Field[] {
  return fields.map((field, index) => ({ ...field, name: names[index] ?? field.name }));
}

/** Refers to a select item by its position, which DuckDB accepts for a constant and a subquery too. */
function toPositional(value: Value, fields: Field[]): Value {
  const index = fields.findIndex((field) => field.value.sql === value.sql);
  return index < 0 ? value : { sql: `${index + 1}`, type: value.type };
}
