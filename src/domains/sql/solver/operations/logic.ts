import type { ComparisonOperator } from "../../ast/nodes.js";
import { compareValues, isFalse, isTrue, type Operation, toNumber, type Value } from "../values.js";

function createComparisonOperation(holds: (difference: number) => boolean): Operation {
  return {
    isComparison: true,
    evaluate: ([a, b]) => Number(holds(compareValues(a, b))),
    invert: (_, index, operands) => listNeighboringValues(operands[1 - index] ?? null),
  };
}

/** A cell has adjacent values of its own. These are for a function of a cell, such as its length or its month. */
function listNeighboringValues(value: Value): Value[] {
  const number = toNumber(value);
  if (!Number.isInteger(number)) return value === null ? [] : [value];
  const width = typeof value === "string" ? value.length : 0;
  return [value, ...[number + 1, number - 1].map((other) => (width ? String(other).padStart(width, "0") : other))];
}

/** `decisiveValue` is the operand that settles the result: false for AND, and true for OR. */
function createAndOrOperation(decisiveValue: 0 | 1): Operation {
  const isDecisive = decisiveValue ? isTrue : isFalse;
  return {
    acceptsNull: true,
    isDecisive,
    evaluate: (operands) =>
      operands.some(isDecisive) ? decisiveValue : operands.includes(null) ? null : 1 - decisiveValue,
    invert: (result, index, operands) => (operands[index] === result ? [] : [result]),
  };
}

const COMPARISONS: Record<ComparisonOperator, Operation> = {
  "=": createComparisonOperation((difference) => difference === 0),
  "<>": createComparisonOperation((difference) => difference !== 0),
  "<": createComparisonOperation((difference) => difference < 0),
  "<=": createComparisonOperation((difference) => difference <= 0),
  ">": createComparisonOperation((difference) => difference > 0),
  ">=": createComparisonOperation((difference) => difference >= 0),
};

export const LOGIC_OPERATIONS = {
  ...COMPARISONS,
  and: createAndOrOperation(0),
  or: createAndOrOperation(1),
  not: { evaluate: ([value]) => Number(!isTrue(value)), invert: (result) => [Number(!isTrue(result))] },
  /** Equality in which NULL is like any other value. */
  is: {
    ...COMPARISONS["="],
    acceptsNull: true,
    evaluate: ([a, b]) => Number(a === null || b === null ? a === b : compareValues(a, b) === 0),
  },
  if: {
    acceptsNull: true,
    evaluate: ([condition, whenTrue = null, whenFalse = null]) => (isTrue(condition) ? whenTrue : whenFalse),
    invert: (result, index) => (index === 0 ? [1, 0] : [result]),
  },
  coalesce: {
    acceptsNull: true,
    evaluate: (operands) => operands.find((operand) => operand !== null) ?? null,
    invert: (result) => [result],
  },
} satisfies Record<string, Operation>;
