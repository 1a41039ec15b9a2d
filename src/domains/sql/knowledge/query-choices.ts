import { UserError } from "../../../errors.js";
import type { ConventionContent, PortableDecision, ProgramChoice } from "../../knowledge.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { DecisionProfile } from "../decisions/alternatives/candidate-alternatives.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import { DECISION_KINDS, type Decision, type DecisionKind } from "../decisions/decision.js";
import { EditableQuery } from "../decisions/editable-query.js";
import { findShortestLookupJoins, isMandatoryForeignKey } from "../decisions/lookup-joins.js";
import { applyDecision, listDecisions } from "../decisions/query-decisions.js";
import { isDecisionAddressedByRequest } from "./request-reading.js";
import {
  type ResolvedDecision,
  resolveDecision,
  toConventionContent,
  toPortableDecision,
} from "./resolved-decision.js";

const CONVENTION_KINDS: DecisionKind[] = ["ties", "date-column", "measure", "filter", "time-zone"];
const MAX_ALTERNATIVES = 6;

function toAbsentDecision({ kind, subject }: PortableDecision): PortableDecision {
  return toPortableDecision({ kind, subject, value: null } as Decision);
}

/** Returns a function that gives the query's own decision on another's topic, or null if that topic does not arise. */
export function createDecisionReader(query: EditableQuery): (other: ResolvedDecision) => PortableDecision | null {
  const profile = new DecisionProfile(query, 1);
  return ({ decision, table }) => {
    const ownDecision = profile.decisions.get(decision.topic);
    if (ownDecision) return toPortableDecision(ownDecision);
    // A join through an optional key would also drop the rows that have no parent.
    const canAddFilter =
      table &&
      profile.lacksFilter(decision as Decision) &&
      findShortestLookupJoins(query.editors, table).some(({ path }) => path.every(isMandatoryForeignKey));
    return canAddFilter ? toAbsentDecision(decision) : null;
  };
}

/** Skips the decisions for which `query` has no place. */
export function applyDecisions(query: EditableQuery, decisions: PortableDecision[]): EditableQuery {
  return (decisions as Decision[])
    .toSorted((a, b) => DECISION_KINDS.indexOf(a.kind) - DECISION_KINDS.indexOf(b.kind))
    .reduce((edited, decision) => applyDecision(edited, decision) ?? edited, query);
}

/** Implements `KnowledgeDomain.listChoices`. An alternative's program may still fail to prepare on the database. */
export function listQueryChoices(
  analyzer: QueryAnalyzer,
  request: string,
  program: string,
  rivals: string[],
  conventions: PortableDecision[],
): ProgramChoice[] {
  const words = new RequestWords(request);
  const query = new EditableQuery(analyzer, program);
  const readOwnDecision = createDecisionReader(query);
  const raisedDecisions = [program, ...rivals].flatMap((sql) =>
    listDecisions(new EditableQuery(analyzer, sql), CONVENTION_KINDS).map(toPortableDecision),
  );
  const decisionsByKey = new Map([...conventions, ...raisedDecisions].map((decision) => [decision.key, decision]));
  const resolved = [...decisionsByKey.values()].map((decision) => resolveDecision(analyzer, decision));
  const isUnstated = (item: ResolvedDecision): boolean =>
    item.decision.value !== null &&
    (item.decision.kind !== "filter" || item.isStateFilter) &&
    !isDecisionAddressedByRequest(words, item);
  const isConvention = ({ decision }: ResolvedDecision): boolean => conventions.some(({ key }) => key === decision.key);

  return [...Map.groupBy(resolved, ({ decision }) => decision.topic).values()].flatMap((members) => {
    const ownDecision = members.map(readOwnDecision).find(Boolean);
    if (!ownDecision) return [];
    const own = members.find(({ decision }) => decision.key === ownDecision.key);
    const others = members.filter((member) => member !== own);
    const convention = own && isUnstated(own) ? toConventionContent(own) : undefined;
    // A decision that is no convention itself is recorded only as evidence against those that are or could become one.
    const alternatives = others
      .filter((other) => convention || isConvention(other) || (other.isGeneral && isUnstated(other)))
      .slice(0, MAX_ALTERNATIVES)
      .map(({ decision }) => decision);
    if (convention && ownDecision.kind === "filter") alternatives.push(toAbsentDecision(ownDecision));
    return {
      convention,
      alternatives: alternatives.flatMap((decision) => {
        const edited = applyDecisions(query, [decision]);
        return edited === query ? [] : { decision, program: edited.sql };
      }),
    };
  });
}

/** Implements `KnowledgeDomain.readRule` for a program that runs. */
export function readRuleDecisions(analyzer: QueryAnalyzer, program: string): ConventionContent[] {
  const query = new EditableQuery(analyzer, program);
  const decisions = listDecisions(query, ["measure", "filter"]).map(toPortableDecision);
  const [editor, ...otherEditors] = applyDecisions(query, decisions.map(toAbsentDecision)).editors;
  const hasMeasure = decisions.some(({ kind }) => kind === "measure");
  const isComplete =
    editor &&
    otherEditors.length === 0 &&
    editor.ranges.length === 1 &&
    !editor.select.where &&
    !editor.select.having &&
    editor.select.groupBy.length === 0 &&
    !editor.query.limit &&
    editor.scope.expressions.every((node) => node.kind !== "call" || !node.filter) &&
    (hasMeasure || query.analysis.facts.aggregatedColumns.length === 0);
  if (decisions.length === 0 || !isComplete) {
    throw new UserError(
      "A rule is a query on one table, with conditions in WHERE, one SUM of its columns, or both, and nothing else. " +
        "For example: SELECT * FROM orders WHERE status <> 'refunded'",
    );
  }
  return decisions.map((decision) => toConventionContent(resolveDecision(analyzer, decision)));
}
