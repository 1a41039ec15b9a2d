import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import type { SqlDefinition } from "../../../../src/domains/sql/catalog/definition.js";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../../src/domains/sql/definition-reader.js";
import { dialect } from "../../../../src/domains/sql/dialects/mysql/dialect.js";
import { open } from "../../../../src/domains/sql/open.js";
import { openEngine, readSource } from "../../../../src/index.js";
import { CliRunner } from "../../../helpers/cli.js";
import { verifyLargeOrderCount } from "../../remote/verification.js";
import { createTestDatabase, isServerUnavailable, type TestDatabase } from "./test-database.js";

const SCRIPT = `
  CREATE TABLE customers (
    id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, city VARCHAR(20) COLLATE utf8mb4_tr_0900_ai_ci,
    is_active BIT(1), tier ENUM('gold', 'basic'), details JSON, token BINARY(2));
  CREATE TABLE orders (
    id INT PRIMARY KEY, customer_id INT NOT NULL, total DECIMAL(8, 2) NOT NULL, placed DATETIME(3) NOT NULL,
    FOREIGN KEY (customer_id) REFERENCES customers (id));
  CREATE TABLE events (id INT PRIMARY KEY);
  CREATE VIEW order_counts AS SELECT customer_id, count(*) FROM orders GROUP BY customer_id;
  CREATE FUNCTION first_name() RETURNS TEXT READS SQL DATA RETURN (SELECT min(name) FROM customers);
  INSERT INTO customers VALUES (1, 'Zqmark', 'Izmir', 1, 'gold', '{"a": 1}', 0xFF01), (2, 'Bo', NULL, 0, 'basic', NULL, NULL);
  INSERT INTO orders VALUES (1, 1, 100, '2024-01-05'), (2, 2, 250.5, '2024-02-01 10:00:00.5'), (3, 2, 20, '2024-02-03');
  SET cte_max_recursion_depth = 5000;
  INSERT INTO events WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i FROM n;`;

