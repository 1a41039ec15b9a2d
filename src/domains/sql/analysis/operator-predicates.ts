import type { ContainmentOperator, ExpressionNode, OperationNode, Operator, QuantifiedNode } from "../ast/nodes.js";
import { stripOperatorNegation } from "../ast/operators.js";
import { asOperationNode, getChildExpressions, getConstantValue, stripCasts } from "../ast/traversal.js";
import { generateMatchingStrings, parsePostgresRegExp } from "../synthetic-data/regex-strings.js";
import type { ColumnPredicate, Transform } from "./facts.js";

/** A `ColumnPredicate` on an operand instead of a column. Its `transforms` apply after the operand's own. */
export type OperandPredicate = Omit<ColumnPredicate, "column"> & { operand: ExpressionNode };

const CONTAINMENT_OPERATORS: ContainmentOperator[] = [
  "contains",
  "contained by",
  "intersects",
  "has key",
  "has any key",
  "has every key",
];
const TRUTH_TESTS: Partial<Record<Operator, Pick<ColumnPredicate, "operator" | "value">>> = {
  "is true": { operator: "=", value: 1 },
  "is false": { operator: "=", value: 0 },
  "is not true": { operator: "<>", value: 1 },
  "is not false": { operator: "<>", value: 0 },
};
const SAMPLES_PER_PATTERN = 2;

/** Approximates truth tests and the array, JSON and pattern operators with `=`, `<>` and `like` predicates. */
export function getOperatorPredicates(node: OperationNode | QuantifiedNode): OperandPredicate[] {
  const [left, right] = getChildExpressions(node);
  const truthTest = TRUTH_TESTS[node.operator];
  if (left && truthTest) return [{ operand: left, ...truthTest, transforms: [] }];
  if (!left || !right) return [];
  const rightValue = getConstantOrArrayLiteral(right);
  const isMembership = node.kind === "quantified" && node.operator === (node.quantifier === "any" ? "=" : "<>");
  if (isMembership || asOperationNode(node, ...CONTAINMENT_OPERATORS)) {
    const transforms: Transform[] = [{ name: node.operator, constants: [] }];
    const value = rightValue ?? getConstantOrArrayLiteral(left);
    return value === undefined
      ? []
      : [{ operand: rightValue === undefined ? right : left, operator: "=", value, transforms }];
  }
  if (node.kind === "quantified" || typeof rightValue !== "string") return [];
  const operator = stripOperatorNegation(node.operator);
  const patterns = toLikePatterns(rightValue, operator);
  // Case insensitivity is only observable with a value in a different letter case.
  const caseToggledPatterns = operator === "ilike" || operator === "iregexp" ? patterns.map(toggleCase) : [];
  const createLikePredicate = (value: string, transforms: Transform[]): OperandPredicate => ({
    operand: left,
    operator: "like",
    value,
    transforms,
  });
  return [
    ...patterns.map((text) => createLikePredicate(text, [])),
    ...caseToggledPatterns.map((text) => createLikePredicate(text, [{ name: "change-case", constants: [] }])),
  ];
}

/** Returns the value of a constant, or an ARRAY of constants in array literal syntax (`{1,2}`). */
function getConstantOrArrayLiteral(node: ExpressionNode): string | number | undefined {
  const array = asOperationNode(stripCasts(node), "array");
  if (!array) return getConstantValue(node);
  const elements = array.operands.map(getConstantValue);
  return elements.includes(undefined) ? undefined : `{${elements.map((element) => JSON.stringify(element))}}`;
}

function toLikePatterns(pattern: string, operator: Operator): string[] {
  if (operator === "ilike") return [pattern];
  if (operator !== "regexp" && operator !== "iregexp" && operator !== "similar to") return [];
  const source = operator === "similar to" ? `^(?:${pattern.replaceAll("%", ".*").replaceAll("_", ".")})$` : pattern;
  const regExp = parsePostgresRegExp(source);
  const [prefix, suffix] = [source.startsWith("^") ? "" : "%", source.endsWith("$") ? "" : "%"];
  return regExp ? generateMatchingStrings(regExp, SAMPLES_PER_PATTERN).map((text) => prefix + text + suffix) : [];
}

function toggleCase(pattern: string): string {
  const lower = pattern.toLowerCase();
  return lower === pattern ? pattern.replace(/\p{L}/u, (letter) => letter.toUpperCase()) : lower;
}
