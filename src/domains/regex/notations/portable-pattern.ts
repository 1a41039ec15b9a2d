import { type CharSet, DFA, JS, TooManyNodesError } from "refa";
import { getAt } from "../../../collections.js";
import { combineRegexNodes, createRepeatNode, type PatternNode } from "../ast.js";
import { getCachedRegexAutomata } from "../automata/automata.js";
import { getReachableStates } from "../automata/equivalence.js";
import { CHARACTER_CLASSES, MAX_CHAR_CODE, SURROGATES } from "../character-sets.js";
import { formatJavaScriptRegexSource, replaceRegexSource } from "./javascript.js";
import type { ParsedPattern } from "./notation.js";

const createVerbatimNode = (text: string): PatternNode => ({ kind: "opaque", text, example: "" });
const [START, END] = [createVerbatimNode("^"), createVerbatimNode("$")];
/** With the m flag, ^ and $ also match at line breaks. */
const [TEXT_START, TEXT_END] = [createVerbatimNode("(?<![\\s\\S])"), createVerbatimNode("(?![\\s\\S])")];
const NO_FLAGS = { ignoreCase: false, unicode: false, unicodeSets: false, dotAll: false } as const;
const ANY_STRING = createRepeatNode({ kind: "character", set: CHARACTER_CLASSES.any, text: "[\\s\\S]" }, 0, Infinity);

/**
 * Returns an anchored JavaScript pattern, which matches whole strings in any tool that runs it. Returns undefined if
 * `pattern` is already one, or if the result would be too large.
 */
export function toAnchoredJavaScriptRegex(pattern: ParsedPattern): string | undefined {
  const { tree, native } = pattern;
  if (native) {
    if (!native.multiline && isAnchored(tree)) return undefined;
    const children = native.multiline ? [TEXT_START, tree, TEXT_END] : [START, tree, END];
    return replaceRegexSource(formatJavaScriptRegexSource(combineRegexNodes("sequence", children)), pattern);
  }
  try {
    return formatJavaScriptRegexSource(combineRegexNodes("sequence", [START, toJavaScriptNode(tree, true), END]));
  } catch (error) {
    if (error instanceof TooManyNodesError) return undefined;
    throw error;
  }
}

function isAnchored(tree: PatternNode): boolean {
  if (tree.kind === "either") return tree.children.every(isAnchored);
  return (
    tree.kind === "sequence" &&
    tree.children.length > 1 &&
    formatJavaScriptRegexSource(getAt(tree.children, 0)) +
      formatJavaScriptRegexSource(getAt(tree.children, tree.children.length - 1)) ===
      "^$"
  );
}

/**
 * JavaScript has no `and` or `not`. Lookaheads can replace them only if `isLast`, meaning that `tree` ends the string.
 */
function toJavaScriptNode(tree: PatternNode, isLast: boolean): PatternNode {
  switch (tree.kind) {
    case "character":
      return { ...tree, text: formatCharacterClass(tree.set) };
    case "sequence":
    case "either":
      return {
        ...tree,
        children: tree.children.map((child, index) =>
          toJavaScriptNode(child, isLast && (tree.kind === "either" || index === tree.children.length - 1)),
        ),
      };
    case "repeat":
      return { ...tree, children: [toJavaScriptNode(tree.children[0], isLast && tree.max === 1)] };
    case "placed":
      return combineRegexNodes("sequence", [
        ...(tree.position === "startwith" ? [] : [ANY_STRING]),
        toJavaScriptNode(tree.children[0], isLast && tree.position === "endwith"),
        ...(tree.position === "endwith" ? [] : [ANY_STRING]),
      ]);
    case "not":
      return isLast ? combineRegexNodes("sequence", [toLookahead(tree), ANY_STRING]) : rebuildRegexViaDfa(tree);
    case "both":
      return isLast
        ? combineRegexNodes("sequence", [
            ...tree.children.slice(1).map(toLookahead),
            toJavaScriptNode(getAt(tree.children, 0), true),
          ])
        : rebuildRegexViaDfa(tree);
    default:
      return tree;
  }
}

function toLookahead(tree: PatternNode): PatternNode {
  const negated = tree.kind === "not";
  const inner = toJavaScriptNode(negated ? tree.children[0] : tree, true);
  const isOpenEnded = inner.kind === "sequence" && inner.children.at(-1) === ANY_STRING;
  return {
    kind: "look",
    isLookahead: true,
    negated,
    children: [combineRegexNodes("sequence", isOpenEnded ? inner.children.slice(0, -1) : [inner, END])],
  };
}

const classSourceCache = new WeakMap<CharSet, string>();

function formatCharacterClass(set: CharSet): string {
  const text =
    classSourceCache.get(set) ??
    (set.isAll ? "[\\s\\S]" : JS.toLiteral({ type: "CharacterClass", characters: set }, { flags: NO_FLAGS }).source);
  classSourceCache.set(set, text);
  return text;
}

function rebuildRegexViaDfa(tree: PatternNode): PatternNode {
  const automata = getCachedRegexAutomata([{ tree }]);
  const { terms, alphabet } = automata;
  const start = automata.getStartState({ tree });
  const states = start && automata.runWithBudget(() => getReachableStates(terms, start));
  if (!states) throw new TooManyNodesError();
  const builder = new DFA.Builder(DFA.nodeFactory);
  const nodes = new Map(states.map((state) => [state, state === start ? builder.initial : builder.createNode()]));
  for (const [state, node] of nodes) {
    if (state.accepts) builder.makeFinal(node);
    alphabet.letters.forEach(({ set }, letter) => {
      builder.linkNodes(
        node,
        nodes.get(terms.getDerivative(state, letter)) as DFA.Node,
        set.has(0xfffd) ? set.union(SURROGATES) : set,
      );
    });
  }
  const dfa = DFA.fromBuilder(builder, { maxCharacter: MAX_CHAR_CODE });
  dfa.minimize();
  const { source } = JS.toLiteral(dfa.toRegex(), { flags: NO_FLAGS });
  return { kind: "group", prefix: "(?:", children: [createVerbatimNode(source)] };
}
