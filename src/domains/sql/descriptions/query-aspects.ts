import { getAt } from "../../../collections.js";
import { columnNameToDisplayWords, isEventPhrase } from "../../display-names.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { asOperationNode } from "../ast/traversal.js";
import { isKeyColumnName } from "../profiling/name-heuristics.js";
import { describeColumn, ExpressionDescriber } from "./expression-describer.js";
import { flattenParentFilters, listRowFilters, type RowFilter } from "./filters.js";
import { formatPhrase, getPluralRowNoun, joinPhrases } from "./phrases.js";
import {
  describeFirstSortKey,
  describeGroupByKeys,
  describeLimit,
  hasUndescribedClause,
  listEffectiveLeftJoins,
  listZoneConversions,
} from "./query-clauses.js";
import { describeRelatedRows } from "./query-description.js";
import {
  findBaseColumn,
  findRowSourceTable,
  findSelectScope,
  listSupplyingScopes,
  resolveDefiningExpression,
} from "./row-sources.js";

/** A phrase of the `label` section. Statements that differ only in `values[listName]` are joined into one. */
export interface Statement {
  key: string;
  values: Record<string, string>;
  listName?: string;
  /** Follows `values[listName]`, once for all joined statements that have the same. */
  noun?: string;
}

/** One thing that a query does, on which another query may differ. */
export interface QueryAspect {
  /** Equal for the aspects that answer one question, such as "which statuses count?". */
  topic: string;
  statement: Statement;
  /** What to say of a query that has no aspect on this topic. */
  absence: Statement;
  /** The edits that remove it from the query, if it is a filter or a time zone. */
  removal?: TextEdit[];
  /** Set for a condition: the column that it tests. */
  testedColumn?: string;
  /** Set for a grouping by a base column: its table. */
  groupedTable?: string;
}

const TRUE_CONDITION = "1 = 1";
const MINOR_ABSENCE_KEYS = ["outputAbsent", "columnAbsent", "orderAbsent"];
const RESTRICTION_ABSENCE_KEYS = ["conditionAbsent", "relatedAbsent", "limitAbsent"];
export const ORDER_TOPIC = "order";
/** The prefix of the topics of output columns, which sorts before all other topics. */
export const OUTPUT_TOPIC = "(output)";

export interface QueryAspects {
  byTopic: Map<string, QueryAspect[]>;
  /** The topics of all output columns, including those that have no aspect because the query groups by them. */
  outputTopics: Set<string>;
  /** The plural noun for the query's rows, if it has no filter and no limit. */
  unrestrictedRows?: string;
  /** Whether the query does nothing else. Only then is it known to lack an aspect. */
  isComplete: boolean;
}

/** Returns the aspects of a query that can be put into words. A compound has none. */
export function collectQueryAspects(analysis: QueryAnalysis): QueryAspects {
  const scope = findSelectScope(analysis, analysis.query);
  if (!scope) return { byTopic: new Map(), outputTopics: new Set(), isComplete: false };
  const describer = new ExpressionDescriber(analysis);
  const createAspect = (topic: string, key: string, values: Statement["values"], listName?: string): QueryAspect => ({
    topic,
    statement: { key, values, listName },
    absence: { key: `${key}Absent`, values, listName },
  });
  const createClauseAspects = (topic: string, phrase: string | undefined): QueryAspect[] =>
    phrase
      ? [{ topic, statement: { key: "clause", values: { phrase } }, absence: { key: `${topic}Absent`, values: {} } }]
      : [];
  const scopes = listSupplyingScopes(analysis, scope);
  const groupingScope = scopes.find(({ select }) => select.groupBy.length > 0);
  const groups = groupingScope ? describeGroupByKeys(analysis, describer, groupingScope) : [];
  const allValues = scope.fields.flatMap((field) => describer.describeValue(field) ?? []);
  const values = allValues.filter((value) => !groups.includes(value));
  const hidesGroups = groupingScope === scope && values.length === scope.fields.length && !groups.some(isKeyColumnName);
  // A running total or a share repeats the phrase of the column that it is computed from.
  const outputs = values.filter(
    (value) => !values.some((other) => other !== value && value.endsWith(` ${other}`) && other.includes(" ")),
  );
  const plainColumns = scope.fields
    .filter((field) => !("kind" in resolveDefiningExpression(analysis, field)))
    .map((field) => describer.describeValue(field));
  const filters = flattenParentFilters(analysis, listRowFilters(analysis, describer, scope));
  const aspects = [
    ...outputs.map((values) =>
      createAspect(toOutputTopic(values), plainColumns.includes(values) ? "column" : "output", { values }, "values"),
    ),
    ...filters.flatMap((filter) =>
      listFilterAspects(analysis, describer, filter).map((aspect) => ({
        ...aspect,
        removal: [createReplacementEdit(filter.node, TRUE_CONDITION)],
      })),
    ),
    ...listEffectiveLeftJoins(analysis, scopes).map((join) =>
      createAspect(`optional ${join.related}`, "optional", join),
    ),
    ...groups.map((group, index) => ({
      ...createAspect(`grouping ${group}`, "grouping", { groups: group.replace(/ ID$/, "") }, "groups"),
      groupedTable: findBaseColumn(analysis, groupingScope?.select.groupBy[index])?.table,
    })),
    ...(hidesGroups ? [createAspect("hidden groups", "hiddenGroups", { groups: joinPhrases(groups) })] : []),
    ...[...Map.groupBy(listZoneConversions(analysis), ({ zone }) => zone)].map(([zone, conversions]) => ({
      ...createAspect("zone", "zone", { zone }),
      removal: conversions.map(({ node, operand }) => createReplacementEdit(node, `(${analysis.getText(operand)})`)),
    })),
    ...(scope.select.distinct ? [createAspect("distinct", "distinct", {})] : []),
    ...createClauseAspects(ORDER_TOPIC, describeFirstSortKey(analysis, describer, analysis.query, outputs)),
    ...createClauseAspects("limit", describeLimit(analysis.query)),
  ];
  const isComplete =
    allValues.length === scope.fields.length &&
    filters.every((filter) => filter.kind !== "condition" || filter.clause) &&
    !hasUndescribedClause(scopes);
  const isUnrestricted = filters.length === 0 && !analysis.query.limit;
  return {
    byTopic: Map.groupBy(aspects, ({ topic }) => topic),
    outputTopics: new Set(allValues.map(toOutputTopic)),
    unrestrictedRows: isUnrestricted ? getPluralRowNoun(findRowSourceTable(analysis, scope.ranges)) : undefined,
    isComplete,
  };
}

