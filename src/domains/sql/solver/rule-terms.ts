// Inferred rules as terms, which both test a row and let the solver repair it.

import { getAt } from "../../../collections.js";
import type { DataRule, StatusRule } from "../catalog/definition.js";
import {
  type ColumnLayout,
  type ForeignKeyLayout,
  getColumnByName,
  type TableLayout,
} from "../execution/schema-layout.js";
import { SUM_TOLERANCE } from "../profiling/rules/number-rules.js";
import { formatDate, ISO_DATE_FORMAT } from "../types/date-formats.js";
import { type CellTerm, createApplicationTerm, type RowVariable, type Term } from "./terms.js";
import type { Value } from "./values.js";

/** A `follows` rule: in rows that `foreignKey` joins, the parent's `low` is at most the child's `high`. */
export interface JoinOrder {
  foreignKey: ForeignKeyLayout;
  low: ColumnLayout;
  high: ColumnLayout;
}

const ruleTermsCache = new WeakMap<RowVariable, { today: string; terms: Term[] }>();
const joinOrdersCache = new WeakMap<TableLayout, JoinOrder[]>();

/** Returns a term for each inferred rule that involves `row` alone. */
export function getRuleTerms(row: RowVariable, today: string): Term[] {
  const cached = ruleTermsCache.get(row);
  if (cached?.today === today) return cached.terms;
  const terms = row.table.table.rules.flatMap((rule) => buildRuleTerms(rule, row, today));
  ruleTermsCache.set(row, { today, terms });
  return terms;
}

/** Returns the `follows` rules in which `table` is the child or the parent. */
export function getJoinedDateOrderRules(table: TableLayout): JoinOrder[] {
  return joinOrdersCache.getOrInsertComputed(table, () =>
    [...new Set([...table.foreignKeys, ...table.incomingForeignKeys])].flatMap((foreignKey) => {
      const { child, parent, columns } = foreignKey;
      return child.table.rules.flatMap((rule) =>
        rule.kind === "follows" && rule.parent === parent.table.name && rule.via === columns[0]?.column.name
          ? { foreignKey, low: getColumnByName(parent, rule.parentColumn), high: getColumnByName(child, rule.column) }
          : [],
      );
    }),
  );
}

/** Returns a term that is true unless `lowValue`, of the column `low`, exceeds `highValue`, of the column `high`. */
export function buildColumnOrderTerm(
  { low, high }: Pick<JoinOrder, "low" | "high">,
  lowValue: Term | Value,
  highValue: Term | Value,
): Term {
  if (low.column.holds === "number")
    return treatNullTermAsTrue(createApplicationTerm("<=", createApplicationTerm("+", lowValue, 0), highValue));
  const comparesDays = high.column.dateFormat === ISO_DATE_FORMAT && low.column.dateFormat !== ISO_DATE_FORMAT;
  const lowTerm = comparesDays ? createApplicationTerm("substring", lowValue, 1, ISO_DATE_FORMAT.length) : lowValue;
  return treatNullTermAsTrue(createApplicationTerm("<=", lowTerm, highValue));
}

/** A CHECK or a rule is violated only if it is false. */
export function treatNullTermAsTrue(term: Term): Term {
  return createApplicationTerm("or", term, createApplicationTerm("is", term, null));
}

function buildRuleTerms(rule: DataRule, row: RowVariable, today: string): Term[] {
  const getCell = (name: string): CellTerm => getAt(row.cells, getColumnByName(row.table, name).index);
  switch (rule.kind) {
    case "ordered": {
      const [low, high] = [getCell(rule.low), getCell(rule.high)];
      return [buildColumnOrderTerm({ low: low.columnLayout, high: high.columnLayout }, low, high)];
    }
    case "range": {
      const lowerBound = createApplicationTerm(">=", getCell(rule.column), rule.min);
      const upperBounds = rule.max === undefined ? [] : [createApplicationTerm("<=", getCell(rule.column), rule.max)];
      return [lowerBound, ...upperBounds].map(treatNullTermAsTrue);
    }
    case "past": {
      const cell = getCell(rule.column);
      const now = formatDate(new Date(`${today}T12:00Z`), cell.columnLayout.column.dateFormat ?? ISO_DATE_FORMAT);
      return [treatNullTermAsTrue(createApplicationTerm("<=", cell, now))];
    }
    case "sum": {
      const addCells = (names: string[]): Term =>
        names.map<Term>(getCell).reduce((sum, cell) => createApplicationTerm("+", sum, cell));
      const difference = createApplicationTerm("-", addCells([rule.total, ...rule.subtracted]), addCells(rule.added));
      const isExact = createApplicationTerm("=", difference, 0);
      const isClose = createApplicationTerm("<=", createApplicationTerm("abs", difference), SUM_TOLERANCE);
      return [createApplicationTerm("or", isExact, treatNullTermAsTrue(isClose))];
    }
    case "status":
      return [buildStatusRuleTerm(rule, getCell(rule.column), getCell(rule.status))];
    default:
      return [];
  }
}

function buildStatusRuleTerm({ state, values }: StatusRule, cell: CellTerm, status: CellTerm): Term {
  const { storedAs, choices, stored = choices } = status.columnLayout.column;
  const foldedStatus = storedAs === "text" ? createApplicationTerm("foldCase", status) : status;
  const buildEquality = (value: string): Term => {
    const spellings = stored?.filter((other) => String(other).toLowerCase() === value) ?? [];
    return spellings.length === 1
      ? createApplicationTerm("=", status, String(spellings[0]))
      : createApplicationTerm("=", foldedStatus, value);
  };
  const isListed = createApplicationTerm("or", ...values.map(buildEquality));
  const isBlank = createApplicationTerm("is", cell, null);
  const alternatives = {
    filled: [createApplicationTerm("not", isListed), createApplicationTerm("not", isBlank)],
    blank: [isListed, isBlank],
    zero: [isListed, isBlank, createApplicationTerm("=", cell, 0)],
  }[state];
  return createApplicationTerm("or", createApplicationTerm("is", status, null), ...alternatives);
}
