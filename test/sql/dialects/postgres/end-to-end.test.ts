import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Cell, Grid } from "../../../../src/domains/scene.js";
import { parseResultGrid } from "../../../../src/domains/sql/dialects/postgres/execution/cells.js";
import { InProcessCliRunner } from "../../../helpers/in-process-cli.js";
import { SHOP_PATH, SHOP_SQL } from "./fixtures.js";
import { createTestDatabase, isServerUnavailable, type TestDatabase } from "./test-database.js";

/** `wrongSql` has the higher prior, so `correctSql` is verified only if some example distinguishes the two. */
const REQUESTS = [
  {
    id: "array",
    correctSql: `SELECT "Name" FROM "Customer" WHERE 'trade' = ANY (tags)`,
    wrongSql: `SELECT Name FROM Customer WHERE tags[1] = 'trade'`,
  },
  {
    id: "enum",
    correctSql: `SELECT "Name" FROM "Customer" WHERE tier >= 'gold'`,
    wrongSql: `SELECT "Name" FROM "Customer" WHERE tier = 'gold'`,
  },
  {
    id: "json",
    correctSql: `SELECT "Name" FROM "Customer" WHERE profile ->> 'a' = '1'`,
    wrongSql: `SELECT "Name" FROM "Customer" WHERE profile ? 'a'`,
  },
  {
    id: "zone",
    correctSql: "SELECT count(*) FROM sales.orders WHERE (placed AT TIME ZONE 'America/New_York')::date = '2024-03-05'",
    wrongSql: "SELECT count(*) FROM sales.orders WHERE placed::date = '2024-03-05'",
  },
  {
    id: "numeric",
    correctSql: "SELECT sum(total) FROM sales.orders WHERE status = 'paid'",
    wrongSql: "SELECT sum(amount) FROM sales.orders WHERE status = 'paid'",
  },
];
/** `total` is a generated column, and examples hold only text for the type of `home`. */
const OMITTED_COLUMNS = ["total", "home"];

const serializeRowMultiset = (rows: Cell[][]) =>
  JSON.stringify(rows.filter((row) => row.some((cell) => cell !== null)).sort());

/** Runs `sql` with `example` replacing the real rows, under the real constraints, and then rolls back. */
async function runOnExample(client: pg.Client, example: Record<string, Grid>, sql: string) {
  await client.query('BEGIN; TRUNCATE "Customer" CASCADE');
  for (const [table, { columns, rows }] of Object.entries(example)) {
    const columnNames = columns.filter((name) => !OMITTED_COLUMNS.includes(name));
    const insertTarget = `${table.replace(/\w+/g, '"$&"')} ("${columnNames.join('", "')}") OVERRIDING SYSTEM VALUE`;
    for (const row of rows) {
      const values = columnNames.map((name) => row[columns.indexOf(name)]);
      await client.query(
        `INSERT INTO ${insertTarget} VALUES (${columnNames.map((_, index) => `$${index + 1}`)})`,
        values,
      );
    }
  }
  const result = await client.query({ text: sql, rowMode: "array", types: { getTypeParser: () => String } });
  await client.query("ROLLBACK");
  return serializeRowMultiset(parseResultGrid(result).rows);
}

function writeImportFile(cli: InProcessCliRunner, requests: { id: string; programs: string[] }[]) {
  const lines = requests.map(({ id, programs }) => {
    const candidates = programs.map((program, index) => ({ program, weight: programs.length - index }));
    return JSON.stringify({ id, source: "shop", question: `The ${id} request`, candidates });
  });
  return cli.writeFile("requests.jsonl", lines.join("\n"));
}

