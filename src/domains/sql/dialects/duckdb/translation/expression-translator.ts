import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type {
  CallNode,
  CaseNode,
  ExpressionNode,
  FrameBound,
  IntervalNode,
  LiteralNode,
  OperationNode,
  QuantifiedNode,
  QueryNode,
  SortKeyNode,
} from "../../../ast/nodes.js";
import { isComparisonOperator, stripOperatorNegation } from "../../../ast/operators.js";
import { quoteSqlIdentifier, quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import { translateArithmetic } from "./arithmetic.js";
import {
  castValue,
  coerceToNumber,
  coerceValue,
  parseWarehouseType,
  unifyComparedValues,
  unifyValues,
} from "./conversions.js";
import { buildUtcToLocalSql, getZoneName } from "./dates.js";
import { type Field, resolvePath, type Scope } from "./scope.js";
import type { TypePruner } from "./struct-pruning.js";
import { createCast, getFamily, hasFamily, TYPES, throwUnsupported, type Value } from "./values.js";
import type { AggregateOptions, Warehouse } from "./warehouse.js";

/** A translation repeats some operands, so its length can double with each level of nesting. */
const MAX_EXPRESSION_LENGTH = 500_000;

/** A translated query. Its columns are named `c0`, `c1` and so on. */
export interface TranslatedQuery {
  sql: string;
  fields: Field[];
}

/** Translates expressions with their types, which decide most of the differences between dialects. */
export abstract class ExpressionTranslator {
  constructor(
    protected readonly analysis: QueryAnalysis,
    protected readonly warehouse: Warehouse,
    protected readonly pruneType: TypePruner,
  ) {}

  protected abstract translateSubquery(query: QueryNode, outer: Scope): TranslatedQuery;

  protected readonly isSameName = (a: string | undefined, b: string | undefined): boolean => {
    const { normalizeIdentifier } = this.analysis.syntax;
    return a !== undefined && a.length === b?.length && normalizeIdentifier(a) === normalizeIdentifier(b);
  };

  translateExpression(node: ExpressionNode, scope: Scope): Value {
    const value = this.#translateNode(node, scope);
    if (value.sql.length > MAX_EXPRESSION_LENGTH)
      throw new UserError("The query nests its functions too deeply to be translated.");
    return value;
  }

  protected translateCondition(node: ExpressionNode, scope: Scope): string {
    return coerceValue(this.translateExpression(node, scope), TYPES.boolean, this.warehouse).sql;
  }

  protected formatSortKey({ sql, type }: Value, { descending, nulls }: SortKeyNode): string {
    const nullsLast = nulls ? nulls === "last" : descending !== this.analysis.syntax.nullsSortHigh;
    const order = `${descending ? "DESC" : "ASC"} NULLS ${nullsLast ? "LAST" : "FIRST"}`;
    if (getFamily(type) !== "json") return `${sql} ${order}`;
    // Numbers sort by value, before any text.
    return `CASE WHEN ${sql} IS NOT NULL THEN coalesce(TRY_CAST(CAST(${sql} AS VARCHAR) AS DOUBLE), 'infinity') END ${order}, ${sql} ${order}`;
  }

  #translateNode(node: ExpressionNode, scope: Scope): Value {
    const translate = (child: ExpressionNode): Value => this.translateExpression(child, scope);
    switch (node.kind) {
      case "literal":
        return this.#translateLiteral(node);
      case "column":
      case "field-access":
        return this.#translatePath(node, [], scope);
      case "call":
        return this.#translateCall(node, scope);
      case "operation":
        return this.#translateOperation(node, scope);
      case "quantified":
        return this.#translateQuantified(node, scope);
      case "case":
        return this.#translateCase(node, scope);
      case "interval":
        return this.#translateInterval(node, scope);
      case "extract":
        return this.warehouse.extractDatePart(node.field, this.#translateZonedOperand(node.operand, scope));
      case "cast": {
        const { name, modifiers, array } = node.type;
        const text = `${name}${modifiers.length > 0 ? `(${modifiers})` : ""}`;
        const refuseType = (): never => throwUnsupported(`The type ${text.toUpperCase()}${array ? "[]" : ""}`);
        const type = array ? refuseType() : parseWarehouseType(text, this.warehouse, refuseType);
        if (getFamily(type) === "text" && modifiers.length > 0) refuseType();
        const target = node.operand.kind === "column" ? this.pruneType(node.operand.name, type) : type;
        return castValue(translate(node.operand), target, !!node.isTry, this.warehouse);
      }
      case "subquery": {
        const { sql, value } = this.#translateColumnSubquery(node.query, scope);
        return { sql: `(${sql})`, type: value.type };
      }
      case "subscript":
      case "json-access":
        return this.warehouse.translateAccess(node, translate);
      default:
        return throwUnsupported(this.analysis.getText(node).slice(0, 80));
    }
  }

  #translateLiteral(node: LiteralNode): Value {
    const { type, value } = node;
    if (type === "null") return { sql: "NULL", type: TYPES.null };
    if (type === "boolean") return { sql: `${value}`, type: TYPES.boolean };
    if (type === "blob") throwUnsupported("A binary literal");
    const literal = value as string | number;
    if (type === "text") return { sql: quoteSqlString(`${literal}`), type: TYPES.text, literal };
    const numberType =
      type === "integer" ? this.warehouse.integerType : this.warehouse.getRealLiteralType(`${literal}`);
    return { ...createCast(`'${literal}'`, numberType), literal };
  }

  #translatePath(node: ExpressionNode, fieldNames: string[], scope: Scope): Value {
    if (node.kind === "field-access")
      return this.#translatePath(node.operand, [node.field ?? "*", ...fieldNames], scope);
    const [root, names] =
      node.kind === "column"
        ? resolvePath(
            [node.schema, node.qualifier, node.name, ...fieldNames].filter((part) => part !== undefined),
            scope,
            this.isSameName,
          )
        : [this.translateExpression(node, scope), fieldNames];
    return names.reduce<Value>(
      ({ sql, type }, name) => {
        const field = type.kind === "struct" && type.fields.find((member) => this.isSameName(member.name, name));
        if (!field) throw new UserError(`A ${getFamily(type)} value has no field ${name}.`);
        return { sql: `(${sql}).${quoteSqlIdentifier(field.name)}`, type: field.type };
      },
      { sql: root.sql, type: root.type },
    );
  }

  #translateZonedOperand(node: ExpressionNode, scope: Scope): Value {
    if (node.kind !== "at-time-zone") return this.translateExpression(node, scope);
    const { sql } = coerceValue(this.translateExpression(node.operand, scope), TYPES.timestamp, this.warehouse);
    return {
      sql: buildUtcToLocalSql(sql, getZoneName(this.translateExpression(node.zone, scope))),
      type: TYPES.datetime,
    };
  }

  #translateInterval(node: IntervalNode, scope: Scope): Value {
    const count = this.translateExpression(node.operand, scope);
    const [, number, unit = node.units[0]] =
      /^\s*([-+]?\d+)(?:\s+([a-z]+))?\s*$/.exec(`${count.literal}`.toLowerCase()) ?? [];
    const isText = hasFamily(count, "text");
    if (!unit || node.units.length > 1 || (isText ? !number : !hasFamily(count, "integer")))
      throwUnsupported(this.analysis.getText(node));
    return { sql: isText ? `(${number})` : count.sql, type: TYPES.interval, unit };
  }

  #translateColumnSubquery(query: QueryNode, scope: Scope): { sql: string; value: Value } {
    const { sql, fields } = this.translateSubquery(query, scope);
    if (fields.length !== 1)
      throw new UserError(`A subquery that is used as a value has ${fields.length} columns instead of 1.`);
    return { sql, value: { sql: "c0", type: getAt(fields, 0).value.type } };
  }

  #translateOperation(node: OperationNode, scope: Scope): Value {
    const { warehouse } = this;
    const { operands } = node;
    const operator = stripOperatorNegation(node.operator);
    const createCondition = (sql: string): Value => ({
      sql: `(${operator === node.operator ? "" : "NOT "}(${sql}))`,
      type: TYPES.boolean,
    });
    const [first, second] = operands as [ExpressionNode, ExpressionNode?];
    if (operator === "and" || operator === "or")
      return createCondition(operands.map((operand) => this.translateCondition(operand, scope)).join(` ${operator} `));
    if (operator === "not") return createCondition(`NOT ${this.translateCondition(first, scope)}`);
    if (/^is (not )?(true|false)$/.test(operator))
      return createCondition(`${this.translateCondition(first, scope)} ${operator}`);
    if (operator === "exists" && first.kind === "subquery")
      return createCondition(`EXISTS (${this.translateSubquery(first.query, scope).sql})`);
    if (operator === "in" && second?.kind === "subquery")
      return createCondition(
        this.#translateQuantified(
          { ...node, kind: "quantified", operator: "=", quantifier: "any", operand: first, collection: second },
          scope,
        ).sql,
      );
    const values = operands.map((operand) => this.translateExpression(operand, scope));
    const [left, right] = values as [Value, Value];
    const compare = (isOrdered: boolean): string[] =>
      unifyComparedValues(values, isOrdered, warehouse).map(({ sql }) => sql);
    const toTexts = (): string[] => values.map((value) => coerceValue(value, TYPES.text, warehouse).sql);
    if (isComparisonOperator(operator))
      return createCondition(compare(operator !== "=" && operator !== "<>").join(` ${operator} `));
    switch (operator) {
      case "is null":
      case "is not null":
        return createCondition(`${left.sql} ${operator}`);
      case "is":
      case "is not":
        return createCondition(compare(false).join(` IS ${operator === "is" ? "NOT " : ""}DISTINCT FROM `));
      case "between": {
        const [tested, lower, upper] = compare(true);
        return createCondition(`${tested} BETWEEN ${lower} AND ${upper}`);
      }
      case "in": {
        const [tested, ...members] = compare(false);
        return createCondition(`${tested} IN (${members})`);
      }
      case "like":
      case "ilike": {
        const [text, pattern, escapeCharacter = warehouse.hasLikeEscape ? "'\\'" : undefined] = toTexts();
        return createCondition(`${text} ${operator} ${pattern}${escapeCharacter ? ` ESCAPE ${escapeCharacter}` : ""}`);
      }
      case "regexp":
        return createCondition(`regexp_full_match(${toTexts()})`);
      case "||":
        return { sql: `(${toTexts().join(" || ")})`, type: TYPES.text };
      case "unary +":
      case "unary -": {
        const { sql, type } = coerceToNumber(left, warehouse);
        return { sql: `(${operator.at(-1)}${sql})`, type };
      }
      case "+":
      case "-":
      case "*":
      case "/":
      case "%":
        return translateArithmetic(operator, left, right, warehouse);
      case "array":
        return warehouse.createArray(values);
      default:
        return throwUnsupported(`The operator ${operator.replace(/^operator\((.*)\)$/, "$1").toUpperCase()}`);
    }
  }

  #translateQuantified(node: QuantifiedNode, scope: Scope): Value {
    const { operator, quantifier, collection } = node;
    const list = collection.kind === "call" && collection.name === "unnest" && collection.operands[0];
    if (!isComparisonOperator(operator) || !(list || collection.kind === "subquery"))
      throwUnsupported(`${operator.toUpperCase()} ${quantifier.toUpperCase()} on a list`);
    const { sql, value } =
      collection.kind === "subquery"
        ? this.#translateColumnSubquery(collection.query, scope)
        : this.#translateElements(list as ExpressionNode, scope);
    const [tested, member] = unifyComparedValues(
      [this.translateExpression(node.operand, scope), value],
      operator !== "=" && operator !== "<>",
      this.warehouse,
    ) as [Value, Value];
    return {
      sql: `(${tested.sql} ${operator} ${quantifier} (SELECT ${member.sql} FROM (${sql})))`,
      type: TYPES.boolean,
    };
  }

  #translateElements(node: ExpressionNode, scope: Scope): { sql: string; value: Value } {
    const { sql, type } = this.translateExpression(node, scope);
    if (type.kind !== "list") throwUnsupported(`UNNEST of a ${getFamily(type)} value`);
    return { sql: `SELECT unnest(${sql}) AS c0`, value: { sql: "c0", type: type.element } };
  }

  #translateCase({ operand, arms, defaultResult }: CaseNode, scope: Scope): Value {
    const translate = (node: ExpressionNode): Value => this.translateExpression(node, scope);
    const resultNodes = [...arms.map(({ result }) => result), ...(defaultResult ? [defaultResult] : [])];
    const results = unifyValues(resultNodes.map(translate), this.warehouse);
    const [subject, ...conditions] = operand
      ? unifyComparedValues(
          [operand, ...arms.map(({ condition }) => condition)].map(translate),
          false,
          this.warehouse,
        ).map(({ sql }) => sql)
      : ["", ...arms.map(({ condition }) => this.translateCondition(condition, scope))];
    const branches = conditions.map((condition, index) => `WHEN ${condition} THEN ${getAt(results, index).sql}`);
    return {
      sql: `(CASE ${subject} ${branches.join(" ")} ELSE ${results[arms.length]?.sql ?? "NULL"} END)`,
      type: getAt(results, 0).type,
    };
  }

  #translateCall(node: CallNode, scope: Scope): Value {
    const name = [node.schema, node.name].filter(Boolean).join(".").toUpperCase();
    const translateCall = this.warehouse.functions.get(name.toLowerCase()) ?? throwUnsupported(`The function ${name}`);
    // An aggregate reads the columns of FROM, whatever the select list calls its items.
    const isAggregate = this.analysis.functions.isAggregate(node) && !this.analysis.syntax.aliasesHideColumns;
    const operandScope =
      isAggregate && scope.aliases ? { ...scope, aliases: { ...scope.aliases, hideColumns: false } } : scope;
    const hasNullTreatment = node.ignoreNulls !== undefined;
    let hasUnusedModifiers = node.distinct || node.orderBy.length > 0 || !!node.window || hasNullTreatment;
    const value = translateCall({
      node,
      values: node.operands.map((operand) => this.translateExpression(operand, operandScope)),
      sortKeys: node.orderBy.map(({ expression }) => this.translateExpression(expression, operandScope)),
      warehouse: this.warehouse,
      formatAggregate: (duckDbName, operands, options = {}) => {
        hasUnusedModifiers =
          (node.orderBy.length > 0 && !options.takesOrder) ||
          (hasNullTreatment && !options.takesNullTreatment) ||
          (node.distinct && !!options.refusesDistinct);
        return this.#formatAggregate(node, duckDbName, operands, options, operandScope);
      },
    });
    if (hasUnusedModifiers || node.filter) throwUnsupported(`${name} with this modifier`);
    return value;
  }

  #formatAggregate(node: CallNode, name: string, operands: string[], options: AggregateOptions, scope: Scope): string {
    const formatOrder = (keys: SortKeyNode[]): string =>
      keys.length > 0
        ? ` ORDER BY ${keys.map((key) => this.formatSortKey(this.translateExpression(key.expression, scope), key))}`
        : "";
    const nullTreatment = node.ignoreNulls && !options.filter ? " IGNORE NULLS" : "";
    const filter = options.filter ? ` FILTER (WHERE ${options.filter})` : "";
    const call = `${name}(${node.distinct ? "DISTINCT " : ""}${operands}${options.omitsOrder ? "" : formatOrder(node.orderBy)}${nullTreatment})${filter}`;
    const window = this.analysis.names.getWindow(node);
    if (!window) return options.isWindowOnly ? throwUnsupported(`${node.name.toUpperCase()} without OVER`) : call;
    const { partitionBy, orderBy, frame } = window;
    if (frame?.exclude || frame?.unit === "groups") throwUnsupported("A window frame with GROUPS or EXCLUDE");
    const formatBound = ({ direction, offset }: FrameBound): string => {
      if (offset && (offset.kind !== "literal" || offset.type !== "integer"))
        throwUnsupported("A frame offset that is not an integer");
      return direction === "current row" ? direction : `${offset?.value ?? "UNBOUNDED"} ${direction}`;
    };
    const partition =
      partitionBy.length > 0
        ? `PARTITION BY ${partitionBy.map((key) => this.translateExpression(key, scope).sql)}`
        : "";
    const extent = frame
      ? `${frame.unit} BETWEEN ${formatBound(frame.lower)} AND ${formatBound(frame.upper)}`
      : (options.defaultFrame ?? "");
    return `(${call} OVER (${partition}${formatOrder(orderBy)} ${extent}))`;
  }
}
