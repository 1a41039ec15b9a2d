import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import type { SourceSettings } from "../../../src/domains/sql/catalog/settings.js";
import { open } from "../../../src/domains/sql/open.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { buildInserts } from "./fixtures.js";

/** Profiles `script`. `check` runs on the file as it is then, without profiling it again. */
async function openSource(script: string, share: SourceSettings["share"] = [], settings = {}, dialect = "sqlite") {
  const directory = mkdtempSync(join(tmpdir(), "apel-assumptions-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "source.sql");
  writeFileSync(path, script);
  const domain = await open(await loadDefinition(path, share, settings, dialect));
  const list = async (program: string) => (await domain.listAssumptions([program])).flat();
  const check = async (program: string) => {
    const { results, definition } = await domain.checkAssumptions(
      [{ program, assumptions: await list(program) }],
      5_000,
    );
    return { failures: [], ...results[0], definition: definition as SqlDefinition | undefined };
  };
  return { list, check, path, append: (statements: string) => writeFileSync(path, script + statements) };
}

const SHOP =
  `CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT, city TEXT, country TEXT, age INTEGER, born TEXT);
   CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, total REAL, paid TEXT, weight TEXT,
     start_date TEXT, end_date TEXT, created_at INTEGER, note TEXT);` +
  buildInserts("customers", 60, (n) => [
    n,
    `user${n}@example.com`,
    `City ${"ABCDEF"[n % 6]}`,
    ["Peru", "Chad", "Fiji"][n % 3],
    20 + n,
    `${2005 - n}-01-15`,
  ]) +
  buildInserts("orders", 60, (n) => [
    n,
    1 + (n % 9),
    ["SHIPPED", "OPEN", "CANCELED"][n % 3],
    20.5 + n,
    "YN"[n % 2],
    `${n}.5`,
    "2024-03-15",
    "2024-04-01",
    1710460800 + n,
    `Call ${n}`,
  ]);

describe("an assumption holds until rows contradict it", () => {
  test.each([
    [
      "no NULLs",
      "SELECT count(*) FROM orders WHERE status <> 'OPEN'",
      "UPDATE orders SET status = NULL WHERE id = 7",
      "orders.status is never blank",
      "ask",
    ],
    [
      "uniqueness",
      "SELECT count(email) FROM customers",
      "UPDATE customers SET email = 'user1@example.com' WHERE id = 7",
      "customers.email is unique",
      "ask",
    ],
    [
      "no orphans",
      "SELECT count(*) FROM orders JOIN customers c ON c.id = customer_id",
      "UPDATE orders SET customer_id = 999 WHERE id = 7",
      "orders.customer_id refers to customers.id",
      "ask",
    ],
    [
      "a dependency",
      "SELECT city, max(age) FROM customers GROUP BY city",
      "UPDATE customers SET country = 'Peru' WHERE id = 7",
      "customers.city determines customers.country",
      "ask",
    ],
    [
      "an order",
      "SELECT julianday(end_date) - julianday(start_date) FROM orders",
      "UPDATE orders SET end_date = '2020-01-01' WHERE id = 7",
      "orders.start_date is at most orders.end_date",
      "ask",
    ],
    [
      "an age",
      "SELECT max(age) FROM customers",
      "UPDATE customers SET age = age + 5",
      "customers.age is the age in 2025 from customers.born",
      "ask",
    ],
    [
      "a flag",
      "SELECT count(*) FROM orders WHERE paid = 'Y'",
      "UPDATE orders SET paid = 'P' WHERE id = 7",
      "orders.paid is one of Y, N",
      "ask",
    ],
    [
      "shared categories",
      "SELECT count(*) FROM orders WHERE status = 'OPEN'",
      "UPDATE orders SET status = 'HELD' WHERE id = 7",
      "orders.status has at most 3 categories",
      "ask",
    ],
    [
      "a date format",
      "SELECT max(end_date) FROM orders",
      "UPDATE orders SET end_date = '15/04/2024' WHERE id = 7",
      "orders.end_date is written as YYYY-MM-DD",
      "invalidate",
    ],
    [
      "a date without a time",
      "SELECT id FROM orders WHERE end_date = '2024-04-01'",
      "UPDATE orders SET end_date = '2024-04-01 10:00' WHERE id = 7",
      "orders.end_date is written as YYYY-MM-DD",
      "invalidate",
    ],
    [
      "seconds",
      "SELECT max(created_at) FROM orders",
      "UPDATE orders SET created_at = created_at * 1000 WHERE id = 7",
      "orders.created_at is written as seconds since 1970",
      "invalidate",
    ],
    [
      "numbers as text",
      "SELECT max(weight + 0) FROM orders",
      "UPDATE orders SET weight = '1,200' WHERE id = 7",
      "orders.weight holds plain numbers",
      "invalidate",
    ],
    [
      "text among numbers",
      "SELECT max(total) FROM orders",
      "UPDATE orders SET total = '$5' WHERE id = 7",
      "orders.total holds plain numbers",
      "invalidate",
    ],
    [
      "a unit",
      "SELECT id FROM orders WHERE total > 50",
      "UPDATE orders SET total = total * 100",
      "orders.total keeps its unit (values of about 10)",
      "invalidate",
    ],
  ])("%s", async (_, program, change, description, remedy) => {
    // Milliseconds would also be in the future, and each change is to break one assumption.
    const dropRules = ["orders.created_at is never in the future"];
    const { check, append } = await openSource(SHOP, ["orders.status"], { dropRules });
    expect(await check(program)).toEqual({ failures: [], definition: undefined });
    append(`${change};`);
    const { failures, definition } = await check(program);
    expect(failures).toMatchObject([{ assumption: { description }, remedy: { kind: remedy } }]);
    expect(definition !== undefined).toBe(remedy === "ask");
    if (!definition) return;
    const relaxed = await open(definition);
    expect((await relaxed.listAssumptions([program])).flat()).not.toContainEqual(failures[0]?.assumption);
  });

  test.each([
    ["202403", "2024-03"],
    ["20240315", "202403"],
    ["1710460800", "1710460800000"],
  ])("dates stored as the text %s, until one is %s", async (date, otherDate) => {
    const { check, append } = await openSource(
      `CREATE TABLE t (id INTEGER, date TEXT);${buildInserts("t", 20, (n) => [n, date])}`,
    );
    expect((await check("SELECT max(date) FROM t")).failures).toEqual([]);
    append(`UPDATE t SET date = '${otherDate}' WHERE id = 7;`);
    const { failures } = await check("SELECT max(date) FROM t");
    expect(failures.map(({ finding }) => finding)).toContainEqual(expect.stringContaining("t.date is written as"));
  });

  test("a key that an owner set", async () => {
    const script = `CREATE TABLE t (code TEXT, v INTEGER); INSERT INTO t VALUES ('a', 1), ('b', 2);`;
    const { check, append } = await openSource(script, [], { keys: { t: ["code"] } });
    append("INSERT INTO t VALUES ('a', 3);");
    const { failures, definition } = await check("SELECT count(*) FROM t");
    expect(failures).toMatchObject([{ assumption: { description: "code identifies each row of t" } }]);
    expect(definition?.tables[0]?.primaryKey).toEqual([]);
  });
});

test("nothing is assumed of a column that is only copied to the output, and placeholders break no format", async () => {
  const { list, check, append } = await openSource(SHOP);
  expect(await list("SELECT status, total, end_date FROM orders")).toEqual([]);
  append("UPDATE orders SET weight = 'n/a', end_date = 'unknown' WHERE id = 7;");
  expect((await check("SELECT max(weight + 0), max(end_date) FROM orders")).failures).toEqual([]);
  expect((await check("SELECT avg(weight) FROM orders WHERE weight <> 'n/a'")).failures).toEqual([]);
  expect((await check("SELECT avg(weight) FROM orders")).failures).toMatchObject([
    { finding: expect.stringContaining("an average counts as 0"), remedy: { kind: "review" } },
  ]);
});

test("a source without rows is not read", async () => {
  const { list, check, path } = await openSource("CREATE TABLE t (status TEXT CHECK (status IN ('a', 'b')), day TEXT)");
  rmSync(path);
  const program = "SELECT max(day) FROM t WHERE status = 'a'";
  expect(await list(program)).toMatchObject([{ description: "t.status is one of a, b" }]);
  expect(await check(program)).toEqual({ failures: [], definition: undefined });
});

describe("grounding", () => {
  const PEOPLE =
    "CREATE TABLE t (id INTEGER PRIMARY KEY, status TEXT, name TEXT, code TEXT, tier TEXT, mode TEXT COLLATE NOCASE);" +
    buildInserts("t", 60, (n) => [
      n,
      ["SHIPPED", "OPEN", "CANCELED"][n % 3],
      n === 7 ? "Zoë Macdonald" : `Person ${n}`,
      ["AB ", "CD "][n % 2],
      ["Gold", "gold", "Iron"][n % 3],
      ["Air", "Sea"][n % 2],
    ]);
  const checkCondition = async (condition: string, script = PEOPLE, share: string[] = []) =>
    (await (await openSource(script, share)).check(`SELECT id FROM t WHERE ${condition}`)).failures;

  test.each([
    "status = 'OPEN'",
    "lower(status) = 'open'",
    "status LIKE '%cancel%'",
    "status IN ('CANCELED', 'cancelled')",
    "coalesce(status, 'none') = 'none'",
    "mode = 'air'",
    "tier IN ('Gold', 'gold')",
  ])("%s is accepted", async (condition) => {
    expect(await checkCondition(condition)).toEqual([]);
  });

  test.each([
    ["status = 'cancelled'", "similar spelling"],
    ["'cancelled' <> status", "similar spelling"],
    ["lower(status) LIKE '%cancelled%'", "similar spelling"],
    ["CASE status WHEN 'cancelled' THEN 1 END", "similar spelling"],
    ["name = 'Zoe McDonald'", "similar spelling"],
    ["status NOT IN ('OPEN', 'VOID')", "another word"],
    ["status = 1", "another word"],
    ["name = 'Nobody Known'", "another word"],
    ["name = 'Person 99'", "another word"],
  ])("%s goes to an owner, without the stored spelling", async (condition, finding) => {
    const failures = await checkCondition(condition);
    expect(failures).toMatchObject([{ finding: expect.stringContaining(finding), remedy: { kind: "review" } }]);
    expect(JSON.stringify(failures)).not.toMatch(/CANCELED|SHIPPED|Macdonald/);
  });

  test.each([
    ["status = 'Open'", "replace", "lower(status) = 'open'"],
    ["status IN ('OPEN', 'shipped')", "replace", "lower(status) IN ('open', 'shipped')"],
    ["name = 'zoë macdonald'", "replace", "lower(name) = lower('zoë macdonald')"],
    ["code = 'AB'", "rival", "trim(code) = 'AB'"],
    ["tier = 'Gold'", "rival", "lower(tier) = 'gold'"],
  ])("%s gets a %s", async (condition, kind, rewritten) => {
    expect(await checkCondition(condition)).toMatchObject([
      { remedy: { kind, program: `SELECT id FROM t WHERE ${rewritten}` } },
    ]);
  });

  test.each([
    ["label", [], "review"],
    ["status", ["t.status"], "review"],
    ["label", ["t.label"], "report"],
  ])("a possible synonym in the %s of a tiny table that shares %j gets a %s", async (column, share, kind) => {
    const script = `CREATE TABLE t (id INTEGER, ${column} TEXT);${buildInserts("t", 3, (n) => [n, ["PAID", "RETURNED"][n % 2]])}`;
    expect(await checkCondition(`${column} = 'refunded'`, script, share)).toMatchObject([{ remedy: { kind } }]);
  });

  test.each([
    ["Female", ["F", "M"], "review"],
    ["UK", ["United Kingdom", "France"], "review"],
    ["Acme", ["Acme Holdings", "Globex"], "review"],
    ["cancel", ["cancelled", "shipped"], "review"],
    ["Canada", ["CA", "Mexico"], "report"],
    ["Rocky 2", ["Rocky", "Jaws"], "report"],
  ])("%j in a tiny shared column of %j gets a %s", async (literal, values, kind) => {
    const script = `CREATE TABLE t (id INTEGER, label TEXT);${buildInserts("t", 6, (n) => [n, values[n % 2]])}`;
    expect(await checkCondition(`label = '${literal}'`, script, ["t.label"])).toMatchObject([{ remedy: { kind } }]);
  });

  test("a literal that a lookup table of a large table lacks goes to an owner", async () => {
    const script = `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'Free'), (2, 'Pro');
      CREATE TABLE accounts (plan INTEGER REFERENCES t);${buildInserts("accounts", 30, (n) => [1 + (n % 2)])}`;
    expect(await checkCondition("name = 'Premium'", script)).toMatchObject([{ remedy: { kind: "review" } }]);
  });
});

describe("text that a query looks for inside a value", () => {
  const SCRIPT =
    `CREATE TABLE t (id INTEGER PRIMARY KEY, status TEXT, step INTEGER, extra JSONB);` +
    buildInserts("t", 30, (n) => [n, ["SHIPPED", "CANCELED"][n % 2], n % 3, '{"channel": "ads"}']);
  const listRemedies = async (source, conditions: string[]) => {
    const remedies = [];
    for (const condition of conditions) {
      const sql = `WITH u AS (SELECT *, extra ->> 'channel' AS origin FROM t) SELECT id FROM u WHERE ${condition}`;
      const { failures, unavailable } = await source.check(sql);
      remedies.push(unavailable ?? failures.map(({ remedy }) => remedy.kind).join());
    }
    return remedies;
  };
  const COMMON = {
    "origin = 'ads'": "",
    "origin <> 'Ads'": "review",
    "extra ->> 'chanel' IS NULL": "review",
    "u.extra ->> 'channel' NOT LIKE 'ad%'": "",
    "extra ->> 'channel' NOT LIKE 'paid%'": "review",
    "substr(status, 1, 6) IN ('CANCEL', 'SHIPPE')": "",
    "substr(status, 1, 6) = 'cancel'": "review",
    "CASE WHEN step > 5 THEN 'late' END = 'late'": "",
    "replace(status, 'old', '') = 'SHIPPED'": "",
  };

  test.each([
    [
      "sqlite",
      {
        "instr(status, 'CANCEL') = 0": "",
        "instr(status, 'cancel') > 0": "review",
        "status GLOB 'cancel*'": "review",
        "step = 'done'": "review",
      },
    ],
    [
      "postgres",
      {
        "status ~ '^CAN'": "",
        "status !~ '^can'": "review",
        "extra ? 'channel'": "",
        [`extra @> '{"channel": "paid"}'`]: "review",
      },
    ],
  ])("must be there, in %s", async (dialect, dialectCases) => {
    const cases = { ...COMMON, ...dialectCases };
    const source = await openSource(SCRIPT, [], {}, dialect);
    expect(await listRemedies(source, Object.keys(cases))).toEqual(Object.values(cases));
  });
});

test.each([
  ["SELECT sum(price) FROM t", ["review"]],
  ["SELECT id FROM t WHERE price > 50", ["review"]],
  ["SELECT id FROM t WHERE sold >= '2024-03-01'", ["review"]],
  ["SELECT strftime('%m', logged) FROM t", ["review"]],
  ["SELECT id FROM t WHERE logged >= '2024-03-01'", []],
  ["SELECT sum(replace(price, ' taler', '')) FROM t", []],
])("text in an unknown format is no number or date: %s", async (program, expectedRemedies) => {
  const source = await openSource(
    "CREATE TABLE t (id INTEGER, price TEXT, sold TEXT, logged TEXT);" +
      buildInserts("t", 25, (n) => [n, `${n}0 taler`, `${n} März 2024`, `2024-03-15 10:${n + 10}:00 PST`]),
  );
  expect((await source.check(program)).failures.map(({ remedy }) => remedy.kind)).toEqual(expectedRemedies);
});

test.each([
  ["count(*) FROM t WHERE email IS NULL", ["count(*) FROM t WHERE nullif(email, '') IS NULL"]],
  ["sum(price - fee) FROM t", ["sum(price - coalesce(fee, 0)) FROM t"]],
  ["count(*) FROM t WHERE is_test = 0", ["count(*) FROM t WHERE coalesce(is_test, 0) = 0"]],
  ["count(*) FROM t WHERE status = 'cancelled'", ["review"]],
  ["count(*) FROM t WHERE status IN ('cancelled', 'canceled') AND status IS NOT NULL AND is_test = 1", []],
])("SELECT %s is checked for blanks and spellings that it overlooks", async (query, expected) => {
  const source = await openSource(
    "CREATE TABLE t (id INTEGER, email TEXT, price INTEGER, fee INTEGER, is_test INTEGER, status TEXT);" +
      buildInserts("t", 30, (n) => [
        n,
        n % 5 ? `a${n}@example.com` : "",
        10 + n,
        n % 7 ? n : null,
        [0, 1, null][n % 3],
        ["cancelled", "canceled"][n % 2],
      ]),
  );
  const { failures } = await source.check(`SELECT ${query}`);
  expect(failures.map(({ remedy }) => remedy.program?.replace("SELECT ", "") ?? remedy.kind)).toEqual(expected);
});

test.each([
  [["York", "york", "Bath"], ["SELECT count(DISTINCT lower(trim(city))) FROM t"]],
  [["York", "Hull", "Bath"], []],
])("a count of the different values among %j has the rivals %j", async (cities, expectedRivals) => {
  const source = await openSource(
    `CREATE TABLE t (id INTEGER, city TEXT);${buildInserts("t", 30, (n) => [n, cities[n % 3]])}`,
  );
  const { failures } = await source.check("SELECT count(DISTINCT city) FROM t");
  expect(failures.map(({ remedy }) => remedy.program)).toEqual(expectedRivals);
});

test.each([
  [
    "SELECT city, count(city) FROM t WHERE city > 'A' GROUP BY city ORDER BY city",
    ["SELECT MIN(city) AS city, count(city) FROM t WHERE city > 'A' GROUP BY lower(trim(city)) ORDER BY MIN(city)"],
  ],
  [
    "SELECT t.city AS town, max(id) FROM t GROUP BY 1 ORDER BY t.city",
    ["SELECT MIN(t.city) AS town, max(id) FROM t GROUP BY lower(trim(t.city)) ORDER BY MIN(t.city)"],
  ],
  ["SELECT count(*) FROM t GROUP BY lower(city)", []],
])("if a category has two forms, %s has the rivals %j", async (query, expectedRivals) => {
  const source = await openSource(
    `CREATE TABLE t (id INTEGER, city TEXT);${buildInserts("t", 30, (n) => [n, ["York", "york", "Bath"][n % 3]])}`,
  );
  const { failures } = await source.check(query);
  expect(failures.map(({ remedy }) => remedy.program)).toEqual(expectedRivals);
});
