// Finds the word by which a request names its metric, such as "MRR", and what its query takes that word to mean.

import { unique } from "../../../collections.js";
import type { TermDefinition } from "../../knowledge.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { collectSqlNodes } from "../ast/traversal.js";
import type { TableDefinition } from "../catalog/definition.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import { EditableQuery } from "../decisions/editable-query.js";
import { listDecisions } from "../decisions/query-decisions.js";
import { getStem, splitIntoSingularWords } from "../profiling/name-heuristics.js";
import { extractRequestTerms, hasQualifierWord, isDecisionAddressedByRequest } from "./request-reading.js";
import { type ResolvedDecision, resolveDecision, toPortableDecision } from "./resolved-decision.js";

const PUNCTUATION = /[,;:.?!()]| [-–—] /;

function toStems(texts: string[]): Set<string> {
  return new Set(texts.flatMap(splitIntoSingularWords).map(getStem));
}

/**
 * Returns the runs of words that say something of their own, so that "churned MRR" is not "MRR". A word that names a
 * value of the query starts a run only before a table's name, as in "active customers".
 */
function extractPhrases(request: string, tables: TableDefinition[], { analysis: { facts } }: EditableQuery): string[] {
  const termStems = new Set(extractRequestTerms(request, tables));
  const tableStems = toStems(tables.map(({ name }) => name));
  const valueStems = toStems(facts.constants.map(String));
  const dimensionStems = toStems(
    facts.columns.flatMap((column) => (facts.aggregatedColumns.includes(column) ? [] : column.column)),
  );
  return request.split(PUNCTUATION).flatMap((clause) => {
    const phrases: string[][] = [[]];
    const words = splitIntoSingularWords(clause);
    for (const [index, word] of words.entries()) {
      const stem = getStem(word);
      const phrase = phrases.at(-1) ?? [];
      const modifiesTable = tableStems.has(getStem(words[index + 1] ?? ""));
      const isOwnWord = termStems.has(stem) && (modifiesTable || !(valueStems.has(stem) || dimensionStems.has(stem)));
      if (isOwnWord || (phrase.length > 0 && tableStems.has(stem))) phrase.push(word);
      else phrases.push([]);
    }
    return phrases.flatMap((phrase) => (phrase.length > 0 ? phrase.join(" ") : []));
  });
}

/** The term is the request's only phrase, or the only one that the query echoes in an alias or an aggregated column. */
function selectTerm(phrases: string[], { analysis: { query, facts } }: EditableQuery): string | undefined {
  const aliases = collectSqlNodes(query).flatMap((node) => (node.kind === "select-item" ? (node.alias ?? []) : []));
  const echoedStems = toStems([...aliases, ...facts.aggregatedColumns.map(({ column }) => column)]);
  const [term, ...otherTerms] =
    phrases.length === 1 ? phrases : phrases.filter((phrase) => !toStems([phrase]).isDisjointFrom(echoedStems));
  return otherTerms.length === 0 ? term : undefined;
}

function readMetric({ analysis }: EditableQuery, unstated: ResolvedDecision[]): TermDefinition["metric"] {
  const listValues = (kind: string): string[] =>
    unstated.flatMap(({ decision }) => (decision.kind === kind ? (decision.value ?? []) : []));
  const [amount, ...otherAmounts] = listValues("measure");
  const [aggregate, ...otherAggregates] = collectSqlNodes(analysis.query).filter(
    (node) => node.kind === "call" && analysis.functions.getSemantics(node).kind === "aggregate",
  );
  const name = (["sum", "avg"] as const).find(
    (meaning) => aggregate?.kind === "call" && analysis.functions.hasMeaning(aggregate, meaning),
  );
  if (!amount || !name || otherAmounts.length + otherAggregates.length > 0) return undefined;
  return { aggregate: name, amount, conditions: listValues("filter") };
}

/** Implements `KnowledgeDomain.readTermDefinition`. */
export function readTermDefinition(
  analyzer: QueryAnalyzer,
  tables: TableDefinition[],
  request: string,
  program: string,
): TermDefinition | null {
  const query = new EditableQuery(analyzer, program);
  const { facts, schema } = query.analysis;
  const isMetric = facts.aggregatedColumns.length > 0 || facts.operations.includes("count");
  const phrases = isMetric && !hasQualifierWord(request) ? unique(extractPhrases(request, tables, query)) : [];
  const term = selectTerm(phrases, query);
  if (term === undefined) return null;

  const termWords = term.split(" ");
  const otherWords = new RequestWords(
    splitIntoSingularWords(request)
      .filter((word) => !termWords.includes(word))
      .join(" "),
  );
  const unstated = listDecisions(query, ["date-column", "measure", "filter", "time-zone"])
    .map((decision) => resolveDecision(analyzer, toPortableDecision(decision)))
    .filter((item) => item.decision.kind !== "filter" || item.isStateFilter)
    .filter((item) => !isDecisionAddressedByRequest(otherWords, item));
  const unstatedSubjects = new Set(unstated.map(({ decision }) => decision.subject));
  const parentNames = new Set(
    schema.foreignKeys.flatMap(({ child, parent }) =>
      child !== parent && facts.tables.includes(child.name) ? parent.name : [],
    ),
  );
  const isAmountNamed = facts.aggregatedColumns.some(({ column }) => otherWords.findName(column));
  const formatColumnId = ({ table, column }: BaseColumn): string => `${table}.${column}`;
  return {
    term,
    otherPhrases: phrases.filter((phrase) => phrase !== term).sort(),
    subject: facts.tables.filter((name) => !parentNames.has(name)).sort(),
    decisions: unstated.map(({ decision, isGeneral, valueSet }) => ({
      decision,
      isGeneral,
      values: valueSet?.values ?? [],
    })),
    amountColumns: isAmountNamed ? [] : facts.aggregatedColumns.map(formatColumnId).sort(),
    openColumns: facts.columns.map(formatColumnId).filter((id) => !unstatedSubjects.has(id)),
    metric: readMetric(query, unstated),
  };
}
