import { describe, expect, test } from "vitest";
import { formatQuestion } from "../../../src/conversation/scene/scene-parts.js";
import type { FoundQuestion } from "../../../src/domains/domain.js";
import { findQuestion, getExampleTables, openSqliteDomain } from "../search/shop-fixture.js";
import { SUBSCRIPTIONS_SQL } from "./subscriptions-fixture.js";

const domain = await openSqliteDomain(SUBSCRIPTIONS_SQL);
const JOIN = "subscriptions s JOIN accounts a ON a.id = s.account_id";

const formatCard = ({ question }: FoundQuestion) => formatQuestion("Request", question);

/** Returns the label of the option that each program fits. */
const getLabels = ({ question, fits }: FoundQuestion) =>
  fits.map(({ options: [key] }) => question.options.find((option) => option.key === key)?.description);

describe("labels", () => {
  test("name the decisions in which the options differ, and no shared one", async () => {
    const select = `SELECT sum(seats) FROM ${JOIN} WHERE a.deleted_at IS NULL`;
    const found = await findQuestion(domain, [
      `${select} AND status = 'active' AND NOT is_test`,
      `${select} AND status IN ('active', 'past_due') AND NOT is_test`,
      `${select} AND status = 'active'`,
    ]);
    expect(getLabels(found)).toEqual([
      "leaves out test accounts; only active subscriptions",
      "leaves out test accounts; only active and past-due subscriptions",
      "only active subscriptions",
    ]);
  });

  test("do not depend on which reading is the most probable", async () => {
    const programs = ["SELECT count(*) FROM accounts WHERE is_test = 0", "SELECT count(*) FROM accounts"];
    const expected = ["leaves out test accounts", "includes test accounts"];
    expect(getLabels(await findQuestion(domain, programs))).toEqual(expected);
    expect(getLabels(await findQuestion(domain, programs.toReversed()))).toEqual(expected.toReversed());
  });

  test("omit a filter that changes nothing on the example", async () => {
    const found = await findQuestion(domain, [
      "SELECT sum(seats) FROM subscriptions WHERE id IS NOT NULL",
      "SELECT avg(seats) FROM subscriptions",
    ]);
    expect(getLabels(found)).toEqual(["total seats", "average seats"]);
  });

  test.each([
    [
      [
        "SELECT seats FROM subscriptions WHERE seats = (SELECT max(seats) FROM subscriptions)",
        "only where seats is the highest",
      ],
      ["SELECT seats FROM subscriptions", "all subscriptions"],
    ],
    [
      [
        "SELECT seats FROM subscriptions s WHERE seats = (SELECT max(seats) FROM subscriptions WHERE account_id = s.account_id)",
        "only where seats is the highest within each account",
      ],
      [
        "SELECT seats FROM subscriptions WHERE seats = (SELECT max(seats) FROM subscriptions)",
        "only where seats is the highest",
      ],
    ],
    [
      [
        "SELECT sum(seats) FROM subscriptions WHERE status = 'active' AND started_at >= '2025-03-01'",
        "only where started on or after 1 Mar 2025",
      ],
      ["SELECT sum(seats) FROM subscriptions WHERE status = 'active'", "regardless of when started"],
    ],
    [
      [`SELECT a.name, sum(seats) FROM ${JOIN} GROUP BY a.id`, "for each account"],
      [`SELECT a.name, sum(seats) FROM ${JOIN} GROUP BY a.name`, "for each account name"],
    ],
  ])("read %j against %j", async (...cases) => {
    const contenders = cases.map(([program], group) => ({ program, group, weight: 0.5 }));
    const found = await findQuestion(domain, [], { contenders });
    expect(getLabels(found)).toEqual(cases.map(([, label]) => label));
  });

  test("omit a grouping that makes the same groups on the example", async () => {
    const byKey = `SELECT a.name, sum(seats) FROM ${JOIN} GROUP BY a.id`;
    const found = await findQuestion(domain, [byKey, `SELECT a.name, max(seats) FROM ${JOIN} GROUP BY a.name`]);
    expect(getLabels(found)).toEqual(["total seats", "highest seats"]);
  });

  test("never claim that a compound query lacks something", async () => {
    const select = "SELECT region FROM accounts";
    const found = await findQuestion(domain, [`${select} WHERE is_test`, `${select} EXCEPT ${select} WHERE is_test`]);
    expect(getLabels(found)).toEqual([undefined, undefined]);
  });

  test("are on no option if one cannot be named", async () => {
    const found = await findQuestion(domain, [
      "SELECT sum(seats) FROM subscriptions",
      "SELECT sum(seats) FROM subscriptions WHERE seats % 2 = 0",
      "SELECT avg(seats) FROM subscriptions",
    ]);
    expect(found.question.options.map(({ description }) => description)).toEqual([undefined, undefined, undefined]);
  });
});

