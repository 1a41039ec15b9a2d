import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { ProgramBehavior } from "../../../src/domains/domain.js";
import { withTemporaryFiles } from "../catalog/fixtures.js";
import {
  findQuestion,
  getExampleTables,
  getFittedRows,
  loadExample,
  openSqliteDomain,
  SHOP_SQL,
  searchQuestions,
} from "./shop-fixture.js";

const shop = await openSqliteDomain(SHOP_SQL);
const OLDEST = "SELECT name FROM customers ORDER BY age DESC LIMIT 1";
const ALL_OLDEST = "SELECT name FROM customers WHERE age = (SELECT max(age) FROM customers)";
const buildTopCustomerQuery = (key: string) =>
  `SELECT name FROM customers c JOIN orders o ON o.customer = c.id GROUP BY c.${key} ORDER BY count(*) DESC LIMIT 1`;

async function getGroupIds(programs: string[]) {
  return (await shop.merge(programs)).map((behavior) => ("group" in behavior ? behavior.group : behavior.refusal));
}

describe("merging", () => {
  it("groups programs that are equivalent, or differ only by tie-breaking or column order", async () => {
    const [a, b, c, d, e, f] = await getGroupIds([
      "SELECT name, age FROM customers WHERE age > 30",
      "SELECT age, name FROM customers WHERE NOT age <= 30",
      OLDEST,
      "SELECT name FROM customers ORDER BY age DESC, id LIMIT 1",
      "SELECT count(*) FROM orders",
      "SELECT count(*) FROM orders JOIN customers ON customers.id = orders.customer",
    ]);
    expect([b, d, f]).toEqual([a, c, e]);
    expect(new Set([a, c, e]).size).toBe(3);
  });

  it.each([
    ["a bound", "SELECT name FROM customers WHERE age > 30", "SELECT name FROM customers WHERE age >= 30"],
    ["ties", OLDEST, ALL_OLDEST],
    ["duplicate names in a ranking", buildTopCustomerQuery("id"), buildTopCustomerQuery("name")],
    ["row order", "SELECT name FROM customers", "SELECT name FROM customers ORDER BY age"],
  ])("distinguishes programs that differ on %s", async (_, a, b) => {
    expect(new Set(await getGroupIds([a, b])).size).toBe(2);
  });

  it("ranks a NULL-unsafe NOT IN below its NULL-safe equivalent", async () => {
    const [nullUnsafe, nullSafe] = (await shop.merge([
      "SELECT id FROM orders WHERE id NOT IN (SELECT age FROM customers)",
      "SELECT id FROM orders WHERE NOT EXISTS (SELECT 1 FROM customers WHERE age = orders.id)",
    ])) as ProgramBehavior[];
    expect(nullUnsafe?.group).toBe(nullSafe?.group);
    expect(nullUnsafe?.complexity).toBeGreaterThan(nullSafe?.complexity ?? Number.NaN);
  });

  it("refuses a program that always fails", async () => {
    expect(await getGroupIds(["SELECT abs(-9223372036854775807 - 1)"])).toEqual(["integer overflow"]);
  });
});

