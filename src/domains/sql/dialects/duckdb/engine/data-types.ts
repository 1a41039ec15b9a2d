// The types in which DuckDB holds example cells. The cell of a list or a struct is JSON text.
import { getAt } from "../../../../../collections.js";
import { DepthLimiter } from "../../../ast/syntax.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { Lexer, removeQuotes, STANDARD_TOKEN_PATTERNS } from "../../../parser/lexer.js";

/** The `name` of a scalar is a DuckDB type, such as `DECIMAL(10,2)`. `isQuotient` marks one that a division rounds to. */
export type DataType =
  | { kind: "scalar"; name: string; isQuotient?: boolean }
  | { kind: "list"; element: DataType }
  | { kind: "struct"; fields: { name: string; type: DataType }[] };

/** An invented struct fills only its first fields, so that it fits on a card. */
const SYNTHESIZED_FIELD_COUNT = 3;
const LITERAL_GENERATORS: [RegExp, (n: number) => string | number | boolean][] = [
  [/^INTERVAL/, (n) => (n === 1 ? "1 day" : `${n} days`)],
  [/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL|DOUBLE|FLOAT)/, (n) => n],
  [/^BOOLEAN/, (n) => n % 2 === 1],
  [/^DATE/, (n) => `2024-03-${String(1 + (n % 28)).padStart(2, "0")}`],
  [/^TIMESTAMP/, (n) => `2024-03-${String(1 + (n % 28)).padStart(2, "0")} 09:30:00`],
  [/^BIT/, (n) => String(n % 2)],
  [/^JSON/, (n) => JSON.stringify(Array.from({ length: 1 + (n % 2) }, (_, index) => n + index))],
  [/^MAP/, () => "{}"],
  [/^GEOMETRY/, (n) => `POINT (${n} ${n})`],
  [/^VARCHAR/, (n) => String.fromCharCode(97 + ((n - 1) % 26))],
];
const typeLexer = new Lexer({ ...STANDARD_TOKEN_PATTERNS, quoted: `${STANDARD_TOKEN_PATTERNS.quoted}|\`[^\`]*\`` });

/**
 * Parses `T[]`, `ARRAY<T>`, `STRUCT(a T)` and `STRUCT<a T>`. `getScalarName` converts any other type's text to the name
 * of a DuckDB type.
 */
export function parseDataType(text: string, getScalarName: (text: string) => string): DataType {
  const tokens = typeLexer.tokenize(text);
  const limiter = new DepthLimiter();
  /** Returns the ranges between the commas of the tokens from `start` to `end`, outside brackets. */
  const splitRange = (start: number, end: number): [number, number][] => {
    const ranges: [number, number][] = [];
    for (let [index, first, depth] = [start, start, 0]; index <= end; index++) {
      const word = index === end ? "," : getAt(tokens, index).word;
      depth += Number(word === "(" || word === "<") - Number(word === ")" || word === ">");
      if (word !== "," || depth > 0 || index === first) continue;
      ranges.push([first, index]);
      first = index + 1;
    }
    return ranges;
  };
  const parseRange = (start: number, end: number): DataType =>
    limiter.runNested(() => {
      const [first, last] = [tokens[start], tokens[end - 1]];
      if (last?.word === "]") {
        const openIndex = tokens.findLastIndex(({ word }, index) => index < end && word === "[");
        return { kind: "list", element: parseRange(start, openIndex) };
      }
      if (first?.word === "array" && tokens[start + 1]?.word === "<")
        return { kind: "list", element: parseRange(start + 2, findTypeEnd(start + 2, end - 1)) };
      if (first?.word !== "struct" || end - start < 3)
        return { kind: "scalar", name: getScalarName(text.slice(first?.start, last?.end)) };
      const fields = splitRange(start + 2, end - 1).map(([fieldStart, fieldEnd]) => {
        const { kind, text: name } = getAt(tokens, fieldStart);
        const type = parseRange(fieldStart + 1, findTypeEnd(fieldStart + 1, fieldEnd));
        return { name: kind === "quoted" ? removeQuotes(name) : name, type };
      });
      return { kind: "struct", fields };
    });
  /** A member's type may be followed by attributes. */
  const findTypeEnd = (start: number, end: number): number => {
    for (let [index, depth] = [start, 0]; index < end; index++) {
      const { word } = getAt(tokens, index);
      if (depth === 0 && index > start && ["not", "options", "collate"].includes(word)) return index;
      depth += Number(word === "(" || word === "<") - Number(word === ")" || word === ">");
    }
    return end;
  };
  return parseRange(0, tokens.length);
}

export function formatDataType(type: DataType): string {
  if (type.kind === "scalar") return type.name;
  if (type.kind === "list") return `${formatDataType(type.element)}[]`;
  return `STRUCT(${type.fields.map((field) => `${quoteSqlIdentifier(field.name)} ${formatDataType(field.type)}`).join(", ")})`;
}

/** Returns the second argument of `from_json`, before it is serialized. */
export function toJsonStructure(type: DataType): unknown {
  if (type.kind === "scalar") return type.name;
  if (type.kind === "list") return [toJsonStructure(type.element)];
  return Object.fromEntries(type.fields.map((field) => [field.name, toJsonStructure(field.type)]));
}

/** Gives `value` the shape of `type`. Keys match in any letter case, as they do in queries. */
export function conformValue(value: unknown, type: DataType): unknown {
  if (value === null || value === undefined || type.kind === "scalar") return value;
  if (type.kind === "list")
    return (Array.isArray(value) ? value : [value]).map((item) => conformValue(item, type.element));
  const members = new Map(Object.entries(value).map(([key, member]) => [key.toLowerCase(), member]));
  return Object.fromEntries(
    type.fields.map(({ name, type }) => [name, conformValue(members.get(name.toLowerCase()), type)]),
  );
}

/** Returns the `n`th example cell of `type`, or undefined if any text will do. */
export function synthesizeTypedLiteral(type: DataType, n: number): string | undefined {
  const value = synthesizeValue(type, n);
  return value === undefined ? undefined : type.kind === "scalar" ? String(value) : JSON.stringify(value);
}

function synthesizeValue(type: DataType, n: number): unknown {
  if (type.kind === "scalar") return LITERAL_GENERATORS.find(([pattern]) => pattern.test(type.name))?.[1](n);
  if (type.kind === "list")
    return Array.from({ length: n % 3 === 0 ? 2 : 1 }, (_, index) => synthesizeValue(type.element, n + index));
  const fields = type.fields.slice(0, SYNTHESIZED_FIELD_COUNT);
  return Object.fromEntries(fields.map((field) => [field.name, synthesizeValue(field.type, n)]));
}
