import { unique } from "../../../collections.js";
import type { ColumnDefinition } from "../catalog/definition.js";
import { isShortPrintableText } from "../synthetic-data/copied-values.js";
import { type CheckContext, type ClaimChecker, getColumnDefinitionByName, quoteColumn } from "./claim-checker.js";
import type { ClaimOf } from "./claims.js";
import { MAX_ROWS } from "./data-reader.js";

/** With more categories than this, no filter is mistaken for the complement of another, so a new one changes nothing. */
const MAX_CLOSED_CATEGORIES = 8;

export interface ValueCounts {
  /** The number of rows with each value other than NULL and "". */
  counts: Map<string, number>;
  /** False if the column has more values than these. */
  isComplete: boolean;
}

/** Reads the distinct values of a column, in rows that satisfy the SQL `condition`. They may be private. */
export async function countDistinctColumnValues(
  context: CheckContext,
  name: string,
  condition?: string,
): Promise<ValueCounts> {
  const column = quoteColumn(context, name);
  const { rows, cut } = await context.data.runQuery(
    `SELECT ${column}, count(*) FROM ${context.table.sqlName} WHERE ${condition ?? `${column} IS NOT NULL`} ` +
      `GROUP BY ${column} LIMIT ${MAX_ROWS + 1}`,
  );
  const entries = rows.map(([value, count]): [string, number] => [String(value), Number(count)]);
  return { counts: new Map(entries.filter(([value]) => value !== "")), isComplete: !cut };
}

/** A boolean type has no third value, so its flags are not an assumption. */
function getAllowedValues({ choices, flags, storedAs }: ColumnDefinition): string[] | undefined {
  return (choices ?? (storedAs === "boolean" ? undefined : flags))?.map(String);
}

function formatNewValueFinding(table: string, column: string): string {
  return `${table}.${column} has a category that the examples did not have.`;
}

export const choicesChecker: ClaimChecker<ClaimOf<"choices">> = {
  list: ({ table, definition }) =>
    table.columns.flatMap((column) => {
      const values = column.choices || definition.hasData ? getAllowedValues(column) : undefined;
      return values ? { kind: "choices" as const, table: table.name, column: column.name, values } : [];
    }),
  isUsed: ({ column }, { evaluated }) => evaluated.has(column),
  describe: ({ table, column, values }) => `${table}.${column} is one of ${values.join(", ")}`,
  async check({ table, column, values }, context) {
    const { choices, array } = getColumnDefinitionByName(context.table, column);
    if (!choices && (array || !context.definition.hasData))
      return { finding: `${table}.${column} is no longer limited to its categories.`, remedy: { kind: "ask" } };
    const currentValues = choices?.map(String) ?? [...(await countDistinctColumnValues(context, column)).counts.keys()];
    if (currentValues.every((value) => values.includes(value))) return undefined;
    return {
      finding: formatNewValueFinding(table, column),
      remedy: { kind: "ask" },
      relax: (copy) => {
        const flagColumn = getColumnDefinitionByName(copy, column);
        if (!flagColumn.flags || flagColumn.choices) return;
        const holds = flagColumn.storedAs === "number" ? "number" : "category";
        Object.assign(flagColumn, {
          holds,
          flags: undefined,
          stored: undefined,
          rareValues: undefined,
          values: [],
          copied: false,
        });
      },
    };
  },
};

/** Examples of a private column have invented categories besides the query's own, so only a shared one is a closed set. */
export const categoriesChecker: ClaimChecker<ClaimOf<"categories">> = {
  list: ({ table }) =>
    table.columns.flatMap(({ name, holds, choices, stored = [] }) => {
      const count = stored.filter(Boolean).length;
      const isClosedSet = holds === "category" && !choices && count > 0 && count <= MAX_CLOSED_CATEGORIES;
      return isClosedSet ? { kind: "categories" as const, table: table.name, column: name, count } : [];
    }),
  isUsed: ({ column }, { filtered }) => filtered.has(column),
  describe: ({ table, column, count }) =>
    `${table}.${column} has at most ${count} ${count > 1 ? "categories" : "category"}`,
  async check({ table, column, count }, context) {
    const { stored } = getColumnDefinitionByName(context.table, column);
    const values = [...(await countDistinctColumnValues(context, column)).counts.keys()].filter(isShortPrintableText);
    const newValues = stored ? values.filter((value) => !stored.includes(value)) : [];
    if (values.length <= count && newValues.length === 0) return undefined;
    return {
      finding: formatNewValueFinding(table, column),
      remedy: { kind: "ask" },
      relax: (copy) => {
        const sharedColumn = getColumnDefinitionByName(copy, column);
        if (!sharedColumn.stored) return;
        const addedValues = newValues.slice(0, MAX_CLOSED_CATEGORIES);
        sharedColumn.stored = unique([...sharedColumn.stored, ...addedValues]);
        sharedColumn.values = unique([...sharedColumn.values, ...addedValues]);
      },
    };
  },
};