describe("a question", () => {
  it("offers what each program really returns, on a small example", async () => {
    const programs = [
      "SELECT name FROM customers WHERE id NOT IN (SELECT customer FROM orders WHERE total > 25)",
      "SELECT name FROM customers WHERE id NOT IN (SELECT customer FROM orders)",
      "SELECT name FROM customers WHERE id IN (SELECT customer FROM orders WHERE total <= 25)",
    ];
    const found = await findQuestion(shop, programs);
    const runQuery = loadExample(SHOP_SQL, found.question.example);
    for (const [index, program] of programs.entries())
      expect(getFittedRows(found, index)?.toSorted()).toEqual(runQuery(program).sort());
    expect(found.fits.slice(1).map(({ options }) => options)).not.toContainEqual(found.fits[0]?.options);
    expect(found.question.scene.tables.flatMap(({ rows }) => rows).length).toBeLessThanOrEqual(7);
    expect(await shop.judge([found.question], programs)).toEqual([found.fits]);
  });

  it("shows only the tables and columns that matter", async () => {
    const { scene } = (await findQuestion(shop, ["SELECT avg(age) FROM customers"])).question;
    const shown = scene.tables.map(({ name, columns }) => [name, columns.filter((c) => c.matters).map((c) => c.name)]);
    expect(shown).toEqual([["customers", ["name", "age"]]]);
  });

  it("has rows in a table that only an improbable rival reads, so that the card shows it", async () => {
    const leader = "SELECT count(*) FROM customers WHERE age > 30";
    const contenders = [
      { program: leader, weight: 0.9, group: 0 },
      { program: leader.replace("WHERE", "JOIN orders ON customer = customers.id WHERE"), weight: 0.1, group: 1 },
    ];
    for (const seed of [1, 2, 3]) {
      const { question } = await findQuestion(shop, [leader], { contenders, seed });
      expect(getExampleTables(question.example).orders?.rows.length).toBeGreaterThan(0);
    }
  });

  it("is asked when all candidates agree, and exercises every clause", async () => {
    const found = await findQuestion(shop, ["SELECT max(age) FROM customers WHERE city = 'Oslo'"]);
    const runQuery = loadExample(SHOP_SQL, found.question.example);
    for (const wrongQuery of ["max(age) FROM customers", "min(age) FROM customers WHERE city = 'Oslo'"])
      expect(runQuery(`SELECT ${wrongQuery}`)).not.toEqual(getFittedRows(found, 0));
    expect(found.fits[0]?.strength).toBeGreaterThan(0.7);
    expect(found.question.options[0]?.output?.columns).toEqual(["highest age"]);
  });

  it("offers one output of a tie, and accepts any of the tied outputs", async () => {
    const found = await findQuestion(shop, [OLDEST, ALL_OLDEST]);
    expect(found.question.options.map(({ output }) => output?.rows.length).sort()).toEqual([1, 2]);
    const [tied] = found.question.options.flatMap(({ output }) => (output?.rows.length === 2 ? [output.rows] : []));
    const options = tied?.map((row, index) => ({ key: `K${index}`, output: { columns: ["name"], rows: [row] } })) ?? [];
    const [fits] = await shop.judge([{ ...found.question, options }], [OLDEST]);
    expect(fits?.[0]?.options).toEqual(["K0", "K1"]);
  });

  it('offers "in any order" when programs disagree about row order', async () => {
    const { question: content, fits } = await findQuestion(shop, [
      "SELECT name FROM customers ORDER BY age",
      "SELECT name FROM customers",
    ]);
    const orders = fits.map(({ options }) =>
      options.map((key) => content.options.find((o) => o.key === key)?.order).sort(),
    );
    expect(orders).toEqual([["this"], ["any", "this"]]);
  });

  it("has at most four options, in an order that does not follow the weights", async () => {
    const programs = Array.from({ length: 9 }, (_, step) => `SELECT max(age) + ${step} FROM customers`);
    const found = await Promise.all(
      [1, 2, 3, 4, 5].map(async (seed) => findQuestion(await openSqliteDomain(SHOP_SQL), programs, { seed })),
    );
    for (const { question: content } of found) expect(content.options).toHaveLength(4);
    expect(new Set(found.map(({ fits }) => fits[0]?.options[0])).size).toBeGreaterThan(1);
  });

  it("is reproducible from its seed, and is not asked twice", async () => {
    const first = await findQuestion(shop, [OLDEST, ALL_OLDEST]);
    expect(await findQuestion(await openSqliteDomain(SHOP_SQL), [OLDEST, ALL_OLDEST])).toEqual(first);
    const second = await findQuestion(shop, [OLDEST, ALL_OLDEST], { asked: [first.question.example] });
    expect(second.question.example).not.toEqual(first.question.example);
  });

  it("can reuse another utterance's example", async () => {
    const { example } = (await findQuestion(shop, [OLDEST, ALL_OLDEST])).question;
    const found = await searchQuestions(shop, [OLDEST, ALL_OLDEST], { reusable: [example], seed: 2 });
    expect(found[1]?.question.example).toEqual(example);
  });

  it("uses a fixed current date and states it in a note", async () => {
    const buildRecentOrdersQuery = (days: number) => `SELECT id FROM orders WHERE day >= date('now', '-${days} days')`;
    const found = await findQuestion(shop, [buildRecentOrdersQuery(30), buildRecentOrdersQuery(7)]);
    const { today } = found.question.example;
    expect(found.question.scene.notes.join()).toContain(today);
    const runQuery = loadExample(SHOP_SQL, found.question.example);
    expect(getFittedRows(found, 0)).toEqual(runQuery(buildRecentOrdersQuery(30).replace("now", String(today))));
    expect(getFittedRows(found, 1)).not.toEqual(getFittedRows(found, 0));
  });

  it("uses the stored spelling of a literal when some candidate has it", async () => {
    const found = await findQuestion(
      shop,
      ["oslo", "Oslo"].map((city) => `SELECT name FROM customers WHERE city = '${city}'`),
    );
    expect(getExampleTables(found.question.example).customers?.rows.flat()).not.toContain("oslo");
    expect(getFittedRows(found, 0)).toEqual([]);
    expect(getFittedRows(found, 1)).not.toEqual([]);
  });

  it("names the columns that it copies, and copies none that is private", async () => {
    const { copied, scene } = (await findQuestion(await openSqliteDomain(SHOP_SQL, []), [OLDEST])).question;
    expect([copied, scene.madeUp]).toEqual([[], true]);
    expect((await findQuestion(shop, [OLDEST])).question.copied).toContain("customers.name");
  });
});

