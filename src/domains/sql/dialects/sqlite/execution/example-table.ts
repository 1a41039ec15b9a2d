import type { Database as Connection, Statement } from "better-sqlite3";
import { getAt } from "../../../../../collections.js";
import type { ColumnDefinition, TableDefinition } from "../../../catalog/definition.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { Row } from "../../../execution/executor.js";
import { type BindValue, toBindValue } from "./cells.js";
import type { ConstraintDatabase } from "./constraint-database.js";

/** Holds one table of an example. It has no keys or indexes, so it is scanned in insertion order. */
export class SqliteExampleTable {
  readonly #connection: Connection;
  readonly #constraints: ConstraintDatabase;
  readonly #table: TableDefinition;
  /** Whether the table has constraints or generated columns that the search does not handle itself. */
  readonly #requiresValidation: boolean;
  #statements?: { upsert: Statement; deleteAfter: Statement };
  #inputRows: readonly Row[] = [];
  #loadedRows: readonly Row[] = [];

  constructor(connection: Connection, constraints: ConstraintDatabase, table: TableDefinition) {
    this.#connection = connection;
    this.#constraints = constraints;
    this.#table = table;
    this.#requiresValidation =
      table.checks.length > 0 ||
      table.ddl.length > 1 ||
      table.columns.some((column) => column.generated || column.collation);
    connection.exec(`CREATE TABLE ${table.sqlName} (${table.columns.map(formatColumnDefinition)})`);
  }

  /**
   * Whether `inputRows` changed since the last `load`, and the table either requires validation or is read by a query.
   */
  needsLoad(inputRows: readonly Row[], isRead: () => boolean): boolean {
    return (
      inputRows !== this.#inputRows &&
      inputRows.length + this.#inputRows.length > 0 &&
      (this.#requiresValidation || isRead())
    );
  }

  /**
   * Writes only the rows that differ from those already loaded. Returns false if the source's table would reject
   * `inputRows`.
   */
  load(inputRows: readonly Row[]): boolean {
    const rows = this.#requiresValidation ? this.#constraints.storeRows(this.#table, inputRows) : inputRows;
    if (!rows) return false;
    this.#statements ??= this.#prepareStatements();
    const { columns } = this.#table;
    for (let rowIndex = 0; rowIndex < rows.length; rowIndex++) {
      const row = getAt(rows, rowIndex);
      if (row === this.#loadedRows[rowIndex]) continue;
      const values: BindValue[] = [rowIndex + 1];
      for (let columnIndex = 0; columnIndex < columns.length; columnIndex++)
        values.push(toBindValue(getAt(row, columnIndex), getAt(columns, columnIndex)));
      this.#statements.upsert.run(...values);
    }
    if (rows.length < this.#loadedRows.length) this.#statements.deleteAfter.run(rows.length);
    this.#inputRows = inputRows;
    this.#loadedRows = rows;
    return true;
  }

  #prepareStatements(): { upsert: Statement; deleteAfter: Statement } {
    const { sqlName, columns } = this.#table;
    const columnNames = ["_rowid_", ...columns.map((column) => quoteSqlIdentifier(column.name))];
    return {
      upsert: this.#connection.prepare(
        `REPLACE INTO ${sqlName} (${columnNames}) VALUES (${columnNames.map(() => "?")})`,
      ),
      deleteAfter: this.#connection.prepare(`DELETE FROM ${sqlName} WHERE _rowid_ > ?`),
    };
  }
}

function formatColumnDefinition({ name, declaredType, collation }: ColumnDefinition): string {
  return [
    quoteSqlIdentifier(name),
    declaredType && quoteSqlIdentifier(declaredType),
    collation && `COLLATE ${quoteSqlIdentifier(collation)}`,
  ].join(" ");
}
