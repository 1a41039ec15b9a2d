import { getAt } from "../../../../../collections.js";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import type { TableDefinition } from "../../../catalog/definition.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { Row } from "../../../execution/executor.js";
import { type PgliteSession, wire } from "./session.js";

/** Dead tuples slow down scans, but TRUNCATE invalidates the plan of every query on the table. */
const ROWS_BETWEEN_TRUNCATIONS = 1_500;
/** Starting an INSERT costs more than one of its rows. Each row count needs its own prepared statement. */
const MAX_ROWS_PER_INSERT = 8;
export const EXECUTE_MESSAGE: Uint8Array = wire.execute();

/** A pending change of one table's rows. */
export interface TableUpdate {
  /** The wire protocol messages that make the change. They return the ctid of each inserted row. */
  messages: Uint8Array[];
  /**
   * Records that `messages` have been committed, and takes its own ctids from `tupleIds`. Returns false if a row was
   * stored in free space on an earlier page, so that a scan would not return the rows in order.
   */
  confirm(tupleIds: IteratorObject<string>): boolean;
}

/** One table of a `PostgresExampleDatabase`, with the prepared statements that replace its rows. */
export class PostgresExampleTable {
  private rows: readonly Row[] = [];
  private rowsSinceTruncation = 0;
  /** Indexes of the columns that are not generated. */
  private readonly insertedColumnIndexes: number[];
  private readonly insertNamesByRowCount = new Map<number, string>();
  /** The ctid of each of `rows`. */
  private tupleIds: string[] = [];

  constructor(
    private readonly session: PgliteSession,
    private readonly table: TableDefinition,
    private readonly index: number,
  ) {
    this.insertedColumnIndexes = table.columns.flatMap((column, index) => (column.generated ? [] : index));
    try {
      session.executeReadWrite(...table.ddl);
    } catch (error) {
      throw new UserError(`Examples cannot hold the table ${table.name}: ${getErrorMessage(error)}.`);
    }
    session.prepare(`delete ${index}`, `DELETE FROM ${table.sqlName} WHERE ctid >= $1`);
  }

  /** Returns the update that rewrites the table from the first row that differs, or undefined if none does. */
  planUpdate(rows: readonly Row[]): TableUpdate | undefined {
    if (rows === this.rows) return undefined;
    if (this.rowsSinceTruncation > ROWS_BETWEEN_TRUNCATIONS) this.truncate();
    const changedIndex = rows.findIndex((row, index) => !areRowsEqual(row, this.rows[index]));
    if (changedIndex < 0 && rows.length === this.rows.length) return undefined;
    const keptCount = changedIndex < 0 ? rows.length : changedIndex;
    const messages = this.tupleIds
      .slice(keptCount, keptCount + 1)
      .flatMap((ctid) => [wire.bind({ statement: `delete ${this.index}`, values: [ctid] }), EXECUTE_MESSAGE]);
    for (let start = keptCount; start < rows.length; start += MAX_ROWS_PER_INSERT)
      messages.push(this.bindInsert(rows.slice(start, start + MAX_ROWS_PER_INSERT)), EXECUTE_MESSAGE);
    const insertedCount = rows.length - keptCount;
    this.rowsSinceTruncation += insertedCount;
    return {
      messages,
      confirm: (tupleIds) => {
        this.rows = rows;
        this.tupleIds = [...this.tupleIds.slice(0, keptCount), ...tupleIds.take(insertedCount)];
        const positions = this.tupleIds.map(parseTuplePosition);
        return positions.every((position, index) => index === 0 || position > getAt(positions, index - 1));
      },
    };
  }

  readRows(): Row[] {
    return this.rows.length === 0 ? [] : this.session.query(`SELECT * FROM ${this.table.sqlName}`).rows;
  }

  truncate(): void {
    this.session.executeReadWrite(`TRUNCATE ${this.table.sqlName}`);
    [this.rows, this.tupleIds, this.rowsSinceTruncation] = [[], [], 0];
    this.session.reclaimMemory();
  }

  private bindInsert(rows: Row[]): Uint8Array {
    return wire.bind({
      statement: this.insertNamesByRowCount.getOrInsertComputed(rows.length, () => this.prepareInsert(rows.length)),
      values: rows.flatMap((row) => this.insertedColumnIndexes.map((index) => row[index]?.toString() ?? null)),
    });
  }

  /** Returns the name of a new statement that inserts `rowCount` rows. */
  private prepareInsert(rowCount: number): string {
    const { sqlName, columns } = this.table;
    let parameterCount = 0;
    const formatRow = (): string =>
      `(${columns.map(({ generated }) => (generated ? "DEFAULT" : `$${++parameterCount}`))})`;
    const source =
      columns.length > 0
        ? `(${columns.map(({ name }) => quoteSqlIdentifier(name))}) VALUES ${Array.from({ length: rowCount }, formatRow)}`
        : `SELECT FROM generate_series(1, ${rowCount})`;
    const name = `insert ${this.index} ${rowCount}`;
    this.session.prepare(name, `INSERT INTO ${sqlName} ${source} RETURNING ctid`);
    return name;
  }
}

function areRowsEqual(row: Row, other: Row | undefined): boolean {
  return row === other || (other !== undefined && row.every((cell, index) => cell === other[index]));
}

/** Converts a ctid, such as "(2,14)", to a number that sorts in scan order. */
function parseTuplePosition(ctid: string): number {
  return Number.parseInt(ctid.slice(1), 10) * 2 ** 16 + Number.parseInt(ctid.slice(ctid.indexOf(",") + 1), 10);
}