describe("verification", () => {
  it("splits the leader's group in the last check, or returns nothing if its programs are equivalent", async () => {
    const buildSameGroupRequest = (programs: string[]) => ({
      purpose: "check" as const,
      contenders: programs.map((program) => ({ program, weight: 0.5, group: 0 })),
    });
    const { fits } = await findQuestion(
      shop,
      [OLDEST],
      buildSameGroupRequest([buildTopCustomerQuery("id"), buildTopCustomerQuery("name")]),
    );
    expect(fits[0]?.options.filter((key) => fits[1]?.options.includes(key))).toEqual([]);
    expect(
      await searchQuestions(shop, [OLDEST], buildSameGroupRequest([ALL_OLDEST, ALL_OLDEST.replace(" = ", " >= ")])),
    ).toEqual([]);
  });

  it.each([
    ["is always empty", "SELECT name FROM customers WHERE city = 'Oslo' AND city = 'Lima'"],
    ["always ties", "SELECT name FROM customers GROUP BY id ORDER BY count(*) DESC LIMIT 1"],
  ])("gives no coverage tag to a program that %s", async (_, program) => {
    const [fit] = (await findQuestion(shop, [program])).fits;
    expect(fit?.covers).toEqual([]);
    expect(fit?.strength).toBeLessThan(0.5);
  });

  it("reports a count threshold as untested when the table reaches it but no group does", async () => {
    const program = "SELECT customer FROM orders GROUP BY customer HAVING count(*) < 4";
    const { question: content } = await findQuestion(shop, [program]);
    const getUntestedNotes = async (...customers: number[]) => {
      const database = {
        customers: {
          columns: ["id", "name"],
          rows: [
            [1, "Ada"],
            [2, "Bo"],
          ],
        },
        orders: { columns: ["id", "customer"], rows: customers.map((customer, id) => [id, customer]) },
      };
      return (await shop.inspect(program, [{ ...content, example: { database } }])).untested;
    };
    expect(await getUntestedNotes(1, 1, 2, 2, 2)).toEqual([expect.stringContaining("count(*) < 4 went untested")]);
    expect(await getUntestedNotes(1, 2, 2, 2, 2)).toEqual([]);
  });

  it("reports a large threshold as untested", async () => {
    const program = "SELECT customer FROM orders GROUP BY customer HAVING count(*) > 200";
    const found = await findQuestion(shop, [program]);
    expect(found.fits[0]?.covers).toEqual([]);
    const { reads, untested } = await shop.inspect(program, [found.question]);
    expect(reads).toEqual(["orders", "orders.customer"]);
    expect(untested[0]).toContain("count(*) > 200 went untested");
  });
});

describe("the paper's baselines", () => {
  it("asks on the source's own rows, but only when they are shared", async () => {
    const programs = [OLDEST, "SELECT name FROM customers ORDER BY age LIMIT 1"];
    const found = await withTemporaryFiles({ "shop.sql": SHOP_SQL }, async (directory) =>
      findQuestion(await openSqliteDomain(join(directory, "shop.sql")), programs, { baseline: "original-database" }),
    );
    expect(getExampleTables(found.question.example).customers?.rows).toHaveLength(8);
    expect([getFittedRows(found, 0), getFittedRows(found, 1)]).toEqual([[["Flo"]], [["Gus"]]]);
    expect(
      await searchQuestions(await openSqliteDomain(SHOP_SQL, []), programs, { baseline: "original-database" }),
    ).toEqual([]);
  });

  it("finds a small distinguishing example with fuzz-and-drop", async () => {
    const found = await findQuestion(shop, [OLDEST, ALL_OLDEST], { baseline: "fuzz-and-drop" });
    expect(getExampleTables(found.question.example).customers?.rows.length).toBeLessThanOrEqual(15);
    expect(found.fits[0]?.options).not.toEqual(found.fits[1]?.options);
  });
});
