import { getAt, unique } from "../../../collections.js";
import { capitalize } from "../../display-names.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SelectScope } from "../analysis/scope.js";
import type { QueryNode } from "../ast/nodes.js";
import { ExpressionDescriber } from "./expression-describer.js";
import { flattenParentFilters, hasFilteredSubquery, listRowFilters, type RowFilter } from "./filters.js";
import { formatPhrase, getPluralRowNoun, getSingularRowNoun, joinPhrases } from "./phrases.js";
import {
  describeFirstSortKey,
  describeGroupByKeys,
  describeLimit,
  describeOutputName,
  hasUndescribedClause,
  listEffectiveLeftJoins,
  listZoneConversions,
} from "./query-clauses.js";
import { findRowSourceTable, listSupplyingScopes } from "./row-sources.js";

/**
 * Returns one sentence that says what a query returns, such as "Total MRR of active and past-due subscriptions, leaving
 * out internal accounts." A condition that cannot be put into words is reported as "further conditions".
 */
export function describeQuery(analysis: QueryAnalysis): string {
  const zones = unique(listZoneConversions(analysis).map(({ zone }) => formatPhrase("label", "zone", { zone })));
  const phrase = describeQueryNode(analysis, new ExpressionDescriber(analysis), analysis.query);
  return `${capitalize([phrase, ...zones].join(", "))}.`;
}

function describeQueryNode(analysis: QueryAnalysis, describer: ExpressionDescriber, query: QueryNode): string {
  const armPhrases = query.arms.map((arm) => {
    if (arm.kind === "query") return describeQueryNode(analysis, describer, arm);
    const scope = analysis.names.scopes.find(({ select }) => select === arm);
    return scope ? describeSelectScope(analysis, describer, scope) : formatPhrase("sentence", "computed");
  });
  const rows = armPhrases.reduce((left, right, index) =>
    formatPhrase("sentence", getAt(query.operators, index - 1).replace(" all", ""), { left, right }),
  );
  return [rows, describeFirstSortKey(analysis, describer, query), describeLimit(query)].filter(Boolean).join(", ");
}

function describeSelectScope(analysis: QueryAnalysis, describer: ExpressionDescriber, scope: SelectScope): string {
  const scopes = listSupplyingScopes(analysis, scope);
  const filters = flattenParentFilters(analysis, listRowFilters(analysis, describer, scope));
  const groups = describeGroupByKeys(analysis, describer, scope);
  const fields = scope.select.items.some(({ expression }) => expression.kind === "star")
    ? scope.select.items.map(({ expression }) => expression)
    : scope.fields;
  const descriptions = fields.map((field) => describer.describeValue(field));
  const aliases = fields.map((field, index) =>
    descriptions[index] === undefined ? describeOutputName(analysis, scope, field) : undefined,
  );
  const outputs = descriptions.map(
    (description, index) => description ?? aliases[index] ?? formatPhrase("sentence", "computed"),
  );
  const measures = outputs.filter((output) => !groups.includes(output));
  const table = findRowSourceTable(analysis, scope.ranges);
  // "Name of accounts", not "account name of accounts".
  const rowPrefix = new RegExp(`^${RegExp.escape(table ? `${getSingularRowNoun(table)} ` : "")}`);
  const values = joinPhrases((measures.length > 0 ? measures : outputs).map((value) => value.replace(rowPrefix, "")));
  const rows = describeFilteredRows(table, filters);
  // "Number of accounts" already names the rows.
  const isCountOfRows = values === formatPhrase("value", "count", { value: getPluralRowNoun(table) });
  const subject = isCountOfRows
    ? formatPhrase("value", "count", { value: rows.noun })
    : formatPhrase("sentence", measures.some((value) => aliases.includes(value)) ? "computedSubject" : "subject", {
        values,
        rows: rows.noun,
      });
  const grouping = measures.length > 0 && groups.length > 0 && { groups: joinPhrases(groups) };
  return [
    [table ? subject : values, grouping && formatPhrase("sentence", "grouping", grouping)].filter(Boolean).join(" "),
    ...rows.clauses,
    ...listEffectiveLeftJoins(analysis, scopes).map((join) => formatPhrase("sentence", "optional", join)),
    scope.select.distinct && formatPhrase("label", "distinct"),
    (hasUndescribedClause(scopes) ||
      rows.hasUndescribedFilter ||
      scope.select.items.some(({ expression }) => hasFilteredSubquery(analysis, expression))) &&
      formatPhrase("sentence", "further"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** Returns the rows of `table` as a noun with its adjectives, and the other `filters` as clauses that follow it. */
function describeFilteredRows(
  table: string | undefined,
  filters: RowFilter[],
): { noun: string; clauses: string[]; hasUndescribedFilter: boolean } {
  const adjectives: string[] = [];
  const clauses: string[] = [];
  const conditions: (string | undefined)[] = [];
  const excludedStates = new Map<string, string[]>();
  for (const filter of filters) {
    switch (filter.kind) {
      case "only": {
        const states = joinPhrases(filter.states);
        if (filter.column.table === table) adjectives.push(states);
        else clauses.push(formatPhrase("label", "only", { states, rows: getPluralRowNoun(filter.column.table) }));
        break;
      }
      case "excludes":
        excludedStates.getOrInsert(filter.column.table, []).push(...filter.states);
        break;
      case "condition":
        conditions.push(filter.clause);
        break;
      default:
        clauses.push(formatPhrase("sentence", filter.kind, { related: describeRelatedRows(filter) }));
    }
  }
  const describedConditions = conditions.filter((condition) => condition !== undefined);
  if (describedConditions.length > 0)
    clauses.push(formatPhrase("sentence", "condition", { conditions: joinPhrases(describedConditions) }));
  const exclusions = [...excludedStates].map(([name, states]) => `${joinPhrases(states)} ${getPluralRowNoun(name)}`);
  if (exclusions.length > 0) clauses.push(formatPhrase("sentence", "excludes", { rows: joinPhrases(exclusions) }));
  return {
    noun: [adjectives.join(", "), getPluralRowNoun(table)].join(" ").trim(),
    clauses,
    hasUndescribedFilter: conditions.includes(undefined),
  };
}

/** Describes the other side of a semi-join or an anti-join, such as "paid invoices". */
export function describeRelatedRows({ related, filters }: { related?: string; filters: RowFilter[] }): string {
  const { noun, clauses, hasUndescribedFilter } = describeFilteredRows(related, filters);
  const details = hasUndescribedFilter ? [...clauses, formatPhrase("sentence", "further")] : clauses;
  return details.length > 0 ? `${noun} (${details.join(", ")})` : noun;
}
