import { maxBy, sumBy } from "../../../collections.js";
import type { CarriedDecisions, FollowUpComparison } from "../../comparison.js";
import type { PortableDecision } from "../../knowledge.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import type { DecisionKind } from "../decisions/decision.js";
import { EditableQuery } from "../decisions/editable-query.js";
import { listDecisions } from "../decisions/query-decisions.js";
import { createDecisionReader } from "../knowledge/query-choices.js";
import { hasQualifierWord, isDecisionAddressedByRequest } from "../knowledge/request-reading.js";
import { resolveDecision, toPortableDecision } from "../knowledge/resolved-decision.js";

/** What is counted. A follow-up may change the grouping, order and output without naming them. */
const CARRIED_KINDS: DecisionKind[] = ["date-column", "measure", "filter", "time-zone"];

/** Implements `ComparisonDomain.listCarriedDecisions` for programs that compile. */
export function listCarriedQueryDecisions(
  analyzer: QueryAnalyzer,
  { parentProgram, changedWords, candidates }: FollowUpComparison,
): CarriedDecisions {
  const parent = new EditableQuery(analyzer, parentProgram);
  const queries = candidates.map(({ program, weight }) => ({ query: new EditableQuery(analyzer, program), weight }));
  const proposals = queries
    .filter(({ weight }) => weight > 0)
    .map(({ query, weight }) => ({ readDecision: createDecisionReader(query), weight }));
  const leader = maxBy(proposals, ({ weight }) => weight);
  const raised = [parent, ...queries.map(({ query }) => query)].flatMap((query) =>
    listDecisions(query, CARRIED_KINDS).map(toPortableDecision),
  );
  const readParentDecision = createDecisionReader(parent);
  const words = new RequestWords(changedWords);
  const carried: CarriedDecisions = { settled: [], dropped: [] };
  let isQualifierAccountedFor = !hasQualifierWord(changedWords);
  const isQualified = !isQualifierAccountedFor;

  for (const [first] of Map.groupBy(raised, ({ topic }) => topic).values()) {
    const topic = resolveDecision(analyzer, first as PortableDecision);
    const decision = readParentDecision(topic);
    if (!decision) continue;
    const leadingDecision = leader?.readDecision(topic);
    isQualifierAccountedFor ||= !!leadingDecision && leadingDecision.key !== decision.key;
    if (isDecisionAddressedByRequest(words, topic)) continue;
    const computeShare = (predicate: (own: PortableDecision | null) => boolean): number =>
      sumBy(proposals, ({ readDecision, weight }) => (predicate(readDecision(topic)) ? weight : 0)) /
      sumBy(proposals, ({ weight }) => weight);
    // A filter that even one proposal adds may be what the follow-up asks for, in words that name no column.
    const isKept =
      decision.value === null
        ? computeShare((own) => !!own?.value) === 0
        : computeShare((own) => own?.key === decision.key) > 0.5;
    if (isKept) carried.settled.push(decision);
    else if (
      decision.value !== null &&
      topic.isStateFilter &&
      !isQualified &&
      computeShare((own) => own?.value === null) > 0
    )
      carried.dropped.push(decision);
  }
  // "Including" or "gross" asks for a change in what is counted. If the leader has none, any decision may be meant.
  return isQualifierAccountedFor ? carried : { settled: [], dropped: [] };
}
