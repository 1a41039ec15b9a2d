// Alternatives that other candidates raise.

import { sumBy } from "../../../../collections.js";
import { getNonCommentTokens } from "../../catalog/sql-tokenizer.js";
import { type Decision, getDecisionKey, getDecisionTopic } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { listDecisions } from "../query-decisions.js";
import { type Alternative, createDecisionAlternative } from "./alternative.js";

/** Candidates are not independent samples of each decision, so a combination is less likely than its votes suggest. */
export const COMBINATION_FACTOR = 0.6;
/** Candidates omit a filter far more often than they invent one, and two filters often differ only in spelling. */
const FACTORS_BY_KIND: Record<string, number> = {
  "borrowed-filter": 0.9,
  "borrowed-no-filter": 0.2,
  "borrowed-other-filter": 0.35,
};

/** A query's decisions, by topic. */
export class DecisionProfile {
  readonly decisions: Map<string, Decision>;
  readonly #keys: Set<string>;
  readonly #testedColumns: Set<string>;

  constructor(
    readonly query: EditableQuery,
    readonly weight: number,
  ) {
    const decisions = listDecisions(query);
    this.decisions = new Map(decisions.map((decision) => [getDecisionTopic(decision), decision]));
    this.#keys = new Set(decisions.map(getDecisionKey));
    const { predicates, nullRequiredColumns } = query.analysis.facts;
    this.#testedColumns = new Set(
      [...predicates.map(({ column }) => column), ...nullRequiredColumns].map(
        ({ table, column }) => `${table}.${column}`,
      ),
    );
  }

  makes(decision: Decision): boolean {
    return decision.kind === "filter" && decision.value === null
      ? this.lacksFilter(decision)
      : this.#keys.has(getDecisionKey(decision));
  }

  /** False also if the query tests the columns of `filter` in a form that is no decision, such as CASE. */
  lacksFilter(filter: Decision): boolean {
    return (
      filter.kind === "filter" &&
      !this.decisions.has(getDecisionTopic(filter)) &&
      !filter.subject.split(", ").some((column) => this.#testedColumns.has(column))
    );
  }
}

export function doDecisionsShareConstant(a: Decision, b: Decision): boolean {
  const listStrings = ({ value }: Decision): Set<string> =>
    new Set(getNonCommentTokens(value ?? "").flatMap(({ kind, text }) => (kind === "string" ? text : [])));
  return !listStrings(a).isDisjointFrom(listStrings(b));
}

/** Lists the steps from `parent` to `donor`. Two filters that test one constant on different columns are one step. */
function listDecisionDifferences(parent: DecisionProfile, donor: DecisionProfile): Decision[][] {
  const removedFilters = new Set([...parent.decisions.values()].filter((decision) => donor.lacksFilter(decision)));
  const changes = [...donor.decisions].flatMap(([topic, decision]) => {
    if (parent.decisions.has(topic)) return parent.makes(decision) ? [] : [[decision]];
    if (!parent.lacksFilter(decision)) return [];
    const replaced = removedFilters.values().find((filter) => doDecisionsShareConstant(filter, decision));
    if (!replaced) return [[decision]];
    removedFilters.delete(replaced);
    return [[decision, { ...replaced, value: null }]];
  });
  return [...changes, ...[...removedFilters].map((filter) => [{ ...filter, value: null }])];
}

function getVariantKind([decision, replaced]: Decision[], parent: DecisionProfile): string {
  if (decision?.kind !== "filter") return `borrowed-${decision?.kind}`;
  if (decision.value === null) return "borrowed-no-filter";
  return replaced || parent.decisions.has(getDecisionTopic(decision)) ? "borrowed-other-filter" : "borrowed-filter";
}

/**
 * Returns the decisions on which `donors` differ from `parent`. The odds of each are its share of the votes of
 * `voters`, relative to the share of the parent's own choice.
 */
export function findCandidateAlternatives(
  parent: DecisionProfile,
  donors: DecisionProfile[],
  voters: DecisionProfile[],
): Alternative[] {
  const countVotes = (decisions: Decision[]): number =>
    sumBy(voters, (voter) => (decisions.every((decision) => voter.makes(decision)) ? voter.weight : 0));
  return donors.flatMap((donor) =>
    listDecisionDifferences(parent, donor).map((decisions) => {
      const ownDecisions = decisions.map(
        (decision) => parent.decisions.get(getDecisionTopic(decision)) ?? { ...decision, value: null },
      );
      const kind = getVariantKind(decisions, parent);
      const voteRatio = Math.min(1, countVotes(decisions) / countVotes(ownDecisions));
      return createDecisionAlternative(decisions, [kind], voteRatio * (FACTORS_BY_KIND[kind] ?? COMBINATION_FACTOR));
    }),
  );
}
