import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Collation } from "./collations.js";
import { defineFunction, type RuntimeFunctionTable } from "./runtime-function.js";

/** Less than every character of a sort key. */
const KEY_SEPARATOR = "\x01";
const patternCache = new LRUCache<string, RegExp>({ max: 500 });
/** Latin, Greek and Cyrillic. Unicode properties would need a flag that rejects escapes which MySQL accepts. */
const LETTERS = "a-zA-ZÀ-ÖØ-öø-ɏΆ-ԯ";
const POSIX_CLASSES: Record<string, string> = {
  alpha: LETTERS,
  alnum: `${LETTERS}0-9`,
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  space: "\\s",
  blank: " \\t",
  xdigit: "0-9a-fA-F",
  punct: "!-#%-*,-/:;?@\\[-\\]_{}",
};

export const TEXT_FUNCTIONS: RuntimeFunctionTable = {
  "lower lcase": defineFunction("text -> text", (text: string) =>
    mapCharacters(text, (character) => character.toLowerCase()),
  ),
  "upper ucase": defineFunction("text -> text", (text: string) =>
    mapCharacters(text, (character) => character.toUpperCase()),
  ),
  "length octet_length": defineFunction("text -> integer", (text: string) => Buffer.byteLength(text)),
  "char_length character_length": defineFunction("text -> integer", (text: string) => [...text].length),
  ascii: defineFunction("text -> integer", (text: string) => Buffer.from(text)[0] ?? 0),
  "substring substr mid": defineFunction("text integer integer? -> text", getSubstring),
  left: defineFunction("text integer -> text", (text: string, length: number) => getSubstring(text, 1, length)),
  right: defineFunction("text integer -> text", (text: string, length: number) =>
    length > 0 ? [...text].slice(-length).join("") : "",
  ),
  trim: defineFunction("text text? -> text", (text: string, removed = " ") =>
    trimEnd(trimStart(text, removed), removed),
  ),
  ltrim: defineFunction("text text? -> text", trimStart),
  rtrim: defineFunction("text text? -> text", trimEnd),
  lpad: defineFunction("text integer text -> text", (text: string, length: number, padding: string) =>
    padText(text, length, padding, 0),
  ),
  rpad: defineFunction("text integer text -> text", (text: string, length: number, padding: string) =>
    padText(text, length, padding, length),
  ),
  repeat: defineFunction("text integer -> text", (text: string, count: number) => text.repeat(Math.max(0, count))),
  space: defineFunction("integer -> text", (count: number) => " ".repeat(Math.max(0, count))),
  reverse: defineFunction("text -> text", (text: string) => [...text].reverse().join("")),
  replace: defineFunction("text text text -> text", (text: string, searched: string, replacement: string) =>
    searched ? text.split(searched).join(replacement) : text,
  ),
  substring_index: defineFunction("text text integer -> text", (text: string, delimiter: string, count: number) =>
    delimiter
      ? text
          .split(delimiter)
          .slice(Math.min(0, count), count < 0 ? undefined : count)
          .join(delimiter)
      : "",
  ),
  md5: defineFunction("text -> text", (text: string) => hash("md5", text)),
  "instr position": defineFunction(
    "collation text text -> integer",
    (collation: Collation, text: string, searched: string) => findText(collation, searched, text),
  ),
  locate: defineFunction("collation text text integer? -> integer", findText),
  find_in_set: defineFunction(
    "collation text text -> integer",
    ({ getKey }: Collation, member: string, list: string) =>
      list ? list.split(",").map(getKey).indexOf(getKey(member)) + 1 : 0,
  ),
  strcmp: defineFunction("collation text text -> integer", ({ getKey }: Collation, a: string, b: string) =>
    Buffer.compare(Buffer.from(getKey(a)), Buffer.from(getKey(b))),
  ),
  regexp_like: defineFunction(
    "collation text text -> integer",
    (collation: Collation, text: string, pattern: string) => text.search(compileRegex(collation, pattern)) >= 0,
  ),
  regexp_substr: defineFunction(
    "collation text text -> text",
    (collation: Collation, text: string, pattern: string) => text.match(compileRegex(collation, pattern))?.[0],
  ),
  regexp_replace: defineFunction(
    "collation text text text -> text",
    (collation: Collation, text: string, pattern: string, replacement: string) =>
      text.replace(compileRegex(collation, pattern), replacement.replaceAll("$0", "$$&")),
  ),
  json_unquote: defineFunction("text -> text", (text: string) => (/^".*"$/s.test(text) ? JSON.parse(text) : text)),
  _format_json: defineFunction("text -> text", (text: string) => formatJson(JSON.parse(text))),
  _like: defineFunction("collation text text text? -> integer", matchesLikePattern),
  _key: defineFunction("collation text -> text", ({ getKey }: Collation, text: string) => getKey(text)),
  _attach_key: defineFunction(
    "collation text -> text",
    ({ getKey }: Collation, text: string) => getKey(text) + KEY_SEPARATOR + text,
  ),
  _detach_key: defineFunction("text -> text", (text: string) => text.slice(text.indexOf(KEY_SEPARATOR) + 1)),
};

