import { expect, test } from "vitest";
import { buildResultView } from "../../src/conversation/results/result-view.js";
import { QueryAnalyzer } from "../../src/domains/sql/analysis/query-analyzer.js";
import { diffSourceDefinitions, unshareColumns } from "../../src/domains/sql/catalog/schema-changes.js";
import { dialect } from "../../src/domains/sql/dialects/sqlite/dialect.js";
import { findPrivateOutputs } from "../../src/domains/sql/real-data/private-outputs.js";
import { loadDefinition } from "../sql/catalog/fixtures.js";
import { openBillingSource } from "./billing-fixture.js";

const runQuery = await openBillingSource();
const JOIN = "FROM accounts a JOIN invoices i ON i.account_id = a.id";
const listPrivateFlags = async (sql: string) => (await runQuery(sql)).columns.map(({ isPrivate }) => isPrivate);

test.each([
  "SELECT count(*), count(DISTINCT email), sum(salary), avg(salary) / 12, max(salary), 'all' FROM accounts",
  "SELECT name, upper(region) FROM accounts",
  `SELECT a.name, sum(i.amount_usd_cents) ${JOIN} GROUP BY a.id`,
  "SELECT tier, is_internal, count(*) FROM accounts GROUP BY tier, 2",
  "SELECT CASE WHEN salary > 50010 THEN 'high' ELSE 'low' END AS band, count(*) FROM accounts GROUP BY band",
  "SELECT strftime('%Y-%m', issued_at), sum(amount_usd_cents) FROM invoices GROUP BY strftime('%Y-%m', issued_at)",
  "SELECT date(issued_at), count(*), max(issued_at) FROM invoices GROUP BY 1",
  `WITH m AS (SELECT substr(issued_at, 1, 7) AS month, amount_usd_cents AS cents FROM invoices)
   SELECT month, sum(sum(cents)) OVER (ORDER BY month), rank() OVER (ORDER BY sum(cents)) FROM m GROUP BY month`,
  `SELECT strftime('%Y', issued_at) || '-Q' || ((strftime('%m', issued_at) + 2) / 3), count(*) FROM invoices GROUP BY 1`,
  "SELECT avg(total) FROM (SELECT sum(salary) AS total FROM accounts GROUP BY id)",
  "SELECT sum(salary) FROM accounts WHERE email NOT LIKE '%@test.com' AND region LIKE 'A%'",
  `SELECT sum(i.amount_usd_cents) ${JOIN} WHERE a.name LIKE '%Company 3%' GROUP BY i.account_id`,
  "SELECT area, count(address) FROM contacts GROUP BY area",
])("numbers and shared columns are not private: %s", async (sql) => {
  expect(await listPrivateFlags(sql)).not.toContain(true);
});

test.each([
  "SELECT email, salary, id, born_on, tier, salary + 0, length(email), name || email FROM accounts",
  "SELECT max(email), group_concat(salary), min(id) FROM accounts",
  "SELECT email, salary, born_on, date(born_on) FROM accounts WHERE salary > 0 GROUP BY 1, 2, 3, 4",
  "SELECT date(born_on) FROM accounts GROUP BY 1",
  "SELECT strftime('%Y', born_on), CASE WHEN salary > 50010 THEN 'high' END FROM accounts",
  "SELECT sum(salary), tier FROM accounts GROUP BY name, tier",
  "SELECT max(salary) FROM accounts WHERE email = 'secret3@example.com'",
  "SELECT max(salary) FROM accounts WHERE name LIKE '%Company 13%'",
  "SELECT max(salary) FROM accounts WHERE name || ', ' || region = 'Company 3, Americas'",
  "SELECT sum(salary) FROM accounts WHERE id = (SELECT account_id FROM invoices ORDER BY issued_at LIMIT 1)",
  "SELECT max(salary) FROM accounts GROUP BY salary",
  "SELECT min(born_on) FROM accounts GROUP BY born_on",
  `SELECT max(a.salary) ${JOIN} GROUP BY i.account_id`,
  "SELECT (SELECT sum(salary) FROM accounts b WHERE b.id = a.id) FROM accounts a",
  "SELECT sum(salary) OVER (ORDER BY id) FROM accounts",
  "SELECT name FROM accounts UNION ALL SELECT email FROM accounts",
  "SELECT address FROM contacts",
  "SELECT (SELECT email FROM accounts LIMIT 1)",
  "SELECT j.value FROM accounts, json_each(json_array(email)) j",
  "SELECT email FROM (SELECT 'x' AS email) FULL JOIN accounts USING (email)",
  "SELECT email FROM (SELECT 'x' AS email) FULL JOIN accounts USING (email) GROUP BY 1",
  "SELECT substr(substr(born_on, 6), 1, 7), CASE WHEN tier = 'tin' THEN email END FROM accounts GROUP BY 1, 2",
  "SELECT rowid FROM accounts",
  `WITH RECURSIVE r(a, b, n) AS (SELECT 'x', 'y', 1 UNION ALL SELECT b, email, n + 1 FROM r, accounts WHERE n < 3)
   SELECT a FROM r`,
])("whatever reveals a row's private value is private: %s", async (sql) => {
  expect(await listPrivateFlags(sql)).not.toContain(false);
});

