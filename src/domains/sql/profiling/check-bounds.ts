import { unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { Cell } from "../../scene.js";
import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode, Operator } from "../ast/nodes.js";
import { isComparisonOperator, MIRRORED_COMPARISONS } from "../ast/operators.js";
import { asOperationNode, getConjuncts, getConstantValue, stripCasts } from "../ast/traversal.js";
import type { SqlLanguage } from "../dialect.js";
import { parsePostgresRegExp } from "../synthetic-data/regex-strings.js";
import { ISO_DATE_PREFIX } from "../types/date-formats.js";

/**
 * The constraints that a table's simple CHECKs put on one column. They only guide value synthesis; the database still
 * enforces the CHECKs.
 */
export interface CheckBounds {
  choices?: Cell[];
  min?: number;
  max?: number;
  excluded?: Cell[];
  /** ISO 8601 dates. */
  earliest?: string;
  latest?: string;
  letterCase?: "upper" | "lower";
  minLength?: number;
  maxLength?: number;
  /** A LIKE pattern. */
  like?: string;
  glob?: string;
  regExp?: RegExp;
}

/** Bounds, after the lowercase name of their column. */
type ColumnBounds = [column: string, bounds: CheckBounds];

/** Returns the bounds that `checks` imply, keyed by lowercase column name. */
export function parseCheckBounds({ syntax, functions }: SqlLanguage, checks: string[]): Map<string, CheckBounds> {
  const columnBounds = checks.flatMap((check) => {
    try {
      return extractCheckColumnBounds(syntax.parseExpression(check), functions);
    } catch (error) {
      // A CHECK in unsupported syntax gives no bounds.
      if (error instanceof UserError) return [];
      throw error;
    }
  });
  const byColumn = Map.groupBy(columnBounds, ([column]) => column);
  return new Map(
    [...byColumn].map(([column, entries]) => [
      column,
      entries.map(([, bounds]) => bounds).reduce(intersectCheckBounds),
    ]),
  );
}

function intersectCheckBounds(a: CheckBounds, b: CheckBounds): CheckBounds {
  const merged = { ...a, ...b, excluded: [...(a.excluded ?? []), ...(b.excluded ?? [])] };
  if (a.min !== undefined) merged.min = Math.max(a.min, b.min ?? a.min);
  if (a.max !== undefined) merged.max = Math.min(a.max, b.max ?? a.max);
  return merged;
}

function extractCheckColumnBounds(node: ExpressionNode, functions: SqlFunctions): ColumnBounds[] {
  return getConjuncts(node).flatMap((condition) => {
    const alternatives = asOperationNode(condition, "or")?.operands;
    return alternatives
      ? extractDisjunctionBounds(alternatives, functions)
      : extractConditionBounds(condition, functions);
  });
}

/** `x IS NULL OR ...` has the bounds of its other operand, and `x = 1 OR x = 2` is a list of choices. */
function extractDisjunctionBounds(alternatives: ExpressionNode[], functions: SqlFunctions): ColumnBounds[] {
  const branchBounds = alternatives
    .filter((node) => !getColumnName(asOperationNode(node, "is null")?.operands[0]))
    .map((node) => extractCheckColumnBounds(node, functions));
  if (branchBounds.length === 1) return branchBounds.flat();
  const column = branchBounds[0]?.[0]?.[0];
  const isChoiceList = branchBounds.every(([first, second]) => !second && first?.[0] === column && first?.[1].choices);
  return column && isChoiceList
    ? [[column, { choices: unique(branchBounds.flat().flatMap(([, { choices = [] }]) => choices)) }]]
    : [];
}

function extractConditionBounds(condition: ExpressionNode, functions: SqlFunctions): ColumnBounds[] {
  const [operator, subject, ...others] = splitOperatorAndOperands(condition) ?? [];
  if (!operator || !subject) return [];
  const [column, [other]] = [getColumnName(subject), others];
  if (column && operator === "=" && other?.kind === "call" && getColumnName(other.operands[0]) === column)
    return other.name === "upper" || other.name === "lower" ? [[column, { letterCase: other.name }]] : [];
  const values = others.map(getLiteralValue);
  if (values.length === 0 || !values.every((value) => value !== undefined)) return [];
  if (column) {
    const bounds = getComparisonBounds(operator, values);
    return bounds ? [[column, bounds]] : [];
  }
  const isLength = subject.kind === "call" && functions.hasMeaning(subject, "length");
  const measuredColumn = isLength && getColumnName(subject.operands[0]);
  const range = getOperatorRange(operator, values.map(Number));
  if (!measuredColumn || !range || values.some((value) => Number.isNaN(Number(value)))) return [];
  const { low, high, isStrict } = range;
  const lengths = {
    minLength: low === undefined ? low : low + Number(isStrict),
    maxLength: high && high - Number(isStrict),
  };
  return [[measuredColumn, omitUndefined(lengths)]];
}

