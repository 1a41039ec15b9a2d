// Recognizes the start of a calendar period that is relative to today, however a query computes it.

import pluralize from "pluralize";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, getConstantValue, stripCasts } from "../ast/traversal.js";
import { formatPhrase } from "./phrases.js";

/** Today, moved by `offset` and perhaps truncated to `period`. */
interface RelativeDate {
  period?: string;
  offset?: { count: number; unit: string };
}

const OFFSET_PATTERN = /^([-+]?\d+) (week|month|quarter|year)s?$/i;
const PERIOD_PATTERN = /^(?:start of )?(week|month|quarter|year)$/i;

/** Applies a step such as "-1 month" or "start of month". Undefined for any other, and for a second of one kind. */
function applyStep(date: RelativeDate | undefined, step: string, sign = 1): RelativeDate | undefined {
  const [, count, unit] = OFFSET_PATTERN.exec(step) ?? [];
  const period = PERIOD_PATTERN.exec(step)?.[1]?.toLowerCase();
  if (date && unit && !date.offset)
    return { ...date, offset: { count: sign * Number(count), unit: unit.toLowerCase() } };
  return date && period && !date.period ? { ...date, period } : undefined;
}

function parseRelativeDate(analysis: QueryAnalysis, expression: ExpressionNode | undefined): RelativeDate | undefined {
  const node = expression && stripCasts(expression);
  const { meaning, readsClock } = analysis.functions.getSemantics(node);
  const shift = asOperationNode(node, "+", "-");
  const [base, interval] = shift?.operands ?? [];
  if (interval?.kind === "interval") {
    const step = [getConstantValue(interval.operand), ...interval.units].join(" ");
    return applyStep(parseRelativeDate(analysis, base), step, shift?.operator === "-" ? -1 : 1);
  }
  if (node?.kind !== "call") return undefined;
  const [first, ...others] = node.operands.map((operand) => `${getConstantValue(operand)}`);
  if (readsClock && first === undefined) return {};
  if (meaning === "to-date" && first === "now")
    return others.reduce<RelativeDate | undefined>((date, step) => applyStep(date, step), {});
  if (meaning !== "date-truncate" || node.operands.length !== 2) return undefined;
  // Dialects differ in which argument is the period.
  const periodIndex = PERIOD_PATTERN.test(`${first}`) ? 0 : 1;
  return applyStep(parseRelativeDate(analysis, node.operands[1 - periodIndex]), `${[first, ...others][periodIndex]}`);
}

/** Returns the period at whose start `node` is, such as "last month". */
export function describeRelativePeriod(analysis: QueryAnalysis, node: ExpressionNode): string | undefined {
  const { period, offset } = parseRelativeDate(analysis, node) ?? {};
  if (!period || (offset && offset.unit !== period)) return undefined;
  const count = offset?.count ?? 0;
  const key = ["lastPeriod", "thisPeriod", "nextPeriod"][count + 1];
  if (key) return formatPhrase("value", key, { period });
  return count < 0
    ? formatPhrase("value", "earlierPeriod", { period, interval: pluralize(period, -count, true) })
    : undefined;
}
