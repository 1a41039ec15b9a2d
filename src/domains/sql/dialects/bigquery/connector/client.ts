import { UserError } from "../../../../../errors.js";
import type { Cell } from "../../../../scene.js";
import { DEFAULT_QUERY_TIMEOUT_MS, type QueryLimits, type SourceOutput } from "../../../../source-data.js";
import type { TableSchema } from "../../../catalog/catalog.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { assertKnownParameters } from "../../../remote/json-api.js";
import {
  mapConcurrently,
  type TableSample,
  type WarehouseClient,
  WarehouseError,
} from "../../duckdb/warehouse/live/warehouse-client.js";
import { quoteEscapedString } from "../../duckdb/warehouse/string-escapes.js";
import { bigquerySyntax, formatTableName } from "../syntax.js";
import { type FieldSchema, formatBigqueryCell, formatFieldType, parseTableRow, type TableRow } from "./cells.js";
import { BigqueryRestApi } from "./rest-api.js";

const DEFAULT_MAX_BYTES = 10e9;
/** Reading any table bills at least 10 MB. */
const EXAMPLE_MAX_BYTES = 1;
const MAX_TABLES = 1_000;
/** A large table is sampled at this many offsets. */
const SAMPLED_RUN_COUNT = 5;

interface TableReference {
  projectId: string;
  datasetId: string;
  tableId: string;
}

/** The API's Table. */
interface TableResource {
  tableReference: TableReference;
  /** "TABLE", or another kind such as "EXTERNAL". */
  type?: string;
  description?: string;
  numRows?: string;
  schema?: { fields?: FieldSchema[] };
  view?: { query: string };
  tableConstraints?: {
    primaryKey?: { columns: string[] };
    foreignKeys?: {
      referencedTable: TableReference;
      columnReferences: { referencingColumn: string; referencedColumn: string }[];
    }[];
  };
}

export class BigqueryClient implements WarehouseClient {
  readonly clockTypes = { current_date: "DATE", current_datetime: "DATETIME", current_timestamp: "TIMESTAMP" };
  readonly formatCell = formatBigqueryCell;
  readonly #api: BigqueryRestApi;
  readonly #project: string;
  readonly #datasets: string[];
  readonly #maxBytes: number;
  /** By `sqlName`. */
  readonly #tables = new Map<string, TableResource>();

