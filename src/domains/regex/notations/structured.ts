// StructuredRegex (Ye et al. 2020), such as concat(repeat(<cap>,2),repeatrange(<num>,4,6)).
import type { CharSet } from "refa";
import { getAt } from "../../../collections.js";
import { LIMITS } from "../../../limits.js";
import { combineRegexNodes, createRepeatNode, type MatchPosition, type PatternNode, type RepeatNode } from "../ast.js";
import { CHARACTER_CLASSES, createCharSet } from "../character-sets.js";
import type { ParsedPattern, PatternNotation } from "./notation.js";

const NAMED_CLASSES: Record<string, CharSet> = {
  "<num>": CHARACTER_CLASSES.digit,
  "<let>": CHARACTER_CLASSES.letter,
  "<cap>": CHARACTER_CLASSES.upper,
  "<low>": CHARACTER_CLASSES.lower,
  "<spec>": CHARACTER_CLASSES.special,
  "<any>": CHARACTER_CLASSES.any,
};
const leafCache = new Map<string, PatternNode>();

function getCachedCharacterNode(text: string, createSet: () => CharSet): PatternNode {
  if (!leafCache.has(text)) leafCache.set(text, { kind: "character", text, set: createSet() });
  return leafCache.get(text) as PatternNode;
}

const getNamedClassNode = (token: string): PatternNode =>
  getCachedCharacterNode(token, () => NAMED_CLASSES[token] as CharSet);
const buildLiteralNode = (text: string): PatternNode =>
  combineRegexNodes(
    "sequence",
    text.split("").map((character) => getCachedCharacterNode(`<${character}>`, () => createCharSet(character))),
  );

class StructuredPatternParser {
  #tokenIndex = 0;

  constructor(private readonly tokens: string[]) {}

