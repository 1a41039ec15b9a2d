import { UserError } from "../../../errors.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { DECISION_KINDS, type Decision, type DecisionHandler, type DecisionKind, getDecisionKey } from "./decision.js";
import type { EditableQuery } from "./editable-query.js";
import { distinctHandler, orderHandler, outputHandler, tiesHandler } from "./kinds/clauses.js";
import { dateColumnHandler, groupingHandler } from "./kinds/columns.js";
import { filterHandler } from "./kinds/filters.js";
import { measureHandler } from "./kinds/measures.js";
import { timeZoneHandler } from "./kinds/time-zones.js";

const HANDLERS: Record<DecisionKind, DecisionHandler> = {
  output: outputHandler,
  order: orderHandler,
  distinct: distinctHandler,
  ties: tiesHandler,
  grouping: groupingHandler,
  "date-column": dateColumnHandler,
  measure: measureHandler,
  filter: filterHandler,
  "time-zone": timeZoneHandler,
};

const decisionCache = new WeakMap<QueryAnalysis, Map<DecisionKind, Decision[]>>();

/** Returns the decisions that `query` makes, at most one for each topic. Absent filters are not listed. */
export function listDecisions(query: EditableQuery, kinds: readonly DecisionKind[] = DECISION_KINDS): Decision[] {
  const decisionsByKind = decisionCache.getOrInsert(query.analysis, new Map());
  return kinds.flatMap((kind) =>
    decisionsByKind.getOrInsertComputed(kind, () =>
      HANDLERS[kind].list(query).map((decision) => ({ kind, ...decision })),
    ),
  );
}

/**
 * Returns `query` with `decision` made and any joins that it needs, or `query` itself if it makes that decision already.
 * Returns undefined if the decision does not apply. The result parses, but may still fail to prepare on the database.
 */
export function applyDecision(query: EditableQuery, decision: Decision): EditableQuery | undefined {
  const key = getDecisionKey(decision);
  if (listDecisions(query, [decision.kind]).some((existing) => getDecisionKey(existing) === key)) return query;
  try {
    const edited = HANDLERS[decision.kind].apply(query, decision);
    const [zone] = decision.kind === "time-zone" ? [] : listDecisions(query, ["time-zone"]);
    // The text of a filter has no time zone, so the query's own is restored.
    return edited && zone?.value ? (timeZoneHandler.apply(edited, zone) ?? edited) : edited;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
