import { unique } from "../../../collections.js";
import { collectRegexNodes, getRegexChildNodes, type PatternNode } from "../ast.js";

function areRegexNodesEqual(a: PatternNode, b: PatternNode): boolean {
  if (a.kind !== b.kind) return false;
  if (!("children" in a)) return "text" in b && a.text === b.text;
  const children = getRegexChildNodes(b);
  const serializeAttributes = ({ children: _, ...rest }: typeof a): string => Object.values(rest).join();
  return (
    a.children.length === children.length &&
    a.children.every((child, index) => areRegexNodesEqual(child, children[index] as PatternNode)) &&
    serializeAttributes(a) === serializeAttributes(b as typeof a)
  );
}

function unwrapRepeats(tree: PatternNode): PatternNode {
  return tree.kind === "repeat" || tree.kind === "group" ? unwrapRepeats(tree.children[0]) : tree;
}

/** Only this many children are checked for duplicates. Longer lists are word lists, where duplicates do not matter. */
const MAX_COMPARED_CHILDREN = 12;

function getRegexNodeTags(node: PatternNode): string[] {
  switch (node.kind) {
    case "either":
    case "both": {
      const children = node.children.slice(0, MAX_COMPARED_CHILDREN);
      const hasDuplicate = children.some((child, index) =>
        children.slice(0, index).some((other) => areRegexNodesEqual(child, other)),
      );
      return hasDuplicate ? [node.kind, "said-twice"] : [node.kind];
    }
    case "sequence": {
      const unwrapped = node.children.map(unwrapRepeats);
      const repeatsPrevious = (child: PatternNode, index: number): boolean =>
        index > 0 && child !== node.children[index] && areRegexNodesEqual(child, unwrapped[index - 1] as PatternNode);
      return unwrapped.some(repeatsPrevious) ? ["same-part-twice-running"] : [];
    }
    case "repeat": {
      const countTag = node.max === Infinity ? "open-count" : node.min === node.max ? "exact-count" : "range";
      const isNested = node.children[0].kind === "repeat" && node.max > 1;
      return [node.min === 0 ? "optional" : countTag, ...(isNested ? ["count-of-counts"] : [])];
    }
    case "placed":
      return [node.position];
    case "not":
    case "look":
    case "backreference":
      return [node.kind];
    default:
      return [];
  }
}

/**
 * Returns tags for the learned prior: the constructs that `tree` uses, and redundancies typical of wrong model output.
 */
export function getRegexShapeTags(tree: PatternNode): string[] {
  return unique(collectRegexNodes(tree).flatMap(getRegexNodeTags));
}
