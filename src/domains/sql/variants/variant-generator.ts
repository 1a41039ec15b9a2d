import type { Variant } from "../../domain.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { isRecursiveCteScope } from "../analysis/scope.js";
import { applyTextEdits, type TextEdit } from "../ast/text-edits.js";
import { getMaxDerivedCount } from "../execution/table-reads.js";
import { introducesDefect } from "./plausibility.js";
import { toggleBoundInclusivity } from "./rules/conditions.js";
import { VARIANT_RULES } from "./rules/index.js";
import { createSelectEditors, type SelectEditor } from "./select-editor.js";
import type { EditProposal, VariantRule } from "./variant-rule.js";

/** Each variant must be prepared and executed, so only the most likely are kept, and fewer for a long query. */
const LIMITS_BY_REACH = {
  near: { maxVariants: 16, maxTotalCharacters: 30_000, minWeight: 0.015 },
  wide: { maxVariants: 64, maxTotalCharacters: 100_000, minWeight: 0.0001 },
} as const;
const MAX_EDITS = 2;
/** Only this many of the most likely variants get a second edit. */
const MAX_SECOND_EDIT_BASES = 16;
/** Without a limit, a query with 1,000 conditions would be rewritten 1,000 times by a single rule. */
const MAX_PROPOSALS_PER_RULE = 100;
/** Two edits yield the intended query less often than the product of their weights predicts. */
const SECOND_EDIT_WEIGHT_FACTOR = 0.5;

/** A variant whose `edits` have not yet been applied to `base`. */
interface VariantDraft extends Omit<Variant, "program"> {
  base: QueryAnalysis;
  edits: TextEdit[];
}

/**
 * Returns variants that are one or two edits from `parent`, most likely first and with distinct normal forms. They
 * parse, but may still fail to prepare on the database. Each `parentRank` after the likeliest parent's 0 halves the wide limit.
 */
export function generateQueryVariants(
  analyzer: QueryAnalyzer,
  parent: string,
  reach: keyof typeof LIMITS_BY_REACH,
  parentRank = 0,
): Variant[] {
  const { maxVariants, maxTotalCharacters, minWeight } = LIMITS_BY_REACH[reach];
  const parentAnalysis = analyzer.analyze(parent);
  const seenForms = new Set([parentAnalysis.normalForm]);
  const variants: Variant[] = [];
  const variantLimit = Math.ceil(
    Math.min(
      Math.max(LIMITS_BY_REACH.near.maxVariants, maxVariants / 2 ** parentRank),
      maxTotalCharacters / parent.length,
      getMaxDerivedCount(parentAnalysis),
    ),
  );
  const queue: VariantDraft[] = [];
  const enqueueDrafts = (base: QueryAnalysis, kinds: string[], weight: number): void => {
    // Many drafts yield the same program, so the cutoff keeps twice as many drafts as there are variants left to
    // generate.
    const weightCutoff = Math.max(minWeight, queue.at(2 * (variants.length - variantLimit))?.weight ?? 0);
    const rules = VARIANT_RULES.filter((rule) => weight * rule.weight >= weightCutoff);
    queue.push(...createVariantDrafts(base, rules, kinds, weight).filter((draft) => draft.weight >= weightCutoff));
    queue.sort((a, b) => a.weight - b.weight);
  };

  enqueueDrafts(parentAnalysis, [], 1);
  for (let attempts = 0; variants.length < variantLimit && attempts < 2 * variantLimit; attempts++) {
    const draft = queue.pop();
    if (!draft) break;
    const analysis = applyAndAnalyzeVariantDraft(analyzer, draft);
    if (!analysis || seenForms.has(analysis.normalForm)) continue;
    seenForms.add(analysis.normalForm);
    if (introducesDefect(parentAnalysis, analysis)) continue;
    const { kinds, weight } = draft;
    variants.push({ program: analysis.sql, kinds, weight });
    if (kinds.length < MAX_EDITS && variants.length < Math.min(variantLimit, MAX_SECOND_EDIT_BASES))
      enqueueDrafts(analysis, kinds, weight * SECOND_EDIT_WEIGHT_FACTOR);
  }
  return variants;
}

/**
 * Returns the drafts that `rules` propose for `base`, in rule order. `kinds` and `weight` describe the edits that
 * produced `base`.
 */
export function createVariantDrafts(
  base: QueryAnalysis,
  rules: VariantRule[],
  kinds: string[] = [],
  weight = 1,
): VariantDraft[] {
  const drafts: VariantDraft[] = [];
  const editors = rules.length > 0 ? createSelectEditors(base) : [];
  for (const rule of rules) {
    for (const { edits, weightFactor = 1 } of collectEditProposals(rule, editors)) {
      drafts.push({ base, edits, kinds: [...kinds, rule.kind], weight: weight * rule.weight * weightFactor });
    }
  }
  return drafts;
}

function collectEditProposals(rule: VariantRule, editors: SelectEditor[]): EditProposal[] {
  const proposals: EditProposal[] = [];
  for (const editor of editors) {
    // Almost any other edit makes a recursive CTE non-terminating, and each such variant takes a second to time out.
    if (rule !== toggleBoundInclusivity && isRecursiveCteScope(editor.scope)) continue;
    for (const proposal of rule.proposeEdits(editor)) {
      if (proposals.push(proposal) === MAX_PROPOSALS_PER_RULE) return proposals;
    }
  }
  return proposals;
}

/**
 * Applies a draft's edits and analyzes the result. Returns undefined if it exceeds `LIMITS.programCharacters` or does
 * not parse.
 */
export function applyAndAnalyzeVariantDraft(
  analyzer: QueryAnalyzer,
  { base, edits }: VariantDraft,
): QueryAnalysis | undefined {
  return analyzer.tryAnalyze(applyTextEdits(base.sql, edits));
}