/** Returns the operator and operands of a condition, with a constant last and `= ANY (ARRAY[...])` as IN. */
function splitOperatorAndOperands(node: ExpressionNode): [Operator, ...ExpressionNode[]] | undefined {
  if (node.kind === "quantified") {
    const members = asOperationNode(stripCasts(node.collection), "array")?.operands;
    const isAny = node.quantifier === "any";
    return members && node.operator === (isAny ? "=" : "<>")
      ? [isAny ? "in" : "not in", node.operand, ...members]
      : undefined;
  }
  if (node.kind !== "operation") return undefined;
  const { operator, operands } = node;
  return isComparisonOperator(operator) && getLiteralValue(operands[0]) !== undefined
    ? [MIRRORED_COMPARISONS[operator], ...operands.toReversed()]
    : [operator, ...operands];
}

function getComparisonBounds(operator: Operator, values: (string | number)[]): CheckBounds | undefined {
  if (operator === "=" || operator === "in") return { choices: unique(values) };
  if (operator === "<>" || operator === "not in") return { excluded: values };
  const pattern = String(values[0]);
  if (operator === "like" || operator === "glob") return values.length === 1 ? { [operator]: pattern } : undefined;
  if (operator === "regexp" || operator === "iregexp")
    return { regExp: parsePostgresRegExp(pattern, operator === "iregexp" ? "i" : "") };
  if (values.every((value) => ISO_DATE_PREFIX.test(String(value)))) {
    const days = getOperatorRange(
      operator,
      values.map((value) => String(value).slice(0, 10)),
    );
    return days && omitUndefined({ earliest: days.low, latest: days.high });
  }
  const numbers = values.map(Number);
  const range = numbers.some(Number.isNaN) ? undefined : getOperatorRange(operator, numbers);
  return range && omitUndefined({ min: range.low, max: range.high, excluded: range.isStrict ? numbers : undefined });
}

/** Returns undefined unless `operator` limits its subject to a range. */
function getOperatorRange<Value>(
  operator: Operator,
  [first, last = first]: Value[],
): { low?: Value; high?: Value; isStrict: boolean } | undefined {
  const isStrict = operator === "<" || operator === ">";
  if (operator === ">" || operator === ">=") return { low: first, isStrict };
  if (operator === "<" || operator === "<=") return { high: first, isStrict };
  return operator === "=" || operator === "between" ? { low: first, high: last, isStrict } : undefined;
}

function getColumnName(node: ExpressionNode | undefined): string | undefined {
  const column = node && stripCasts(node);
  return column?.kind === "column" ? column.name.toLowerCase() : undefined;
}

/** PostgreSQL prints a negative number as `'-5'::integer`. */
function getLiteralValue(node: ExpressionNode | undefined): string | number | undefined {
  if (node?.kind !== "cast")
    return node?.kind === "literal" && node.type !== "boolean" ? getConstantValue(node) : undefined;
  const value = getLiteralValue(node.operand);
  return value !== undefined && (node.type.type === "integer" || node.type.type === "real") ? Number(value) : value;
}

function omitUndefined(bounds: CheckBounds): CheckBounds {
  return Object.fromEntries(Object.entries(bounds).filter(([, value]) => value !== undefined));
}

export function satisfiesCheckBounds(value: Cell, bounds: CheckBounds): boolean {
  const { min = -Infinity, max = Infinity, minLength = 0, maxLength = Infinity, excluded = [] } = bounds;
  const length = String(value).length;
  const isOutOfRange = Number(value) < min || Number(value) > max || length < minLength || length > maxLength;
  return !isOutOfRange && !excluded.includes(value);
}
