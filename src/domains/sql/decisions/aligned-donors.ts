// An answer rules out a candidate that lacks one of the team's filters, and with it all else that the candidate decided,
// such as what it ranks by. So each candidate competes again, with the filters of the parent.

import type { Variant } from "../../domain.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { isDecisionAddressedByRequest } from "../knowledge/request-reading.js";
import { resolveDecision, toPortableDecision } from "../knowledge/resolved-decision.js";
import { introducesDefect } from "../variants/plausibility.js";
import {
  COMBINATION_FACTOR,
  type DecisionProfile,
  doDecisionsShareConstant,
} from "./alternatives/candidate-alternatives.js";
import type { RequestWords } from "./alternatives/request-words.js";
import type { Decision } from "./decision.js";
import type { EditableQuery } from "./editable-query.js";
import { applyDecision } from "./query-decisions.js";

const MAX_ALIGNED_DONORS = 3;

/** Returns the time zone among `decisions`, and the filters on states that `request` does not mention. */
export function listUnstatedDecisions(
  analyzer: QueryAnalyzer,
  decisions: Decision[],
  request: RequestWords,
): Decision[] {
  return decisions.filter((decision) => {
    if (decision.kind !== "filter") return decision.kind === "time-zone";
    const resolved = resolveDecision(analyzer, toPortableDecision(decision));
    return resolved.isStateFilter && !isDecisionAddressedByRequest(request, resolved);
  });
}

/**
 * Returns the first of `donors`, which are sorted by descending weight, with `decisions` made. `maxWeight` is that of the
 * heaviest group of proposals.
 */
export function alignDonors(donors: DecisionProfile[], decisions: Decision[], maxWeight: number): Variant[] {
  return donors.slice(0, MAX_ALIGNED_DONORS).flatMap((donor) => {
    const aligned = applyMissingDecisions(donor, decisions);
    if (aligned === donor.query || introducesDefect(donor.query.analysis, aligned.analysis)) return [];
    const weight = (COMBINATION_FACTOR * donor.weight) / maxWeight;
    return { program: aligned.sql, kinds: ["aligned-candidate"], weight };
  });
}

/** Skips a filter whose constant `donor` tests on another column. */
function applyMissingDecisions(donor: DecisionProfile, decisions: Decision[]): EditableQuery {
  const isTestedElsewhere = (decision: Decision): boolean =>
    donor.decisions
      .values()
      .some(
        (own) => own.subject !== decision.subject && own.kind === "filter" && doDecisionsShareConstant(own, decision),
      );
  return decisions
    .filter((decision) => !isTestedElsewhere(decision))
    .reduce((edited, decision) => applyDecision(edited, decision) ?? edited, donor.query);
}
