import timers from "node:timers";
import { setImmediate } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Session } from "../../../src/application/access/session.js";
import { addSource, refreshSource } from "../../../src/application/sources/updates.js";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../src/domains/sql/definition-reader.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { open as openSourceData } from "../../../src/domains/sql/real-data/source-data.js";
import { SourceUnavailableError, UserError } from "../../../src/errors.js";
import { createTestEngine } from "../../engine/test-engine.js";
import * as mysql from "../dialects/mysql/test-database.js";
import * as postgres from "../dialects/postgres/test-database.js";
import { BIGQUERY_TOKEN, startFakeBigquery } from "./fake-bigquery.js";
import { SNOWFLAKE_TOKEN, startFakeSnowflake } from "./fake-snowflake.js";
import { type FaultProxy, startFaultProxy } from "./fault-proxy.js";

/** The most points of each exchange at which a fault is injected. Set a large number to try every one. */
const MAX_FAULT_POINTS = Number(process.env.FAULT_POINTS ?? 3);
const RETRY_POLL_INTERVAL_MS = 15_000;
const LIMITS = { maxRows: 10, timeoutMs: 20_000 };
const CONNECTION_ERROR = /^(Could not connect to|The connection to|\w+ could not be reached)/;
const SCRIPT = `
  CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(8, 2) NOT NULL);
  INSERT INTO orders VALUES (1, 100), (2, 250.5), (3, 20);`;

async function startDatabase({ createTestDatabase }, passwordVariable: string) {
  const database = await createTestDatabase(SCRIPT);
  const proxy = await startFaultProxy(database.url);
  const { hostname, port } = new URL(proxy.url);
  vi.stubEnv(passwordVariable, database.password).stubEnv("PGHOST", hostname).stubEnv("PGPORT", port);
  return { proxy, url: proxy.url, stop: database.drop };
}

async function startWarehouse(fake, url: string, urlVariable: string, tokenVariable: string, token: string) {
  const proxy = await startFaultProxy(fake.url);
  vi.stubEnv(urlVariable, proxy.url).stubEnv(tokenVariable, token);
  return { proxy, url, stop: fake.close };
}

const SERVERS = [
  {
    name: "PostgreSQL",
    isUnavailable: postgres.isServerUnavailable,
    table: "orders",
    start: () => startDatabase(postgres, "PGPASSWORD"),
  },
  {
    name: "MySQL",
    isUnavailable: mysql.isServerUnavailable,
    table: "orders",
    start: () => startDatabase(mysql, "MYSQL_PWD"),
  },
  {
    name: "Snowflake",
    table: "sales.orders",
    start: async () =>
      startWarehouse(
        await startFakeSnowflake(),
        "snowflake://ann@acme-test/shop",
        "SNOWFLAKE_API_URL",
        "SNOWFLAKE_TOKEN",
        SNOWFLAKE_TOKEN,
      ),
  },
  {
    name: "BigQuery",
    table: "sales.orders",
    start: async () =>
      startWarehouse(
        await startFakeBigquery(),
        "bigquery://shop",
        "BIGQUERY_API_URL",
        "BIGQUERY_ACCESS_TOKEN",
        BIGQUERY_TOKEN,
      ),
  },
].filter(({ isUnavailable }) => !isUnavailable);

/** Runs `operation` on a clock that jumps forward while `proxy` is stalled. Throws if that takes over `maxStallMs`. */
async function runWithFastStalls(proxy: FaultProxy, operation: () => Promise<unknown>, maxStallMs: number) {
  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "performance"],
    shouldAdvanceTime: true,
    advanceTimeDelta: 5,
  });
  using _timeoutSpy = vi.spyOn(AbortSignal, "timeout").mockImplementation((delayMs) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException("", "TimeoutError")), delayMs);
    return controller.signal;
  });
  // mysql2 takes its timers from the module.
  using _timersSpy = vi.spyOn(timers, "setTimeout").mockImplementation(setTimeout);
  using _clearSpy = vi.spyOn(timers, "clearTimeout").mockImplementation(clearTimeout);
  try {
    let outcome: { value?: unknown; error?: Error } | undefined;
    operation().then(
      (value) => (outcome = { value }),
      (error) => (outcome = { error }),
    );
    for (let stallMs = 0; !outcome; await setImmediate()) {
      if (proxy.activeFault !== "stall") continue;
      stallMs += 500;
      expect(stallMs, `the stall at chunk ${proxy.chunkCount}`).toBeLessThanOrEqual(maxStallMs);
      await vi.advanceTimersByTimeAsync(500);
    }
    return outcome;
  } finally {
    vi.useRealTimers();
  }
}

