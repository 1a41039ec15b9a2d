// JavaScript patterns, bare (\d+) or as a literal with flags (/[a-z]+/i), matched against the whole string.
import { LRUCache } from "lru-cache";
import { type CharSet, JS } from "refa";
import { LIMITS } from "../../../limits.js";
import { combineRegexNodes, type PatternNode, type RepeatNode } from "../ast.js";
import { CHARACTER_CLASSES, createCharSet, MAX_CHAR_CODE, SURROGATES } from "../character-sets.js";
import type { ParsedPattern, PatternNotation } from "./notation.js";

type JsPatternElement = Exclude<JS.ParsableElement, { type: "Pattern" | "Alternative" }>;
type JsPatternAlternative = Extract<JS.ParsableElement, { type: "Alternative" }>;

const REGEX_LITERAL = /^\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([dgimsuvy]*)$/;
const LINE_BREAKS = createCharSet("\n\r\u2028\u2029");

function parseJavaScriptRegex(text: string): ParsedPattern {
  const [, source = text, inputFlags = ""] = REGEX_LITERAL.exec(text) ?? [];
  if (source === "") throw new SyntaxError("it is empty");
  const unsupportedSyntax = /\\[AZzhQ]|\[:[a-z]+:\]/.exec(source.replaceAll("\\\\", ""));
  if (unsupportedSyntax)
    throw new SyntaxError(`${unsupportedSyntax[0]} does not mean in JavaScript what it means elsewhere`);
  // Without the u flag, \p{L} is the text "p{L}", which nobody means.
  const needsUnicode = /\\[pPu]\{/.test(source.replaceAll("\\\\", "")) && !/[uv]/.test(inputFlags);
  const { flags, source: escapedSource } = new RegExp(
    source,
    inputFlags.replace(/[dgy]/g, "") + (needsUnicode ? "u" : ""),
  );
  const parser = JS.Parser.fromLiteral({ source, flags });
  return {
    program: formatRegexWithFlags(flags ? escapedSource : source, flags),
    tree: new PatternAstBuilder(parser.flags, flags).buildAlternatives(parser.ast.pattern.alternatives, 0),
    // Unlike ^ and $, the y flag and the lookahead match only at the ends of the string, even with the m flag.
    native: new RegExp(`(?:${source})(?![\\s\\S])`, `${flags}y`),
  };
}

function formatRegexWithFlags(source: string, flags: string): string {
  if (flags) return `/${source}/${flags}`;
  return REGEX_LITERAL.test(source) ? `\\${source}` : source;
}

/** Equal characters share one node, so that their sets are processed once. */
const characterNodeCache = new LRUCache<string, PatternNode>({ max: 2_000 });

class PatternAstBuilder {
  readonly #groups = new Map<JsPatternElement, PatternNode>();

  constructor(
    private readonly flags: JS.Flags,
    private readonly flagText: string,
  ) {}

  buildAlternatives(alternatives: JsPatternAlternative[], depth: number): PatternNode {
    if (depth > LIMITS.nestingDepth) throw new SyntaxError(`it is nested more than ${LIMITS.nestingDepth} deep`);
    const buildSequence = ({ elements }: JsPatternAlternative): PatternNode =>
      combineRegexNodes(
        "sequence",
        groupLiteralRuns(elements.map((element) => this.#buildElement(element, depth + 1))),
      );
    return combineRegexNodes("either", alternatives.map(buildSequence));
  }

  #buildElement(element: JsPatternElement, depth: number): PatternNode {
    switch (element.type) {
      case "Quantifier": {
        const { min, max, greedy } = element;
        return { kind: "repeat", children: [this.#buildElement(element.element, depth)], min, max, lazy: !greedy };
      }
      case "Group":
        return { kind: "group", prefix: "(?:", children: [this.buildAlternatives(element.alternatives, depth)] };
      case "CapturingGroup": {
        const prefix = element.name ? `(?<${element.name}>` : "(";
        const group: PatternNode = {
          kind: "group",
          prefix,
          children: [this.buildAlternatives(element.alternatives, depth)],
        };
        this.#groups.set(element, group);
        return group;
      }
      case "Backreference":
        return {
          kind: "backreference",
          text: element.raw,
          group: this.#groups.get(element.resolved as JsPatternElement),
        };
      case "Assertion":
        if ("alternatives" in element)
          return createLookaround(
            element.kind === "lookahead",
            element.negate,
            this.buildAlternatives(element.alternatives, depth),
          );
        return { kind: "anchor", text: element.raw, expansion: this.#expandAnchor(element.raw) };
      default: {
        const key = `${this.flagText}/${element.raw}`;
        const tree = characterNodeCache.get(key) ?? this.#buildCharacter(element);
        characterNodeCache.set(key, tree);
        return tree;
      }
    }
  }

  #buildCharacter(element: JS.CharacterElement): PatternNode {
    const { chars, accept } = JS.parseUnicodeSet(element, this.flags);
    const set = chars.resize(MAX_CHAR_CODE);
    // Without the u flag, \c before a digit parses as a lone backslash. Escape it so that it cannot combine with the
    // next token.
    const text = element.raw === "\\" ? "\\\\" : element.raw;
    if (accept.isEmpty && (chars.isEmpty || !set.isSubsetOf(SURROGATES))) return { kind: "character", set, text };
    const codes = accept.wordSets[0]?.map((charSet) => charSet.ranges[0]?.min ?? 0) ?? [chars.ranges[0]?.min ?? 0];
    return { kind: "opaque", text, example: String.fromCodePoint(...codes) };
  }

  #expandAnchor(text: string): PatternNode {
    const createCharacterNode = (set: CharSet): PatternNode => ({ kind: "character", set, text: "" });
    if (text === "^" || text === "$")
      return createLookaround(
        text === "$",
        true,
        createCharacterNode(this.flags.multiline ? LINE_BREAKS.negate() : CHARACTER_CLASSES.any),
      );
    const wordCharacter = createCharacterNode(
      JS.createCharSet([{ kind: "word", negate: false }], this.flags).resize(MAX_CHAR_CODE),
    );
    const buildBoundary = (isWordBefore: boolean, isWordAfter: boolean): PatternNode =>
      combineRegexNodes("sequence", [
        createLookaround(false, !isWordBefore, wordCharacter),
        createLookaround(true, !isWordAfter, wordCharacter),
      ]);
    return combineRegexNodes("either", [buildBoundary(true, text === "\\B"), buildBoundary(false, text === "\\b")]);
  }
}

/** Groups each run of literal letters and digits into one node, like const(<...>) in StructuredRegex. */
function groupLiteralRuns(children: PatternNode[]): PatternNode[] {
  const isAlphanumericLiteral = (child?: PatternNode): boolean =>
    child?.kind === "character" && /^[\p{L}\p{N}]$/u.test(child.text);
  const runs: PatternNode[][] = [];
  children.forEach((child, index) => {
    if (isAlphanumericLiteral(child) && isAlphanumericLiteral(children[index - 1])) runs.at(-1)?.push(child);
    else runs.push([child]);
  });
  return runs.map((run) => combineRegexNodes("sequence", run));
}

function createLookaround(isLookahead: boolean, negated: boolean, child: PatternNode): PatternNode {
  return { kind: "look", isLookahead, negated, children: [child] };
}

/** Returns the JavaScript source for `tree`. Throws on a node kind that JavaScript cannot express. */
export function formatJavaScriptRegexSource(tree: PatternNode): string {
  switch (tree.kind) {
    case "sequence":
      return tree.children
        .map((child) =>
          child.kind === "either" ? `(?:${formatJavaScriptRegexSource(child)})` : formatJavaScriptRegexSource(child),
        )
        .join("");
    case "either":
      return tree.children.map(formatJavaScriptRegexSource).join("|");
    case "group":
      return `${tree.prefix}${formatJavaScriptRegexSource(tree.children[0])})`;
    case "look":
      return `(?${tree.isLookahead ? "" : "<"}${tree.negated ? "!" : "="}${formatJavaScriptRegexSource(tree.children[0])})`;
    case "repeat": {
      const [child] = tree.children;
      const isAtom = ["character", "group", "backreference", "opaque"].includes(child.kind);
      return `${isAtom ? formatJavaScriptRegexSource(child) : `(?:${formatJavaScriptRegexSource(child)})`}${formatQuantifier(tree)}${tree.lazy ? "?" : ""}`;
    }
    default:
      if ("text" in tree) return tree.text;
      throw new Error(`JavaScript patterns have no ${tree.kind}`);
  }
}

function formatQuantifier({ min, max }: RepeatNode): string {
  if (max === Infinity) return ["*", "+"][min] ?? `{${min},}`;
  if (min === max) return `{${min}}`;
  return min === 0 && max === 1 ? "?" : `{${min},${max}}`;
}

/** Returns the program that has `source` and the flags of `original`. */
export function replaceRegexSource(source: string, original: ParsedPattern): string {
  return formatRegexWithFlags(source, original.native?.flags.replace("y", "") ?? "");
}

const CLASS_RANGES = {
  "A-Z": CHARACTER_CLASSES.upper,
  "a-z": CHARACTER_CLASSES.lower,
  "0-9": CHARACTER_CLASSES.digit,
  "1-9": createCharSet("123456789"),
};
const PRINTABLE = CHARACTER_CLASSES.any.intersect({ min: 0x20, max: 0x7e });

function buildCharacterClass(set: CharSet): PatternNode | undefined {
  const negated = !set.isSubsetOf(PRINTABLE);
  let remaining = negated ? set.negate() : set;
  let members = "";
  for (const [range, rangeSet] of Object.entries(CLASS_RANGES)) {
    if (!rangeSet.isSubsetOf(remaining)) continue;
    members += range;
    remaining = remaining.without(rangeSet);
  }
  if (!remaining.isSubsetOf(PRINTABLE) || remaining.size > CHARACTER_CLASSES.special.size) return undefined;
  members += String.fromCharCode(...remaining.characters()).replace(/[-^\\\][]/g, "\\$&");
  return { kind: "character", set, text: members === "0-9" && !negated ? "\\d" : `[${negated ? "^" : ""}${members}]` };
}

export const javascriptNotation: PatternNotation = {
  parse: parseJavaScriptRegex,
  format: (tree, original) => replaceRegexSource(formatJavaScriptRegexSource(tree), original),
  buildCharacterClass,
  promptContext: {
    template: "regex",
    language: "JavaScript",
    context: [
      "A JavaScript regular expression. Write it bare, or as /pattern/i when it needs a flag.",
      "Two capitals and then four to six digits: ^[A-Z]{2}\\d{4,6}$",
    ].join("\n"),
    openers: [],
  },
};
