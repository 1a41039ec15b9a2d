import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { ExpressionNode, OperationNode, QuantifiedNode } from "../../../../ast/nodes.js";
import { isComparisonOperator, stripOperatorNegation } from "../../../../ast/operators.js";
import { asOperationNode } from "../../../../ast/traversal.js";
import { INTERVAL_UNITS, isTimeUnit } from "../runtime/date-functions.js";
import { parseDateTime } from "../runtime/date-parsing.js";
import { getColumnValues, type TranslationContext } from "./translation-context.js";
import {
  callRuntime,
  createComparisonConverter,
  createInteger,
  createNumber,
  formatCollation,
  getNumericType,
  getTextType,
  isDate,
  type TypedSql,
  throwUnsupported,
  toDateText,
  toInteger,
  toNumber,
  toText,
  withSql,
} from "./values.js";

/** The default of `div_precision_increment`. */
export const QUOTIENT_EXTRA_SCALE = 4;
const BIT_OPERATORS = ["&", "|", "<<", ">>"];

export function translateOperation(context: TranslationContext, node: OperationNode): TypedSql {
  const { operands } = node;
  const operator = stripOperatorNegation(node.operator);
  const [left, right] = [getAt(operands, 0), operands[1]];
  const negate = (sql: string): TypedSql => createInteger(operator === node.operator ? `(${sql})` : `(NOT ${sql})`);
  const getValues = (): TypedSql[] => operands.map((operand) => context.translateExpression(operand));
  const getConditions = (): string[] => getValues().map((value) => toNumber(value).sql);
  if (operator === "exists" && left.kind === "subquery")
    return createInteger(`EXISTS (${context.translateQuery(left.query).sql})`);
  if (operator === "in") return negate(translateMembership(context, left, operands.slice(1)));
  if (right && (isComparisonOperator(operator) || operator === "is"))
    return createInteger(
      compareRows(
        translateRowConstructorOperands(context, left),
        operator,
        translateRowConstructorOperands(context, right),
      ),
    );
  if (right?.kind === "interval" && (operator === "+" || operator === "-"))
    return addInterval(context, left, right, operator === "-");
  if (right && left.kind === "interval" && operator === "+") return addInterval(context, right, left, false);
  switch (operator) {
    case "and":
    case "or":
      return createInteger(`(${getConditions().join(` ${operator} `)})`);
    case "operator(xor)":
      return createInteger(`((NOT ${getConditions().join(") <> (NOT ")}))`);
    case "not":
      return createInteger(`(NOT ${getConditions()})`);
    case "is null":
    case "is not null":
      return createInteger(`(${context.translateExpression(left).sql} ${operator})`);
    case "is true":
    case "is not true":
    case "is false":
    case "is not false":
      return createInteger(`(${getConditions()} ${operator})`);
    case "between": {
      const values = getValues();
      const [tested, lower, upper] = values.map(createComparisonConverter(values));
      return negate(`${tested} BETWEEN ${lower} AND ${upper}`);
    }
    case "like":
    case "regexp": {
      const values = getValues();
      return negate(
        callRuntime(operator === "like" ? "_like" : "regexp_like", formatCollation(values), ...values.map(toText)),
      );
    }
    case "unary +":
      return context.translateExpression(left);
    case "unary -": {
      const value = toNumber(context.translateExpression(left));
      return withSql(getNumericType([value]), `(- ${value.sql})`);
    }
    default:
      return translateArithmetic(operator.replace(/^operator\((.*)\)$/, "$1"), getValues());
  }
}

export function translateArithmetic(operator: string, values: TypedSql[]): TypedSql {
  if (BIT_OPERATORS.includes(operator)) return createInteger(`(${values.map(toInteger).join(` ${operator} `)})`);
  const numbers = values.map(toNumber);
  const [left, right] = numbers;
  const type = getNumericType(numbers);
  switch (left && right ? operator : "") {
    case "+":
    case "-": {
      const sql = `(${left?.sql} ${operator} ${right?.sql})`;
      if (type.kind !== "integer" || !numbers.some(({ isUnsigned }) => isUnsigned)) return createNumber(type, sql);
      const checkedSql = operator === "-" ? `(${sql} + ${callRuntime("_assert_unsigned", sql)})` : sql;
      return { ...type, isUnsigned: true, sql: checkedSql };
    }
    case "*":
      return createNumber(
        getNumericType(numbers, (left?.scale ?? 0) + (right?.scale ?? 0)),
        `(${left?.sql} * ${right?.sql})`,
      );
    case "%":
      return createNumber(
        type,
        type.kind === "integer" ? `(${left?.sql} % ${right?.sql})` : `mod(${left?.sql}, ${right?.sql})`,
      );
    case "/": {
      const sql = `(CAST(${left?.sql} AS REAL) / ${right?.sql})`;
      const scale = (left?.scale ?? 0) + QUOTIENT_EXTRA_SCALE;
      return type.kind === "double" ? { kind: "double", sql } : { kind: "decimal", scale, isInexact: true, sql };
    }
    case "div":
      return createInteger(
        type.kind === "integer"
          ? `(${left?.sql} / ${right?.sql})`
          : `CAST(${callRuntime("_truncate", translateArithmetic("/", numbers).sql, 0)} AS INTEGER)`,
      );
    default:
      return throwUnsupported(`The operator ${operator.toUpperCase()}`);
  }
}

