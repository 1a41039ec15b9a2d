// Infers that a status goes with a filled, blank or zero column.

import { getAt, sumBy } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { ColumnDefinition, DataRule, StatusRule, TableDefinition } from "../../catalog/definition.js";
import type { DraftColumn } from "../draft-table.js";
import { splitIntoSingularWords, toNamePhrase } from "../name-heuristics.js";

type StatusColumn = Pick<ColumnDefinition, "name" | "description" | "choices" | "flags" | "shared">;

const STATUS_NAME = /\b(status|state|stage|outcome)$/;
const MAX_STATUS_COUNT = 12;
/** The largest probability that chance gives the pattern. Columns of other names are many, and seldom related. */
const MAX_CHANCE = { status: 0.01, other: 1e-6 };

/** Returns a status as a `StatusRule` lists it. */
export function normalizeStatus(cell: Cell): string {
  return String(typeof cell === "boolean" ? Number(cell) : cell).toLowerCase();
}

export function inferStatusRules(columns: DraftColumn[], foreignKeyColumns: Set<string>): StatusRule[] {
  const statuses = columns.filter(({ holds }) => holds === "category" || holds === "flag");
  const dependents = columns.filter(({ name, holds }) => !foreignKeyColumns.has(name) && holds !== "flag");
  return statuses.flatMap((status) => {
    const rowsByStatus = Map.groupBy(status.cells.keys(), (index) => normalizeStatus(getAt(status.cells, index)));
    rowsByStatus.delete(normalizeStatus(null));
    if (rowsByStatus.size > MAX_STATUS_COUNT) return [];
    return dependents.flatMap((column) => {
      if (column === status) return [];
      return rowsByStatus.size > 0
        ? inferStatusRulesFromSample(column, status, rowsByStatus)
        : inferStatusRulesFromNames(column, status);
    });
  });
}

function inferStatusRulesFromSample(
  column: DraftColumn,
  status: DraftColumn,
  rowsByStatus: Map<string, number[]>,
): StatusRule[] {
  const emptyState = column.holds === "number" && column.cells.includes(0) ? "zero" : "blank";
  if (emptyState === "blank" && !column.hasNulls) return [];
  const isSet = column.cells.map((cell) => cell !== null && (emptyState === "blank" || cell !== 0));
  const setFraction = sumBy(isSet, Number) / isSet.length;
  const groups = [...rowsByStatus].map(([value, rows]) => ({
    value,
    rowCount: rows.length,
    setCount: sumBy(rows, (index) => Number(isSet[index])),
  }));
  const maxChance = STATUS_NAME.test(toNamePhrase(status.name)) ? MAX_CHANCE.status : MAX_CHANCE.other;
  const eventWords = splitIntoSingularWords(column.name);

  /** `evidence` are the groups in which every row has an outcome whose overall frequency is `fraction`. */
  const createRule = (
    state: StatusRule["state"],
    listed: typeof groups,
    evidence: typeof groups,
    fraction: number,
  ): StatusRule[] => {
    if (listed.length === 0 || listed.length === groups.length) return [];
    const values = listed.map(({ value }) => value).sort();
    const isNamed = values.some((value) => eventWords.includes(value));
    return isNamed || fraction ** sumBy(evidence, ({ rowCount }) => rowCount) <= maxChance
      ? [{ kind: "status", column: column.name, state, status: status.name, values }]
      : [];
  };
  const neverSet = groups.filter(({ setCount }) => setCount === 0);
  const sometimesSet = groups.filter(({ setCount }) => setCount > 0);
  const alwaysSet = emptyState === "blank" ? groups.filter(({ setCount, rowCount }) => setCount === rowCount) : [];
  return [
    ...createRule(emptyState, sometimesSet, neverSet, 1 - setFraction),
    ...createRule("filled", alwaysSet, alwaysSet, setFraction),
  ];
}

/** A row with the status "shipped" has a `shipped_at`. The converse fails as soon as the row is "delivered". */
function inferStatusRulesFromNames(column: DraftColumn, status: DraftColumn): StatusRule[] {
  const [, event] = /^(\w+ed|paid|sent) (at|on|date)$/.exec(toNamePhrase(column.name)) ?? [];
  const isPossible = event && (status.choices?.map(normalizeStatus).includes(event) ?? true);
  return isPossible && column.hasNulls && STATUS_NAME.test(toNamePhrase(status.name))
    ? [{ kind: "status", column: column.name, state: "filled", status: status.name, values: [event] }]
    : [];
}

/** Removes from the rules of `table` each status that is neither shared nor written in the schema or in `addedRules`. */
export function removePrivateStatuses(
  table: Pick<TableDefinition, "rules"> & { columns: StatusColumn[] },
  addedRules: string[],
): DataRule[] {
  return table.rules.flatMap((rule): DataRule[] => {
    const status = rule.kind === "status" && table.columns.find(({ name }) => name === rule.status);
    if (!status || status.shared) return [rule];
    const publicText = [status.description, toNamePhrase(rule.column), ...addedRules].join(" ").toLowerCase();
    const declaredValues = (status.choices ?? status.flags ?? []).map(normalizeStatus);
    const values = rule.values.filter(
      (value) =>
        declaredValues.includes(value) || new RegExp(`(?<!\\w)${RegExp.escape(value)}(?!\\w)`).test(publicText),
    );
    // "Filled when" still holds for fewer statuses. "Blank unless" does not.
    return values.length >= (rule.state === "filled" ? 1 : rule.values.length) ? [{ ...rule, values }] : [];
  });
}
