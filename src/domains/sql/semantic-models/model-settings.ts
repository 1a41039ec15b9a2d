// Turns what a model says about a source's tables into that source's settings.

import { unique } from "../../../collections.js";
import {
  type DataRule,
  getColumnId,
  isDeclaredUnique,
  type SqlDefinition,
  type TableDefinition,
} from "../catalog/definition.js";
import type { SourceSettings } from "../catalog/settings.js";
import { formatDataRule } from "../profiling/rule-text.js";
import { findByName, isSameKey, type ModelColumn, type ModelTable } from "./semantic-model.js";

type TableMatches = Map<ModelTable, TableDefinition>;

/** Returns undefined if `table` lacks one of `names`. */
function resolveColumns({ columns }: TableDefinition, names: string[]): string[] | undefined {
  const resolved = names.flatMap((name) => findByName(columns, name)?.name ?? []);
  return resolved.length === names.length ? resolved : undefined;
}

/** Omits what the schema declares. A rule, unlike a declaration, is checked on the data before a query is verified. */
function listDataRules(modelTable: ModelTable, table: TableDefinition, matches: TableMatches): DataRule[] {
  const uniqueRules = modelTable.uniqueKeys.flatMap((key): DataRule[] => {
    const [column, ...otherColumns] = resolveColumns(table, key) ?? [];
    return column && otherColumns.length === 0 && !isDeclaredUnique(table, column) ? [{ kind: "unique", column }] : [];
  });
  const filledRules = table.columns.flatMap(({ name, notNull }): DataRule[] =>
    !notNull && findByName(modelTable.columns, name)?.notNull ? [{ kind: "filled", column: name }] : [],
  );
  const referenceRules = modelTable.foreignKeys.flatMap((key): DataRule[] => {
    const parent = matches.get(key.parent);
    const [columns, parentColumns] = [
      resolveColumns(table, key.columns),
      parent && resolveColumns(parent, key.parentColumns),
    ];
    if (!parent || !columns || !parentColumns || table.foreignKeys.some((other) => isSameKey(other.columns, columns)))
      return [];
    return [{ kind: "reference", columns, parent: parent.name, parentColumns }];
  });
  return [...uniqueRules, ...filledRules, ...referenceRules];
}

function describeColumn({ description, acceptedValues }: ModelColumn): string {
  return [description ?? [], acceptedValues ? `One of: ${acceptedValues.join(", ")}.` : []].flat().join(" ");
}

/** Returns `settings` with the model's descriptions and keys. What the database or an owner says takes precedence. */
export function addModelTableSettings(
  settings: SourceSettings,
  matches: TableMatches,
  viewMatches: Map<ModelTable, SqlDefinition["views"][number]>,
): SourceSettings {
  const descriptions = [...matches, ...viewMatches].flatMap(([modelTable, relation]) =>
    modelTable.description && !relation.description ? [[relation.name, modelTable.description]] : [],
  );
  const addedRules: string[] = [];
  for (const [modelTable, table] of matches) {
    for (const column of table.columns.filter(({ description }) => !description)) {
      const modelColumn = findByName(modelTable.columns, column.name);
      const description =
        modelColumn && describeColumn(column.choices ? { ...modelColumn, acceptedValues: undefined } : modelColumn);
      if (description) descriptions.push([getColumnId(table, column), description]);
    }
    addedRules.push(...listDataRules(modelTable, table, matches).map((rule) => formatDataRule(table.name, rule)));
  }
  return {
    ...settings,
    descriptions: { ...Object.fromEntries(descriptions), ...settings.descriptions },
    addRules: unique([...settings.addRules, ...addedRules.filter((rule) => !settings.dropRules.includes(rule))]),
  };
}
