import { randomUUID } from "node:crypto";
import { UserError } from "../../../../../errors.js";
import type { QueryLimits, SourceOutput } from "../../../../source-data.js";
import { getApiUrl, type JsonRequest, requestJson } from "../../../remote/json-api.js";
import {
  CANCELLATION_MARGIN_MS,
  WarehouseError,
  WarehouseTimeoutError,
} from "../../duckdb/warehouse/live/warehouse-client.js";
import { createTokenSource } from "./authorization.js";
import { type FieldSchema, parseTableRow, type TableRow } from "./cells.js";

/** How long one request waits for a job. */
const WAIT_MS = 10_000;
/** With any other reason, the fault is not the query's or the table's. */
const QUERY_ERROR_REASONS = [
  "invalidQuery",
  "invalid",
  "notFound",
  "accessDenied",
  "resourcesExceeded",
  "responseTooLarge",
  "billingTierLimitExceeded",
];

type Parameters = Record<string, string | number | boolean | undefined>;

interface ErrorResponse {
  error?: { message?: string; errors?: { reason?: string }[] };
}

/** The response of jobs.query and of jobs.getQueryResults. */
interface QueryResponse {
  jobComplete?: boolean;
  jobReference?: { jobId: string; location?: string };
  schema?: { fields?: FieldSchema[] };
  rows?: TableRow[];
  pageToken?: string;
}

export interface JobSettings {
  /** The project that runs and pays for jobs. */
  billingProject: string;
  /** The project of a table whose name has none. */
  dataProject: string;
  location?: string;
}

/** A client of BigQuery's REST API, version 2. */
export class BigqueryRestApi {
  readonly #apiUrl = getApiUrl("BIGQUERY_API_URL", "https://bigquery.googleapis.com");
  readonly #getToken = createTokenSource();

  constructor(private readonly settings: JobSettings) {}

  /** `path` has the segments after "projects". */
  async request<Body>(path: string[], parameters: Parameters = {}, request: JsonRequest = {}): Promise<Body> {
    const url = new URL(`/bigquery/v2/projects/${path.map(encodeURIComponent).join("/")}`, this.#apiUrl);
    for (const [name, value] of Object.entries(parameters))
      if (value !== undefined) url.searchParams.set(name, `${value}`);
    const headers = { authorization: `Bearer ${await this.#getToken()}` };
    const { status, body } = await requestJson<Body & ErrorResponse>("BigQuery", url, { ...request, headers });
    if (status !== 200) throw createRequestError(status, body);
    return body;
  }

  /** Returns the items of all pages of a list method. */
  async list<Item>(path: string[], property: string): Promise<Item[]> {
    const items: Item[] = [];
    let pageToken: string | undefined;
    do {
      const page = await this.request<Record<string, unknown>>(path, { maxResults: 1_000, pageToken });
      items.push(...((page[property] ?? []) as Item[]));
      pageToken = page.nextPageToken as string | undefined;
    } while (pageToken);
    return items;
  }

  /** Returns the tables that `query` would read, from a dry run. */
  async findReferencedTables(query: string): Promise<unknown[]> {
    const { billingProject: projectId, location } = this.settings;
    const job = {
      jobReference: { projectId, location },
      configuration: { dryRun: true, query: { query, useLegacySql: false } },
    };
    const { statistics } = await this.request<{ statistics?: { query?: { referencedTables?: unknown[] } } }>(
      [projectId, "jobs"],
      {},
      { body: job },
    );
    if (!statistics?.query) throw new UserError("BigQuery's dry run gave no statistics.");
    return statistics.query.referencedTables ?? [];
  }

  /** A query that would bill more than `maxBytes` fails without charge. */
  async runQuery(query: string, { maxRows, timeoutMs }: QueryLimits, maxBytes: number): Promise<SourceOutput> {
    const { billingProject, dataProject, location } = this.settings;
    const deadline = Date.now() + timeoutMs + CANCELLATION_MARGIN_MS;
    const paging = { maxResults: maxRows + 1, timeoutMs: Math.min(WAIT_MS, Math.ceil(timeoutMs)) };
    const body = {
      ...paging,
      query,
      location,
      useLegacySql: false,
      requestId: randomUUID(),
      jobTimeoutMs: `${Math.ceil(timeoutMs)}`,
      maximumBytesBilled: `${maxBytes}`,
      formatOptions: { useInt64Timestamp: true },
      labels: { tool: "apel" },
      ...(dataProject !== billingProject && {
        connectionProperties: [{ key: "dataset_project_id", value: dataProject }],
      }),
    };
    let page = await this.request<QueryResponse>([billingProject, "queries"], {}, { body, timeoutMs });
    const { jobId = "", location: jobLocation } = page.jobReference ?? {};
    let rows = page.rows ?? [];
    while (!page.jobComplete || (page.pageToken && rows.length <= maxRows)) {
      if (!page.jobComplete && Date.now() > deadline) {
        await this.request(
          [billingProject, "jobs", jobId, "cancel"],
          { location: jobLocation },
          { body: {}, timeoutMs },
        );
        throw new WarehouseTimeoutError();
      }
      const parameters = {
        ...paging,
        location: jobLocation,
        pageToken: page.pageToken,
        "formatOptions.useInt64Timestamp": true,
      };
      page = await this.request<QueryResponse>([billingProject, "queries", jobId], parameters, { timeoutMs });
      rows = rows.concat(page.rows ?? []);
    }
    const fields = page.schema?.fields ?? [];
    return {
      columns: fields.map(({ name }) => name),
      rows: rows.slice(0, maxRows).map((row) => parseTableRow(row, fields)),
      cut: rows.length > maxRows,
    };
  }
}

function createRequestError(status: number, { error }: ErrorResponse): Error {
  const [reason = "", message = ""] = [error?.errors?.[0]?.reason, error?.message];
  if (reason === "stopped" || reason === "timeout") return new WarehouseTimeoutError();
  if (reason === "bytesBilledLimitExceeded")
    return new WarehouseError(message, "it would bill more bytes than the URL's max-bytes allows");
  return QUERY_ERROR_REASONS.includes(reason)
    ? new WarehouseError(message, `BigQuery refused it (${reason})`, reason === "invalidQuery")
    : new UserError(
        `BigQuery refused the request (HTTP ${status}, ${reason}). Check the project, its quotas and the credential.`,
      );
}
