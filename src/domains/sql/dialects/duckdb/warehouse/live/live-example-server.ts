import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import { formatStringLiteral, type SqlSyntax } from "../../../../ast/syntax.js";
import type { QueryOutput } from "../../../../execution/executor.js";
import { type ExampleServer, InvalidQueryError } from "../../../../remote/example-server.js";
import { mapConcurrently, type WarehouseClient, WarehouseError, WarehouseTimeoutError } from "./warehouse-client.js";

/** A suspended warehouse takes some seconds to resume. */
const EXAMPLE_LIMITS = { maxRows: 10_000, timeoutMs: 30_000 };

/** Runs examples on a warehouse, with each table replaced by a union of constant rows. */
export function createLiveExampleServer(client: WarehouseClient, syntax: SqlSyntax): ExampleServer {
  return {
    // Snowflake gives a quotient of integers six decimals.
    numericTolerance: 0.0000005001,
    formatRows({ columns }, rows) {
      const selects = (rows.length > 0 ? rows : [columns.map(() => null)]).map((row) => {
        const items = columns.map(
          (column, index) =>
            `${client.formatCell(getAt(row, index), column)} AS ${syntax.quoteIdentifier(column.name)}`,
        );
        return `SELECT ${items.join(", ")}`;
      });
      return selects.join(" UNION ALL ") + (rows.length > 0 ? "" : " LIMIT 0");
    },
    formatClockCall({ name }, today) {
      const type = client.clockTypes[name];
      return type && `CAST(${formatStringLiteral(syntax, type === "DATE" ? today : `${today} 12:00:00`)} AS ${type})`;
    },
    runQueries: (queries) =>
      mapConcurrently(queries, async (sql): Promise<QueryOutput> => {
        try {
          const { rows, cut } = await client.runExampleQuery(sql, EXAMPLE_LIMITS);
          return cut ? new Error(`it gives more than ${EXAMPLE_LIMITS.maxRows} rows`) : rows;
        } catch (error) {
          // The query has already run locally, so the fault is the warehouse's and must not count against the query.
          if (error instanceof WarehouseTimeoutError)
            throw new UserError(
              `The warehouse did not run an example within ${EXAMPLE_LIMITS.timeoutMs / 1000} s. Try again when it is less busy.`,
            );
          if (!(error instanceof WarehouseError)) throw error;
          return error.isInvalid ? new InvalidQueryError(error.message) : error;
        }
      }),
    close() {},
  };
}
