import { UserError } from "../../../../../errors.js";
import type { TableSchema } from "../../../catalog/catalog.js";
import type { SqlParser } from "../../../parser/grammar.js";
import { parseLabel } from "../../../parser/names.js";
import type { DeclaredView } from "../../../parser/view-definitions.js";
import { type DeclaredTable, parseAttributes, parseTableBody } from "./ddl-parser.js";
import { buildColumnSchema, type WarehouseDefinition } from "./warehouse-definition.js";

const CREATE_MODIFIERS = [
  "or",
  "replace",
  "alter",
  "local",
  "global",
  "temp",
  "temporary",
  "volatile",
  "transient",
  "secure",
  "materialized",
  "external",
  "hybrid",
  "iceberg",
  "dynamic",
];

/** The tables and views that the DDL statements of a script define. */
export class ScriptSchema {
  readonly views = new Map<string, DeclaredView>();
  readonly warnings: string[] = [];
  readonly #tables = new Map<string, DeclaredTable & { parts: string[] }>();
  /** The database and schema of unqualified names. */
  #namespace: string[] = [];

  constructor(private readonly definition: WarehouseDefinition) {}

  /** Applies a statement that is not an INSERT. One that defines nothing that queries read is skipped. */
  applyStatement(parser: SqlParser): void {
    if (parser.acceptWords("create")) this.#applyCreate(parser);
    else if (parser.acceptWords("alter", "table")) this.#applyAlter(parser);
    else if (parser.acceptWords("use")) this.#applyUse(parser);
    else if (parser.acceptWords("drop") && parser.acceptOneOf("table", "view")) {
      parser.acceptWords("if", "exists");
      const name = this.parseRelationName(parser);
      for (const relations of [this.#tables, this.views]) relations.delete(name);
    } else if (parser.acceptOneOf("update", "delete", "merge", "truncate", "copy"))
      throw new UserError("a script in this dialect can fill tables only with INSERT");
  }

  /** Returns the name by which the catalog knows a table: "schema.table", or "table" in the default schema. */
  parseRelationName(parser: SqlParser): string {
    return this.formatName(this.#qualify(this.definition.parseTableName(parser)));
  }

  listTables(): TableSchema[] {
    return [...this.#tables].map(([name, { parts, columns, foreignKeys, ...table }]) => ({
      ...table,
      name,
      sqlName: this.definition.formatTableName(parts),
      columns: columns.map((column) =>
        buildColumnSchema(this.definition, {
          ...column,
          notNull: column.notNull || table.primaryKey.includes(column.name),
        }),
      ),
      foreignKeys: foreignKeys.flatMap((key) => {
        const parentName = this.formatName([...parts.slice(0, -key.parent.length), ...key.parent]);
        const parentColumns =
          key.parentColumns.length > 0 ? key.parentColumns : this.#tables.get(parentName)?.primaryKey;
        return this.#tables.has(parentName) && parentColumns?.length === key.columns.length
          ? { ...key, parent: parentName, parentColumns }
          : [];
      }),
      ddl: [],
    }));
  }

  #qualify(parts: string[]): string[] {
    return [...this.#namespace.slice(0, Math.max(0, this.#namespace.length + 1 - parts.length)), ...parts];
  }

  formatName(parts: string[]): string {
    return parts.slice(parts.at(-2) === this.definition.syntax.defaultSchema ? -1 : -2).join(".");
  }

  #applyUse(parser: SqlParser): void {
    const kind = parser.acceptOneOf("schema", "database", "role", "warehouse");
    if (kind === "role" || kind === "warehouse") return;
    this.#useNamespace(this.definition.parseTableName(parser), kind === "schema");
  }

  #useNamespace(parts: string[], isSchema: boolean): void {
    if (parts.length > 1) this.#namespace = parts;
    else
      this.#namespace = isSchema
        ? [...this.#namespace.slice(0, -1), ...parts]
        : [...parts, this.definition.syntax.defaultSchema];
  }

  #applyCreate(parser: SqlParser): void {
    parser.index = parser.tokenList.skipWords(parser.index, CREATE_MODIFIERS);
    // Snowflake makes a new database or schema the current one, and GET_DDL relies on that.
    if (this.definition.syntax.defaultSchema !== "" && (parser.isAt("schema") || parser.isAt("database"))) {
      const isSchema = parser.readToken().word === "schema";
      parser.acceptWords("if", "not", "exists");
      this.#useNamespace(this.definition.parseTableName(parser), isSchema);
    }
    const kind = parser.acceptOneOf("table", "view");
    if (!kind || parser.isAt("function")) return;
    parser.acceptWords("if", "not", "exists");
    const parts = this.#qualify(this.definition.parseTableName(parser));
    const name = this.formatName(parts);
    const previousParts = this.#tables.get(name)?.parts;
    if (previousParts && previousParts.join() !== parts.join())
      throw new UserError(
        `${parts.join(".")} and ${previousParts.join(".")} differ only in their database. Make a source for each`,
      );
    if (kind === "view") {
      const columns = parser.isAt("(")
        ? parser.parseParenthesized(() => parser.parseList(() => parseViewColumn(parser)))
        : [];
      this.views.set(name, {
        name,
        schema: parts.at(-2) ?? this.definition.syntax.defaultSchema,
        columns,
        ddl: parser.sql,
      });
      return;
    }
    try {
      const table = parseTableBody(parser, this.definition.parseTableName);
      if (new Set(table.columns.map((column) => column.name.toLowerCase())).size < table.columns.length)
        throw new UserError("two of its columns differ only in letter case");
      // A computed column's value would not follow from its row.
      const unsupported = table.columns.find(({ generated, collation }) => generated || collation);
      if (unsupported)
        throw new UserError(`its column ${unsupported.name} is ${unsupported.generated ? "computed" : "collated"}`);
      this.#tables.set(name, { ...table, parts });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.warnings.push(`The table ${name} is left out: ${error.message}`.replace(/\.?$/, "."));
    }
  }

  #applyAlter(parser: SqlParser): void {
    parser.acceptWords("if", "exists");
    const table = this.#tables.get(this.parseRelationName(parser));
    if (!table || parser.isAt("set") || parser.isAt("cluster")) return;
    const isConstraint =
      parser.acceptWords("add") && ["constraint", "primary", "unique", "foreign"].includes(parser.peekWord());
    if (!isConstraint) throw new UserError("ALTER TABLE can only add a key. Export the current schema instead");
    parser.parseList(() => parseAttributes(parser, table, undefined, this.definition.parseTableName));
  }
}

function parseViewColumn(parser: SqlParser): string {
  const name = parseLabel(parser);
  parser.index = parser.tokenList.findNext(parser.index, ({ word }) => word === "," || word === ")");
  return name;
}
