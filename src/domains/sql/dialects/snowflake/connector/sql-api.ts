import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { QueryLimits, SourceOutput } from "../../../../source-data.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { assertKnownParameters, getApiUrl, type JsonRequest, requestJson } from "../../../remote/json-api.js";
import {
  CANCELLATION_MARGIN_MS,
  WarehouseError,
  WarehouseTimeoutError,
} from "../../duckdb/warehouse/live/warehouse-client.js";
import { createAuthorizationHeaders } from "./authorization.js";
import { parseSnowflakeCell } from "./cells.js";

const HOST_SUFFIX = ".snowflakecomputing.com";
const POLL_DELAYS_MS = { first: 100, max: 2_000 };
const STATUS = { done: 200, running: 202, unauthorized: 401, timedOut: 408, failed: 422, throttled: 429 };
const CANCELED_SQL_STATE = "57014";
/** The session has no warehouse that can run a query. */
const NO_WAREHOUSE_SQL_STATE = "57P03";

/** A ResultSet, a QueryStatus or a QueryFailureStatus. */
interface StatementResponse {
  code?: string;
  sqlState?: string;
  message?: string;
  statementHandle?: string;
  resultSetMetaData?: { rowType: { name: string; type: string }[]; partitionInfo?: unknown[] };
  data?: (string | null)[][];
}

interface ApiResponse {
  status: number;
  body: StatementResponse;
}

/** Where unqualified names are looked up. */
export interface Namespace {
  database?: string;
  schema?: string;
}

/** A client of Snowflake's SQL API, version 2. */
export class SnowflakeSqlApi {
  readonly #apiUrl: URL;
  readonly #context: { warehouse?: string; role?: string };
  #timeZone?: string;

  constructor(
    private readonly origin: ServerOrigin,
    private readonly password: string | undefined,
  ) {
    const url = new URL(origin.url);
    assertKnownParameters(url, ["warehouse", "role"]);
    if (!/^[\w.-]+$/.test(url.host)) throw new UserError("Write the URL as snowflake://USER@ACCOUNT/DATABASE.");
    this.#apiUrl = getApiUrl(
      "SNOWFLAKE_API_URL",
      `https://${url.host.endsWith(HOST_SUFFIX) ? url.host : url.host + HOST_SUFFIX}`,
    );
    this.#context = Object.fromEntries(
      url.searchParams.entries().map(([name, value]) => [name, resolveUrlName(value)]),
    );
  }

  async execute(
    statement: string,
    { maxRows, timeoutMs }: QueryLimits,
    namespace: Namespace = {},
  ): Promise<SourceOutput> {
    const deadline = Date.now() + timeoutMs + CANCELLATION_MARGIN_MS;
    const request = (path: string, body?: object): Promise<ApiResponse> => this.#request(path, { body, timeoutMs });
    // With its id, a repeated request does not run the statement again.
    let { status, body } = await request(`?requestId=${randomUUID()}&retry=true`, {
      statement,
      timeout: Math.max(1, Math.ceil(timeoutMs / 1000)),
      ...this.#context,
      ...namespace,
      parameters: { multi_statement_count: "1", query_tag: "apel", rows_per_resultset: maxRows + 1 },
    });
    const path = `/${body.statementHandle}`;
    // A poll is answered with either status while the statement runs.
    for (let delayMs = POLL_DELAYS_MS.first; status === STATUS.running || status === STATUS.throttled; delayMs *= 2) {
      if (Date.now() > deadline) {
        await request(`${path}/cancel`, {});
        throw new WarehouseTimeoutError();
      }
      await setTimeout(Math.min(delayMs, POLL_DELAYS_MS.max));
      ({ status, body } = await this.#request(path, { timeoutMs, acceptedStatus: STATUS.throttled }));
    }
    if (status !== STATUS.done) throw createStatementError(status, body);
    const { rowType = [], partitionInfo = [] } = body.resultSetMetaData ?? {};
    let rows = body.data ?? [];
    for (let partition = 1; partition < partitionInfo.length && rows.length <= maxRows; partition++) {
      const response = await request(`${path}?partition=${partition}`);
      if (response.status !== STATUS.done) throw createStatementError(response.status, response.body);
      rows = rows.concat(response.body.data ?? []);
    }
    const timeZone = rowType.some(({ type }) => /^timestamp_l?tz$/i.test(type))
      ? await this.#getTimeZone(timeoutMs)
      : undefined;
    return {
      columns: rowType.map(({ name }) => name),
      rows: rows
        .slice(0, maxRows)
        .map((row) => rowType.map(({ type }, index) => parseSnowflakeCell(row[index] ?? null, type, timeZone))),
      cut: rows.length > maxRows,
    };
  }

  /** Statements run in the user's default time zone, as they do when somebody runs an exported query. */
  async #getTimeZone(timeoutMs: number): Promise<string> {
    if (this.#timeZone === undefined) {
      const { columns, rows } = await this.execute("SHOW PARAMETERS LIKE 'TIMEZONE'", { maxRows: 1, timeoutMs });
      this.#timeZone = `${getAt(rows, 0)[columns.indexOf("value")]}`;
    }
    return this.#timeZone;
  }

  #request(path: string, request: JsonRequest): Promise<ApiResponse> {
    const headers = createAuthorizationHeaders(this.origin, this.password);
    return requestJson("Snowflake", new URL(`/api/v2/statements${path}`, this.#apiUrl), { ...request, headers });
  }
}

/** The API's names are case-sensitive. As in SQL, one in the URL is in upper case unless it is in double quotes. */
export function resolveUrlName(name: string): string {
  return /^".*"$/.test(name) ? name.slice(1, -1) : name.toUpperCase();
}

function createStatementError(status: number, { code, sqlState = "", message = "" }: StatementResponse): Error {
  if (status === STATUS.timedOut || sqlState === CANCELED_SQL_STATE) return new WarehouseTimeoutError();
  // This message can quote a part of the token.
  if (status === STATUS.unauthorized)
    return new UserError(`Snowflake refused the credential (HTTP ${status}, error ${code}). It may have expired.`);
  if (status !== STATUS.failed || sqlState === NO_WAREHOUSE_SQL_STATE)
    return new UserError(
      `Snowflake refused the request (HTTP ${status}): ${message} Check the URL's warehouse and role, and the credential.`,
    );
  // Class 42 has the errors of compilation.
  return new WarehouseError(
    message,
    `Snowflake refused it (error ${code}, SQLSTATE ${sqlState})`,
    sqlState.startsWith("42"),
  );
}