describe("options", () => {
  test("do not offer one amount in two units", async () => {
    const programs = ["sum(mrr_cents) / 100.0", "sum(mrr_cents)", "max(mrr_cents) / 100.0"];
    const { fits } = await findQuestion(
      domain,
      programs.map((item) => `SELECT ${item} FROM subscriptions`),
    );
    expect(fits.map(({ options }) => options.length)).toEqual([1, 0, 1]);
  });

  test("number the columns that have no other header", async () => {
    const programs = [2, 3].map((divisor) => `SELECT seats % ${divisor}, seats % 5 FROM subscriptions`);
    const { question } = await findQuestion(domain, programs);
    expect(question.options[0].output.columns).toEqual(["result 1", "result 2"]);
  });

  test("are at most four", async () => {
    const aggregates = ["sum", "avg", "min", "max", "count"];
    const programs = aggregates.map((name) => `SELECT ${name}(mrr_cents) FROM subscriptions`);
    expect((await findQuestion(domain, programs)).question.options).toHaveLength(4);
  });

  test.each([
    [
      "rounding",
      "SELECT round(avg(seats) * 100.0 / 7, 1) FROM subscriptions",
      "SELECT avg(seats) * 100.0 / 7 FROM subscriptions",
    ],
    [
      "a label column",
      `SELECT a.name, sum(seats) FROM ${JOIN} GROUP BY a.id`,
      `SELECT a.id, a.name, sum(seats) FROM ${JOIN} GROUP BY a.id`,
    ],
  ])("never differ only by %s", async (_, leader, variant) => {
    const rival = leader.replace(/avg|sum/, "max");
    const { question } = await findQuestion(domain, [leader, variant, rival]);
    expect(question.options).toHaveLength(2);
  });
});

test("an improbable output that only drops a column takes no option", async () => {
  const select = "SELECT status, sum(seats) FROM subscriptions GROUP BY status";
  const programs = [select, select.replace("status, ", ""), select.replace("sum", "max")];
  const contenders = programs.map((program, group) => ({ program, group, weight: [0.8, 0.12, 0.08][group] }));
  const { question } = await findQuestion(domain, programs, { contenders });
  expect(question.options.map(({ output }) => output?.columns.length)).toEqual([2, 2]);
});

test("rows share a name only where that tells readings apart", async () => {
  const select = `SELECT a.name, sum(seats) FROM ${JOIN} GROUP BY a.id`;
  const { question } = await findQuestion(domain, [select, select.replace("sum", "max")]);
  const names = getExampleTables(question.example).accounts.rows.map(([, name]) => name);
  expect(names).toEqual([...new Set(names)]);
});

test("no variant subtracts a column from itself", async () => {
  const [variants] = await domain.vary(["SELECT sum(mrr_cents - seats) FROM subscriptions"], "wide");
  expect(variants.map(({ program }) => program).join()).not.toMatch(/\b(\w+) - \1\b/);
});

test("no variant counts the different values of its own group key", async () => {
  const [variants] = await domain.vary([`SELECT a.name, count(*) FROM ${JOIN} GROUP BY a.id`], "wide");
  const programs = variants.map(({ program }) => program);
  expect(programs.filter((program) => /DISTINCT (a\.id|s\.account_id)\).*GROUP BY a\.id/.test(program))).toEqual([]);
});

test("an example has no third namesake, and no row whose two references disagree", async () => {
  const billing = await openSqliteDomain(`${SUBSCRIPTIONS_SQL}
    CREATE TABLE invoices (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts,
      subscription_id INTEGER NOT NULL REFERENCES subscriptions, amount INTEGER NOT NULL);`);
  const from =
    "FROM invoices i JOIN accounts a ON a.id = i.account_id JOIN subscriptions s ON s.id = i.subscription_id";
  const select = `SELECT a.name, sum(amount * seats) ${from} GROUP BY a.id`;
  const { question } = await findQuestion(billing, [
    select,
    select.replace("BY a.id", "BY a.name"),
    select.replace("sum", "max"),
  ]);
  const { accounts, subscriptions, invoices } = getExampleTables(question.example);
  for (const [, account, subscription] of invoices.rows)
    expect(subscriptions.rows.find(([id]) => id === subscription)?.[1]).toBe(account);
  for (const rows of Map.groupBy(accounts.rows, ([, name]) => name).values()) expect(rows.length).toBeLessThan(3);
});

