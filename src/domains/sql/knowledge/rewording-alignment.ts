// Compares a request's proposals with the verified query of an earlier request that it may reword.

import type { AlignedProposal, PortableDecision } from "../../knowledge.js";
import { extractIntegers } from "../../number-extraction.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { getColumnId, getForeignKeys, type TableDefinition } from "../catalog/definition.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import { EditableQuery } from "../decisions/editable-query.js";
import { listDecisions } from "../decisions/query-decisions.js";
import { applyDecisions, createDecisionReader } from "./query-choices.js";
import { extractRequestTerms, hasQualifierWord, isDecisionAddressedByRequest } from "./request-reading.js";
import { type ResolvedDecision, resolveDecision, toPortableDecision } from "./resolved-decision.js";

/** Dates are compared by running the queries, since one period has many spellings. */
const DATE_DIGITS = /\d{4}-\d\d-\d\d|\b(?:19|20)\d\d\b|['’]\d\d\b|\bq[1-4]\b/gi;
/** "Include ties" asks for no exception to a convention. */
const TIE_PHRASE = /\binclud\w* (?:any |all )?ties\b/gi;

/** No small example tells "top 20" from "top 30", so the two requests must give the same numbers. */
export function canBeRewording(oldRequest: string, newRequest: string): boolean {
  const extractNumbers = (request: string): Set<number> => extractIntegers(request.replace(DATE_DIGITS, " "));
  return (
    ![oldRequest, newRequest].some((request) => hasQualifierWord(request.replace(TIE_PHRASE, " "))) &&
    extractNumbers(oldRequest).symmetricDifference(extractNumbers(newRequest)).size === 0
  );
}

/** Implements `KnowledgeDomain.alignProposals`. A returned program may still fail to prepare on the database. */
export function alignProposals(
  analyzer: QueryAnalyzer,
  tables: TableDefinition[],
  verified: { request: string; program: string },
  request: string,
  proposals: string[],
): AlignedProposal[] {
  const verifiedQuery = new EditableQuery(analyzer, verified.program);
  const queries = proposals.map((proposal) => new EditableQuery(analyzer, proposal));
  const readers = queries.map(createDecisionReader);
  const [oldWords, newWords] = [new RequestWords(verified.request), new RequestWords(request)];
  const oldTerms = extractRequestTerms(verified.request, tables);
  const sharesTerm = extractRequestTerms(request, tables).some((term) => oldTerms.includes(term));
  const isTransferable = (item: ResolvedDecision): boolean =>
    (item.decision.kind !== "filter" || item.isStateFilter) &&
    ![oldWords, newWords].some((words) => isDecisionAddressedByRequest(words, item)) &&
    // What only the old request's own term means says nothing about a request that lacks the term.
    (item.isGeneral || sharesTerm || readers.some((read) => read(item)?.key === item.decision.key));
  const transferable = listDecisions(verifiedQuery, ["ties", "date-column", "measure", "filter", "time-zone"])
    .map((decision) => resolveDecision(analyzer, toPortableDecision(decision)))
    .filter(isTransferable);
  const isNewlyRequested = (decision: PortableDecision): boolean => {
    const item = resolveDecision(analyzer, decision);
    return isDecisionAddressedByRequest(newWords, item) && !isDecisionAddressedByRequest(oldWords, item);
  };
  const keyColumnIds = listKeyColumnIds(tables);
  const listValueColumnIds = ({ analysis }: EditableQuery): Set<string> =>
    new Set(analysis.facts.columns.map(({ table, column }) => `${table}.${column}`)).difference(keyColumnIds);
  const verifiedColumnIds = listValueColumnIds(verifiedQuery);

  return queries.map((query) => {
    const readOwnDecision = createDecisionReader(query);
    const differences = transferable.flatMap((item) => {
      const own = readOwnDecision(item);
      const isKept = own && (own.key === item.decision.key || (own.value !== null && isNewlyRequested(own)));
      return isKept ? [] : { ...item, own };
    });
    const aligned = applyDecisions(
      query,
      differences.map(({ decision }) => decision),
    );
    return {
      program: aligned.sql,
      readsSameColumns: listValueColumnIds(aligned).symmetricDifference(verifiedColumnIds).size === 0,
      departures: differences.flatMap(({ own, isGeneral }) =>
        own ? { program: applyDecisions(verifiedQuery, [own]).sql, isGeneral } : [],
      ),
    };
  });
}

function listKeyColumnIds(tables: TableDefinition[]): Set<string> {
  return new Set(
    tables.flatMap((table) =>
      [...table.primaryKey, ...getForeignKeys(table).flatMap(({ columns }) => columns)].map((name) =>
        getColumnId(table, { name }),
      ),
    ),
  );
}
