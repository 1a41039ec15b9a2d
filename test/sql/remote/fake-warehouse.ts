import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";

export interface FakeRequest {
  url: URL;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: each endpoint has its own body.
  body: any;
}

export type FakeResponse = [status: number, body: unknown];
export type RunSql = (sql: string) => Promise<{ columns: string[]; rows: unknown[][] } | { refusal: string }>;

/**
 * Starts an HTTP server on loopback. `createHandler` gets a function that runs a query on the rows of `script`, through
 * the dialect's translation. A test can answer some requests itself by setting `intercept`.
 */
export async function startFakeWarehouse(
  dialectName: string,
  script: string,
  createHandler: (runSql: RunSql) => (request: FakeRequest) => Promise<FakeResponse>,
) {
  const directory = mkdtempSync(join(tmpdir(), "apel-warehouse-"));
  const path = join(directory, "rows.sql");
  writeFileSync(path, script);
  const connector = (await loadDialect(dialectName)).createConnector({ format: "script", path });
  // Loading the script takes longer than a query, so concurrent queries share one load.
  let batch: { queries: string[]; results: Promise<unknown[]> } | undefined;
  const handleRequest = createHandler(async (sql) => {
    const queries = batch?.queries ?? [];
    batch ??= {
      queries,
      results: setTimeout(10).then(() => {
        batch = undefined;
        return connector.runQueries(queries, { maxRows: 1_000, timeoutMs: 600_000 });
      }),
    };
    const index = queries.push(sql) - 1;
    return (await batch.results)[index];
  });
  const server = createServer(async (incoming, response) => {
    const content = await text(incoming);
    const isJson = incoming.headers["content-type"] === "application/json";
    const body = isJson ? JSON.parse(content) : Object.fromEntries(new URLSearchParams(content));
    const request = { url: new URL(`${incoming.url}`, fake.url), headers: incoming.headers, body };
    fake.requests.push(request);
    // A test that advances the clock past a stall can also expire the deadline of this fake's own database.
    const [status, responseBody] =
      fake.intercept?.(request) ??
      (await handleRequest(request).catch((error) => [500, { message: String(error) }] as const));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(responseBody));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const fake = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    directory,
    requests: [] as FakeRequest[],
    intercept: undefined as ((request: FakeRequest) => FakeResponse | undefined) | undefined,
    close() {
      server.close().closeAllConnections();
      rmSync(directory, { recursive: true });
    },
  };
  return fake;
}

export type FakeWarehouse = Awaited<ReturnType<typeof startFakeWarehouse>>;

/** The fakes infer a column's type from its cells. */
export function inferColumnKind(rows: unknown[][], index: number) {
  const cell = rows.map((row) => row[index]).find((value) => value !== null);
  if (typeof cell === "string") return /^\d{4}-\d\d-\d\d$/.test(cell) ? "date" : "text";
  return typeof cell === "boolean" ? "boolean" : "number";
}
