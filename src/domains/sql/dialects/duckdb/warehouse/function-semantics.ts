import type { FunctionSemantics, FunctionTable } from "../../../ast/functions.js";
import { createOperationNode } from "../../../ast/node-factories.js";
import type { ExpressionNode } from "../../../ast/nodes.js";

const UNITS_PER_DAY = new Map<unknown, number>([
  ["second", 86_400],
  ["minute", 1_440],
  ["hour", 24],
  ["day", 1],
  ["week", 1 / 7],
  ["month", 12 / 365.25],
  ["year", 1 / 365.25],
]);

export const STATISTICAL_FUNCTIONS: FunctionTable = {
  "stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp": {
    kind: "aggregate",
    returns: "real",
  },
};

/** Describes a call that counts the `unit`s from `start` to `end`. */
export function approximateDifference(
  start: ExpressionNode | undefined,
  end: ExpressionNode | undefined,
  unit: unknown,
): FunctionSemantics {
  const days = createOperationNode("-", toTimestampNode(end), toTimestampNode(start));
  return {
    meaning: "date-difference",
    returns: "integer",
    approximation: createOperationNode("*", days, UNITS_PER_DAY.get(unit)),
  };
}

export function toTimestampNode(operand: ExpressionNode | undefined): ExpressionNode | undefined {
  return (
    operand && {
      kind: "cast",
      start: 0,
      end: 0,
      operand,
      type: { name: "timestamp", type: "timestamp", modifiers: [] },
    }
  );
}