describe.skipIf(isServerUnavailable)("a live source", () => {
  const cli = new InProcessCliRunner();
  let database: TestDatabase;
  let capturedOutput = "";
  beforeAll(async () => {
    database = await createTestDatabase(SHOP_SQL);
    capturedOutput += await cli.runOrThrow("source", "add", "shop", database.url);
    await cli.runOrThrow(
      "import",
      writeImportFile(
        cli,
        REQUESTS.map(({ id, correctSql, wrongSql }) => ({ id, programs: [wrongSql, correctSql] })),
      ),
    );
  });
  afterAll(async () => {
    cli.removeDirectory();
    await database?.drop();
  });

  test("verifies queries whose outputs on the real server match the chosen options", async () => {
    await database.withClient(async (client) => {
      // Verifying checks the assumptions on the server.
      cli.env.PGPASSWORD = database.password;
      const labelSession = cli.startLabelSession(["--expert"]);
      delete cli.env.PGPASSWORD;
      const answered: { id: string; example: Record<string, Grid>; expectedOutput: string }[] = [];
      for (;;) {
        const { question } = await labelSession.send({ op: "next", person: "ann" });
        if (!question) break;
        capturedOutput += JSON.stringify(question);
        const { id, correctSql } = REQUESTS.find(
          (request) => request.id === question.utterance,
        ) as (typeof REQUESTS)[0];
        const expectedOutput = await runOnExample(client, question.database, correctSql);
        const option = question.options.find(({ rows }: Grid) => serializeRowMultiset(rows) === expectedOutput);
        await labelSession.send({ op: "answer", person: "ann", question: question.id, choice: option?.key ?? "none" });
        answered.push({ id, example: question.database, expectedOutput });
      }
      await labelSession.end();

      const exported = await cli.runJsonLines("export", "--format", "jsonl");
      const programs = Object.fromEntries(exported.map(({ id, program }) => [id, program]));
      expect(programs).toEqual(Object.fromEntries(REQUESTS.map(({ id, correctSql }) => [id, correctSql])));
      for (const { id, example, expectedOutput } of answered)
        expect(await runOnExample(client, example, programs[id])).toBe(expectedOutput);
      // Every variant is valid on the server too.
      for (const { program } of exported.flatMap(({ posterior }) => posterior))
        await client.query(`EXPLAIN ${program}`);
    });
  });

  test("stores and prints neither the password nor a private value", () => {
    const files = readdirSync(cli.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const storedText =
      files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join() + capturedOutput;
    expect(storedText).toContain(database.name);
    for (const secret of [database.password, "Zebulon", "marked.example", "wholesale"])
      expect(storedText).not.toContain(secret);
  });

  test("requires the password again, and reads it from the environment", async () => {
    const env = { PGPASSWORD: database.password };
    expect(await cli.run(["source", "refresh", "shop"])).toMatchObject({
      stderr: expect.stringContaining("PGPASSWORD"),
    });
    const PGPASSFILE = cli.writeFile("pgpass", `*:*:${database.name}:*:${database.password}`);
    chmodSync(PGPASSFILE, 0o600);
    expect(await cli.run(["source", "refresh", "shop"], { env: { PGPASSFILE } })).toMatchObject({ code: 0 });
    expect(await cli.run(["answer", "numeric"], { env })).toMatchObject({ stdout: expect.stringContaining("401.48") });
  });
});

test("a candidate that exceeds a resource limit is dropped, and its request continues", async () => {
  const cli = new InProcessCliRunner();
  const infiniteQuery = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
  await cli.runOrThrow("source", "add", "shop", SHOP_PATH);
  await cli.runOrThrow(
    "import",
    writeImportFile(cli, [{ id: "count", programs: [infiniteQuery, "SELECT count(*) FROM visits"] }]),
  );
  const labelSession = cli.startLabelSession();
  const { question } = await labelSession.send({ op: "next", person: "ann" });
  await labelSession.end();
  const [utterance] = await cli.runJsonLines("export", "--format", "jsonl", "--all");
  cli.removeDirectory();
  expect(question.utterance).toBe("count");
  expect(utterance.program).toBe("SELECT count(*) FROM visits");
});
