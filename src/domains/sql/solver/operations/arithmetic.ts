import { addMilliseconds, DAY_MS, type Operation, roundFloatError, toNumber, toText, type Value } from "../values.js";

function addNumbersOrDates(a: Value | undefined, b: Value | undefined): Value {
  if (a instanceof Date) return addMilliseconds(a, toNumber(b) * DAY_MS);
  return b instanceof Date ? addNumbersOrDates(b, a) : roundFloatError(toNumber(a) + toNumber(b));
}

function subtractNumbersOrDates(a: Value | undefined, b: Value | undefined): Value {
  return a instanceof Date && b instanceof Date ? (+a - +b) / DAY_MS : addNumbersOrDates(a, -toNumber(b));
}

function multiplyValues(a: Value | undefined, b: Value | undefined): number {
  return roundFloatError(toNumber(a) * toNumber(b));
}

function divideValues(a: Value | undefined, b: Value | undefined): number {
  return roundFloatError(toNumber(a) / toNumber(b));
}

/** The second operand is the number of decimals. */
function createRoundingOperation(round: (number: number) => number): Operation {
  const getUnit = ([, decimals = 0]: Value[]): number => 10 ** -toNumber(decimals);
  return {
    evaluate: (operands) => multiplyValues(round(divideValues(operands[0], getUnit(operands))), getUnit(operands)),
    invert: (result, index) => (index === 0 ? [toNumber(result)] : []),
    listEdgeCases: (operand, operands) =>
      [0.4, 0.6].map((fraction) => addNumbersOrDates(Math.floor(toNumber(operand)), fraction * getUnit(operands))),
  };
}

const division: Operation = {
  evaluate: ([a, b]) => divideValues(a, b),
  invert: (result, index, [a, b]) => [index === 0 ? multiplyValues(result, b) : divideValues(a, result)],
};

export const ARITHMETIC_OPERATIONS = {
  "+": {
    evaluate: ([a, b]) => addNumbersOrDates(a, b),
    invert: (result, index, operands) => [subtractNumbersOrDates(result, operands[1 - index])],
  },
  "-": {
    evaluate: ([a, b]) => subtractNumbersOrDates(a, b),
    invert: (result, index, [a, b]) => [index === 0 ? addNumbersOrDates(result, b) : subtractNumbersOrDates(a, result)],
  },
  "*": {
    evaluate: ([a, b]) => multiplyValues(a, b),
    // The result has a factor in common with every integer if the other operand is 1.
    invert: (result, index, operands) => [divideValues(result, operands[1 - index]), 1],
  },
  "/": division,
  "integer /": { ...division, evaluate: ([a, b]) => Math.trunc(divideValues(a, b)) },
  "%": {
    evaluate: ([a, b]) => toNumber(a) % toNumber(b),
    invert(result, index, [a, b]) {
      // The multiples around the current value keep its other conditions true.
      const quotient = Math.floor(divideValues(a, b));
      const multiples = [1, 2, quotient, quotient + 1].map((count) => multiplyValues(count, b));
      return index === 0 ? multiples.map((multiple) => addNumbersOrDates(result, multiple)) : [];
    },
  },
  abs: { evaluate: ([a]) => Math.abs(toNumber(a)), invert: (result) => [result, -toNumber(result)] },
  sign: { evaluate: ([a]) => Math.sign(toNumber(a)), invert: (result) => [result] },
  power: {
    evaluate: ([base, exponent]) => roundFloatError(toNumber(base) ** toNumber(exponent)),
    invert: (result, index, [, exponent]) =>
      index === 0 ? [1, -1].map((sign) => multiplyValues(sign, toNumber(result) ** (1 / toNumber(exponent)))) : [],
  },
  round: createRoundingOperation(Math.round),
  floor: createRoundingOperation(Math.floor),
  ceil: createRoundingOperation(Math.ceil),
  trunc: createRoundingOperation(Math.trunc),
  "to-number": { evaluate: ([a]) => Number.parseFloat(toText(a)) || 0, invert: (result) => [result] },
} satisfies Record<string, Operation>;