function toOutputTopic(value: string): string {
  return `${OUTPUT_TOPIC} ${value}`;
}

function listFilterAspects(analysis: QueryAnalysis, describer: ExpressionDescriber, filter: RowFilter): QueryAspect[] {
  switch (filter.kind) {
    case "excludes":
      return filter.states.map((states) => {
        const statement = {
          key: "excludes",
          values: { states },
          listName: "states",
          noun: getPluralRowNoun(filter.column.table),
        };
        return {
          topic: `excludes ${statement.noun} ${states}`,
          statement,
          absence: { ...statement, key: "excludesAbsent" },
        };
      });
    case "only": {
      const [states, rows] = [joinPhrases(filter.states), getPluralRowNoun(filter.column.table)];
      const column = columnNameToDisplayWords(filter.column.column);
      const absenceKey = states === column ? "onlyFlagAbsent" : "onlyAbsent";
      return [
        {
          topic: `only ${rows} ${column}`,
          statement: { key: "only", values: { states, rows } },
          absence: { key: absenceKey, values: { rows, column } },
        },
      ];
    }
    case "condition": {
      const [input] = analysis.lineage.get(filter.node).inputs;
      if (!filter.clause) return [];
      const column = input && describeColumn(input);
      const subject = describeTestedValue(analysis, describer, filter.node) ?? column ?? filter.clause;
      // A range's two bounds are separate decisions. Topics are sorted, so the lower one is stated first.
      const operator = asOperationNode(filter.node, "<", "<=", ">", ">=")?.operator;
      const bound = operator ? (operator.startsWith(">") ? "lower" : "upper") : "";
      return [
        {
          topic: `condition ${column} ${bound}`,
          testedColumn: column,
          statement: { key: "condition", values: { condition: filter.clause }, listName: "condition" },
          absence: { key: "conditionAbsent", values: { subject }, listName: "subject" },
        },
      ];
    }
    default: {
      const values = { rows: getPluralRowNoun(filter.table), related: describeRelatedRows(filter) };
      return [
        {
          topic: `related ${filter.related}`,
          statement: { key: filter.kind, values },
          absence: { key: "relatedAbsent", values },
        },
      ];
    }
  }
}

/** Names the column or the aggregate that `condition` compares: "customer country", "when created". */
function describeTestedValue(
  analysis: QueryAnalysis,
  describer: ExpressionDescriber,
  condition: ExpressionNode,
): string | undefined {
  const [operand] = condition.kind === "operation" ? condition.operands : [];
  if (!operand || !(findBaseColumn(analysis, operand) || analysis.functions.hasAggregate(operand))) return undefined;
  const event = describer.describeValue(operand);
  return event && isEventPhrase(event) && describer.isDate(operand)
    ? formatPhrase("value", "eventTime", { event })
    : event;
}

/** Shortens the list of what a query lacks. One without any filter or limit is said to have "all orders". */
export function summarizeAbsences({ unrestrictedRows, byTopic }: QueryAspects, absences: Statement[]): Statement[] {
  // The output itself shows its columns and order. A query that is split by shipper is also split by company name.
  const isGrouped = byTopic.values().some(([aspect]) => aspect?.statement.key === "grouping");
  const isMinor = ({ key }: Statement): boolean =>
    MINOR_ABSENCE_KEYS.includes(key) || (isGrouped && key === "groupingAbsent");
  const kept = absences.every(isMinor) ? absences : absences.filter((absence) => !isMinor(absence));
  const otherAbsences = kept.filter(({ key }) => !RESTRICTION_ABSENCE_KEYS.includes(key));
  return unrestrictedRows && otherAbsences.length < kept.length
    ? [{ key: "unrestricted", values: { rows: unrestrictedRows } }, ...otherAbsences]
    : kept;
}

/** Formats `statements` as one phrase, such as "leaves out deleted and test accounts; first 3 only". */
export function formatAspectStatements(statements: Statement[]): string {
  const groups = Map.groupBy(statements, ({ key, values, listName }) =>
    JSON.stringify([key, { ...values, [listName ?? ""]: "" }]),
  );
  const phrases = groups.values().map((group) => {
    const { key, values, listName = "" } = getAt(group, 0);
    const items = [...Map.groupBy(group, ({ noun = "" }) => noun)].map(([noun, members]) =>
      `${joinPhrases(members.map((member) => member.values[listName] ?? ""))} ${noun}`.trim(),
    );
    const list = joinPhrases(items);
    return formatPhrase("label", key, { ...values, [listName]: list });
  });
  return phrases.toArray().join("; ");
}
