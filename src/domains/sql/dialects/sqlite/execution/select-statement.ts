import type { Database as Connection, Statement } from "better-sqlite3";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import { beginWatchedRun, computeProgramId, endWatchedRun } from "../../../../../sandbox/resource-limits.js";
import type { RefusedProgram } from "../../../../domain.js";
import { getNonCommentTokens, type SqlToken, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import { startsWithTokens } from "../../../catalog/token-patterns.js";

/** Prepares `sql` to return rows as arrays. Throws unless it is one read-only SELECT without parameters. */
export function prepareSelect(connection: Connection, sql: string): Statement {
  // SQLite rejects `load_extension` only at execution time, not when the statement is prepared.
  const loadsExtension = listTokensIfContains(sql, "load_extension").some(
    (token, index, tokens) => tokens[index + 1]?.text === "(" && unquoteToken(token).toLowerCase() === "load_extension",
  );
  if (loadsExtension) throw new UserError("It may not load an extension.");
  // Some PRAGMA statements take effect when they are prepared.
  const statement = startsWithTokens(getNonCommentTokens(sql, 1), "SELECT|WITH|VALUES")
    ? connection.prepare(sql)
    : undefined;
  if (!statement?.readonly) throw new UserError("Only a SELECT is allowed.");
  return statement.raw().bind();
}

/** Returns no tokens unless `sql` contains `lowerCaseText`, which is much quicker to test than tokenizing. */
export function listTokensIfContains(sql: string, lowerCaseText: string): SqlToken[] {
  return sql.toLowerCase().includes(lowerCaseText) ? getNonCommentTokens(sql) : [];
}

/** Calls `callback` under the watchdog, which bans `watchdogKey` if it exceeds a limit. An error becomes a refusal. */
export function runWithWatchdog<Result>(
  watchdogKey: string,
  timeoutMs: number | undefined,
  callback: () => Result,
): Result | RefusedProgram {
  try {
    beginWatchedRun(computeProgramId(watchdogKey), timeoutMs);
    return callback();
  } catch (error) {
    return { refusal: getErrorMessage(error) };
  } finally {
    endWatchedRun();
  }
}
