import { getAt } from "../../../collections.js";
import { columnNameToDisplayWords } from "../../display-names.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { getFirstSelect } from "../ast/traversal.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { ExpressionDescriber } from "./expression-describer.js";
import { formatPhrase } from "./phrases.js";
import { findBaseColumn } from "./row-sources.js";

/** Aliases that say less than a description does. */
const VAGUE_ALIAS = /^(?:.{1,2}|cnt|num|val|value|res|result|total)$/i;
const MAX_DESCRIPTION_LENGTH = 28;

/** Returns the words of the name that a query gives to an output, unless it says nothing. */
export function describeAlias(alias: string | undefined): string | undefined {
  return alias && /^[\p{L}\d_ ]+$/u.test(alias) && !VAGUE_ALIAS.test(alias)
    ? columnNameToDisplayWords(alias)
    : undefined;
}

/** Returns headers for a query's output columns that are readable without knowing SQL. */
export function buildOutputHeaders(analysis: QueryAnalysis, columnNames: string[]): string[] {
  const fallback = formatPhrase("words", "result");
  const items = getFirstSelect(analysis.query)?.items ?? [];
  const hasExplicitColumns =
    items.length === columnNames.length && items.every((item) => item.expression.kind !== "star");
  if (!hasExplicitColumns)
    return columnNames.map((name) => (name.includes("(") || name.includes("*") ? fallback : name));
  const describer = new ExpressionDescriber(analysis);
  return items.map(({ alias, expression }) => {
    const name = alias ?? (expression.kind === "column" ? expression.name : undefined);
    if (name && (!VAGUE_ALIAS.test(name) || findBaseColumn(analysis, expression))) return name;
    if (analysis.functions.hasMeaning(expression, "count")) return formatPhrase("words", "count");
    const description = describer.describeValue(expression);
    return description && description.length <= MAX_DESCRIPTION_LENGTH ? description : (name ?? fallback);
  });
}

/**
 * Returns the headers for the outputs of `programs`. Columns get the first one's header if they compute the same thing,
 * or if they are aliased measures of one kind in the same position: an alias says what the request asked for.
 * Columns that would all be "Result" take the headers of an equally wide output, or else numbers.
 */
export function buildSharedHeaders(programs: CompiledProgram[]): string[][] {
  const headersByKey = new Map<string, string>();
  const genericHeaders = [formatPhrase("words", "result"), formatPhrase("words", "count")];
  const headers = programs.map(({ analysis, query, facts }) => {
    const describer = new ExpressionDescriber(analysis);
    const fields = analysis.names.getOutputFields(analysis.query);
    const descriptions = fields.map((field) => describer.describeValue(field));
    const aggregates = facts.operations.filter((name) => ["count", "sum", "avg", "min", "max"].includes(name)).sort();
    const items = getFirstSelect(analysis.query)?.items ?? [];
    return buildOutputHeaders(analysis, query.columns).map((header, index) => {
      const description = descriptions[index];
      const isUnique = description && descriptions.indexOf(description) === descriptions.lastIndexOf(description);
      const isAliasedMeasure = items[index]?.alias && analysis.functions.hasAggregate(items[index].expression);
      const keys = [isUnique && description, isAliasedMeasure && `${index}/${fields.length} ${aggregates}`].filter(
        (key) => typeof key === "string" && key !== "",
      ) as string[];
      const sharedHeader = keys.map((key) => headersByKey.get(key)).find(Boolean) ?? header;
      for (const key of keys) headersByKey.getOrInsert(key, sharedHeader);
      return sharedHeader;
    });
  });
  return headers.map((own) => {
    const isAmbiguous = (header: string): boolean =>
      genericHeaders.includes(header) && own.indexOf(header) !== own.lastIndexOf(header);
    return own.map((header, index) => {
      if (!isAmbiguous(header)) return header;
      const named = headers.find(
        (other) => other.length === own.length && !genericHeaders.includes(getAt(other, index)),
      );
      return named?.[index] ?? formatPhrase("words", "numbered", { header, number: `${index + 1}` });
    });
  });
}