test("no variant tests a NOT NULL column for NULL", async () => {
  const [variants] = await domain.vary(
    ["SELECT count(*) FROM subscriptions s JOIN accounts a ON a.id = s.account_id WHERE deleted_at IS NULL"],
    "wide",
  );
  expect(variants.map(({ program }) => program).join()).not.toMatch(/started_at IS/);
});

describe("money", () => {
  const [CENTS, DOLLARS] = [
    "SELECT sum(mrr_cents) FROM subscriptions",
    "SELECT sum(mrr_cents) / 100.0 FROM subscriptions",
  ];
  const ACTIVE = " WHERE status = 'active'";

  test("is in the major unit in the tables if it is in the options", async () => {
    const found = await findQuestion(domain, [DOLLARS, DOLLARS + ACTIVE]);
    const [[cents]] = getExampleTables(found.question.example).subscriptions.rows.map((row) => row.slice(3));
    expect(formatCard(found)).toContain((Number(cents) / 100).toLocaleString("en-US"));
    expect(formatCard(found)).not.toContain("cents");
  });

  test("stays in cents in both if the options are in cents", async () => {
    expect(formatCard(await findQuestion(domain, [CENTS, CENTS + ACTIVE]))).toMatch(/MRR cents[\s\S]*A: [\d,]+ cents/);
  });

  test("names its unit where options differ by it", async () => {
    const card = formatCard(await findQuestion(domain, [CENTS, DOLLARS]));
    expect(card.match(/^[AB]: [\d,]+ cents/gm)).toHaveLength(1);
  });
});

describe("a time of day", () => {
  const COUNT = "SELECT count(*) FROM subscriptions WHERE ";

  test("is hidden, and is noon in the example, if no reading depends on it", async () => {
    const found = await findQuestion(domain, [
      `${COUNT}date(started_at) >= '2025-03-01'`,
      `${COUNT}date(started_at) >= '2025-02-01'`,
    ]);
    expect(formatCard(found)).not.toMatch(/\d:\d\d/);
    for (const row of getExampleTables(found.question.example).subscriptions.rows) expect(row[5]).toMatch(/ 12:00:00$/);
  });

  test("is displayed if a reading depends on it", async () => {
    const found = await findQuestion(domain, [
      `${COUNT}strftime('%H', started_at) < '09'`,
      `${COUNT}strftime('%H', started_at) < '11'`,
    ]);
    expect(formatCard(found)).toMatch(/\d \w{3}.* \d\d:\d\d/);
  });
});

test.each([
  ["Email", "email IS NOT NULL"],
  ["ID", "id + age > age * 2"],
])("the unique column %s is displayed if a reading tests it", async (header, condition) => {
  const people = await openSqliteDomain("CREATE TABLE people (id INTEGER PRIMARY KEY, email TEXT UNIQUE, age INTEGER)");
  const select = "SELECT sum(age) FROM people";
  expect(formatCard(await findQuestion(people, [`${select} WHERE ${condition}`, select]))).toContain(header);
});

test("long keys are never displayed", async () => {
  const clients = await openSqliteDomain(`CREATE TABLE clients (id uuid PRIMARY KEY, name text NOT NULL);
    CREATE TABLE bills (id uuid PRIMARY KEY, client_id uuid NOT NULL REFERENCES clients, amount integer NOT NULL);`);
  const select = "sum(b.amount) FROM clients c JOIN bills b ON b.client_id = c.id GROUP BY c.id";
  for (const label of ["c.name", "c.id"]) {
    const found = await findQuestion(clients, [
      `SELECT ${label}, ${select}`,
      `SELECT ${label}, ${select.replace("sum", "max")}`,
    ]);
    const [[key]] = getExampleTables(found.question.example).clients.rows;
    expect(key).toHaveLength(36);
    expect(formatCard(found)).not.toMatch(/[0-9a-f]{8}-/);
  }
});