/** `amount` is an INTERVAL, or a number of days. */
export function addInterval(
  context: TranslationContext,
  dateNode: ExpressionNode,
  amount: ExpressionNode,
  isSubtracted: boolean,
): TypedSql {
  const [operand, unit] = amount.kind === "interval" ? [amount.operand, amount.units.join(" to ")] : [amount, "day"];
  if (!INTERVAL_UNITS.includes(unit))
    throwUnsupported(unit ? `An INTERVAL of ${unit.toUpperCase()}` : "An INTERVAL without a unit");
  const date = context.translateExpression(dateNode);
  const count = context.translateExpression(operand);
  const args = [
    `${isSubtracted ? "- " : ""}${count.kind === "text" ? toInteger(count) : toNumber(count).sql}`,
    `'${unit}'`,
  ];
  const sum = callRuntime("_add_interval", toDateText(date), ...args);
  if (date.kind === "time") return { kind: "time", sql: callRuntime("time", sum) };
  if (!isDate(date)) return withSql(getTextType([]), callRuntime("_add_interval_to_text", toDateText(date), ...args));
  return date.kind === "date" && !isTimeUnit(unit)
    ? { kind: "date", sql: `substr(${sum}, 1, 10)` }
    : { kind: "datetime", sql: sum };
}

/** Compares with the least and the greatest value of the subquery, which decide the result unless one is NULL. */
export function translateQuantified(context: TranslationContext, node: QuantifiedNode): TypedSql {
  const { operand, operator, quantifier, collection } = node;
  if (collection.kind !== "subquery" || !isComparisonOperator(operator)) throwUnsupported("This use of ANY or ALL");
  const query = context.translateQuery(collection.query);
  const [value, member] = [context.translateExpression(operand), getAt(getColumnValues(query), 0)];
  const convert = createComparisonConverter([value, member]);
  const select = (sql: string): string => `(SELECT ${sql} FROM (${query.sql}))`;
  const [emptyResult, connective] = quantifier === "all" ? [1, " AND "] : [0, " OR "];
  const conditions = [
    ...["min", "max"].map((name) => `${convert(value)} ${operator} ${select(`${name}(${convert(member)})`)}`),
    select(`CASE WHEN count(${member.sql}) = count(*) THEN ${emptyResult} END`),
  ];
  return createInteger(`CASE WHEN EXISTS (${query.sql}) THEN ${conditions.join(connective)} ELSE ${emptyResult} END`);
}

export function compareRows(left: TypedSql[], operator: string, right: TypedSql[]): string {
  const converters = createRowConverters(left, right);
  for (const [index, value] of left.entries()) assertValidDateLiteral(value, getAt(right, index));
  return `(${formatRow(left, converters)} ${operator} ${formatRow(right, converters)})`;
}

function translateMembership(context: TranslationContext, tested: ExpressionNode, members: ExpressionNode[]): string {
  const row = translateRowConstructorOperands(context, tested);
  const [first] = members;
  if (first?.kind === "subquery" && members.length === 1) {
    const query = context.translateQuery(first.query);
    const columns = getColumnValues(query);
    const converters = createRowConverters(row, columns);
    return `${formatRow(row, converters)} IN (SELECT ${formatRow(columns, converters).slice(1, -1)} FROM (${query.sql}))`;
  }
  const rows = members.map((member) => translateRowConstructorOperands(context, member));
  const isUniform = row.length === 1 && rows.every(([value]) => value?.kind === rows[0]?.[0]?.kind);
  if (!isUniform) return `(${rows.map((member) => compareRows(row, "=", member)).join(" OR ")})`;
  const convert = createComparisonConverter([row, ...rows].flat());
  return `${row.map(convert)} IN (${rows.flat().map(convert).join(", ")})`;
}

function translateRowConstructorOperands(context: TranslationContext, node: ExpressionNode): TypedSql[] {
  return (asOperationNode(node, "row")?.operands ?? [node]).map((operand) => context.translateExpression(operand));
}

function createRowConverters(left: TypedSql[], right: TypedSql[]): ((value: TypedSql) => string)[] {
  if (left.length !== right.length) throw new UserError(`Operand should contain ${left.length} column(s)`);
  return left.map((value, index) => createComparisonConverter([value, getAt(right, index)]));
}

function formatRow(values: TypedSql[], converters: ((value: TypedSql) => string)[]): string {
  return `(${values.map((value, index) => getAt(converters, index)(value)).join(", ")})`;
}

function assertValidDateLiteral(...pair: TypedSql[]): void {
  const text = pair.find(({ kind }) => kind === "text")?.constant;
  if (pair.some(isDate) && text !== undefined && !parseDateTime(`${text}`))
    throw new UserError(`Incorrect DATE value: '${text}'`);
}