test.each([
  ["WHERE last_name = 'Berg'", true],
  ["GROUP BY work_email", true],
  ["GROUP BY team", false],
])("a statistic %s, on a column that is neither unique nor the label, is private: %s", async (clause, expected) => {
  const definition = await loadDefinition(
    "CREATE TABLE staff (first_name TEXT, last_name TEXT, work_email TEXT, team TEXT, salary INTEGER);",
  );
  const analysis = new QueryAnalyzer(dialect, definition).analyze(`SELECT max(salary) FROM staff ${clause}`);
  expect(findPrivateOutputs(analysis)).toEqual([expected]);
});

test("each column of a star is judged on its own", async () => {
  expect(await listPrivateFlags("SELECT * FROM contacts")).toEqual([false, true]);
  const sumByName = "SELECT a.*, sum(salary) FROM accounts a GROUP BY 2";
  expect((await listPrivateFlags(sumByName)).at(-1)).toBe(true);
});

test("a huge result is cut by its size as well as by its row count", async () => {
  const { rows, cut } = await runQuery("SELECT printf('%.*c', 100000, 'x') FROM accounts, invoices");
  expect(cut).toBe(true);
  expect(JSON.stringify(rows).length).toBeLessThan(2_600_000);
});

const listSmallGroupRows = async (sql: string) => (await runQuery(sql)).columns.at(-1).smallGroupRows ?? [];
const ONE_ACCOUNT = "id BETWEEN 3 AND 3";
const BY_BAND =
  "SELECT CASE WHEN salary < 50002 THEN 'a' ELSE 'b' END AS band, sum(salary) AS pay FROM accounts GROUP BY 1";

test.each([
  [`SELECT sum(salary) FROM accounts WHERE ${ONE_ACCOUNT}`, [0]],
  ["SELECT avg(salary) FROM accounts WHERE id IN (SELECT account_id FROM invoices WHERE id < 3)", [0]],
  [`SELECT sum(CASE WHEN ${ONE_ACCOUNT} THEN salary ELSE 0 END) FROM accounts`, [0]],
  [`SELECT sum(salary) FILTER (WHERE ${ONE_ACCOUNT}) FROM accounts`, [0]],
  [`SELECT avg(salary) ${JOIN} WHERE a.${ONE_ACCOUNT}`, [0]],
  [`WITH j AS (SELECT salary ${JOIN} WHERE a.${ONE_ACCOUNT}) SELECT max(salary) FROM j`, [0]],
  [`SELECT coalesce((SELECT sum(salary) FROM accounts WHERE ${ONE_ACCOUNT}), 0) + 1`, [0]],
  ["SELECT name, (SELECT max(salary) FROM accounts b WHERE b.id <= a.id) FROM accounts a ORDER BY id LIMIT 4", [0, 1]],
  [BY_BAND, [0]],
  [`SELECT band, rank() OVER (ORDER BY pay DESC), pay FROM (${BY_BAND}) ORDER BY pay LIMIT 2`, [0]],
  [`SELECT band, lag(pay) OVER (ORDER BY band) FROM (${BY_BAND})`, [1]],
  [`SELECT min(pay) FROM (${BY_BAND})`, [0]],
  [`SELECT max(pay) FROM (${BY_BAND})`, []],
  [`SELECT sum(i.amount_usd_cents) ${JOIN} WHERE a.${ONE_ACCOUNT}`, []],
  ["SELECT avg(total) FROM (SELECT sum(salary) AS total FROM accounts GROUP BY id)", []],
  [`SELECT sum(CASE WHEN salary > 0 THEN 1 ELSE 0 END) FROM accounts WHERE ${ONE_ACCOUNT}`, []],
  ["SELECT sum(salary) FROM accounts WHERE id < 0", []],
])("%s comes from too few private values in rows %j", async (sql, expected) => {
  expect(await listSmallGroupRows(sql)).toEqual(expected);
});

test("an empty result says which text matches no row", async () => {
  const countIn = (region: string) => runQuery(`SELECT count(*) FROM accounts WHERE id < 0 AND region = '${region}'`);
  expect((await countIn("Asia")).unmatchedTexts).toBeUndefined();
  expect(buildResultView(await countIn("APAC")).headline).toMatch(/: 0\nNo row of accounts.region matches 'APAC'/);
});

test("a shared JSON member is shown until it is unshared, and the rest of its column is not", async () => {
  const script = `CREATE TABLE t (id INTEGER, extra TEXT); INSERT INTO t VALUES (1, '{"channel": "ads", "phone": "hush"}');`;
  const sql = `SELECT extra ->> 'channel', json_extract(extra, '$.channel'), extra ->> 'phone', extra,
    json_extract(extra, '$.channel', '$.phone'), extra -> 'phone' ->> 'channel' FROM t`;
  const listFlags = (definition) => findPrivateOutputs(new QueryAnalyzer(dialect, definition).analyze(sql));
  const shared = await loadDefinition(script, ["T.extra.channel"]);
  expect(listFlags(shared)).toEqual([false, false, true, true, true, true]);
  expect(JSON.stringify(shared)).not.toContain("hush");
  expect(unshareColumns(dialect, shared, ["t.id"]).settings.share).toEqual(["t.extra.channel"]);
  for (const patterns of ["all" as const, ["t.extra"], ["t.extra.channel"]]) {
    const unshared = unshareColumns(dialect, shared, patterns);
    expect(listFlags(unshared)).not.toContain(false);
    expect(diffSourceDefinitions(shared, unshared).unshared).toEqual(["t.extra"]);
  }
  await expect(loadDefinition(script, ["t.id.channel"])).rejects.toThrow("does not hold JSON");
});
