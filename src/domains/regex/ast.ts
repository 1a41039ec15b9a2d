import type { CharSet } from "refa";
import { sumBy } from "../../collections.js";

/** The AST of a pattern in either notation. `text` is the node's source in that notation. */
export type PatternNode =
  | { kind: "character"; set: CharSet; text: string }
  | { kind: "sequence" | "either" | "both"; children: PatternNode[] }
  | { kind: "not"; children: [PatternNode] }
  | RepeatNode
  | { kind: "placed"; children: [PatternNode]; position: MatchPosition }
  | { kind: "group"; children: [PatternNode]; prefix: string }
  | { kind: "look"; children: [PatternNode]; isLookahead: boolean; negated: boolean }
  /** `expansion` is the equivalent pattern written with lookarounds. */
  | { kind: "anchor"; text: string; expansion: PatternNode }
  | { kind: "backreference"; text: string; group: PatternNode | undefined }
  /** A construct that only the native RegExp supports. */
  | { kind: "opaque"; text: string; example: string };

export interface RepeatNode {
  kind: "repeat";
  children: [PatternNode];
  min: number;
  max: number;
  lazy?: boolean;
}

export const MATCH_POSITIONS = ["startwith", "endwith", "contain"] as const;
export type MatchPosition = (typeof MATCH_POSITIONS)[number];

export function getRegexChildNodes(tree: PatternNode): PatternNode[] {
  return "children" in tree ? tree.children : [];
}

/** Returns `tree` and its descendants in pre-order. */
export function collectRegexNodes(tree: PatternNode, nodes: PatternNode[] = []): PatternNode[] {
  nodes.push(tree);
  for (const child of getRegexChildNodes(tree)) collectRegexNodes(child, nodes);
  return nodes;
}

/** With the i flag, the set of one literal letter has two or three members. */
export const isLiteralCharacter = (tree: PatternNode): boolean =>
  tree.kind === "character" && tree.set.size <= (tree.text.length === 1 ? 3 : 1);

/** A literal word such as "http" is treated as one unit. */
export const isLiteralWord = (tree?: PatternNode): boolean =>
  tree?.kind === "sequence" && tree.children.every(isLiteralCharacter);

/** Counts the character nodes and literal words in `tree`. */
export function countRegexAtoms(tree: PatternNode): number {
  return tree.kind === "character" || isLiteralWord(tree) ? 1 : sumBy(getRegexChildNodes(tree), countRegexAtoms);
}

export function createRepeatNode(child: PatternNode, min: number, max: number): RepeatNode {
  return { kind: "repeat", children: [child], min, max };
}

export function combineRegexNodes(kind: "sequence" | "either" | "both", children: PatternNode[]): PatternNode {
  return children.length === 1 && children[0] ? children[0] : { kind, children };
}
