// A program contradicts its request if it has a constant that the request does not give, while it does not use a number
// that the request does give. No card can tell LIMIT 20 from LIMIT 30, so answers alone would verify either.

import { memoizeByText, unique } from "../../../collections.js";
import { extractIntegers } from "../../number-extraction.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { isLikelyDefensiveLimit } from "../analysis/query-features.js";
import type { ExpressionNode, LiteralNode, SqlNode } from "../ast/nodes.js";
import { asOperationNode, collectSqlNodes, stripCasts } from "../ast/traversal.js";

/** The ratios between units: percent, metric prefixes, bytes and time. */
const UNIT_FACTORS = [1, 100, 1e3, 1e6, 1e9, 1024, 1024 ** 2, 3, 7, 12, 24, 30, 60, 365, 1440, 3600, 86_400];
const DECIMAL = /\d+\.(?!\d{3}\b)\d+|\b0\.\d+/g;
/** The digits of "Q3" or "B12" are part of a name. */
const ALPHANUMERIC_NAME = /\p{L}+\d+/gu;
/** A date modifier, an interval or a year, such as '-30 days' or '2021'. */
const NUMERIC_TEXT = /^([-+]?)(\d+)( \p{L}+)?$/u;
const RANKING_PHRASE =
  /\b(?:top|bottom|first|best|worst) ([\p{L}\d,-]+)(?![\p{L}\d,-]*\s?(?:%|percent|(?:minute|hour|day|week|month|quarter|year)s?\b))/giu;

/** A constant that selects rows, and so should come from the request. */
interface Constant {
  literal: LiteralNode;
  value: number;
  /** `isDefault` marks LIMIT 1 and a safeguard LIMIT, which a request seldom states. */
  limit?: { isDefault: boolean };
}

/** Whether `request` gives a number that the query lacks, in place of which it has another constant or no LIMIT. */
export function contradictsRequestNumber(analysis: QueryAnalysis, request: string): boolean {
  return findNumberMismatches(analysis, request).length > 0;
}

/** Pairs each number that only `request` gives with each constant that it could replace. A missing LIMIT has none. */
export function findNumberMismatches(
  analysis: QueryAnalysis,
  request: string,
): { number: number; constant?: Constant }[] {
  const requestNumbers = extractNumbers(request.replace(ALPHANUMERIC_NAME, " "));
  if (requestNumbers.length === 0) return [];
  const { query } = analysis;
  const nodes = collectSqlNodes(query);
  const constants = listNumericQueryConstants(analysis, nodes);
  const limits = constants.filter(({ limit }) => limit);
  const otherNumbers = [
    ...nodes.flatMap((node) =>
      node.kind === "literal" && !limits.some(({ literal }) => literal === node) ? extractNumbers(`${node.value}`) : [],
    ),
    ...[...analysis.facts.tables, ...analysis.facts.columns.map(({ column }) => column)].flatMap(extractNumbers),
  ];
  const unusedNumbers = requestNumbers.filter(
    (number) =>
      number !== 0 &&
      number !== 1 &&
      !limits.some(({ value }) => value === number) &&
      !otherNumbers.some((value) => canConstantRepresentNumber(value, number)),
  );
  const rankingSizes = [...request.matchAll(RANKING_PHRASE)].flatMap(([, size = ""]) => extractNumbers(size));
  const strayConstants = constants.filter(
    ({ value, limit }) =>
      !requestNumbers.some((number) => (limit ? value === number : canConstantRepresentNumber(value, number))),
  );
  const canReplace = ({ limit }: Constant, number: number): boolean =>
    limit ? Number.isInteger(number) && (!limit.isDefault || rankingSizes.includes(number)) : true;
  const lacksLimit = query.orderBy.length > 0 && limits.length === 0 && !query.limit;
  return unusedNumbers.flatMap((number) => [
    ...(lacksLimit && rankingSizes.includes(number) ? [{ number }] : []),
    ...strayConstants.flatMap((constant) => (canReplace(constant, number) ? { number, constant } : [])),
  ]);
}

const extractNumbers = memoizeByText((text): readonly number[] =>
  unique([...(text.match(DECIMAL) ?? []).map(Number), ...extractIntegers(text.replace(DECIMAL, " "))]),
);

/** Whether the constant `value` can stand for `number`, in another unit or as an exclusive bound. */
function canConstantRepresentNumber(value: number, number: number): boolean {
  const isClose = (a: number, b: number): boolean => Math.abs(a - b) < 1e-9 * Math.max(a, b);
  return (
    (Number.isInteger(value) && Math.abs(value - number) === 1) ||
    [number / 100 + 1, 1 - number / 100].some((ratio) => isClose(value, ratio)) ||
    UNIT_FACTORS.some((factor) => isClose(value, number * factor) || (factor >= 100 && isClose(value * factor, number)))
  );
}

/** Splits a sum or difference, such as `signed_up + 7`, into its terms. */
function listAddends(expression: ExpressionNode): ExpressionNode[] {
  const node = stripCasts(expression);
  return asOperationNode(node, "+", "-")?.operands.flatMap(listAddends) ?? [node];
}

/** Lists the LIMIT counts, the numbers that are compared or added to a bound, and the lengths of periods. */
function listNumericQueryConstants(analysis: QueryAnalysis, nodes: SqlNode[]): Constant[] {
  return nodes.flatMap((node): Constant[] => {
    if (node.kind === "limit") {
      const literal = node.count;
      if (literal?.kind !== "literal" || typeof literal.value !== "number") return [];
      const isSafeguard = analysis.facts.thresholds.some(
        (threshold) => threshold.literal?.start === literal.start && isLikelyDefensiveLimit(threshold, analysis),
      );
      return [{ literal, value: literal.value, limit: { isDefault: isSafeguard || literal.value === 1 } }];
    }
    const compared = asOperationNode(node, "=", "<", "<=", ">", ">=", "between")?.operands.flatMap(listAddends) ?? [];
    const isPeriod = node.kind === "literal" && NUMERIC_TEXT.exec(`${node.value}`)?.[3] !== undefined;
    return (isPeriod ? [node] : node.kind === "interval" ? [node.operand] : compared).flatMap((literal) => {
      if (literal.kind !== "literal") return [];
      const [, , digits, unit] = NUMERIC_TEXT.exec(`${literal.value}`) ?? [];
      const value = typeof literal.value === "number" ? Math.abs(literal.value) : Number(digits);
      // Zero and one are flags and existence tests. A period is listed when its own node is visited.
      return (value > 1 || (value > 0 && value < 1)) && (isPeriod || !unit) ? { literal, value } : [];
    });
  });
}