describe.skipIf(isServerUnavailable)("a MySQL server", () => {
  let database: TestDatabase;
  let definition: SqlDefinition;
  beforeAll(async () => {
    database = await createTestDatabase(SCRIPT);
    vi.stubEnv("MYSQL_PWD", database.password);
    definition = await readDefinition(detectSourceOrigin(database.url), DEFAULT_SOURCE_SETTINGS);
  });
  afterAll(async () => {
    vi.unstubAllEnvs();
    await database.drop();
  });

  test("takes a request to a verified query and its answer, and stores no password", async ({ onTestFinished }) => {
    const home = mkdtempSync(join(tmpdir(), "apel-mysql-"));
    const engine = openEngine({ home });
    onTestFinished(() => engine.close().then(() => rmSync(home, { recursive: true })));
    const source = await readSource(engine.sandbox, "shop", database.url);
    expect(JSON.stringify(source)).not.toMatch(new RegExp(`${database.password}|Zqmark`));
    await engine.sources.put(source);
    const [wrong, correct] = [">", ">="].map((operator) => `SELECT count(*) FROM orders WHERE total ${operator} 100`);
    await verifyLargeOrderCount(engine, wrong, correct);
  });

  test("a statement that an administrator stops fails the call, and counts against no query", async () => {
    const slowQuery = "SELECT count(*) FROM events a, events b, events c WHERE a.id + b.id + c.id < 0";
    const result = dialect
      .createConnector(definition.origin)
      .runQueries([slowQuery], { maxRows: 1, timeoutMs: 60_000 });
    const rejection = expect(result).rejects.toThrow("The MySQL server stopped the query");
    const id = await vi.waitUntil(
      async () => (await database.runAsAdmin("SHOW FULL PROCESSLIST"))[0].find(({ Info }) => Info === slowQuery)?.Id,
      30_000,
    );
    await database.runAsAdmin(`KILL QUERY ${id}`);
    await rejection;
  });

  test("runs examples on the server without reading a real row", async ({ onTestFinished }) => {
    const executor = await dialect.createExecutor(definition);
    onTestFinished(() => executor.close());
    const queries = await executor.compile([
      "SELECT * FROM customers",
      "WITH orders AS (SELECT * FROM orders WHERE total > 1) SELECT placed, curdate() FROM orders",
      "SELECT * FROM order_counts",
      "SELECT customer_id, sum(total) FROM orders GROUP BY customer_id WITH ROLLUP",
    ]);
    const customer = [7, "O'Né\\", null, 1, "basic", '{"b": [2]}', "ab"];
    const tables = [[customer], [], [[9, 7, 2.5, "2020-01-02 03:04:05.25"]]];
    const evaluations = [{ database: { tables, today: "2021-02-03" }, queries }];
    const expected = [
      [
        [customer],
        [["2020-01-02 03:04:05.25", "2021-02-03"]],
        [[7, 1]],
        [
          [7, 2.5],
          [null, 2.5],
        ],
      ],
    ];
    expect(await executor.evaluateOnServer(evaluations)).toEqual(expected);
    expect(await executor.evaluate(evaluations)).toEqual(expected);
  });

  test("the server's outputs decide where the translation differs", async ({ onTestFinished }) => {
    const domain = await open(definition);
    onTestFinished(() => domain.close());
    // In Turkish, "I" is the capital of a dotless "ı". The translation knows no language's rules.
    const diffCities = async (a: string, b: string) =>
      (await domain.diff(...[a, b].map((city) => `SELECT id FROM customers WHERE city = '${city}'`))).verdict;
    expect(await diffCities("Iğdır", "ığdır")).toBe("not-separated");
    expect(await diffCities("Iğdır", "Van")).toBe("different");
  });

  test("refuses whatever could read real rows or hold the server", async ({ onTestFinished }) => {
    const domain = await open(definition);
    onTestFinished(() => domain.close());
    const programs = [
      `SELECT * FROM ${database.name}.customers`,
      "SELECT first_name()",
      `SELECT ${database.name}.first_name()`,
      "SELECT sleep(5)",
      "SELECT get_lock('a', 5)",
      "SELECT name, count(*) FROM customers GROUP BY tier",
    ];
    expect(await domain.admit(programs)).toEqual(programs.map(() => ({ refusal: expect.any(String) })));
  });

  test("samples a large table throughout", async () => {
    const { origin } = detectSourceOrigin(database.url);
    const { tables } = await dialect.createConnector(origin).readCatalog(["events"]);
    expect(tables).toMatchObject([{ complete: false, sample: { length: 1_000 } }]);
    expect(tables[0]?.sample.at(-1)?.[0]).toBeGreaterThan(4_900);
  });

  test("MYSQL_PWD is not sent if it may be another server's", async () => {
    const { origin } = detectSourceOrigin(database.url);
    const connector = dialect.createConnector({ ...origin, homeServerUrls: ["mysql://ann@127.0.0.1:1/other"] });
    const variable = `MYSQL_PWD_127_0_0_1_${new URL(database.url).port}`;
    await expect(connector.readCatalog(["orders"])).rejects.toThrow(`Set ${variable}.`);
    vi.stubEnv(variable, database.password);
    expect((await connector.readCatalog(["orders"])).tables).toHaveLength(1);
  });

  test("doctor reads the source with MYSQL_PWD, and asks for it when it is missing", async ({ onTestFinished }) => {
    const cli = new CliRunner();
    onTestFinished(() => rmSync(cli.directory, { recursive: true }));
    await cli.runOrThrow("source", "add", "shop", database.url, "--tables", "orders");
    expect((await cli.run(["doctor"])).stdout).toContain("set MYSQL_PWD");
    const { stdout } = await cli.run(["doctor"], { env: { MYSQL_PWD: database.password } });
    expect(stdout).toContain("The source shop can be read");
  });

  test("logs in without TLS, given the server's public key", async ({ onTestFinished }) => {
    const directory = mkdtempSync(join(tmpdir(), "apel-mysql-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const [[{ Value }]] = await database.runAsAdmin("SHOW STATUS LIKE 'Caching_sha2_password_rsa_public_key'");
    writeFileSync(join(directory, "key.pem"), Value);
    // Setting the password removes the server's cached login.
    await database.runAsAdmin(`ALTER USER ${database.name} IDENTIFIED BY '${database.password}'`);
    const { origin } = detectSourceOrigin(
      `${database.url}?ssl-mode=DISABLED&server-public-key-path=${directory}/key.pem`,
    );
    expect((await dialect.createConnector(origin).readCatalog(["orders"])).tables).toHaveLength(1);
  });

  test.each([
    ["?ssl-mode=VERIFY_CA", /certificate/],
    ["?useSSL=true", /useSSL is not supported/],
    ["?ssl-mode=strict", /expected one of DISABLED/],
    ["_other", /Access denied/],
  ])("explains why the URL with %s fails", async (suffix, message) => {
    const { origin, password } = detectSourceOrigin(database.url + suffix);
    await expect(dialect.createConnector(origin, password).readCatalog([])).rejects.toThrow(message);
  });
});
