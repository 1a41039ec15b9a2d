import Sqlite, { type Database as Connection, type Statement } from "better-sqlite3";
import type { TableDefinition } from "../../../catalog/definition.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { Row } from "../../../execution/executor.js";
import { toBindValue, toCells } from "./cells.js";

/**
 * The source's tables with their original DDL, so that SQLite itself checks every constraint and computes generated
 * columns.
 */
export class ConstraintDatabase {
  readonly connection: Connection = new Sqlite(":memory:");
  readonly #statements = new Map<TableDefinition, { clear: Statement; insert: Statement }>();

  constructor() {
    this.connection.exec("PRAGMA foreign_keys = OFF; BEGIN");
  }

  /** Returns `rows` as `table` stores them, or null if it rejects any of them. */
  storeRows(table: TableDefinition, rows: readonly Row[]): Row[] | null {
    if (rows.length === 0) return [];
    const { clear, insert } = this.#statements.get(table) ?? this.#createTable(table);
    clear.run();
    try {
      return rows.map((row) => {
        const values = table.columns.flatMap((column, index) =>
          column.generated ? [] : toBindValue(row[index] ?? null, column),
        );
        return toCells(insert.get(values) as unknown[]);
      });
    } catch (error) {
      if (error instanceof Sqlite.SqliteError) return null;
      throw error;
    }
  }

  #createTable(table: TableDefinition): { clear: Statement; insert: Statement } {
    for (const statement of table.ddl) this.connection.exec(statement);
    const insertedColumns = table.columns
      .filter((column) => !column.generated)
      .map((column) => quoteSqlIdentifier(column.name));
    const returnedColumns = table.columns.map((column) => quoteSqlIdentifier(column.name));
    const insertSql = `INSERT OR ABORT INTO ${table.sqlName} (${insertedColumns}) VALUES (${insertedColumns.map(() => "?")}) RETURNING ${returnedColumns}`;
    const statements = {
      clear: this.connection.prepare(`DELETE FROM ${table.sqlName}`),
      insert: this.connection.prepare(insertSql).raw().safeIntegers(),
    };
    this.#statements.set(table, statements);
    return statements;
  }
}
