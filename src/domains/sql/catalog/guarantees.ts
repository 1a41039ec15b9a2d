import { hashText } from "../../../hash.js";
import { getViewFingerprint } from "../synthetic-data/private-literals.js";
import {
  type ColumnDefinition,
  getColumnId,
  maskRuleValues,
  type SqlDefinition,
  type TableDefinition,
} from "./definition.js";

/**
 * Returns, for each table, column and view, hashes of the schema facts that a verified query may depend on. The query
 * keeps its meaning as long as the source loses none of them.
 */
export function computeSchemaGuaranteeHashes({ dialect, tables, views }: SqlDefinition): Record<string, number[]> {
  const entries = tables.flatMap((table): [string, unknown[]][] => [
    [table.name, [dialect, ...getTableSchemaFacts(table)]],
    ...table.columns.map((column): [string, unknown[]] => [
      getColumnId(table, column),
      getColumnSchemaFacts(table, column),
    ]),
  ]);
  return Object.fromEntries([
    ...entries.map(([objectName, facts]) => [objectName, facts.map((fact) => hashText(JSON.stringify(fact)))]),
    ...views.map((view) => [view.name, [getViewFingerprint(view)]]),
  ]);
}

function getTableSchemaFacts({ primaryKey, uniques, foreignKeys, checks }: TableDefinition): unknown[] {
  return [...[primaryKey, ...uniques].filter((key) => key.length > 0), ...foreignKeys, ...checks];
}

function getColumnSchemaFacts({ rules }: TableDefinition, column: ColumnDefinition): unknown[] {
  const { name, type, array, collation, generated, storedAs, dateFormat, choices, notNull } = column;
  return [
    [type, Boolean(array), collation, Boolean(generated), storedAs, dateFormat, choices],
    ...(notNull ? ["not null"] : []),
    ...rules.filter((rule) => Object.values(rule).flat().includes(name)).map(maskRuleValues),
  ];
}
