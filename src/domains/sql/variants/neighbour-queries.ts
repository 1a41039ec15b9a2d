import { unique } from "../../../collections.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { getMaxDerivedCount } from "../execution/table-reads.js";
import { dropAggregate, swapMinMax } from "./rules/aggregates.js";
import { dropFilter } from "./rules/conditions.js";
import { dropDistinct } from "./rules/duplicates.js";
import { dropJoin } from "./rules/joins.js";
import { dropLimit, reverseSortOrder } from "./rules/ordering.js";
import { applyAndAnalyzeVariantDraft, createVariantDrafts } from "./variant-generator.js";
import type { VariantRule } from "./variant-rule.js";

/** A card needs no duplicate row for a plain DISTINCT, but DISTINCT ON chooses among rows. */
const dropDistinctOn: VariantRule = {
  ...dropDistinct,
  proposeEdits: (editor) => (editor.select.distinctOn.length > 0 ? dropDistinct.proposeEdits(editor) : []),
};

const NEIGHBOUR_RULES = [dropDistinctOn, dropFilter, dropAggregate, swapMinMax, dropLimit, reverseSortOrder, dropJoin];
const MAX_NEIGHBOUR_QUERIES = 10;

/**
 * Returns the paper's neighbour queries (appendix C): `program` with one operator dropped or reversed. Every clause
 * affects the output on an example that distinguishes them from `program`. They guide the search and are not
 * candidates.
 */
export function generateNeighbourQueries(analyzer: QueryAnalyzer, program: string): string[] {
  const analysis = analyzer.analyze(program);
  const drafts = createVariantDrafts(analysis, NEIGHBOUR_RULES);
  return unique(
    drafts
      .slice(0, Math.min(MAX_NEIGHBOUR_QUERIES, getMaxDerivedCount(analysis)))
      .flatMap((draft) => applyAndAnalyzeVariantDraft(analyzer, draft)?.sql ?? []),
  );
}
