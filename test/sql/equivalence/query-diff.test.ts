import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { InProcessCliRunner } from "../../helpers/in-process-cli.js";
import { getExampleTables, loadExample, openSqliteDomain, SHOP_SQL } from "../search/shop-fixture.js";

const OVER_30 = "SELECT name FROM customers WHERE age > 30";
const AT_LEAST_30 = "SELECT name FROM customers WHERE age >= 30";

describe("SqlDomain.diff", async () => {
  const shop = await openSqliteDomain(SHOP_SQL);

  it("returns a minimal counterexample, even one that violates inferred rules", async () => {
    const difference = await shop.diff("SELECT count(*) FROM customers", "SELECT count(age) FROM customers");
    expect(difference).toMatchObject({ outputs: [{ rows: [[1]] }, { rows: [[0]] }] });
    expect(Object.keys(getExampleTables((difference as { example: never }).example))).toEqual(["customers"]);
  });

  it.each(["total * 3", "total + customer"])("finds the row on a bound of %s", async (term) => {
    const [a = "", b = ""] = [">", ">="].map((operator) => `SELECT id FROM orders WHERE ${term} ${operator} 4320`);
    expect(await shop.diff(a, b)).toMatchObject({ outputs: [{ rows: [] }, { rows: [[expect.any(Number)]] }] });
  });

  it("ignores tie-breaking, row order and column order", async () => {
    const pair = [
      "name, age FROM customers ORDER BY age LIMIT 2",
      "age, name FROM customers ORDER BY age, id DESC LIMIT 2",
    ];
    expect(await shop.diff(`SELECT ${pair[0]}`, `SELECT ${pair[1]}`)).toEqual({ verdict: "not-separated" });
    expect(await shop.diff(OVER_30, `${OVER_30} ORDER BY name`)).toEqual({ verdict: "not-separated" });
  });
});

describe("apel diff", { timeout: 60_000 }, () => {
  const cli = new InProcessCliRunner();
  beforeAll(() => cli.runOrThrow("source", "add", "shop", cli.writeFile("shop.sql", SHOP_SQL)), 60_000);
  afterAll(() => cli.removeDirectory());
  const runBatch = (pairs: object[]) =>
    cli.runJsonLines(
      "diff",
      "--batch",
      cli.writeFile("pairs.jsonl", pairs.map((pair) => JSON.stringify(pair)).join("\n")),
      "--json",
    );

  it("prints the example and both outputs, reading a query from a file", async () => {
    const text = await cli.runOrThrow("diff", "shop", OVER_30, cli.writeFile("b.sql", `${AT_LEAST_30};\n`));
    expect(text).toMatch(/They differ.*30.*a gives:\nNo results.*b gives:/s);
  });

  it("processes a batch in order, for any kind of source, and continues after invalid pairs", async () => {
    const results = await runBatch([
      { id: "p1", source: "shop", a: OVER_30, b: AT_LEAST_30 },
      { id: "p2", source: "shop", a: OVER_30, b: OVER_30.toLowerCase() },
      { id: "p3", source: "shop", a: OVER_30, b: "SELECT nickname FROM customers" },
      { id: "p4", source: "depot", a: OVER_30, b: AT_LEAST_30 },
      {
        id: "p5",
        source: "shop",
        a: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
        b: OVER_30,
      },
      { id: "p6", source: "regex", a: "a+", b: "a*" },
    ]);
    expect(results.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
      "p1 different",
      "p2 not-separated",
      "p3 invalid",
      "p4 invalid",
      "p5 invalid",
      "p6 different",
    ]);
    expect(loadExample(SHOP_SQL, results[0])("SELECT age FROM customers")).toEqual([[30]]);
    expect(results[2].error).toContain("nickname");
    expect(results[4].error).toContain("deadline");
  });

  it("writes no file", async () => {
    const [outputPath, originalContents] = [
      join(cli.directory, "made.db"),
      readFileSync(join(cli.directory, "shop.sql")),
    ];
    const programs = [
      `ATTACH '${outputPath}' AS other`,
      `VACUUM INTO '${outputPath}'`,
      `SELECT writefile('${outputPath}', 'x')`,
    ];
    const results = await runBatch(programs.map((a) => ({ source: "shop", a, b: OVER_30 })));
    expect(programs.filter((_, index) => results[index].verdict !== "invalid")).toEqual([]);
    expect(existsSync(outputPath)).toBe(false);
    expect(readFileSync(join(cli.directory, "shop.sql"))).toEqual(originalContents);
  });

  it("prints a usage error when a program is missing", async () => {
    const { code, stderr } = await cli.run(["diff", "shop", OVER_30]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("two programs")]);
  });
});

it("finds the one value by which two long IN lists differ", async () => {
  const shop = await openSqliteDomain(SHOP_SQL);
  const buildInListQuery = (count: number) =>
    `SELECT name FROM customers WHERE city IN (${Array.from({ length: count }, (_, index) => `'town ${index}'`)})`;
  const difference = await shop.diff(buildInListQuery(3_000), buildInListQuery(3_001));
  expect(JSON.stringify(difference)).toContain("town 3000");
});
