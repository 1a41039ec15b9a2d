import { existsSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { computeCalibrationBins } from "../../src/exchange/report/calibration.js";
import type { CliRunner } from "../helpers/cli.js";
import { answerAllQuestions, createShopCli, LEAK_MARKER, SHOP_TASKS, toJsonLines } from "./shop-fixture.js";

const browserPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((directory) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(directory, name)))
  .find((path) => existsSync(path));

const MARKUP = '<img src="picture.png"><script>document.title = "ran"</script> & {{total}}';
const tasks = [SHOP_TASKS[0], { ...SHOP_TASKS[1], question: `How many? ${MARKUP}` }];
let cli: CliRunner;
let reportPath: string;

beforeAll(async () => {
  cli = await createShopCli();
  await cli.runOrThrow(
    "import",
    cli.writeFile("tasks.jsonl", toJsonLines([...tasks, { question: "Has no candidates" }])),
  );
  await answerAllQuestions(cli, tasks);
  const gold = [tasks[0], { ...tasks[1], gold: "SELECT count(*) FROM products" }];
  await cli.runOrThrow("report", "--gold", cli.writeFile("gold.jsonl", toJsonLines(gold)));
  reportPath = join(cli.directory, "apel-report.html");
});
afterAll(() => cli.removeDirectory());

test("gold comparisons are grouped into confidence bins", () => {
  const comparisons = [0.25, 0.96, 0.98, 1].map((confidence) => ({
    id: "u",
    confidence,
    verified: true,
    isCorrect: confidence > 0.97,
  }));
  expect(computeCalibrationBins(comparisons)).toEqual([
    { from: 0, to: 0.5, count: 1, meanConfidence: 0.25, accuracy: 0 },
    { from: 0.95, to: 0.99, count: 2, meanConfidence: 0.97, accuracy: 0.5 },
    { from: 0.99, to: 1, count: 1, meanConfidence: 1, accuracy: 1 },
  ]);
});

test("the report is readable only by its owner, has no stored value, and has no names when anonymous", async () => {
  expect(statSync(reportPath).mode & 0o077).toBe(0);
  expect(readFileSync(reportPath, "utf8")).not.toContain(LEAK_MARKER);
  await cli.runOrThrow("report", "--anonymous", "--out", "shared.html");
  const anonymousReport = readFileSync(join(cli.directory, "shared.html"), "utf8");
  expect(anonymousReport).toContain(tasks[0].question);
  expect(anonymousReport).not.toContain("ann-private");
});

test("the report works in a browser at a phone's width, and makes no network requests", async ({ skip }) => {
  if (!browserPath) return skip("Install Chromium to test the report in a browser.");
  const browser = await chromium.launch({ executablePath: browserPath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 375, height: 700 }, offline: true });
  const requestedUrls: string[] = [];
  page.on("request", (request) => requestedUrls.push(request.url()));
  await page.goto(pathToFileURL(reportPath).href);

  const getVisibleText = () => page.locator("body").innerText();
  expect(await getVisibleText()).toContain("2 of 3");
  expect(await getVisibleText()).toContain("Of the 2 that are verified, 1 differ");
  expect(await getVisibleText()).toContain(MARKUP);
  expect(await getVisibleText()).not.toMatch(/ann-private|max\(price\)/);

  await page.getByText(tasks[0].question).click();
  expect(await getVisibleText()).toMatch(/max\(price\)[\s\S]*Example 1[\s\S]*Chosen by ann-private/);
  await page.getByText("Private: each person's reliability").click();
  expect(await page.locator("#people table").innerText()).toMatch(/ann-private\s+\d+\s+\d+%/);

  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(375);
  expect([await page.title(), requestedUrls]).toEqual(["apel report", [pathToFileURL(reportPath).href]]);
});