/** Formats a JSON value as MySQL prints it: with spaces, and with keys in order of length. */
export function formatJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatJson).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  return `{${entries.map(([key, member]) => `${JSON.stringify(key)}: ${formatJson(member)}`).join(", ")}}`;
}

/** MySQL never maps one character to several, as JavaScript does with "ß". */
function mapCharacters(text: string, mapCharacter: (character: string) => string): string {
  return [...text]
    .map((character) => (mapCharacter(character).length === character.length ? mapCharacter(character) : character))
    .join("");
}

function getSubstring(text: string, position: number, length = Number.POSITIVE_INFINITY): string {
  const characters = [...text];
  const start = position > 0 ? position - 1 : characters.length + position;
  return start < 0 || length < 1 ? "" : characters.slice(start, start + length).join("");
}

function trimStart(text: string, removed = " "): string {
  let start = 0;
  while (removed && text.startsWith(removed, start)) start += removed.length;
  return text.slice(start);
}

function trimEnd(text: string, removed = " "): string {
  let end = text.length;
  while (removed && text.endsWith(removed, end)) end -= removed.length;
  return text.slice(0, end);
}

function padText(text: string, length: number, padding: string, index: number): string | null {
  const characters = [...text];
  if (length < 0) return null;
  if (length <= characters.length) return getSubstring(text, 1, length);
  const missingCount = length - characters.length;
  return padding
    ? characters.toSpliced(index, 0, getSubstring(padding.repeat(missingCount), 1, missingCount)).join("")
    : "";
}

function findText({ getWeight }: Collation, searched: string, text: string, position = 1): number {
  const [searchedWeights, weights] = [[...searched].map(getWeight), [...text].map(getWeight)];
  for (let start = position - 1; start >= 0 && start + searchedWeights.length <= weights.length; start++)
    if (searchedWeights.every((weight, index) => weights[start + index] === weight)) return start + 1;
  return 0;
}

function matchesLikePattern({ getWeight }: Collation, text: string, pattern: string, escapeCharacter = "\\"): boolean {
  const weights = [...text].map(getWeight);
  const elements = [...pattern];
  // The lengths of the prefixes of `text` that match the pattern so far, in ascending order.
  let lengths = [0];
  for (let index = 0; index < elements.length && lengths.length > 0; index++) {
    const isEscaped = elements[index] === escapeCharacter && index + 1 < elements.length;
    const element = elements[isEscaped ? ++index : index] ?? "";
    const [shortest = 0, weight] = [lengths[0], !isEscaped && element === "_" ? undefined : getWeight(element)];
    lengths =
      !isEscaped && element === "%"
        ? Array.from({ length: weights.length + 1 - shortest }, (_, offset) => shortest + offset)
        : lengths.flatMap((length) =>
            length < weights.length && (weight ?? weights[length]) === weights[length] ? length + 1 : [],
          );
  }
  return lengths.at(-1) === weights.length;
}

function compileRegex({ ignoresCase }: Collation, pattern: string): RegExp {
  const key = `${ignoresCase} ${pattern}`;
  const source = (): string => pattern.replace(/\[:(\w+):\]/g, (match, name: string) => POSIX_CLASSES[name] ?? match);
  const regex = patternCache.get(key) ?? new RegExp(source(), ignoresCase ? "gi" : "g");
  patternCache.set(key, regex);
  return regex;
}
