import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { InProcessCliRunner } from "../../helpers/in-process-cli.js";

const SCHEMA = `CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total INT);
  CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO orders VALUES (1, 'boxed', 10), (2, 'boxed', 20), (3, 'mailed', 30);`;
const SLOW_TEST_OPTIONS = { timeout: 60_000 };

let cli: InProcessCliRunner;
let scriptPath: string;
let settingsPath: string;
beforeEach(() => {
  cli = new InProcessCliRunner();
  scriptPath = cli.writeFile("shop.sql", SCHEMA);
  settingsPath = join(cli.home, "sources", "shop.yaml");
});
afterEach(() => cli.removeDirectory());

it(
  "adds a private source, shares the suggested column, and unshares it without access to the data",
  SLOW_TEST_OPTIONS,
  async () => {
    const added = await cli.runOrThrow("source", "add", "shop", scriptPath);
    expect(added).toMatch(/2 tables, 5 columns.*Stored values: none.*apel source share shop orders.status\n/s);
    expect(await cli.runOrThrow("source", "share", "shop", "ORDERS.status")).toContain(
      "Stored values: only orders.status.",
    );
    expect(await cli.runOrThrow("source", "show", "shop", "--request", "orders")).toContain("'boxed', 'mailed'");

    rmSync(scriptPath);
    expect(await cli.runOrThrow("source", "unshare", "shop", "all")).toContain("Stored values: none");
    expect(await cli.runOrThrow("source", "show", "shop")).not.toContain("boxed");
    expect(readFileSync(join(cli.home, "apel.db"), "latin1")).not.toContain("boxed");
    expect(readFileSync(settingsPath, "utf8")).toContain("share: []");
  },
);

it("applies an edited settings file, and changes nothing when the file is invalid", SLOW_TEST_OPTIONS, async () => {
  await cli.runOrThrow("source", "add", "shop", scriptPath, "--tables", "orders");
  writeFileSync(
    settingsPath,
    "channels: 123456789012345678901\ntables: [orders]\nnotes:\ndescriptions:\n  orders.total: In cents\n",
  );
  expect(await cli.runOrThrow("source", "refresh", "shop")).toMatch(/1 table,.*Channels: 123456789012345678901\./s);
  writeFileSync(settingsPath, "chanels: [C1]");
  expect(await cli.run(["source", "refresh", "shop"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"chanels"'),
  });
  expect(await cli.runOrThrow("source", "show", "shop", "orders")).toContain("-- In cents");
});

it("rejects a duplicate name or a path as a name, and removes a source", SLOW_TEST_OPTIONS, async () => {
  await cli.runOrThrow("source", "add", "shop", scriptPath);
  expect((await cli.run(["source", "add", "SHOP", scriptPath])).stderr).toContain("is there already");
  expect((await cli.run(["source", "add", "../shop", scriptPath])).stderr).toContain("name is up to 64");
  await cli.runOrThrow("source", "remove", "shop");
  expect(await cli.runOrThrow("source", "list")).not.toContain("shop");
  expect(existsSync(settingsPath)).toBe(false);
});

it("marks as stale only the requests that read a changed column", SLOW_TEST_OPTIONS, async () => {
  await cli.runOrThrow("source", "add", "shop", scriptPath);
  const requests = Object.entries({ totals: "SELECT total FROM orders", states: "SELECT status FROM orders" }).map(
    ([id, program]) => JSON.stringify({ id, source: "shop", question: id, candidates: [{ program }] }),
  );
  await cli.runOrThrow("import", cli.writeFile("requests.jsonl", requests.join("\n")));
  const labelSession = cli.startLabelSession(["--expert"]);
  for (let iteration = 0; iteration < 20; iteration++) {
    const { question } = await labelSession.send({ op: "next", person: "ann" });
    if (!question) break;
    await labelSession.send({ op: "answer", person: "ann", question: question.id, choice: "unsure" });
  }
  await labelSession.end();

  cli.writeFile("shop.sql", SCHEMA.replace("total INT", "amount INT").replace("name TEXT", "name TEXT, town TEXT"));
  expect((await cli.run(["source", "refresh", "shop"])).stderr).toMatch(
    /gone: orders.total\.\n1 request became stale: totals/,
  );
});