  constructor(origin: ServerOrigin) {
    const url = new URL(origin.url);
    assertKnownParameters(url, ["billing-project", "location", "max-bytes"]);
    const {
      "billing-project": billingProject = url.host,
      location,
      "max-bytes": maxBytes,
    } = Object.fromEntries(url.searchParams);
    if (!url.host) throw new UserError("The URL names no project. Write bigquery://PROJECT/DATASET.");
    this.#project = url.host;
    this.#datasets = decodeURIComponent(url.pathname).split(/[/,]/).filter(Boolean);
    this.#maxBytes = Number(maxBytes ?? DEFAULT_MAX_BYTES);
    if (!Number.isSafeInteger(this.#maxBytes) || this.#maxBytes < 1)
      throw new UserError(`max-bytes is "${maxBytes}"; expected a positive integer, such as 50e9.`);
    this.#api = new BigqueryRestApi({ billingProject, dataProject: url.host, location });
  }

  async readDdl(isAllowed: (nameParts: string[]) => boolean): Promise<string[]> {
    const datasets = this.#datasets.length > 0 ? this.#datasets : await this.#listDatasets();
    const lists = await mapConcurrently(datasets, (dataset) =>
      this.#api.list<TableResource>([this.#project, "datasets", dataset, "tables"], "tables"),
    );
    const references = lists
      .flat()
      .map(({ tableReference }) => tableReference)
      .filter((reference) => isAllowed(getNameParts(reference)));
    if (references.length > MAX_TABLES)
      throw new UserError(
        `The source has ${references.length} tables; the maximum is ${MAX_TABLES}. Name its datasets in the URL, or use --tables.`,
      );
    const tables = await mapConcurrently(references, (reference) =>
      this.#api.request<TableResource>(getTablePath(reference)),
    );
    for (const table of tables) this.#tables.set(formatTableName(getNameParts(table.tableReference)), table);
    return tables.map(formatDdl);
  }

  /** Listing rows is free. It is refused for external tables and under row-level security, where a query is needed. */
  async sampleTable({ sqlName }: TableSchema, maxRows: number): Promise<TableSample> {
    const table = this.#tables.get(sqlName) as TableResource;
    const rowCount = Number(table.numRows ?? 0);
    const runCount = rowCount > maxRows ? SAMPLED_RUN_COUNT : 1;
    try {
      const runs: { rows: Cell[][]; hasMore: boolean }[] = [];
      for (let run = 0; run < runCount; run++)
        runs.push(await this.#listRows(table, Math.floor((rowCount * run) / runCount), Math.floor(maxRows / runCount)));
      return { sample: runs.flatMap(({ rows }) => rows), complete: runCount === 1 && !runs[0]?.hasMore };
    } catch (error) {
      if (!(error instanceof WarehouseError)) throw error;
      const { rows, cut } = await this.runQuery(`SELECT * FROM ${sqlName} LIMIT ${maxRows + 1}`, {
        maxRows,
        timeoutMs: DEFAULT_QUERY_TIMEOUT_MS,
      });
      return { sample: rows, complete: !cut, ...(table.type === "TABLE" && { hasRowSecurity: true }) };
    }
  }

  runQuery(sql: string, limits: QueryLimits): Promise<SourceOutput> {
    return this.#api.runQuery(sql, limits, this.#maxBytes);
  }

  async runExampleQuery(sql: string, limits: QueryLimits): Promise<SourceOutput> {
    const referencedTables = await this.#api.findReferencedTables(sql).catch((error) => {
      throw error instanceof WarehouseError && !error.isInvalid
        ? new UserError(`BigQuery refused a dry run: ${error.message}`)
        : error;
    });
    const refusal = "It is not run on an example, because BigQuery's dry run shows that it reads a real table.";
    if (referencedTables.length > 0) throw new WarehouseError(refusal, refusal, true);
    // After a dry run, the reason "invalidQuery" is an error on these rows, such as a division by zero.
    return this.#api.runQuery(sql, limits, EXAMPLE_MAX_BYTES).catch((error) => {
      throw error instanceof WarehouseError && error.isInvalid
        ? new WarehouseError(error.message, error.description)
        : error;
    });
  }

  async #listDatasets(): Promise<string[]> {
    const datasets = await this.#api.list<{ datasetReference: { datasetId: string } }>(
      [this.#project, "datasets"],
      "datasets",
    );
    return datasets.map(({ datasetReference }) => datasetReference.datasetId);
  }

  async #listRows(
    { tableReference, schema }: TableResource,
    startIndex: number,
    maxResults: number,
  ): Promise<{ rows: Cell[][]; hasMore: boolean }> {
    const parameters = { startIndex, maxResults, "formatOptions.useInt64Timestamp": true };
    const { rows = [], pageToken } = await this.#api.request<{ rows?: TableRow[]; pageToken?: string }>(
      [...getTablePath(tableReference), "data"],
      parameters,
    );
    return { rows: rows.map((row) => parseTableRow(row, schema?.fields ?? [])), hasMore: Boolean(pageToken) };
  }
}

function getNameParts({ projectId, datasetId, tableId }: TableReference): string[] {
  return [projectId, datasetId, tableId];
}

function getTablePath({ projectId, datasetId, tableId }: TableReference): string[] {
  return [projectId, "datasets", datasetId, "tables", tableId];
}

function formatDdl({ tableReference, view, schema, description, tableConstraints }: TableResource): string {
  const name = formatTableName(getNameParts(tableReference));
  if (view) return `CREATE VIEW ${name} AS ${view.query}`;
  const { primaryKey, foreignKeys = [] } = tableConstraints ?? {};
  const listNames = (names: string[]): string => names.map(bigquerySyntax.quoteIdentifier).join(", ");
  const definitions = [
    ...(schema?.fields ?? []).map(formatColumn),
    ...(primaryKey ? [`PRIMARY KEY (${listNames(primaryKey.columns)})`] : []),
    ...foreignKeys.map(({ referencedTable, columnReferences }) => {
      const columns = listNames(columnReferences.map(({ referencingColumn }) => referencingColumn));
      const parentColumns = listNames(columnReferences.map(({ referencedColumn }) => referencedColumn));
      return `FOREIGN KEY (${columns}) REFERENCES ${formatTableName(getNameParts(referencedTable))} (${parentColumns})`;
    }),
  ];
  return `CREATE TABLE ${name} (${definitions.join(", ")})${formatDescription(description)}`;
}

function formatColumn(field: FieldSchema): string {
  const collation = field.collation ? ` COLLATE ${quoteEscapedString(field.collation)}` : "";
  return `\`${field.name}\` ${formatFieldType(field)}${collation}${field.mode === "REQUIRED" ? " NOT NULL" : ""}${formatDescription(field.description)}`;
}

function formatDescription(description: string | undefined): string {
  return description ? ` OPTIONS (description = ${quoteEscapedString(description)})` : "";
}
