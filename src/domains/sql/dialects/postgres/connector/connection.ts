import { getErrorMessage, UserError } from "../../../../../errors.js";
import { DEFAULT_QUERY_TIMEOUT_MS, RESPONSE_MARGIN_MS } from "../../../../source-data.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { parseResultGrid, type ResultGrid } from "../execution/cells.js";
import { closeClient, logInToServer } from "./login.js";
import { getSqlState } from "./sqlstate.js";

/** The SQLSTATEs of a broken connection, and of a server that is shutting down or has ended the session. */
const LOST_CONNECTION_STATE = /^(08|57P)/;
/**
 * Starts a read-only transaction on one snapshot. `lock_timeout` keeps a lock wait from blocking the server's other
 * work for long.
 */
const BEGIN_READ_ONLY_SQL = `
  BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
  SET LOCAL statement_timeout = ${DEFAULT_QUERY_TIMEOUT_MS}; SET LOCAL lock_timeout = 5000;
  SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres`;
const TEXT_TYPE_PARSERS = { getTypeParser: () => (text: string) => text };

export type RunSql = (sql: string) => Promise<ResultGrid>;

/** Calls `callback` in a read-only transaction on a live server. Without `password`, `findPassword` supplies one. */
export async function withReadOnlyTransaction<Result>(
  origin: ServerOrigin,
  { password, timeoutMs = DEFAULT_QUERY_TIMEOUT_MS }: { password?: string; timeoutMs?: number },
  callback: (runSql: RunSql) => Promise<Result>,
): Promise<Result> {
  const client = await logInToServer(origin, { password, queryTimeoutMs: timeoutMs + RESPONSE_MARGIN_MS });
  try {
    await client.query(BEGIN_READ_ONLY_SQL).catch(rethrowQueryError);
    return await callback(async (text) => {
      // The extended protocol accepts only a single statement.
      const request = { text, rowMode: "array" as const, types: TEXT_TYPE_PARSERS, queryMode: "extended" };
      return parseResultGrid(await client.query<(string | null)[]>(request).catch(rethrowQueryError));
    });
  } finally {
    await closeClient(client);
  }
}

/** Rethrows a statement's own error unchanged, and reports any other as a lost connection. */
function rethrowQueryError(error: unknown): never {
  const sqlState = getSqlState(error);
  throw sqlState && !LOST_CONNECTION_STATE.test(sqlState)
    ? error
    : new UserError(`The connection to the PostgreSQL server was lost: ${getErrorMessage(error)}.`);
}
