import type { Variant } from "../../domain.js";
import { getRegexChildNodes, type PatternNode } from "../ast.js";
import type { ParsedPattern, PatternNotation } from "../notations/notation.js";
import { type NodeWithParent, PATTERN_VARIANT_RULES } from "./rules.js";

export type PatternVariantReach = "near" | "wide";

/** In a larger pattern, such as a list of every country code, only the outermost nodes are edited. */
const MAX_EDIT_SITES = 150;
/** The limit on the total length of one pattern's variants. */
const MAX_TOTAL_CHARACTERS = 30_000;
/** Weight factor for editing one of several identical nodes. A mistake in one is usually in all of them. */
const SINGLE_OCCURRENCE_WEIGHT = 0.4;

interface PatternEditSite extends NodeWithParent {
  /** Returns the whole pattern with this node replaced. */
  replaceWith(replacement: PatternNode): PatternNode;
}

/** Returns the sites in breadth-first order. */
function collectRegexEditSites(tree: PatternNode): PatternEditSite[] {
  const sites: PatternEditSite[] = [{ node: tree, parent: undefined, replaceWith: (root) => root }];
  for (const { node, replaceWith } of sites) {
    const children = getRegexChildNodes(node);
    children.slice(0, MAX_EDIT_SITES - sites.length).forEach((child, index) => {
      sites.push({
        node: child,
        parent: node,
        replaceWith: (replacement) =>
          replaceWith({ ...node, children: children.with(index, replacement) } as PatternNode),
      });
    });
  }
  return sites;
}

function replaceRegexNodeAtSites(
  node: PatternNode,
  parent: PatternNode | undefined,
  sites: PatternEditSite[],
  replacement: PatternNode,
): PatternNode {
  if (sites.some((site) => site.node === node && site.parent === parent)) return replacement;
  if (!("children" in node)) return node;
  return {
    ...node,
    children: node.children.map((child) => replaceRegexNodeAtSites(child, node, sites, replacement)),
  } as PatternNode;
}

/** Returns variants by descending weight. Some may be invalid, such as one that drops the group of a backreference. */
export function generatePatternVariants(
  pattern: ParsedPattern,
  notation: PatternNotation,
  reach: PatternVariantReach,
  maxCount: number,
): Variant[] {
  const edits: { kind: string; weight: number; buildTree(): PatternNode }[] = [];
  const programCache = new Map<PatternNode, string>();
  const formatTree = (tree: PatternNode): string => {
    if (!programCache.has(tree)) programCache.set(tree, notation.format(tree, pattern));
    return programCache.get(tree) as string;
  };
  const getSiteKey = ({ node, parent }: PatternEditSite): string =>
    `${formatTree(node)} in ${node.kind === "character" && parent?.kind === "sequence" ? formatTree(parent) : parent?.kind}`;
  for (const similarSites of Map.groupBy(collectRegexEditSites(pattern.tree), getSiteKey).values())
    for (const { kind, weight, wide, edit } of PATTERN_VARIANT_RULES) {
      if (wide && reach === "near") continue;
      for (const replacement of edit(similarSites[0] as PatternEditSite, notation)) {
        edits.push({
          kind,
          weight,
          buildTree: () => replaceRegexNodeAtSites(pattern.tree, undefined, similarSites, replacement),
        });
        if (similarSites.length > 1)
          for (const { replaceWith } of similarSites)
            edits.push({ kind, weight: weight * SINGLE_OCCURRENCE_WEIGHT, buildTree: () => replaceWith(replacement) });
      }
    }

  const variants = new Map<string, Variant>();
  const originalProgram = formatTree(pattern.tree);
  for (const { kind, weight, buildTree } of edits.sort((a, b) => b.weight - a.weight)) {
    if (variants.size >= Math.min(maxCount, MAX_TOTAL_CHARACTERS / pattern.program.length)) break;
    const program = formatTree(buildTree());
    if (program !== originalProgram && !variants.has(program))
      variants.set(program, { program, kinds: [kind], weight });
  }
  return [...variants.values()];
}