describe.each(SERVERS)("$name", ({ name, table, start }) => {
  const [wrong, correct] = [">", ">="].map((operator) => `SELECT count(*) FROM ${table} WHERE total ${operator} 100`);
  const confirmsExamples = name !== "PostgreSQL";
  let server: Awaited<ReturnType<typeof start>>;
  let definition: SqlDefinition;
  const readCatalog = () => readDefinition(detectSourceOrigin(server.url), DEFAULT_SOURCE_SETTINGS);
  beforeAll(async () => {
    server = await start();
    definition = await readCatalog();
  });
  afterAll(async () => {
    server.proxy.close();
    await server.stop();
    vi.unstubAllEnvs();
  });

  /** With a fault anywhere, `operation` must give its usual result or a connection error, and work again afterwards. */
  async function expectFaultTolerance(operation: () => Promise<unknown>, maxStallMs: number, errorClass = UserError) {
    const { proxy } = server;
    onTestFinished(() => proxy.restore());
    proxy.restore();
    const expected = await operation();
    const { chunkCount } = proxy;
    const pointCount = Math.min(chunkCount, MAX_FAULT_POINTS);
    let errorCount = 0;
    for (let point = 1; point <= pointCount; point++) {
      for (const fault of ["drop", "stall"] as const) {
        const chunkIndex = Math.ceil((point * chunkCount) / pointCount) - 1;
        proxy.scheduleFault(fault, chunkIndex);
        proxy.chunkCount = 0;
        const { value, error } = await runWithFastStalls(proxy, operation, maxStallMs);
        proxy.restore();
        const label = `${fault} at chunk ${chunkIndex} of ${chunkCount}`;
        if (error) {
          errorCount++;
          expect(error, label).toBeInstanceOf(errorClass);
          expect(error.message, label).toMatch(CONNECTION_ERROR);
        } else expect(value, label).toEqual(expected);
      }
    }
    expect(errorCount).toBeGreaterThan(0);
    expect(await operation()).toEqual(expected);
  }

  test("reading the source survives a dropped or stalled connection", () => expectFaultTolerance(readCatalog, 56_000));

  test("a query on the real data does too", async () => {
    const data = await openSourceData(definition);
    await expectFaultTolerance(() => data.runPrograms([correct], LIMITS), 31_000, SourceUnavailableError);
  });

  test("a check of assumptions does too, and its failure is not cached", async () => {
    const data = await openSourceData(definition);
    const orders = definition.tables.at(-1);
    const claim = { kind: "primary-key", table: orders.name, columns: orders.primaryKey };
    await expectFaultTolerance(async () => {
      const { results } = await data.checkAssumptions(
        [{ program: correct, assumptions: [{ claim }] }],
        LIMITS.timeoutMs,
      );
      if (results[0].unavailable) throw new UserError(results[0].unavailable);
      return results;
    }, 31_000);
  });

  test.runIf(confirmsExamples)("the confirmation of an example does too", async () => {
    const dialect = await loadDialect(definition.dialect);
    const tables = definition.tables.map(() => []);
    await expectFaultTolerance(
      async () => {
        const executor = await dialect.createExecutor(definition);
        using _cleanup = { [Symbol.dispose]: () => executor.close() };
        const queries = await executor.compile([correct]);
        return await executor.evaluateOnServer([{ database: { tables, today: "2025-01-02" }, queries }]);
      },
      56_000,
      SourceUnavailableError,
    );
  });

  test.runIf(name === "MySQL" || name === "Snowflake" || process.env.FAULT_POINTS)(
    "an outage only delays a request, and changes no source",
    async () => {
      const { proxy, url } = server;
      onTestFinished(() => proxy.restore());
      let now = Date.now();
      using intervalSpy = vi.spyOn(globalThis, "setInterval");
      const { engine, errors, answerAllQuestions, getView } = await createTestEngine({ clock: () => now });
      const session = new Session(engine, { role: "operator", person: "olga" });
      const endOutage = async () => {
        proxy.restore();
        now += 60_000;
        for (const [pollRetries, delayMs] of intervalSpy.mock.calls)
          if (delayMs === RETRY_POLL_INTERVAL_MS) pollRetries();
        await engine.drain();
      };
      const submit = (...programs: string[]) =>
        engine.submit([
          {
            id: "large",
            source: "shop",
            text: "How many orders of 100 or more?",
            candidates: programs.map((program) => ({ program })),
          },
        ]);

      proxy.scheduleFault("drop");
      await expect(addSource(session, "shop", url, {})).rejects.toThrow(CONNECTION_ERROR);
      expect(session.scope.findSource("shop")).toBeUndefined();
      proxy.restore();
      await addSource(session, "shop", url, {});

      submit(wrong, correct);
      proxy.scheduleFault("drop");
      await answerAllQuestions({ ann: correct }, { expert: true });
      expect(getView("large")).toMatchObject({
        status: "stuck",
        reason: expect.stringMatching(/keeps trying.*connect|reached/s),
      });
      await endOutage();
      await answerAllQuestions({ ann: correct }, { expert: true });
      const verified = { status: "verified", program: correct };
      expect(getView("large")).toMatchObject(verified);

      proxy.scheduleFault("drop");
      await expect(refreshSource(session, "shop")).rejects.toThrow("Nothing was changed");
      await expect(engine.consensus("large")).rejects.toThrow(CONNECTION_ERROR);
      await engine.revalidate("large");
      submit(`SELECT count(*) FROM ${table} WHERE total < 100`);
      await engine.drain();
      expect(getView("large")).toMatchObject(verified);
      await endOutage();
      expect(getView("large")).toMatchObject({ ...verified, busy: false });
      expect(await engine.consensus("large")).toMatchObject({ output: { rows: [[2]] } });
      expect(errors).toEqual([]);
    },
  );
});
