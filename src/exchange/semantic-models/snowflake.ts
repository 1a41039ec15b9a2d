import { applyTextEdits } from "../../domains/sql/ast/text-edits.js";
import { type ColumnDefinition, getForeignKeys, type TableDefinition } from "../../domains/sql/catalog/definition.js";
import { findByName } from "../../domains/sql/semantic-models/semantic-model.js";
import { buildTableReplacementEdits } from "../../domains/sql/semantic-models/table-references.js";
import {
  createIdentifierGenerator,
  type ExportSource,
  findRelation,
  formatYaml,
  type Relation,
} from "./export-source.js";

const DATA_TYPES: Partial<Record<ColumnDefinition["type"], string>> = {
  integer: "NUMBER",
  real: "FLOAT",
  boolean: "BOOLEAN",
  date: "DATE",
  time: "TIME",
  timestamp: "TIMESTAMP",
  json: "VARIANT",
  blob: "BINARY",
};

function getFieldListName({ type, holds }: ColumnDefinition): string {
  if (type === "date" || type === "timestamp") return "time_dimensions";
  return holds === "number" && (type === "integer" || type === "real") ? "facts" : "dimensions";
}

function buildFieldLists({ syntax }: ExportSource, { columns, primaryKey }: TableDefinition): object {
  const fieldLists = [...Map.groupBy(columns, getFieldListName)].map(([listName, members]) => [
    listName,
    members.map(({ name, type, description }) => ({
      name,
      expr: syntax.quoteIdentifier(name),
      data_type: DATA_TYPES[type] ?? "VARCHAR",
      description,
    })),
  ]);
  return { ...(primaryKey.length > 0 && { primary_key: { columns: primaryKey } }), ...Object.fromEntries(fieldLists) };
}

function buildLogicalTable(source: ExportSource, { name, logicalName, description, path }: Relation): object {
  const { definition, syntax } = source;
  const table = findByName(definition.tables, name);
  const viewFields = findByName(definition.views, name)?.columns.map((column) => ({
    name: column,
    expr: syntax.quoteIdentifier(column),
    data_type: "VARCHAR",
  }));
  return {
    name: logicalName,
    description,
    base_table: path,
    ...(table ? buildFieldLists(source, table) : { dimensions: viewFields }),
  };
}

/** Formats a Cortex Analyst semantic model, whose logical columns have the names of the physical ones. */
export function formatSnowflakeModel(source: ExportSource): string {
  const { name, description, definition, syntax, relations, pairs, conventions } = source;
  const generateName = createIdentifierGenerator();
  const getLogicalName = (tableName: string): string | undefined => findByName(relations, tableName)?.logicalName;
  const relationships = definition.tables.flatMap((table) =>
    getForeignKeys(table)
      // Snowflake refuses a relationship of a table with itself.
      .filter(({ parent }) => parent !== table.name)
      .map(({ columns, parent, parentColumns }) => ({
        name: generateName(`${table.name} to ${parent}`),
        left_table: getLogicalName(table.name),
        right_table: getLogicalName(parent),
        relationship_columns: columns.map((column, index) => ({
          left_column: column,
          right_column: parentColumns[index],
        })),
        join_type: "left_outer",
        relationship_type: "many_to_one",
      })),
  );
  const verifiedQueries = pairs.map(({ id, text, sql }) => {
    const edits = buildTableReplacementEdits(syntax, sql, (table) => {
      const relation = findRelation(source, table);
      return relation && `__${relation.logicalName}`;
    });
    return { name: id, question: text, sql: applyTextEdits(sql, edits) };
  });
  return formatYaml({
    name,
    description,
    tables: relations.map((relation) => buildLogicalTable(source, relation)),
    relationships,
    verified_queries: verifiedQueries,
    custom_instructions: conventions.join("\n") || undefined,
  });
}
