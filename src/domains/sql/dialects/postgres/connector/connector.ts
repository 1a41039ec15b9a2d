import type { SelectStmt } from "libpg-query";
import { UserError } from "../../../../../errors.js";
import {
  beginWatchedRun,
  computeProgramId,
  endWatchedRun,
  ResourceLimitError,
} from "../../../../../sandbox/resource-limits.js";
import type { RefusedProgram, SourceOutput } from "../../../../domain.js";
import type { SourceOrigin } from "../../../catalog/catalog.js";
import type { QueryLimits, SourceConnector } from "../../../dialect.js";
import { parseSelect } from "../syntax/syntax.js";
import { readDatabaseCatalog } from "./catalog-builder.js";
import type { RunSql } from "./connection.js";
import { convertQuotientsToNumbers } from "./quotients.js";
import { describeSqlState, getSqlState } from "./sqlstate.js";

/** The server driver and PGlite are each imported only for the origins that need them. */
export function createConnector(origin: SourceOrigin, password?: string): SourceConnector {
  const withTransaction = async <Result>(
    callback: (runSql: RunSql) => Promise<Result>,
    timeoutMs?: number,
  ): Promise<Result> =>
    "url" in origin
      ? (await import("./connection.js")).withReadOnlyTransaction(origin, { password, timeoutMs }, callback)
      : (await import("../dump/dump-reader.js")).withRestoredDump(origin.path, callback);
  return {
    readCatalog: async (allowList) =>
      "url" in origin
        ? withTransaction((runSql) => readDatabaseCatalog(runSql, allowList))
        : (await import("../dump/dump-reader.js")).readDumpCatalog(origin.path, allowList),
    runQueries: (queries, limits) =>
      withTransaction(async (runSql) => {
        const results: (SourceOutput | RefusedProgram)[] = [];
        await runSql(`SET LOCAL statement_timeout = ${Math.ceil(limits.timeoutMs)}`);
        await runSql("SAVEPOINT clean");
        for (const query of queries) {
          results.push(await runQueryWithRowLimit(runSql, query, limits));
          await runSql("ROLLBACK TO clean");
        }
        return results;
      }, limits.timeoutMs),
  };
}

/** A cursor limits the number of rows transferred without rewriting `query`. */
async function runQueryWithRowLimit(
  runSql: RunSql,
  query: string,
  { maxRows, timeoutMs }: QueryLimits,
): Promise<SourceOutput | RefusedProgram> {
  let select: SelectStmt | undefined;
  try {
    select = parseSelect(query);
    // A server cancels the statement itself. PGlite cannot, so it needs the watchdog.
    beginWatchedRun(computeProgramId(`source ${timeoutMs} ${query}`), timeoutMs);
    await runSql(`DECLARE result NO SCROLL CURSOR FOR ${query}`);
    const { columns, fields, rows } = await runSql(`FETCH ${Math.floor(maxRows) + 1} FROM result`);
    return {
      columns,
      rows: convertQuotientsToNumbers(select, fields, rows.slice(0, maxRows)),
      cut: rows.length > maxRows,
    };
  } catch (error) {
    // A `UserError` after parsing is a lost connection, which fails the whole call.
    if (error instanceof ResourceLimitError || (error instanceof UserError && !select))
      return { refusal: error.message };
    const sqlState = getSqlState(error);
    if (!sqlState) throw error;
    return { refusal: describeSqlState(sqlState) };
  } finally {
    endWatchedRun();
  }
}
