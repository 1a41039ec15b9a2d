import { UserError } from "../../../../../errors.js";
import type { RefusedProgram, SourceOutput } from "../../../../domain.js";
import { applyTextEdits, createReplacementEdit } from "../../../ast/text-edits.js";
import { getConstantValue } from "../../../ast/traversal.js";
import type { QueryLimits } from "../../../dialect.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { mysqlSyntax } from "../syntax/syntax.js";
import { MysqlError, MysqlSession } from "./connection.js";

const ERROR_DESCRIPTIONS: Record<string, string> = {
  ER_QUERY_TIMEOUT: "it ran past the deadline",
  ER_SUBQUERY_NO_1_ROW: "a subquery gives more than one row",
  ER_TABLEACCESS_DENIED_ERROR: "permission is denied",
  ER_NO_SUCH_TABLE: "it names a table that is not there",
  ER_BAD_FIELD_ERROR: "it names a column that is not there",
};

export async function runQueriesOnServer(
  origin: ServerOrigin,
  password: string | undefined,
  queries: string[],
  { maxRows, timeoutMs }: QueryLimits,
): Promise<(SourceOutput | RefusedProgram)[]> {
  using session = await MysqlSession.open(origin, { password, timeoutMs });
  const fetchedCount = Math.floor(maxRows) + 1;
  await session.query(`SET SESSION sql_select_limit = ${fetchedCount}`);
  await session.query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  const results: (SourceOutput | RefusedProgram)[] = [];
  for (const query of queries) {
    let statement: string | undefined;
    try {
      statement = capLimit(query, fetchedCount);
      const { columns, rows } = await session.query(statement);
      results.push({ columns, rows: rows.slice(0, maxRows), cut: rows.length > maxRows });
    } catch (error) {
      if (error instanceof MysqlError) results.push({ refusal: describeMysqlError(error) });
      else if (error instanceof UserError && !statement) results.push({ refusal: error.message });
      else throw error;
    }
  }
  return results;
}

/** The server's own message is not used, because it may contain a stored value. */
export function describeMysqlError({ code }: MysqlError): string {
  return `${ERROR_DESCRIPTIONS[code] ?? "MySQL refused it"} (${code})`;
}

/** A query's own LIMIT overrides `sql_select_limit`. Throws a `UserError` unless `sql` is one SELECT. */
export function capLimit(sql: string, maxRows: number): string {
  const count = mysqlSyntax.parseQuery(sql).limit?.count;
  return count && Number(getConstantValue(count)) > maxRows
    ? applyTextEdits(sql, [createReplacementEdit(count, `${maxRows}`)])
    : sql;
}
