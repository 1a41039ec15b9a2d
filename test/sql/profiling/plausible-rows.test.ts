import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import { unshareColumns } from "../../../src/domains/sql/catalog/schema-changes.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { open } from "../../../src/domains/sql/open.js";
import { formatDataRule } from "../../../src/domains/sql/profiling/rule-text.js";
import { buildInserts } from "../assumptions/fixtures.js";
import { loadDefinition, withTemporaryFiles } from "../catalog/fixtures.js";
import {
  findQuestion,
  getExampleTables,
  getFittedRows,
  loadExample,
  openSqliteDomain,
} from "../search/shop-fixture.js";
import { STORE_RULES, STORE_SQL } from "./store-fixture.js";

const listRules = ({ tables }: SqlDefinition) =>
  tables.flatMap((table) => table.rules.map((rule) => formatDataRule(table.name, rule)));
const RULE_TEXTS = STORE_RULES.map(([text]) => text);

describe("rules", () => {
  test("are inferred from the rows, but not from different ranges alone", async () => {
    const rules = listRules(await loadDefinition(STORE_SQL, "all"));
    expect(rules).toEqual(expect.arrayContaining(RULE_TEXTS));
    expect(rules).not.toContain("rentals.stars is at most rentals.base");
  });

  test("are inferred from names without rows", async () => {
    const definition = await loadDefinition(`
      CREATE TABLE users (id INTEGER PRIMARY KEY);
      CREATE TABLE tickets (id INTEGER PRIMARY KEY, assignee_id INT, status TEXT, opened_at TEXT, closed_at TEXT, due_on TEXT);
      CREATE TABLE replies (ticket_id INT NOT NULL, sent_at TEXT, price INT, balance INT, amount INT, refund INT, tax_rate REAL)`);
    expect(listRules(definition).sort()).toEqual([
      "replies.price is at least 0",
      "replies.refund is at most replies.amount",
      "replies.sent_at is never in the future",
      "replies.sent_at is not before tickets.opened_at via replies.ticket_id",
      "replies.ticket_id refers to tickets.id",
      "tickets.assignee_id refers to users.id",
      "tickets.closed_at is filled when tickets.status is closed",
      "tickets.closed_at is never in the future",
      "tickets.opened_at is at most tickets.closed_at",
      "tickets.opened_at is at most tickets.due_on",
      "tickets.opened_at is filled when tickets.status is opened",
      "tickets.opened_at is never in the future",
    ]);
  });

  test("can each be dropped and added in words", async () => {
    const dropped = listRules(await loadDefinition(STORE_SQL, "all", { dropRules: RULE_TEXTS }));
    expect(dropped.filter((text) => RULE_TEXTS.includes(text))).toEqual([]);
    const script = `${STORE_SQL} UPDATE rentals SET pickup = '2020-01-01 09:30:00', credit = 900, extra = -1, stars = 9 WHERE id = 2;`;
    const added = listRules(await loadDefinition(script, [], { addRules: RULE_TEXTS }));
    expect(added).toEqual(expect.arrayContaining(RULE_TEXTS.slice(1)));
  });

  test.each([
    ["rentals.status is at least 0", "status does not hold numbers"],
    ["rentals.base is never in the future", "base does not hold dates"],
    ["rentals.stars is between 5 and 1", "smaller number first"],
    ["rentals.pickup is not before store_members.since via rentals.stars", "stars does not refer to store_members"],
  ])("%s is refused", async (text, message) => {
    await expect(loadDefinition(STORE_SQL, [], { addRules: [text] })).rejects.toThrow(message);
  });

  test("keep a private status out of the definition and of assumptions", async () => {
    const shared = await loadDefinition(STORE_SQL, "all");
    const unshared = unshareColumns(await loadDialect("sqlite"), shared, "all");
    const assumptions = await (await open(shared)).listAssumptions(["SELECT count(dropoff) FROM rentals"]);
    expect(JSON.stringify(assumptions)).toContain("dropoff is filled when");
    for (const stored of [await loadDefinition(STORE_SQL), unshared, assumptions])
      expect(JSON.stringify(stored)).not.toContain("returned");
    const named = await loadDefinition(STORE_SQL.replace("dropoff", "returned_on"));
    expect(listRules(named)).toContain("rentals.returned_on is blank unless rentals.status is returned");
  });

  test.each(STORE_RULES)("%s is checked on the real data", async (text, _, change) => {
    await withTemporaryFiles({ "store.sql": STORE_SQL }, async (directory) => {
      const domain = await open(await loadDefinition(join(directory, "store.sql"), "all"));
      const program =
        "SELECT count(member_id), max(pickup), max(dropoff), sum(base + credit + extra + stars) FROM rentals";
      const description = text.replace("returned", "…");
      const assumptions = (await domain.listAssumptions([program]))
        .flat()
        .filter((item) => item.description === description);
      expect(assumptions).toHaveLength(1);
      const check = () => domain.checkAssumptions([{ program, assumptions }], 5_000);
      expect((await check()).results).toEqual([{ failures: [] }]);
      writeFileSync(join(directory, "store.sql"), `${STORE_SQL} UPDATE rentals SET ${change} WHERE id = 4;`);
      const { results, definition } = await check();
      expect(results[0]?.failures).toMatchObject([{ assumption: { description } }]);
      expect((await (await open(definition)).listAssumptions([program])).flat()).not.toContainEqual(assumptions[0]);
    });
  });
});

