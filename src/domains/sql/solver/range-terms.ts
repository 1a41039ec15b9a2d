// Conditions on PostgreSQL's ranges and periods, as comparisons of their bounds.

import type { Operator } from "../ast/nodes.js";
import { parseRangeBounds } from "./operations/ranges.js";
import { asApplicationTerm, type OptionalTerm, tryCreateApplicationTerm } from "./terms.js";

type Bounds = readonly OptionalTerm[];

/** The names of the range types, which are also those of their constructors. */
export const RANGE_TYPE = /^(int[48]|num|ts|tstz|date)range$/;
const DISCRETE_RANGE_TYPE = /^(int|date)/;

/** Undefined unless `term` is a range. */
function getBounds(term: OptionalTerm): Bounds | undefined {
  const isRange =
    term?.kind === "cell"
      ? RANGE_TYPE.test(term.columnLayout.column.declaredType) && !term.columnLayout.column.array
      : term?.kind === "constant" && parseRangeBounds(term.value);
  return isRange
    ? [0, 1].map((side) => tryCreateApplicationTerm("range-bound", term, side))
    : asApplicationTerm(term, "range")?.operands;
}

/** A missing bound is infinite, so it satisfies the comparison. */
function compareBounds(operator: "<" | "<=", lower: OptionalTerm, upper: OptionalTerm): OptionalTerm {
  const isUnbounded = [lower, upper].map((bound) => tryCreateApplicationTerm("is", bound, null));
  return tryCreateApplicationTerm("or", tryCreateApplicationTerm(operator, lower, upper), ...isUnbounded);
}

function buildIntersectionTerm([lowerA, upperA]: Bounds, [lowerB, upperB]: Bounds): OptionalTerm {
  return tryCreateApplicationTerm("and", compareBounds("<", lowerA, upperB), compareBounds("<", lowerB, upperA));
}

/** Undefined unless `operator` tests a range against another range or an element. */
export function buildRangeOperationTerm(operator: Operator, left: OptionalTerm, right: OptionalTerm): OptionalTerm {
  if (operator === "contained by") return buildRangeOperationTerm("contains", right, left);
  const [outer, inner] = [getBounds(left), getBounds(right)];
  if (outer && inner && operator === "intersects") return buildIntersectionTerm(outer, inner);
  if (!outer || operator !== "contains") return undefined;
  return tryCreateApplicationTerm(
    "and",
    compareBounds("<=", outer[0], inner ? inner[0] : right),
    inner ? compareBounds("<=", inner[1], outer[1]) : compareBounds("<", right, outer[1]),
  );
}

/** Undefined unless the function `name` builds a range, reads a bound of one, or is OVERLAPS. */
export function buildRangeCallTerm(name: string, operands: OptionalTerm[]): OptionalTerm {
  const [first, second, third] = operands;
  if (name === "overlaps") return buildIntersectionTerm(operands, operands.slice(2));
  if (RANGE_TYPE.test(name)) {
    const includesUpper =
      DISCRETE_RANGE_TYPE.test(name) && third?.kind === "constant" && `${third.value}`.endsWith("]");
    return tryCreateApplicationTerm("range", first, includesUpper ? tryCreateApplicationTerm("+", second, 1) : second);
  }
  const [sideName = "", suffix] = name.split("_");
  const bound = getBounds(first)?.[["lower", "upper"].indexOf(sideName)];
  if (suffix === undefined) return bound;
  return suffix === "inf" ? tryCreateApplicationTerm("is", bound, null) : undefined;
}
