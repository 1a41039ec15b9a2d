import { UserError } from "../../../../../errors.js";
import { DEFAULT_QUERY_TIMEOUT_MS, type QueryLimits, type SourceOutput } from "../../../../source-data.js";
import type { TableSchema } from "../../../catalog/catalog.js";
import type { ServerOrigin } from "../../../home-servers.js";
import type { TableSample, WarehouseClient } from "../../duckdb/warehouse/live/warehouse-client.js";
import { snowflakeSyntax } from "../syntax.js";
import { formatSnowflakeCell } from "./cells.js";
import { type NamedRow, readRelations } from "./ddl-reader.js";
import { type Namespace, resolveUrlName, SnowflakeSqlApi } from "./sql-api.js";

const MAX_CATALOG_ROWS = 200_000;
/** A larger table is sampled from random blocks that have about this many rows together. */
const MAX_SCANNED_ROWS = 5_000_000;

export class SnowflakeClient implements WarehouseClient {
  readonly clockTypes = { current_date: "DATE", current_timestamp: "TIMESTAMP_LTZ" };
  readonly formatCell = formatSnowflakeCell;
  readonly #api: SnowflakeSqlApi;
  readonly #namespace: Namespace;
  /** By `sqlName`. */
  readonly #rowCounts = new Map<string, number>();

  constructor(origin: ServerOrigin, password?: string) {
    const [database, schema] = new URL(origin.url).pathname
      .split("/")
      .filter(Boolean)
      .map(decodeURIComponent)
      .map(resolveUrlName);
    if (!database) throw new UserError("The URL names no database. Write snowflake://USER@ACCOUNT/DATABASE.");
    this.#namespace = { database, schema };
    this.#api = new SnowflakeSqlApi(origin, password);
  }

  async readDdl(isAllowed: (nameParts: string[]) => boolean, warnings: string[]): Promise<string[]> {
    const relations = await readRelations((sql) => this.#readNamedRows(sql), this.#namespace);
    return relations
      .filter(({ nameParts }) => isAllowed(nameParts))
      .flatMap(({ nameParts, ddl, rowCount }) => {
        const sqlName = nameParts.map(snowflakeSyntax.quoteIdentifier).join(".");
        this.#rowCounts.set(sqlName, rowCount);
        if (!ddl) warnings.push(`The view ${sqlName} is left out, because this role cannot read its definition.`);
        return ddl ?? [];
      });
  }

  /** A role that only reads cannot list a table's policies, but the catalog's row count includes the rows that they hide. */
  async sampleTable({ sqlName }: TableSchema, maxRows: number): Promise<TableSample> {
    const limits = { maxRows, timeoutMs: DEFAULT_QUERY_TIMEOUT_MS };
    const rowCount = this.#rowCounts.get(sqlName) ?? Number.NaN;
    if (rowCount > maxRows) {
      const blocks =
        rowCount > MAX_SCANNED_ROWS
          ? ` SAMPLE SYSTEM (${((100 * MAX_SCANNED_ROWS) / rowCount).toFixed(6)}) SEED (1)`
          : "";
      const { rows } = await this.runQuery(
        `SELECT * FROM ${sqlName}${blocks} ORDER BY HASH(*) LIMIT ${maxRows}`,
        limits,
      );
      if (rows.length === maxRows) {
        const counted = await this.runQuery(`SELECT COUNT(*) FROM ${sqlName}`, limits);
        return {
          sample: rows,
          complete: false,
          ...(Number(counted.rows[0]?.[0]) < rowCount && { hasRowSecurity: true }),
        };
      }
    }
    const { rows, cut } = await this.runQuery(`SELECT * FROM ${sqlName} LIMIT ${maxRows + 1}`, limits);
    return { sample: rows, complete: !cut, ...(!cut && rows.length < rowCount && { hasRowSecurity: true }) };
  }

  /** The catalog knows the tables of the default schema by their unqualified names. */
  runQuery(sql: string, limits: QueryLimits): Promise<SourceOutput> {
    const { database, schema = snowflakeSyntax.defaultSchema } = this.#namespace;
    return this.#api.execute(sql, limits, { database, schema });
  }

  runExampleQuery(sql: string, limits: QueryLimits): Promise<SourceOutput> {
    return this.#api.execute(sql, limits);
  }

  async #readNamedRows(sql: string): Promise<NamedRow[]> {
    const { columns, rows, cut } = await this.#api.execute(sql, {
      maxRows: MAX_CATALOG_ROWS,
      timeoutMs: 2 * DEFAULT_QUERY_TIMEOUT_MS,
    });
    if (cut) throw new UserError(`The database has more than ${MAX_CATALOG_ROWS} columns. Add a schema to the URL.`);
    return rows.map((row) =>
      Object.fromEntries(columns.map((name, index) => [name.toLowerCase(), row[index] ?? null])),
    );
  }
}
