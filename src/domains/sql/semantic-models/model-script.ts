// Writes a model's tables as a script, so that every dialect can read them as a source without rows.

import { unique } from "../../../collections.js";
import { formatStringLiteral } from "../ast/syntax.js";
import type { SqlDialect, SqlTypes } from "../dialect.js";
import { isDateName, isKeyColumnName, toNamePhrase } from "../profiling/name-heuristics.js";
import { sortParentsFirst } from "../table-order.js";
import { isInstantType } from "../types/instant-types.js";
import {
  getOrAddColumn,
  isSameKey,
  isSameName,
  type ModelColumn,
  type ModelTable,
  type SemanticModel,
} from "./semantic-model.js";

/** Each type's spellings. A script has the first that its dialect knows. */
const TYPE_SPELLINGS = {
  integer: ["bigint", "int8", "int64"],
  decimal: ["numeric(28, 9)", "decimal(28, 9)"],
  float: ["double", "float8", "float64"],
  boolean: ["boolean", "bool"],
  date: ["date"],
  time: ["time"],
  instant: ["timestamptz", "timestamp_tz", "timestamp"],
  timestamp: ["datetime", "timestamp"],
  json: ["jsonb", "json", "variant"],
  text: ["varchar(255)", "string"],
};
type PortableType = keyof typeof TYPE_SPELLINGS;

/** The first match applies. */
const DATA_TYPE_PATTERNS: [PortableType, RegExp][] = [
  ["json", /json|variant|object|array|struct|\[\]/],
  ["integer", /^(tiny|small|medium|big|huge)?(int|serial)(eger|\d*)\b|^(number|numeric|decimal) ?\(\d+(, ?0)?\)/],
  ["decimal", /numeric|number|decimal|money/],
  ["float", /float|double|real/],
  ["boolean", /bool/],
  ["timestamp", /timestamp|datetime/],
  ["date", /^date/],
  ["time", /^time/],
];
const QUANTITY_NAME = /\b(amount|total|price|cost|value|revenue|quantity|qty|count|number of|num|rate|balance|cent)\b/;

function guessColumnType({ name, acceptedValues }: ModelColumn, description = ""): PortableType {
  const phrase = toNamePhrase(name);
  const valueType = typeof acceptedValues?.[0];
  if (acceptedValues) return valueType === "number" ? "decimal" : valueType === "boolean" ? "boolean" : "text";
  if (isKeyColumnName(name)) return "integer";
  if (/^(is|has) /.test(phrase)) return "boolean";
  if (isDateName(name) || /^date\b/i.test(description)) return phrase.endsWith(" at") ? "timestamp" : "date";
  return QUANTITY_NAME.test(phrase) ? "decimal" : "text";
}

function getColumnType(types: SqlTypes, column: ModelColumn): PortableType {
  const dataType = column.dataType?.toLowerCase();
  if (dataType === undefined) return guessColumnType(column, column.description);
  // Snowflake's models call every number "number".
  if (dataType === "number" && isKeyColumnName(column.name)) return "integer";
  const type = DATA_TYPE_PATTERNS.find(([, pattern]) => pattern.test(dataType))?.[0] ?? "text";
  return type === "timestamp" && isInstantType(types, dataType) ? "instant" : type;
}

class ModelScriptWriter {
  constructor(
    private readonly dialect: SqlDialect,
    private readonly tables: ModelTable[],
  ) {}

  formatScript(): string {
    const schemas = unique(this.tables.flatMap((table) => this.#getSchema(table) ?? []));
    return [
      ...schemas
        .filter((schema) => !isSameName(schema, this.dialect.syntax.defaultSchema))
        .map((schema) => `CREATE SCHEMA ${this.#formatNames([schema])};`),
      ...this.tables.map((table) => this.#formatTable(table)),
    ].join("\n");
  }

  /** The default schema is named too, because in some dialects CREATE SCHEMA changes the current one. */
  #getSchema({ schema }: ModelTable): string | undefined {
    return this.dialect.capabilities.hasSchemas ? schema : undefined;
  }

  #formatNames(names: string[], separator = ", "): string {
    return names.map((name) => this.dialect.syntax.quoteIdentifier(name)).join(separator);
  }

  #formatTableName(table: ModelTable): string {
    return this.#formatNames([this.#getSchema(table) ?? [], table.name].flat(), ".");
  }

