import { getAt, sumBy } from "../../../collections.js";
import type { CompositionRequest, RankedCandidate, Variant } from "../../domain.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { getMaxDerivedCount } from "../execution/table-reads.js";
import { alignDonors, listUnstatedDecisions } from "./aligned-donors.js";
import { type Alternative, SPECULATIVE_KINDS } from "./alternatives/alternative.js";
import { DecisionProfile, findCandidateAlternatives } from "./alternatives/candidate-alternatives.js";
import {
  findColumnAlternatives,
  findQuantityAlternatives,
  findSiblingColumnAlternatives,
} from "./alternatives/column-alternatives.js";
import { findDeductionAlternatives, findExclusionAlternatives } from "./alternatives/exclusion-alternatives.js";
import { findFilterAlternatives, findRepeatedFilterAlternatives } from "./alternatives/filter-alternatives.js";
import { findFunnelAlternatives } from "./alternatives/funnel-alternatives.js";
import { findKeyLookupAlternatives } from "./alternatives/key-alternatives.js";
import { findLiteralAlternatives } from "./alternatives/literal-alternatives.js";
import { findMeasureAlternatives } from "./alternatives/measure-alternatives.js";
import { PADDING_ALTERNATIVE } from "./alternatives/padding-alternative.js";
import { RequestWords } from "./alternatives/request-words.js";
import { findTimeZoneAlternatives } from "./alternatives/zone-alternatives.js";
import { combineAlternatives } from "./combinations.js";
import { EditableQuery } from "./editable-query.js";

/** A long query gets fewer variants. Each parent gets half as many combinations, or wide variants, as the one before. */
const LIMITS_BY_REACH = {
  near: { maxVariants: 20, maxSpeculative: 8, maxTotalCharacters: 40_000, minOdds: 0.03 },
  wide: { maxVariants: 96, maxSpeculative: 24, maxTotalCharacters: 150_000, minOdds: 0.0005 },
} as const;
/** Multiplies the odds of a speculative alternative for each verified request that rejected it. */
const REJECTION_FACTOR = 0.25;
/** Only this many groups of proposals lend their decisions. */
const MAX_DONORS = 16;

/** Represents each group by its first program, with the weight of the whole group. */
function selectDonorCandidates(proposals: RankedCandidate[]): RankedCandidate[] {
  return [...Map.groupBy(proposals, ({ group }) => group).values()]
    .map((members) => ({ ...getAt(members, 0), weight: sumBy(members, ({ weight }) => weight) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_DONORS);
}

function isSpeculative({ kinds }: Alternative): boolean {
  return kinds.some((kind) => SPECULATIVE_KINDS.has(kind));
}

/** Implements `Domain.compose` for programs that parse. The variants may still fail to prepare on the database. */
export function composeDecisionVariants(
  analyzer: QueryAnalyzer,
  { parents, proposals, request, notes, rejectionCounts = {}, reach }: CompositionRequest,
): Variant[][] {
  const { maxVariants, maxSpeculative, maxTotalCharacters, minOdds } = LIMITS_BY_REACH[reach];
  const createProfile = ({ program, weight }: RankedCandidate): DecisionProfile =>
    new DecisionProfile(new EditableQuery(analyzer, program), weight);
  const donors = selectDonorCandidates(proposals).map((donor) => ({ ...donor, profile: createProfile(donor) }));
  const donorDecisions = donors.flatMap(({ profile }) => [...profile.decisions.values()]);
  const words = new RequestWords(request);
  return parents.map((parent, parentIndex) => {
    const query = new EditableQuery(analyzer, parent.program);
    const profile = new DecisionProfile(query, parent.weight);
    const decisions = [...profile.decisions.values()];
    // Members of the parent's own group differ from it only in spelling.
    const rivals = donors.flatMap((donor) => (donor.group === parent.group ? [] : donor.profile));
    const alternatives = [
      ...findCandidateAlternatives(profile, rivals, [profile, ...rivals]),
      ...findFilterAlternatives(query, decisions, words),
      ...findRepeatedFilterAlternatives(query, decisions),
      ...findExclusionAlternatives(query, words),
      ...findDeductionAlternatives(query, words),
      ...findColumnAlternatives(query, words),
      ...findQuantityAlternatives(query, words),
      ...findSiblingColumnAlternatives(query, decisions, words),
      ...findKeyLookupAlternatives(query, words),
      ...findMeasureAlternatives(query, decisions, words),
      ...findTimeZoneAlternatives(query, decisions, [request, ...notes], donorDecisions),
      ...findLiteralAlternatives(query, request),
      ...findFunnelAlternatives(query, request),
      PADDING_ALTERNATIVE,
    ];
    const variantLimit = Math.min(
      maxVariants,
      maxTotalCharacters / query.sql.length,
      getMaxDerivedCount(query.analysis),
    );
    const speculative = alternatives
      .filter(isSpeculative)
      .map((item) => ({ ...item, odds: item.odds * REJECTION_FACTOR ** (rejectionCounts[item.key] ?? 0) }))
      .filter(({ odds }) => odds >= minOdds)
      .sort((a, b) => b.odds - a.odds)
      .slice(0, Math.min(maxSpeculative, variantLimit));
    const combinationCutoff = variantLimit / 2 ** parentIndex;
    const singleLimit = Math.max(combinationCutoff, Math.min(variantLimit, LIMITS_BY_REACH.near.maxVariants));
    // Speculative variants come on top of the limits, or they would displace likelier combinations.
    const combinations = combineAlternatives(
      query,
      [...alternatives.filter((item) => !isSpeculative(item)), ...speculative],
      {
        maxVariants: singleLimit + speculative.length,
        combinationCutoff: combinationCutoff + speculative.length,
        minOdds,
      },
    );
    const alignedDonors = alignDonors(
      rivals,
      listUnstatedDecisions(analyzer, decisions, words),
      donors[0]?.weight ?? 1,
    );
    return [
      ...combinations,
      ...alignedDonors.filter(
        ({ program, weight }) =>
          weight >= minOdds && analyzer.analyze(program).normalForm !== query.analysis.normalForm,
      ),
    ];
  });
}
