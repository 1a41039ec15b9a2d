import { describe, expect, test } from "vitest";
import { findQuestion, getFittedRows, loadExample, openSqliteDomain, SHOP_SQL } from "./shop-fixture.js";

const buildTopQuery = (count: number) => `SELECT name FROM customers ORDER BY age DESC LIMIT ${count}`;
const buildRankQuery = (bound: string) =>
  `SELECT name FROM (SELECT name, rank() OVER (ORDER BY age DESC) AS position FROM customers) WHERE position ${bound}`;
const buildCountQuery = (bound: string) => `SELECT customer FROM orders GROUP BY 1 HAVING count(*) ${bound}`;

describe("a large number of the request", () => {
  test("is scaled, so that ties at a limit are asked about", async () => {
    const domain = await openSqliteDomain(SHOP_SQL);
    const found = await findQuestion(domain, [buildRankQuery("<= 10"), buildTopQuery(10)], {
      text: "The top 10 by age",
    });
    const { example, scene } = found.question;
    expect(example.substitutions).toEqual([{ from: 10, to: 2 }]);
    expect(scene.notes).toEqual(['For this example, read "top 10" as "top 2".']);
    const expected = loadExample(SHOP_SQL, example)(buildRankQuery("<= 2"));
    expect(getFittedRows(found, 0)?.toSorted()).toEqual(expected.toSorted());
    expect(found.fits[1]?.options).not.toContain(found.fits[0]?.options[0]);
  });

  test("is replaced in any program that the question later judges", async () => {
    const domain = await openSqliteDomain(SHOP_SQL);
    const programs = [buildCountQuery(">= 1000"), buildCountQuery("> 1000")];
    const { question, fits } = await findQuestion(domain, programs, {
      text: "Customers with at least 1,000 orders",
      purpose: "check",
    });
    expect(question.scene.notes).toEqual(['For this example, read "at least 1,000" as "at least 2".']);
    const laterPrograms = [">= 1000", "> 999", "> 1000", ">= 2", ">= 100"].map(buildCountQuery);
    const [laterFits = []] = await domain.judge([question], laterPrograms);
    expect(laterFits.map(({ options }) => options[0] === fits[0]?.options[0])).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
    expect((await domain.inspect(buildCountQuery(">= 1000"), [question])).untested).toEqual([
      "count(*) >= 1000 was tested as count(*) >= 2.",
    ]);
  });

  test.each([
    ["The top ten by age", buildTopQuery(10), undefined],
    ["The top 10 of those over 10", buildTopQuery(10), undefined],
    ["The oldest as of 2024-10-01", buildTopQuery(10), undefined],
    ["The top 10 by age", "SELECT name, round(age / 10) FROM customers ORDER BY age DESC LIMIT 10", undefined],
    ["Customers over 30", "SELECT name FROM customers WHERE age > 30", undefined],
    ["The top 10 with 2 orders", `${buildCountQuery("= 2")} ORDER BY 1 LIMIT 10`, [{ from: 10, to: 3 }]],
  ])("in %j is scaled only if it can mean nothing else", async (text, program, expected) => {
    const { question } = await findQuestion(await openSqliteDomain(SHOP_SQL), [program], { text });
    expect(question.example.substitutions).toEqual(expected);
  });
});