  parse(): PatternNode {
    const tree = this.#parsePattern(0);
    if (this.#tokenIndex < this.tokens.length)
      throw new SyntaxError(`"${this.#consumeToken()}" comes after the end of the pattern`);
    return tree;
  }

  #parsePattern(depth: number): PatternNode {
    if (depth > LIMITS.nestingDepth) throw new SyntaxError(`it is nested more than ${LIMITS.nestingDepth} deep`);
    const token = this.#consumeToken();
    if (token in NAMED_CLASSES && token.startsWith("<")) return getNamedClassNode(token);
    if (isAngleBracketToken(token)) return buildLiteralNode(token.slice(1, -1));
    if (this.tokens[this.#tokenIndex] !== "(") throw new SyntaxError(`expected a pattern, found "${token}"`);
    this.#tokenIndex++;
    const tree = this.#parseCall(token, () => this.#parsePattern(depth + 1));
    this.#expectToken(")");
    return tree;
  }

  #parseCall(name: string, parseArgument: () => PatternNode): PatternNode {
    switch (name) {
      case "concat":
      case "or":
      case "and": {
        const kind = name === "concat" ? "sequence" : name === "or" ? "either" : "both";
        const first = parseArgument();
        this.#expectToken(",");
        const isConstant = this.tokens[this.#tokenIndex] === "const";
        const rest = parseArgument();
        return { kind, children: [first, ...(rest.kind === kind && !isConstant ? rest.children : [rest])] };
      }
      case "startwith":
      case "endwith":
      case "contain":
        return { kind: "placed", position: name satisfies MatchPosition, children: [parseArgument()] };
      case "not":
        return { kind: "not", children: [parseArgument()] };
      case "notcc": {
        const inner = parseArgument();
        if (inner.kind !== "character") throw new SyntaxError("notcc takes one character or class");
        return getCachedCharacterNode(`notcc(${inner.text})`, () => inner.set.negate());
      }
      case "const": {
        const token = this.#consumeToken();
        if (!isAngleBracketToken(token)) throw new SyntaxError(`const takes <text>, not "${token}"`);
        return buildLiteralNode(token.slice(1, -1));
      }
      case "optional":
        return createRepeatNode(parseArgument(), 0, 1);
      case "star":
        return createRepeatNode(parseArgument(), 0, Infinity);
      case "repeatatleast":
        return createRepeatNode(parseArgument(), this.#parseCount(), Infinity);
      case "repeat":
      case "repeatrange": {
        const [child, min] = [parseArgument(), this.#parseCount()];
        const max = name === "repeat" ? min : this.#parseCount();
        if (max < min) throw new SyntaxError(`the range ${min} to ${max} runs backwards`);
        return createRepeatNode(child, min, max);
      }
      default:
        throw new SyntaxError(`"${name}" is not part of the notation`);
    }
  }

  #parseCount(): number {
    this.#expectToken(",");
    const token = this.#consumeToken();
    if (!/^\d{1,9}$/.test(token)) throw new SyntaxError(`expected a count, found "${token}"`);
    return Number(token);
  }

  #expectToken(expected: string): void {
    const token = this.#consumeToken();
    if (token !== expected) throw new SyntaxError(`expected "${expected}", found "${token}"`);
  }

  #consumeToken(): string {
    if (this.#tokenIndex >= this.tokens.length) throw new SyntaxError("it ends too soon");
    return getAt(this.tokens, this.#tokenIndex++);
  }
}

function isAngleBracketToken(token: string): boolean {
  return token.length > 2 && token.startsWith("<");
}

function parseStructuredRegex(text: string): ParsedPattern {
  const tokens = text.match(/<.[^>\n]{0,1000}>|\w+|\S/g) ?? [];
  return { program: tokens.join(""), tree: new StructuredPatternParser(tokens).parse() };
}

const FUNCTION_NAMES = { sequence: "concat", either: "or", both: "and" } as const;

function formatStructuredRegexNode(tree: PatternNode): string {
  switch (tree.kind) {
    case "character":
      return tree.text;
    case "sequence":
    case "either":
    case "both": {
      const children = tree.children.map(formatStructuredRegexNode);
      if (tree.kind === "sequence" && children.every((child) => child.length === 3 && child !== "<>>"))
        return `const(<${children.map((child) => child[1]).join("")}>)`;
      return children.reduceRight((rest, child) => `${FUNCTION_NAMES[tree.kind]}(${child},${rest})`);
    }
    case "not":
      return `not(${formatStructuredRegexNode(tree.children[0])})`;
    case "placed":
      return `${tree.position}(${formatStructuredRegexNode(tree.children[0])})`;
    case "repeat":
      return formatStructuredRepeat(formatStructuredRegexNode(tree.children[0]), tree);
    default:
      throw new Error(`StructuredRegex has no ${tree.kind}`);
  }
}

function formatStructuredRepeat(child: string, { min, max }: RepeatNode): string {
  if (max === Infinity) return min === 0 ? `star(${child})` : `repeatatleast(${child},${min})`;
  if (min === max) return `repeat(${child},${min})`;
  return min === 0 && max === 1 ? `optional(${child})` : `repeatrange(${child},${min},${max})`;
}

function buildCharacterClass(set: CharSet): PatternNode | undefined {
  const tokens = Object.keys(NAMED_CLASSES);
  const complementToken = tokens.find((token) => set.negate().equals(NAMED_CLASSES[token] as CharSet));
  if (complementToken) return getCachedCharacterNode(`notcc(${complementToken})`, () => set);
  const children: PatternNode[] = [];
  let rest = set;
  for (const [token, members] of Object.entries(NAMED_CLASSES)) {
    if (!members.isSubsetOf(rest)) continue;
    children.push(getNamedClassNode(token));
    rest = rest.without(members);
  }
  return rest.isEmpty ? combineRegexNodes("either", children) : undefined;
}

export const structuredNotation: PatternNotation = {
  parse: parseStructuredRegex,
  format: formatStructuredRegexNode,
  buildCharacterClass,
  promptContext: {
    template: "regex",
    language: "StructuredRegex",
    context: [
      "One character: <num> a digit, <let> a letter, <cap> a capital, <low> a small letter, <any> any character,",
      "<spec> one of -,;._+:!@#$%&^*= and <x> the character x. notcc(c) is one character outside c.",
      "const(<abc>) is the text abc. concat(a,b), or(a,b) and and(a,b) take exactly two patterns.",
      "not(r), startwith(r), endwith(r), contain(r), optional(r) and star(r) take one.",
      "repeat(r,k), repeatatleast(r,k) and repeatrange(r,k,m) count, bounds included.",
      "Two capitals and then four to six digits: concat(repeat(<cap>,2),repeatrange(<num>,4,6))",
    ].join("\n"),
    openers: "concat or and not notcc const startwith endwith contain optional star repeat repeatatleast repeatrange"
      .split(" ")
      .map((name) => `${name}(`),
  },
};
