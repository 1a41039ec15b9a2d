import { LRUCache } from "lru-cache";
import { getAt } from "../../../../../collections.js";
import type { SqlDefinition } from "../../../catalog/definition.js";
import { quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import type { ExampleDatabase, Row } from "../../../execution/executor.js";
import { EXECUTE_MESSAGE, PostgresExampleTable } from "./example-table.js";
import { QueryGuard } from "./query-guard.js";
import { type PgliteSession, PostgresError, wire } from "./session.js";

/**
 * These settings make scans return rows in insertion order, and plan each query only once. For a few rows, sorting is
 * faster than allocating a hash table.
 */
const SESSION_SETTINGS_SQL = `
  SET enable_indexscan = off; SET enable_indexonlyscan = off; SET enable_bitmapscan = off; SET enable_hashagg = off;
  SET plan_cache_mode = force_generic_plan; SET default_transaction_read_only = on`;
const MAX_PREPARED_STATEMENTS = 1_000;
const READ_WRITE_STATEMENT = "read write";
const READ_WRITE_MESSAGE = wire.bind({ statement: READ_WRITE_STATEMENT });

/**
 * A source's schema in PGlite, holding one example at a time. Tables are created lazily, so a source with hundreds of
 * tables costs no more than a small one. Everything except loading runs in a read-only transaction.
 */
export class PostgresExampleDatabase {
  readonly guard: QueryGuard;
  private readonly tables: (PostgresExampleTable | undefined)[] = [];
  /** The names of the prepared statements. A plan uses about 100 kB, so the least recently used are closed. */
  readonly preparedStatements = new LRUCache<string, true>({
    max: MAX_PREPARED_STATEMENTS,
    dispose: (_, name) => this.session.send(wire.close({ type: "S", name }), wire.sync()),
  });
  private readonly createdViews = new Set<string>();
  private readonly noonMsByDay = new Map<string, number>();

  constructor(
    readonly session: PgliteSession,
    private readonly definition: SqlDefinition,
  ) {
    for (const statement of definition.preamble) {
      try {
        session.execute(statement);
      } catch (error) {
        // This affects only the tables and queries that depend on this type or function, and they report their own
        // errors.
        if (!(error instanceof PostgresError)) throw error;
      }
    }
    session.execute(SESSION_SETTINGS_SQL);
    // SET TRANSACTION would log a warning each time, because no transaction block is open.
    session.prepare(READ_WRITE_STATEMENT, "SET transaction_read_only = off");
    this.guard = new QueryGuard(session, definition);
  }

  /** Creates the table or view `name`, if the source has one and it does not exist yet. */
  ensureRelation(name: string): void {
    const index = this.definition.tables.findIndex((table) => table.name === name);
    if (index >= 0) this.getOrCreateTable(index);
    const view = index < 0 && this.definition.views.find((candidate) => candidate.name === name);
    if (!view || this.createdViews.has(name)) return;
    for (const dependency of view.reads) this.ensureRelation(dependency);
    this.session.executeReadWrite(view.ddl);
    this.createdViews.add(name);
  }

  /** Returns false if the database rejects a row. */
  load({ tables, today }: ExampleDatabase): boolean {
    this.session.fixedTimeMs = this.getNoonMs(today);
    try {
      const unorderedTables = this.updateTables(tables);
      for (const table of unorderedTables) table.truncate();
      if (unorderedTables.length > 0) this.updateTables(tables);
      return true;
    } catch (error) {
      if (error instanceof PostgresError) return false;
      throw error;
    }
  }

  /** Returns the loaded rows of the table at `index`, as the database stores them. */
  readRows(index: number): Row[] {
    return this.tables[index]?.readRows() ?? [];
  }

  /** Changes all tables in one transaction. Returns those whose rows a scan would not return in order. */
  private updateTables(tables: ExampleDatabase["tables"]): PostgresExampleTable[] {
    const updates = tables.flatMap((rows, index) => {
      const table = rows.length > 0 ? this.getOrCreateTable(index) : this.tables[index];
      const update = table?.planUpdate(rows);
      return table && update ? { table, ...update } : [];
    });
    if (updates.length === 0) return [];
    const { rows } = this.session.send(
      READ_WRITE_MESSAGE,
      EXECUTE_MESSAGE,
      ...updates.flatMap(({ messages }) => messages),
      wire.sync(),
    );
    const tupleIds = rows.map(([ctid]) => `${ctid}`).values();
    return updates.filter(({ confirm }) => !confirm(tupleIds)).map(({ table }) => table);
  }

  private getOrCreateTable(index: number): PostgresExampleTable {
    this.tables[index] ??= new PostgresExampleTable(this.session, getAt(this.definition.tables, index), index);
    return this.tables[index];
  }

  private getNoonMs(day: string): number {
    let noonMs = this.noonMsByDay.get(day);
    if (noonMs === undefined) {
      const timestampSql = `${quoteSqlString(`${day} 12:00`)}::timestamptz`;
      noonMs = 1000 * Number(this.session.query(`SELECT extract(epoch FROM ${timestampSql})`).rows[0]?.[0]);
      this.noonMsByDay.set(day, noonMs);
    }
    return noonMs;
  }
}
