import type { Node, TypeName as ParserTypeName, TypeCast } from "libpg-query";
import { unique } from "../../../../../collections.js";
import type { ExpressionNode, TypeName } from "../../../ast/nodes.js";
import { getConstantValue } from "../../../ast/traversal.js";
import { postgresTypes } from "../types.js";
import type { PostgresBuildContext } from "./build-context.js";
import { getStringNodeValues } from "./parser.js";
import type { PostgresTokenList } from "./tokenizer.js";

const INTERVAL_UNITS = ["year", "month", "day", "hour", "minute", "second"];
const TYPE_SUFFIXES = ["(", "[", "precision", "varying", "array", "character", "char"];

export function buildCastNode(node: TypeCast, builder: PostgresBuildContext): ExpressionNode {
  const { tokens } = builder;
  const operand = builder.buildExpression(node.arg as Node);
  const typeName = node.typeName ?? {};
  const [nodeIndex, typeIndex] = [tokens.getNodeIndex(node), tokens.getNodeIndex(typeName)];
  // The parser adds this cast, as for the length in `substring(name FOR 3)`.
  if (typeIndex < 0) return operand;
  const type = buildTypeName(typeName, builder);
  // Without a location, the type precedes the value, as in `DATE '2024-01-31'` and `INTERVAL '3' DAY`.
  if (nodeIndex >= 0 || type.name !== "interval") {
    const span = tokens.getSpan(operand, nodeIndex, typeIndex, findTypeNameEnd(typeName, tokens));
    return { kind: "cast", ...span, operand, type };
  }
  const firstUnitIndex = tokens.getLastIndex(operand) + 1;
  const endIndex = tokens.skipWords(firstUnitIndex, [...INTERVAL_UNITS, "to"]);
  const hasUnits = endIndex > firstUnitIndex;
  const units = hasUnits ? unique([firstUnitIndex, endIndex - 1]).map((index) => `${tokens.getWord(index)}`) : [];
  // The first modifier is a bit mask of the units.
  const precision = type.modifiers[1] as number | undefined;
  const span = tokens.getSpan(typeIndex, hasUnits && precision !== undefined ? endIndex : endIndex - 1);
  return { kind: "interval", ...span, operand, units, precision };
}

export function buildTypeName(node: ParserTypeName, builder: PostgresBuildContext): TypeName {
  const name = getStringNodeValues(node.names)
    .filter((part) => part !== "pg_catalog")
    .join(".");
  const modifiers = builder
    .buildExpressions(node.typmods)
    .flatMap((modifier) => (modifier.kind === "column" ? modifier.name : (getConstantValue(modifier) ?? [])));
  return { name, modifiers, type: postgresTypes.getColumnType(name) ?? "other", array: node.arrayBounds !== undefined };
}

/** Returns the index of the last token of a type name, such as `timestamp(3) with time zone[]`. */
export function findTypeNameEnd(type: ParserTypeName, tokens: PostgresTokenList): number {
  let lastIndex = tokens.findNameEnd(tokens.getNodeIndex(type));
  const isInterval = getStringNodeValues(type.names).at(-1) === "interval";
  for (;;) {
    const nextWord = tokens.getWord(lastIndex + 1) ?? "";
    if ((nextWord === "with" || nextWord === "without") && tokens.getWord(lastIndex + 2) === "time") lastIndex += 3;
    else if (TYPE_SUFFIXES.includes(nextWord)) lastIndex = tokens.getClosingIndex(lastIndex + 1);
    else if (isInterval && (INTERVAL_UNITS.includes(nextWord) || nextWord === "to")) lastIndex++;
    else return lastIndex;
  }
}