describe("examples", () => {
  const FROM = "FROM rentals r JOIN store_members m ON m.id = r.member_id";

  test.each([1, 2, 3])("break no rule with seed %d", async (seed) => {
    const programs = [
      `SELECT sum(base - credit) ${FROM} WHERE r.status = 'returned' AND pickup >= '2022-06-01' AND since < '2022-09-01'`,
      `SELECT sum(base) ${FROM} WHERE dropoff >= '2022-06-01' AND stars IS NOT NULL`,
      `SELECT sum(charge) ${FROM} WHERE extra > 0 AND stars >= 5 AND since > '2022-06-01'`,
      "SELECT sum(credit) FROM rentals WHERE status <> 'lost'",
    ];
    const found = await findQuestion(await openSqliteDomain(STORE_SQL), programs, { seed });
    expect(getFittedRows(found, 0)?.[0]?.[0]).toBeTypeOf("number");
    const runSql = loadExample(STORE_SQL, found.question.example);
    expect(
      STORE_RULES.filter(([, condition]) => runSql(`SELECT 1 FROM rentals WHERE ${condition}`).length > 0),
    ).toEqual([]);
  });

  test.each([1, 2, 3, 4])("do not satisfy a status rule by another spelling with seed %d", async (seed) => {
    const programs = [
      "SELECT sum(amount - refunded) FROM bills WHERE status = 'paid'",
      "SELECT sum(amount - refunded) FROM bills",
      "SELECT sum(refunded) FROM bills WHERE refunded > 0 AND status <> 'paid'",
    ];
    const script = `CREATE TABLE bills (id INTEGER PRIMARY KEY, status TEXT, amount INTEGER, refunded INTEGER);
      ${buildInserts("bills", 60, (n) => [n, n % 3 ? "paid" : "void", 100 + n, n % 3 === 1 ? n : 0])}`;
    const found = await findQuestion(await openSqliteDomain(script), programs, { seed });
    const runSql = loadExample(script, found.question.example);
    expect(runSql("SELECT status FROM bills WHERE lower(status) = 'paid' AND status <> 'paid'")).toEqual([]);
  });

  test("break a rule if the request is about rows that do", async () => {
    const programs = ["SELECT id FROM rentals WHERE credit > base", "SELECT id FROM rentals WHERE credit >= base"];
    expect(getFittedRows(await findQuestion(await openSqliteDomain(STORE_SQL), programs), 0)).not.toEqual([]);
  });

  test.each(["stars IS NULL", "pickup > '2999-01-01'", "credit > base"])(
    "give a count above zero for %s",
    async (condition) => {
      const domain = await openSqliteDomain(STORE_SQL);
      for (const seed of [1, 2, 3, 4]) {
        const found = await findQuestion(domain, [`SELECT count(*) FROM rentals WHERE ${condition}`], { seed });
        expect(getFittedRows(found, 0)?.[0]?.[0]).toBeGreaterThan(0);
      }
    },
  );

  test.each([1, 2, 3])("have gaps of a few days between subtracted dates with seed %d", async (seed) => {
    const programs = ["avg", "max"].map((name) => `SELECT ${name}(julianday(pickup) - julianday(since)) ${FROM}`);
    const { question } = await findQuestion(await openSqliteDomain(STORE_SQL), programs, { seed });
    const gaps = loadExample(STORE_SQL, question.example)(`SELECT julianday(pickup) - julianday(since) ${FROM}`).flat();
    expect(gaps.length).toBeGreaterThan(1);
    for (const gap of gaps) expect(gap).toBeLessThanOrEqual(14);
  });

  test("have invented dates in words, people's names and the values that a description lists", async () => {
    const script =
      "CREATE TABLE shows (id INTEGER PRIMARY KEY, directed_by TEXT, original_air_date TEXT, status TEXT);" +
      buildInserts("shows", 9, (n) => [n, "Pat Lee", `November${10 + n},2008`, "aired"]);
    const descriptions = { "shows.status": "One of: aired, pilot or shelved." };
    const domain = await open(await loadDefinition(script, [], { descriptions }));
    const { question } = await findQuestion(domain, [
      "SELECT directed_by, status FROM shows ORDER BY original_air_date",
    ]);
    const rows = getExampleTables(question.example).shows?.rows ?? [];
    expect(rows.length).toBeGreaterThan(1);
    for (const [, ...cells] of rows)
      expect(cells.join("|")).toMatch(/^(?!Directed)\w+ \w{2,}\|[A-Z][a-z]+\d+,\d{4}\|(aired|pilot|shelved)$/);
  });
});
