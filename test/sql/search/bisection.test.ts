import { describe, expect, it } from "vitest";
import { DEFAULT_EFFORT } from "../../../src/inference/effort.js";
import { getFittedRows, loadExample, openSqliteDomain, SHOP_SQL } from "./shop-fixture.js";

const SUM_IN_YEAR = (year: number) => `sum(total) FILTER (WHERE strftime('%Y', day) = '${year}')`;
const BY_CUSTOMER = "SELECT customer FROM orders GROUP BY 1 HAVING";

describe("a bound on a computed value", async () => {
  const shop = await openSqliteDomain(SHOP_SQL);

  it.each([
    [`${BY_CUSTOMER} julianday(max(day)) - julianday(min(day)) @ 173`, ">", ">="],
    [`${BY_CUSTOMER} ${SUM_IN_YEAR(2024)} @ 7 * ${SUM_IN_YEAR(2023)} + 113`, ">", ">="],
    [`${BY_CUSTOMER} count(*) > 1 AND max(total) > min(total) AND avg(total) > @`, "352", "353"],
    [
      "SELECT count(*) FROM (SELECT total - lag(total) OVER (PARTITION BY customer ORDER BY id) AS rise FROM orders) WHERE rise @ 437",
      "<",
      "<=",
    ],
    [
      "SELECT customer, CASE WHEN sum(total) >= @ THEN 'gold' ELSE 'other' END FROM orders GROUP BY 1 HAVING count(*) > 1",
      "7500",
      "7501",
    ],
  ])("is asked about in the last check: %s", async (template, ...parts) => {
    const programs = parts.map((part) => template.replace("@", part));
    const [found] = await shop.search({
      text: "",
      purpose: "check",
      contenders: programs.map((program, index) => ({ program, weight: index === 0 ? 0.7 : 0.3, group: 0 })),
      asked: [],
      reusable: [],
      uncovered: [],
      effort: DEFAULT_EFFORT,
      seed: 1,
    });
    const outputs = programs.map(loadExample(SHOP_SQL, found.question.example));
    expect(outputs[0]).not.toEqual(outputs[1]);
    expect([getFittedRows(found, 0), getFittedRows(found, 1)]).toEqual(outputs);
  });
});
