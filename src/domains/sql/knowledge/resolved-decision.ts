import { unique } from "../../../collections.js";
import type { ConventionContent, PortableDecision } from "../../knowledge.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { asOperationNode } from "../ast/traversal.js";
import { type ColumnDefinition, getColumnId, type TableDefinition } from "../catalog/definition.js";
import { getUsualStateValue } from "../decisions/alternatives/state-filters.js";
import { type Decision, getDecisionKey, getDecisionTopic } from "../decisions/decision.js";
import {
  formatFlagEqualityCondition,
  parseValueSetCondition,
  type ValueSet,
} from "../decisions/kinds/value-conditions.js";
import { formatPortableColumn, PortableSql } from "../decisions/portable-sql.js";
import { isCodedCategory } from "../profiling/column-profile.js";
import { getAssumedHiddenColumnValue } from "../questions/usual-values.js";

/** A decision with the parts of the source that it reads. */
export interface ResolvedDecision {
  decision: PortableDecision;
  /** Undefined if it reads no table, or one that the source no longer has. */
  table?: TableDefinition;
  columns: ColumnDefinition[];
  valueSet?: ValueSet;
  /** True for a filter on states: categories, a flag or NULL. A threshold or a period belongs to its request. */
  isStateFilter: boolean;
  isGeneral: boolean;
}

export function toPortableDecision(decision: Decision): PortableDecision {
  return { ...decision, topic: getDecisionTopic(decision), key: getDecisionKey(decision) };
}

export function resolveDecision(
  { dialect: { syntax }, schema }: QueryAnalyzer,
  decision: PortableDecision,
): ResolvedDecision {
  const { kind, value } = decision;
  if (value === null || kind === "time-zone" || kind === "ties")
    return { decision, columns: [], isStateFilter: false, isGeneral: true };
  const references = new PortableSql({ syntax, schema }, value).columns;
  const table = references[0]?.table;
  const columns = unique(references.flatMap(({ name }) => table?.columns.find((other) => other.name === name) ?? []));
  const [column] = columns;
  if (kind !== "filter" || !table || !column)
    return { decision, table, columns, isStateFilter: false, isGeneral: false };
  const condition = syntax.parseExpression(value);
  const valueSet = column.holds === "date" ? undefined : parseValueSetCondition(condition);
  // An unfamiliar date may end a membership, which says nothing about that member's past rows in other tables.
  const usualValue = column.holds === "date" ? getAssumedHiddenColumnValue(column) : getUsualStateValue(column);
  const reference = formatPortableColumn(syntax, table, column.name);
  const isUsualState = usualValue !== undefined && value === formatFlagEqualityCondition(syntax, reference, usualValue);
  const isStateFilter =
    !!valueSet ||
    column.holds === "flag" ||
    isCodedCategory(column) ||
    !!asOperationNode(condition, "is null", "is not null");
  return { decision, table, columns, valueSet, isStateFilter, isGeneral: isUsualState || !!valueSet?.isExcluded };
}

export function toConventionContent({ decision, table, columns, isGeneral }: ResolvedDecision): ConventionContent {
  return { decision, columns: table ? columns.map((column) => getColumnId(table, column)) : [], isGeneral };
}
