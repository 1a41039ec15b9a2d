import { UserError } from "../../../../../errors.js";
import type { TableSchema } from "../../../catalog/catalog.js";
import type { SqlToken } from "../../../catalog/sql-tokenizer.js";
import { mysqlSyntax } from "../syntax/syntax.js";
import { DEFAULT_COLLATION } from "../types.js";
import { parseCollationOption } from "./column-parser.js";
import { isSameName, MysqlTable } from "./mysql-table.js";
import { formatTokens } from "./script-tokenizer.js";
import { TokenReader } from "./token-reader.js";

interface ViewDefinition {
  name: string;
  columns?: string[];
  sql: string;
}

/** The tables and views that a sequence of DDL statements defines, from a script or from SHOW CREATE. */
export class MysqlSchema {
  tables: MysqlTable[] = [];
  views: ViewDefinition[] = [];
  #tableCount = 0;
  #databaseCollation = DEFAULT_COLLATION;

  /** Ignores a statement that defines neither a table nor a view. */
  applyStatement(tokens: SqlToken[]): void {
    const reader = new TokenReader(tokens);
    if (reader.accept("CREATE TABLE")) this.#createTable(reader);
    else if (reader.accept("ALTER TABLE")) this.#alterTable(reader);
    else if (reader.accept("DROP TABLE|TABLES|VIEW IF? EXISTS?"))
      for (const item of reader.readRemainingList()) this.#dropRelation(item.readName());
    else if (reader.accept("RENAME TABLE"))
      for (const item of reader.readRemainingList()) this.#renameTable(this.getTable(item.readName()), item);
    else if (reader.accept("CREATE UNIQUE INDEX") || reader.accept("DROP INDEX")) {
      const name = reader.readName();
      reader.skipThrough("ON");
      const table = this.getTable(reader.readName());
      if (reader.startsWith("(")) table.addUniqueKey(reader, name);
      else table.dropConstraint(name, ["primary", "unique", "unique-expression"]);
    } else if (reader.accept("CREATE|ALTER DATABASE|SCHEMA")) {
      while (!reader.isAtEnd) {
        const collation = parseCollationOption(reader);
        if (collation) this.#databaseCollation = collation;
        else reader.readElement();
      }
    } else if (reader.accept("CREATE|ALTER")) {
      while (!reader.isAtEnd && !reader.startsWith("VIEW|TRIGGER|PROCEDURE|FUNCTION|EVENT|INDEX|TABLE|USER"))
        reader.readElement();
      if (reader.accept("VIEW")) this.#createView(reader);
    }
  }

  /** Prefers an exact match, since table names are case-sensitive on most servers. */
  findTable(name: string): MysqlTable | undefined {
    return (
      this.tables.find((table) => table.name === name) ?? this.tables.find((table) => isSameName(table.name, name))
    );
  }

  getTable(name: string): MysqlTable {
    const table = this.findTable(name);
    if (!table) throw new UserError(`The table ${name} has not been created.`);
    return table;
  }

  describeTable(table: MysqlTable): TableSchema {
    return table.toSchema(mysqlSyntax.quoteIdentifier(table.name), (name) => this.findTable(name));
  }

  #createTable(reader: TokenReader): void {
    const isOptional = reader.accept("IF NOT EXISTS");
    const name = reader.readName();
    const existing = this.findTable(name);
    if (existing && isOptional) return;
    if (existing) throw new UserError(`The table ${name} is created twice. A source is one database.`);
    if (!reader.startsWith("(")) throw new UserError(`The table ${name} does not list its columns.`);
    const table = new MysqlTable(this.#tableCount++, name, this.#databaseCollation);
    table.define(reader);
    this.tables.push(table);
  }

  #alterTable(reader: TokenReader): void {
    const table = this.getTable(reader.readName());
    for (const clause of reader.readRemainingList()) {
      if (!clause.startsWith("RENAME COLUMN|INDEX|KEY") && clause.accept("RENAME")) this.#renameTable(table, clause);
      else {
        const oldNames = new Map(table.columns.map(({ id, schema }) => [id, schema.name]));
        table.alter(clause);
        const renamed = table.columns.find(({ id, schema }) => (oldNames.get(id) ?? schema.name) !== schema.name);
        for (const key of renamed ? this.#getReferencingKeys(table) : [])
          key.parentColumns = key.parentColumns.map((name) =>
            renamed && isSameName(oldNames.get(renamed.id), name) ? renamed.schema.name : name,
          );
      }
    }
  }

  #renameTable(table: MysqlTable, reader: TokenReader): void {
    reader.accept("TO|AS");
    const name = reader.readName();
    for (const key of this.#getReferencingKeys(table)) key.parent = name;
    table.name = name;
  }

  #getReferencingKeys({ name }: MysqlTable): { parent: string; parentColumns: string[] }[] {
    return this.tables
      .flatMap(({ constraints }) => constraints)
      .flatMap((key) => (key.kind === "foreign" && isSameName(key.parent, name) ? key : []));
  }

  #dropRelation(name: string): void {
    this.tables = this.tables.filter((table) => table.name !== name);
    this.views = this.views.filter((view) => view.name !== name);
  }

  #createView(reader: TokenReader): void {
    const name = reader.readName();
    const columns = reader.startsWith("(") ? reader.readNameList() : undefined;
    reader.accept("AS");
    const tokens = reader.readRemainingTokens();
    const hasCheckOption = tokens.at(-2)?.upperCaseText === "CHECK";
    const end = hasCheckOption ? tokens.findLastIndex(({ upperCaseText }) => upperCaseText === "WITH") : undefined;
    this.#dropRelation(name);
    this.views.push({ name, columns, sql: formatTokens(tokens.slice(0, end)) });
  }
}