  #formatColumn(table: ModelTable, column: ModelColumn): string {
    const { name, notNull, acceptedValues } = column;
    const foreignKey = table.foreignKeys.find(({ columns }) => columns.includes(name));
    // A foreign key needs the type of the column that it references.
    const typedColumn = foreignKey
      ? getOrAddColumn(foreignKey.parent, foreignKey.parentColumns[foreignKey.columns.indexOf(name)] ?? name)
      : column;
    const type = getColumnType(this.dialect.types, typedColumn);
    const spellings = TYPE_SPELLINGS[type];
    const typeName = spellings.find((spelling) => this.dialect.types.getColumnType(spelling.split("(")[0] ?? ""));
    const values = acceptedValues?.map((value) =>
      typeof value === "string" || type === "text" ? formatStringLiteral(this.dialect.syntax, `${value}`) : value,
    );
    return [
      this.#formatNames([name]),
      typeName ?? spellings[0],
      notNull ? "NOT NULL" : [],
      values ? `CHECK (${this.#formatNames([name])} IN (${values.join(", ")}))` : [],
    ]
      .flat()
      .join(" ");
  }

  #formatTable(table: ModelTable): string {
    const definitions = [
      ...table.columns.map((column) => this.#formatColumn(table, column)),
      ...table.uniqueKeys.map(
        (key, index) => `${index === 0 && table.hasPrimaryKey ? "PRIMARY KEY" : "UNIQUE"} (${this.#formatNames(key)})`,
      ),
      ...table.foreignKeys.map(
        ({ columns, parent, parentColumns }) =>
          `FOREIGN KEY (${this.#formatNames(columns)}) REFERENCES ${this.#formatTableName(parent)} (${this.#formatNames(parentColumns)})`,
      ),
    ];
    return `CREATE TABLE ${this.#formatTableName(table)} (\n  ${definitions.join(",\n  ")}\n);`;
  }
}

/** Adds to the warnings of `model` what the script assumes or leaves out. */
export function formatModelScript(dialect: SqlDialect, model: SemanticModel): string {
  const warn = (items: string[], warning: string): void => {
    if (items.length > 0)
      model.warnings.push(
        `${warning}: ${items.slice(0, 10).join(", ")}${items.length > 10 ? ` and ${items.length - 10} more` : ""}.`,
      );
  };
  const assumedKeys = model.tables
    .flatMap(({ foreignKeys }) => foreignKeys)
    .flatMap(({ parent, parentColumns }) => {
      if (parent.uniqueKeys.some((key) => isSameKey(key, parentColumns))) return [];
      parent.uniqueKeys.push(parentColumns);
      return `${parent.name}.${parentColumns.join(" + ")}`;
    });
  warn(assumedKeys, "Taken to be unique, because a relationship refers to them");
  const listTableNames = (predicate: (table: ModelTable) => boolean): string[] =>
    model.tables.filter(predicate).map(({ name }) => name);
  warn(
    listTableNames(({ columns }) => columns.length === 0),
    "Left out, because the file lists none of their columns",
  );
  warn(
    listTableNames(({ columns }) => columns.some(({ dataType }) => dataType === undefined)),
    "Column types were guessed from names, because the file has none (in dbt, `dbt docs generate` adds them), in",
  );
  const tables = sortParentsFirst(model.tables).filter(({ columns }) => columns.length > 0);
  return new ModelScriptWriter(dialect, tables).formatScript();
}
