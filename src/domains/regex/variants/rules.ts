// Variant rules. Each is a small edit that corresponds to a common mistake in translating a request into a pattern.
import type { CharSet } from "refa";
import {
  combineRegexNodes,
  createRepeatNode,
  getRegexChildNodes,
  isLiteralCharacter,
  isLiteralWord,
  MATCH_POSITIONS,
  type PatternNode,
} from "../ast.js";
import { CHARACTER_CLASSES, createCharSet } from "../character-sets.js";
import type { PatternNotation } from "../notations/notation.js";

export interface NodeWithParent {
  node: PatternNode;
  parent: PatternNode | undefined;
}

export interface PatternVariantRule {
  kind: string;
  weight: number;
  /** Tried only after the near variants have failed. */
  wide?: boolean;
  /** Returns the possible replacements for `target.node`. */
  edit(target: NodeWithParent, notation: PatternNotation): PatternNode[];
}

const isOptional = (node: PatternNode): boolean => node.kind === "repeat" && node.min === 0 && node.max === 1;

function createRepeatBoundsEdit(getNewBounds: (min: number, max: number) => number[][]): PatternVariantRule["edit"] {
  return ({ node }) =>
    node.kind !== "repeat" || isOptional(node)
      ? []
      : getNewBounds(node.min, node.max).flatMap(([min = 0, max = 0]) => {
          if (min < 0 || max < Math.max(1, min)) return [];
          return max === 1 && min === 1 ? node.children : { ...node, min, max };
        });
}

function createCharacterClassEdit(getNewSets: (set: CharSet) => CharSet[]): PatternVariantRule["edit"] {
  const cache = new WeakMap<CharSet, PatternNode[]>();
  return ({ node }, notation) => {
    if (node.kind !== "character" || isLiteralCharacter(node)) return [];
    const replacements =
      cache.get(node.set) ??
      getNewSets(node.set).flatMap((set) =>
        set.isEmpty || set.equals(node.set) ? [] : (notation.buildCharacterClass(set) ?? []),
      );
    cache.set(node.set, replacements);
    return replacements;
  };
}

/** A longer list is left intact, since it would need one question for each child. */
const MAX_DROPPABLE_CHILDREN = 30;
const ALPHANUMERIC_CLASSES = [CHARACTER_CLASSES.digit, CHARACTER_CLASSES.lower, CHARACTER_CLASSES.upper];
const SINGLE_CHARACTER_SETS = [..."0_-. "].map(createCharSet);
const LITERAL_DOT: PatternNode = { kind: "character", set: createCharSet("."), text: "\\." };
const NOT_SPACE: PatternNode = { kind: "character", set: createCharSet(" ").negate(), text: "\\S" };

function makeRegexNodeOptional({ node, parent }: NodeWithParent): PatternNode[] {
  if (parent?.kind !== "sequence" || isLiteralWord(parent) || node.kind === "anchor" || node.kind === "look") return [];
  if (node.kind !== "repeat" || node.min > 1) return [createRepeatNode(node, 0, 1)];
  return node.min === 1 ? [{ ...node, min: 0 }] : [];
}

function dropOneRegexChildNode({ node }: NodeWithParent): PatternNode[] {
  if ((node.kind !== "sequence" && node.kind !== "either" && node.kind !== "both") || isLiteralWord(node)) return [];
  const droppableCount = node.children.filter(({ kind }) => kind !== "anchor").length;
  if (droppableCount < 2 || droppableCount > MAX_DROPPABLE_CHILDREN) return [];
  return node.children.flatMap(({ kind }, index) =>
    kind === "anchor" ? [] : combineRegexNodes(node.kind, node.children.toSpliced(index, 1)),
  );
}

function negateRegexNode({ node, parent }: NodeWithParent): PatternNode[] {
  if (node.kind === "look") return [{ ...node, negated: !node.negated }];
  if (node.kind === "not") return node.children;
  return node.kind === "placed" && parent?.kind !== "not" ? [{ kind: "not", children: [node] }] : [];
}

function makeRegexNodeRepeated({ node, parent }: NodeWithParent): PatternNode[] {
  const isStandalone = parent?.kind !== "repeat" && parent?.kind !== "either" && !isLiteralWord(parent);
  return node.kind === "character" && isStandalone ? [createRepeatNode(node, 1, Infinity)] : [];
}

export const PATTERN_VARIANT_RULES: PatternVariantRule[] = [
  {
    kind: "lower-bound-off-by-one",
    weight: 0.5,
    edit: createRepeatBoundsEdit((min, max) => [
      [min - 1, max],
      [min + 1, max],
    ]),
  },
  {
    kind: "upper-bound-off-by-one",
    weight: 0.5,
    edit: createRepeatBoundsEdit((min, max) => [
      [min, max - 1],
      [min, max + 1],
    ]),
  },
  {
    kind: "open-or-closed-count",
    weight: 1,
    edit: createRepeatBoundsEdit((min, max) => [[min, max === Infinity ? min : Infinity]]),
  },
  {
    kind: "count-shifted",
    weight: 0.3,
    wide: true,
    edit: createRepeatBoundsEdit((min, max) => [
      [min - 1, max - 1],
      [min + 1, max + 1],
      [1, max],
    ]),
  },
  { kind: "required", weight: 1, edit: ({ node }) => (isOptional(node) ? getRegexChildNodes(node) : []) },
  { kind: "optional", weight: 0.7, edit: makeRegexNodeOptional },
  { kind: "repeated", weight: 0.5, edit: makeRegexNodeRepeated },
  {
    kind: "wider-class",
    weight: 0.7,
    edit: createCharacterClassEdit((set) => ALPHANUMERIC_CLASSES.map((characterClass) => set.union(characterClass))),
  },
  {
    kind: "narrower-class",
    weight: 1,
    edit: createCharacterClassEdit((set) =>
      set.size > 0x80
        ? []
        : [...ALPHANUMERIC_CLASSES, ...SINGLE_CHARACTER_SETS].map((characterClass) => set.without(characterClass)),
    ),
  },
  {
    kind: "narrower-class",
    weight: 1,
    edit: ({ node, parent }) =>
      "text" in node && node.text === "." ? [parent?.kind === "repeat" ? NOT_SPACE : LITERAL_DOT] : [],
  },
  {
    kind: "class-with-a-mark",
    weight: 0.3,
    wide: true,
    edit: createCharacterClassEdit((set) => SINGLE_CHARACTER_SETS.map((characterSet) => set.union(characterSet))),
  },
  {
    kind: "other-class",
    weight: 0.3,
    wide: true,
    edit: createCharacterClassEdit((set) => [set.negate(), ...ALPHANUMERIC_CLASSES]),
  },
  { kind: "part-dropped", weight: 1.5, edit: dropOneRegexChildNode },
  { kind: "condition-reversed", weight: 2, edit: negateRegexNode },
  {
    kind: "other-place",
    weight: 1.5,
    edit: ({ node }) => (node.kind === "placed" ? MATCH_POSITIONS.map((position) => ({ ...node, position })) : []),
  },
];
