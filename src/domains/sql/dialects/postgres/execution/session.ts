import type { PGlite } from "@electric-sql/pglite";
import { serialize } from "pg-protocol";
import type * as messages from "pg-protocol/dist/messages.js";
import { Parser } from "pg-protocol/dist/parser.js";
import { parseResultGrid, type ResultField, type ResultGrid } from "./cells.js";
import { startPglite } from "./pglite.js";

export const wire = serialize;

const WAL_BYTES_BETWEEN_CHECKPOINTS = 8 * 2 ** 20;

/**
 * Creates a role without access to files, programs or other roles. `set_config` is revoked because it could restore
 * that access.
 */
const INITIAL_SETUP_SQL = `
  CREATE ROLE apel;
  GRANT CREATE ON DATABASE postgres TO apel;
  REVOKE EXECUTE ON FUNCTION set_config(text, text, boolean) FROM PUBLIC`;

const RESET_SQL = `
  RESET ROLE; RESET ALL; DEALLOCATE ALL;
  SET client_min_messages = error;
  DO $$ DECLARE schema text; BEGIN
    FOR schema IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' LOOP
      EXECUTE format('DROP SCHEMA IF EXISTS %I CASCADE', schema);
    END LOOP;
  END $$;
  CREATE SCHEMA public AUTHORIZATION apel;
  SET check_function_bodies = off;
  SET session_replication_role = replica;
  SET ROLE apel`;

export interface WireResponse {
  /** The fields of the last statement that returned rows. */
  fields: ResultField[];
  rows: (string | null)[][];
  /** The number of rows that the last statement wrote or read. */
  rowCount: number;
  /** True when a statement stopped at its row limit. */
  suspended: boolean;
}

/** An error reported by PostgreSQL. `code` is the SQLSTATE. */
export class PostgresError extends Error {
  constructor(
    message: string,
    readonly code: string,
    /** The 1-based character offset in the statement. */
    readonly position?: number,
  ) {
    super(message);
  }
}

let sessionPromise: Promise<PgliteSession> | undefined;

/** PGlite uses hundreds of megabytes, so each process has one session, which all sources share through `acquire`. */
export function getSharedPgliteSession(): Promise<PgliteSession> {
  sessionPromise ??= startPglite().then((pglite) => new PgliteSession(pglite));
  return sessionPromise;
}

/**
 * Communicates with PGlite over the wire protocol, which is synchronous and several times faster than PGlite's `query`
 * method.
 */
export class PgliteSession {
  /** If set, the database's clock reports this epoch time instead of the real time. */
  fixedTimeMs?: number;
  /** PGlite's own copy of this parser is compiled for old engines, and took an eighth of a search's time. */
  private readonly parser = new Parser();
  private owner?: object;
  private checkpointWalBytes = 0;

  constructor(private readonly pglite: PGlite) {
    this.execute(INITIAL_SETUP_SQL);
  }

  /**
   * Makes `owner` the session's owner. If the owner changed, resets the database to empty and returns true. Foreign
   * keys and triggers are not enforced.
   */
  acquire(owner: object): boolean {
    if (this.owner === owner) return false;
    this.owner = undefined;
    this.fixedTimeMs = undefined;
    this.execute("SET default_transaction_read_only = off");
    this.execute(RESET_SQL);
    this.reclaimMemory();
    this.owner = owner;
    return true;
  }

  execute(sql: string): WireResponse {
    return this.send(wire.query(sql));
  }

  /** Executes `statements` in one read-write transaction. */
  executeReadWrite(...statements: string[]): void {
    this.execute(["SET TRANSACTION READ WRITE", ...statements].join(";\n"));
  }

  prepare(name: string, sql: string): void {
    this.send(wire.parse({ name, text: sql }), wire.sync());
  }

  query(sql: string): ResultGrid {
    return parseResultGrid(this.execute(sql));
  }

  /** Sends `wireMessages` and parses the response. Throws a `PostgresError` if a statement fails. */
  send(...wireMessages: Uint8Array[]): WireResponse {
    const response: WireResponse = { fields: [], rows: [], rowCount: 0, suspended: false };
    let firstError: PostgresError | undefined;
    let isReady = false;
    this.parser.parse(this.sendRaw(Buffer.concat(wireMessages)), (message) => {
      if (message.name === "dataRow") response.rows.push((message as messages.DataRowMessage).fields);
      else if (message.name === "readyForQuery") isReady = true;
      else if (message.name === "portalSuspended") response.suspended = true;
      else if (message.name === "rowDescription")
        ({ fields: response.fields } = message as messages.RowDescriptionMessage);
      else if (message.name === "commandComplete") {
        response.rowCount = Number(/\d*$/.exec((message as messages.CommandCompleteMessage).text)?.[0]);
      } else if (message.name === "error") {
        const error = message as messages.DatabaseError;
        firstError ??= new PostgresError(error.message, error.code ?? "", Number(error.position) || undefined);
      }
    });
    if (!firstError && !isReady) {
      // PGlite suppresses a JavaScript stack overflow. Triggering a PostgreSQL error makes the backend clean up its
      // state.
      this.sendRaw(Buffer.concat([wire.query("not a statement"), wire.sync()]));
      firstError = new PostgresError("stack depth limit exceeded", "54001");
    }
    if (firstError) throw firstError;
    return response;
  }

  /**
   * Vacuums and checkpoints once enough WAL has been written. PGlite has no background processes, so its WAL and dead
   * catalog rows would otherwise grow in memory without bound.
   */
  reclaimMemory(): void {
    const walBytes = Number(this.query("SELECT pg_current_wal_insert_lsn() - '0/0'").rows[0]?.[0]);
    if (walBytes - this.checkpointWalBytes < WAL_BYTES_BETWEEN_CHECKPOINTS) return;
    this.checkpointWalBytes = walBytes;
    const systemCatalogs = "pg_class, pg_attribute, pg_type, pg_depend, pg_shdepend, pg_constraint, pg_index, pg_proc";
    for (const sql of ["RESET ROLE", `VACUUM ${systemCatalogs}`, "CHECKPOINT", "SET ROLE apel"]) this.execute(sql);
  }

  /**
   * WebAssembly reads the time from `Date.now`, so replacing it during the call covers every SQL function that reads
   * the clock.
   */
  private sendRaw(request: Uint8Array): Buffer {
    const { fixedTimeMs } = this;
    const originalNow = Date.now;
    if (fixedTimeMs !== undefined) Date.now = () => fixedTimeMs;
    const chunks: Buffer[] = [];
    // This call completes all its work before it returns. `execProtocolRawSync` would retain every message in memory
    // permanently.
    void this.pglite.execProtocolRawStream(request, {
      syncToFs: false,
      onRawData: (data) => chunks.push(Buffer.from(data)),
    });
    Date.now = originalNow;
    return Buffer.concat(chunks);
  }
}
