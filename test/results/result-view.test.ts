import { expect, test } from "vitest";
import { drawChartImage } from "../../adapters/discord/attachments/chart-image.js";
import { drawTextChart } from "../../adapters/terminal/chart.js";
import { createResultFile } from "../../src/conversation/results/result-file.js";
import {
  buildProvisionalView,
  buildResultView,
  createResultParts,
} from "../../src/conversation/results/result-view.js";
import { findCardViolations } from "../conversation/platform-limits.js";
import { openBillingSource } from "./billing-fixture.js";

const runQuery = await openBillingSource();
const JOIN = "FROM accounts a JOIN invoices i ON i.account_id = a.id";
const MONTH = "strftime('%Y-%m', issued_at) AS month";

async function viewQuery(sql: string, maxRows?: number) {
  const result = await runQuery(sql, maxRows);
  expect(findCardViolations({ summary: "Result", parts: createResultParts(result) })).toEqual([]);
  return buildResultView(result);
}

test.each([
  ["sum(amount_usd_cents) AS revenue", "Revenue: $74,664"],
  ["max(amount_usd_cents) / 100.0 AS largest", "Largest: $1,072.50"],
  ["-max(amount_usd_cents) AS loss", "Loss: -$1,072.50"],
  ["100.0 * sum(is_refunded) / count(*) AS refunded", "Refunded: 12.5%"],
  ["round(avg(is_refunded) * 100, 1) AS refunded", "Refunded: 12.5%"],
  ["1.0 * sum(is_refunded) / nullif(count(*), 0) AS refund_rate", "Refund rate: 12.5%"],
  ["1.0 * count(*) / count(DISTINCT account_id) AS invoice_rate", "Invoice rate: 2.40"],
  ["count(*) * 100 AS points", "Points: 7,200"],
  ["1.0 / count(*) / 10 AS weight", "Weight: 0.0014"],
  ["max(issued_at) AS latest", "Latest: 15 Dec 2024 09:30"],
  ["max(strftime('%Y', issued_at)) + 0 AS year", "Year: 2024"],
  ["sum(amount_usd_cents) FILTER (WHERE id < 0) AS revenue", "Revenue: (none)"],
])("a single value leads, in its unit: %s", async (expression, headline) => {
  expect(await viewQuery(`SELECT ${expression} FROM invoices`)).toMatchObject({ headline, isPartial: false });
});

test("a ranking gets a bar chart and a table", async () => {
  const view = await viewQuery(`SELECT region, sum(amount_usd_cents) AS revenue ${JOIN} GROUP BY 1 ORDER BY 2 DESC`);
  expect(view.chart).toEqual({
    kind: "bar",
    title: "Revenue by Region",
    unit: { prefix: "$", suffix: "" },
    labels: ["Europe", "Americas", "Asia"],
    series: [{ name: "Revenue", values: [24_912, 24_888, 24_864] }],
  });
  expect(view.table).toMatch(/^Europe +\| \$24,912$/m);
  expect(drawTextChart(view.chart)).toMatch(/^Asia {5}│█{30}$/m);
  expect((await drawChartImage(view.chart)).subarray(1, 4).toString()).toBe("PNG");
});

test.each(["ASC", "DESC"])("a long series in %s order is charted by its latest points", async (order) => {
  const { chart, notes, isPartial } = await viewQuery(
    `SELECT ${MONTH}, count(*) FROM invoices GROUP BY 1 ORDER BY 1 ${order}`,
  );
  expect(chart).toMatchObject({ kind: "line", title: "Latest 20: Count by Month" });
  expect([chart.labels[0], chart.labels.at(-1)]).toEqual(["May 2023", "Dec 2024"]);
  expect({ notes, isPartial }).toEqual({ notes: ["These are the first 10 of 24 rows."], isPartial: true });
});

test("a series by label has one line for each label", async () => {
  const { chart } = await viewQuery(
    `SELECT ${MONTH}, is_refunded, 1 + 0 * count(*) AS n FROM (SELECT issued_at FROM invoices), (SELECT DISTINCT is_refunded FROM invoices) GROUP BY 1, 2`,
  );
  expect(chart.series.map(({ name, values }) => [name, values.length])).toEqual([
    ["no", 20],
    ["yes", 20],
  ]);
});

test("a rank is not what a ranking plots", async () => {
  const { chart } = await viewQuery(
    `SELECT rank() OVER (ORDER BY sum(salary) DESC) AS place, region, sum(salary) AS pay FROM accounts GROUP BY 2 ORDER BY 1`,
  );
  expect(chart.title).toBe("Pay by Region");
});

test("no chart misleads about a list, or about a series whose end was cut off", async () => {
  expect((await viewQuery("SELECT id, name FROM accounts")).chart).toBeUndefined();
  const cutSeries = await viewQuery(`SELECT ${MONTH}, count(*) FROM invoices GROUP BY 1 ORDER BY 1`, 22);
  expect(cutSeries).toMatchObject({ chart: undefined, summary: "more than 22 rows" });
});

test("labels that are equal when shortened stay distinct", async () => {
  const { chart } = await viewQuery("SELECT 'A very long common prefix ' || region, count(*) FROM accounts GROUP BY 1");
  expect(new Set(chart.labels).size).toBe(3);
});

test("a CSV file has amounts as numbers, and text that stays text", async () => {
  const result = await runQuery(`SELECT name, -sum(amount_usd_cents) AS balance ${JOIN} WHERE a.id = 1 GROUP BY 1`);
  expect(Buffer.from((await createResultFile(result)).bytes).toString()).toBe(
    "\ufeffName,Balance ($)\r\n'=HYPERLINK(A1),-2091\r\n",
  );
});

test("a provisional answer is the range of the readings, or says that they agree", async () => {
  const viewReadings = async (...conditions: string[]) => {
    const programs = conditions.map((condition) => `SELECT sum(amount_usd_cents) FROM invoices WHERE ${condition}`);
    const results = await Promise.all(programs.map((program) => runQuery(program)));
    return buildProvisionalView(results.map((result) => ({ program: "", probability: 0.3, result })));
  };
  expect((await viewReadings("id > 0", "id = 1", "id = 2")).headline).toBe("between $1,001.50 and $74,664.00");
  expect(await viewReadings("id > 0", "id >= 0")).toMatchObject({
    summary: "$74,664",
    notes: [expect.stringMatching(/all give/)],
  });
});
