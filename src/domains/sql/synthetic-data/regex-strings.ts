import { createRequire } from "node:module";
import type { CharSet, Element, NoParent } from "refa";
import { getAt } from "../../../collections.js";

const POSIX_CLASSES: Record<string, string> = {
  alpha: "a-zA-Z",
  alnum: "a-zA-Z0-9",
  digit: "0-9",
  upper: "A-Z",
  lower: "a-z",
  space: "\\s",
  xdigit: "0-9a-fA-F",
};
const READABLE_CHARACTER_GROUPS = ["abcdefghijkmnpqrstuvwxyz", "ABCDEFGHJKLMNPRSTUVWXYZ", "1234567890", " "];
const DEFAULT_REPEAT_COUNT = 3;
const MAX_STRING_LENGTH = 200;

/**
 * Converts a PostgreSQL regular expression to a `RegExp`, to the extent that the two syntaxes agree. Returns undefined
 * if it does not compile.
 */
export function parsePostgresRegExp(pattern: string, flags = ""): RegExp | undefined {
  const source = pattern.replace(
    /\[:(\w+):\]/g,
    (match, name) => (Object.hasOwn(POSIX_CLASSES, name) && POSIX_CLASSES[name]) || match,
  );
  try {
    return new RegExp(source.replace(/\\[yYmMAZ]/g, ""), flags);
  } catch {
    return undefined;
  }
}

/**
 * Generates `count` short, varied strings for a pattern. Lookarounds are ignored, so a string may not match; the
 * database makes the final check.
 */
export function generateMatchingStrings({ source }: RegExp, count: number): string[] {
  const { JS } = loadRefa();
  try {
    const parser = JS.Parser.fromLiteral({ source, flags: "" });
    const { alternatives } = parser.parse({ assertions: "ignore" }).expression;
    return Array.from({ length: count }, (_, variation) =>
      generateStringForRegexNode({ type: "Alternation", alternatives }, variation),
    );
  } catch {
    return [];
  }
}

/**
 * Returns a test that cannot backtrack, or undefined for a pattern that has no small automaton. Of the assertions, only
 * a leading `^` and a trailing `$` are respected.
 */
export function createLinearTimeRegexMatcher({ source, flags }: RegExp): ((text: string) => boolean) | undefined {
  const { JS, NFA, Words } = loadRefa();
  const wholeSource = `${source.startsWith("^") ? "" : "[^]*"}(?:${source})${source.endsWith("$") ? "" : "[^]*"}`;
  try {
    const { expression, maxCharacter } = JS.Parser.fromLiteral({ source: wholeSource, flags }).parse({
      assertions: "ignore",
    });
    const automaton = NFA.fromRegex(expression, { maxCharacter });
    return (text) => automaton.test(Words.fromStringToUTF16(text));
  } catch {
    return undefined;
  }
}

/** Few queries or schemas contain a pattern, so the library is loaded lazily. */
function loadRefa(): typeof import("refa") {
  return createRequire(import.meta.url)("refa");
}

function generateStringForRegexNode(node: NoParent<Element>, variation: number): string {
  if (node.type === "CharacterClass") return pickCharacter(node.characters, variation);
  if (node.type !== "Alternation" && node.type !== "Quantifier") return "";
  const { elements } = getAt(node.alternatives, variation % node.alternatives.length);
  const repeatCount =
    node.type === "Quantifier" ? node.min && Math.max(node.min, Math.min(node.max, DEFAULT_REPEAT_COUNT)) : 1;
  let text = "";
  for (
    let repetition = 0;
    repetition < Math.min(repeatCount, MAX_STRING_LENGTH) && text.length < MAX_STRING_LENGTH;
    repetition++
  ) {
    text += elements.map((element) => generateStringForRegexNode(element, variation + repetition)).join("");
  }
  return text;
}

function pickCharacter(set: CharSet, variation: number): string {
  const matchingGroups = READABLE_CHARACTER_GROUPS.map((group) =>
    [...group].filter((character) => set.has(character.charCodeAt(0))),
  );
  const choices = matchingGroups.find((group) => group.length > 0) ?? [String.fromCharCode(set.ranges[0]?.min ?? 0)];
  return getAt(choices, variation % choices.length);
}
