import { getAt, maxBy } from "../../../collections.js";
import type { Variant } from "../../domain.js";
import { introducesDefect } from "../variants/plausibility.js";
import type { Alternative } from "./alternatives/alternative.js";
import type { EditableQuery } from "./editable-query.js";

export interface CombinationLimits {
  maxVariants: number;
  /** Variants of several alternatives are added only up to this total. */
  combinationCutoff: number;
  minOdds: number;
}

/** A combination whose last alternative, `alternatives[index]`, has yet to be applied to `base`. */
interface Draft {
  base: EditableQuery;
  index: number;
  applied: Alternative[];
  odds: number;
}

/**
 * Returns `parent` with each alternative alone, then with the likeliest combinations. A variant's weight is the product
 * of its alternatives' odds.
 */
export function combineAlternatives(
  parent: EditableQuery,
  candidates: Alternative[],
  { maxVariants, combinationCutoff, minOdds }: CombinationLimits,
): Variant[] {
  const alternatives = [...Map.groupBy(candidates, ({ key }) => key).values()]
    .map((duplicates) => maxBy(duplicates, ({ odds }) => odds) as Alternative)
    .sort((a, b) => a.stage - b.stage);
  const queue: Draft[] = [];
  const getPriority = ({ applied, odds }: Draft): number => odds + (applied.length === 1 ? 1 : 0);
  const enqueueExtensions = (base: EditableQuery, start: number, applied: Alternative[], odds: number): void => {
    const topics = new Set(applied.flatMap((alternative) => alternative.topics));
    for (let index = start; index < alternatives.length; index++) {
      const next = getAt(alternatives, index);
      if (odds * next.odds >= minOdds && !next.topics.some((topic) => topics.has(topic)))
        queue.push({ base, index, applied: [...applied, next], odds: odds * next.odds });
    }
    queue.sort((a, b) => getPriority(a) - getPriority(b));
  };

  const seenForms = new Set([parent.analysis.normalForm]);
  const variants: Variant[] = [];
  enqueueExtensions(parent, 0, [], 1);
  for (let attempts = 0; variants.length < maxVariants && attempts < 3 * maxVariants; attempts++) {
    const draft = queue.pop();
    if (!draft || (draft.applied.length > 1 && variants.length >= combinationCutoff)) break;
    const { base, index, applied, odds } = draft;
    const query = getAt(alternatives, index).apply(base);
    if (!query || seenForms.has(query.analysis.normalForm)) continue;
    seenForms.add(query.analysis.normalForm);
    // A later alternative may repair the defect, as another grouping does for other output columns.
    enqueueExtensions(query, index + 1, applied, odds);
    if (!introducesDefect(parent.analysis, query.analysis))
      variants.push({ program: query.sql, kinds: applied.flatMap(({ kinds }) => kinds), weight: odds });
  }
  return variants;
}
