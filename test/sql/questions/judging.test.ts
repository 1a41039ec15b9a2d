import { afterEach, describe, expect, test, vi } from "vitest";
import type { QuestionContent } from "../../../src/domains/domain.js";
import { getToday } from "../../../src/today.js";
import { findQuestion, getExampleTables, openSqliteDomain } from "../search/shop-fixture.js";

const SCHEMA = `
CREATE TABLE accounts (id INTEGER PRIMARY KEY, is_test BOOLEAN NOT NULL, deleted_at DATE, region TEXT, role TEXT);
CREATE TABLE plans (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, price INTEGER NOT NULL,
  cost INTEGER NOT NULL, starts_on DATE NOT NULL);
CREATE TABLE refunds (plan_id INTEGER NOT NULL REFERENCES plans);`;
const JOINED = "FROM plans p JOIN accounts a ON a.id = p.account_id";

const domain = await openSqliteDomain(SCHEMA, []);
afterEach(() => vi.unstubAllEnvs());

describe("a card that showed only the prices, stored with arbitrary hidden cells", () => {
  const planColumns = ["id", "account_id", "price", "cost", "starts_on"];
  const planRows = [
    [1, 1, 10, 10, "2020-01-15"],
    [2, 2, 20, 20, "2020-02-15"],
  ];
  const question: QuestionContent = {
    example: {
      database: {
        accounts: {
          columns: ["id", "is_test", "deleted_at", "region", "role"],
          rows: [
            [1, 1, null, "North", "a"],
            [2, 0, "2020-03-15", "South", "b"],
          ],
        },
        plans: { columns: planColumns, rows: planRows },
        refunds: { columns: ["plan_id"], rows: [[1]] },
      },
    },
    scene: {
      tables: [
        {
          name: "plans",
          columns: planColumns.map((name) => ({ name, matters: name === "price" })),
          rows: planRows,
          links: [],
        },
      ],
      notes: [],
      madeUp: true,
    },
    options: [30, 20, 2].map((total, index) => ({ key: "ABC"[index], output: { columns: ["n"], rows: [[total]] } })),
    reading: { cells: 2, lookups: 0, digits: 0, options: 3, optionCells: 3 },
    copied: [],
  };
  const judge = async (program: string) => (await domain.judge([question], [program]))[0][0];

  test.each([
    [`SELECT sum(price) ${JOINED} WHERE NOT a.is_test AND a.deleted_at IS NULL`, ["A"]],
    [`SELECT max(price) ${JOINED} WHERE a.is_test = 0`, ["B"]],
    [`SELECT min(price) ${JOINED} WHERE NOT a.is_test`, []],
    ["SELECT sum(price) FROM plans WHERE id NOT IN (SELECT plan_id FROM refunds)", ["A"]],
    ["SELECT count(cost) FROM plans", ["C"]],
  ])("judges %s on the usual values, without confirming it", async (program, options) => {
    expect(await judge(program)).toEqual({ options, strength: expect.any(Number) });
  });

  test.each([
    "SELECT sum(cost) FROM plans",
    "SELECT price FROM plans ORDER BY cost DESC LIMIT 1",
    "SELECT count(DISTINCT account_id) FROM plans",
    "SELECT count(*) FROM accounts",
    "SELECT count(*) FROM accounts WHERE id IN (SELECT account_id FROM plans)",
    `SELECT sum(price) ${JOINED} WHERE a.region = 'South'`,
    `SELECT sum(price) ${JOINED} WHERE a.is_test`,
    "SELECT sum(price) FROM plans JOIN refunds ON plan_id = id",
    "SELECT sum(price) + strftime('%Y', 'now') FROM plans",
  ])("does not judge %s", async (program) => {
    expect(await judge(program)).toMatchObject({ possibleOptions: ["A", "B", "C"], strength: 0 });
  });

  test("confirms a program that reads only what it showed", async () => {
    expect(await judge("SELECT sum(price) FROM plans")).toMatchObject({ options: ["A"], covers: [expect.any(String)] });
  });

  test("refutes an output of another width, whatever the hidden cells hold", async () => {
    expect((await judge("SELECT price, cost FROM plans")).possibleOptions).toEqual([]);
  });

  test("refutes a number where the options are words", async () => {
    const options = [{ key: "A", output: { columns: ["name"], rows: [["Ada"]] } }];
    const programs = ["SELECT count(*) FROM accounts", "SELECT region FROM accounts"];
    const [fits] = await domain.judge([{ ...question, options }], programs);
    expect(fits.map(({ possibleOptions }) => possibleOptions)).toEqual([[], ["A"]]);
  });
});

test("a new example stores the usual values in its hidden cells", async () => {
  const { question } = await findQuestion(domain, ["SELECT sum(price) FROM plans", "SELECT max(price) FROM plans"]);
  const { rows } = getExampleTables(question.example).accounts;
  expect(rows.map((row) => row.slice(1, 3))).toEqual(rows.map(() => [0, null]));
});

test("an example is set on the current date, and keeps it", async () => {
  vi.stubEnv("APEL_TODAY", "2041-01-09");
  const laterDomain = await openSqliteDomain(SCHEMA, []);
  const programs = [7, 30].map((days) => `SELECT count(*) FROM plans WHERE starts_on > date('now', '-${days} days')`);
  const { question, fits } = await findQuestion(laterDomain, programs);
  expect(question.example.today).toBe("2041-01-09");
  expect(JSON.stringify(question.example)).not.toMatch(/"202\d-/);
  expect((await laterDomain.brief("plans")).today).toBe("2041-01-09");

  vi.stubEnv("APEL_TODAY", "2045-07-01");
  expect((await laterDomain.judge([question], programs))[0]).toEqual(fits);
});

test("the date defaults to the machine's, and a malformed APEL_TODAY is refused", () => {
  vi.stubEnv("APEL_TODAY", "");
  expect(Math.abs(Date.parse(getToday()) - Date.now())).toBeLessThan(2 * 86_400_000);
  vi.stubEnv("APEL_TODAY", "2025-02-30");
  expect(getToday).toThrow('APEL_TODAY is "2025-02-30"');
});

test.each(["constructor", "__proto__", "toString"])("the literal %s is ordinary text", async (word) => {
  const programs = [
    `SELECT count(*) FROM plans WHERE starts_on > date('now', '-7 days') AND instr(starts_on, '${word}') = 0`,
    `SELECT count(*) FROM accounts WHERE instr(role, '${word}') > 0`,
  ];
  expect((await findQuestion(domain, programs)).question.options).not.toEqual([]);
});

test("CTEs that multiply the table reads get fewer variants, and past the limit are refused", async () => {
  const buildChain = (length: number) => {
    const steps = Array.from(
      { length },
      (_, index) => `, c${index + 1} AS (SELECT v FROM c${index} WHERE v >= (SELECT avg(v) FROM c${index}))`,
    );
    return `WITH c0 AS (SELECT price AS v FROM plans)${steps.join("")} SELECT v FROM c${length}`;
  };
  expect((await domain.vary([buildChain(8)], "wide"))[0]).toHaveLength(3);
  expect(await domain.admit([buildChain(12)])).toEqual([{ refusal: expect.stringMatching(/4096 times.*1000/) }]);
});
