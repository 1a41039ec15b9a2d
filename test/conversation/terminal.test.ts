import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isCommandLine } from "../../src/conversation/routing/command-list.js";
import { openEngine, readSource } from "../../src/index.js";
import { getPackagePath } from "../../src/package-files.js";
import { getCorrectChoice, SHOP_FILE } from "../fakes/demo-shop.js";
import { CliRunner } from "../helpers/cli.js";
import { startFakeModel } from "../helpers/fake-model.js";
import { REVENUE, respondAboutRevenue } from "./revenue-fixture.js";

function createCli() {
  const cli = new CliRunner();
  onTestFinished(() => cli.removeDirectory());
  return cli;
}

/** Returns the option of the demo's open card that the greeting's definition of MRR gives. */
async function findCorrectDemoChoice(temporaryDirectory: string) {
  const [home] = globSync(join(temporaryDirectory, "apel-demo-*"));
  const engine = openEngine({ home });
  const question = engine.question(engine.store.get<{ question: string }>("SELECT question FROM holds").question);
  await engine.close();
  const isByRegion = question.text.includes("region");
  const gold = `SELECT ${isByRegion ? "region," : ""} sum(mrr_cents) FROM subscriptions JOIN accounts a ON a.id = account_id
    WHERE plan = 'Team' AND status IN ('active', 'past_due') AND NOT is_test ${isByRegion ? "GROUP BY region" : ""}`;
  return getCorrectChoice(gold, question, getPackagePath("examples/subscriptions/warehouse.sql"));
}

test("without tokens, start opens the demo, whose tour needs only Enter and a few answers", async () => {
  const cli = createCli();
  const child = cli.spawn(["start"], { TMPDIR: cli.directory });
  const closed = once(child, "close");
  let transcript = "";
  let answeredOffset = 0;
  for await (const chunk of child.stdout.setEncoding("utf8")) {
    transcript += chunk;
    const screen = transcript.slice(answeredOffset);
    if (screen.includes("That was the tour")) child.stdin.end();
    else if (/Stop\n$/.test(screen)) child.stdin.write(`${await findCorrectDemoChoice(cli.directory)}\n`);
    else if (/Press Enter to say: .*\n$/.test(screen)) child.stdin.write("\n");
    else continue;
    answeredOffset = transcript.length;
  }
  expect(await closed).toEqual([0, null]);
  const [first, complaint, review, followUp, second, series, schedule, list, file] = transcript.split(/^Tour, /m);
  expect(first).toMatch(/Provisional: between \$.*MRR: \$16,225\n\nTotal MRR of active and past-due/s);
  expect(complaint).toContain("review list");
  expect(review).toMatch(/\$16,225.*\$17,350/s);
  expect(followUp).toMatch(/MRR by Region\n +Americas +│█/);
  expect(second).toContain("MRR: $16,740");
  expect(second).not.toContain("Which answer");
  expect(series).toMatch(/Dec 2025 +│█/);
  expect(schedule).toContain("every Monday at");
  expect(list).toMatch(/first 10 of \d+ rows\. Not shown.*Billing email.*fewer than 3 rows/);
  expect(readFileSync(/Saved as (.*)/.exec(file)[1], "utf8")).toMatch(
    /^\ufeffAccount,Paid \(\$\)\r\n(\w+ \w+,\d+\r\n){150}(\w+ \w+,\d*\r\n){50,}$/,
  );
  expect(globSync([join(cli.directory, "apel-demo-*"), cli.home])).toEqual([]);
});

test("chat uses the real home, supports forms and files, and prints no control codes from requests", async () => {
  const cli = createCli();
  await cli.runOrThrow("source", "add", "shop", getPackagePath("examples/demo/sources/shop.sql"));
  const request = { id: "n", question: "How many \u001b[2Jorders?", candidates: ["SELECT count(*) FROM orders"] };
  const path = cli.writeFile("requests.jsonl", JSON.stringify(request));
  const lines = [
    "upload",
    "missing.txt",
    path,
    "",
    "what?",
    "not sure",
    "explain",
    "They are all orders",
    "quit",
    "help",
  ];
  const { stdout, stderr, code } = await cli.run(["chat"], { input: lines.join("\n") });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/no file at missing.txt[\s\S]*Added 1 request[\s\S]*Saved: Not sure[\s\S]*words are kept/);
  expect(stdout).not.toContain("\u001b");
  expect(stdout).not.toContain("/apel mute");
  expect(await cli.runOrThrow("export", "--all", "--with-people")).toContain("They are all orders");
});

test.each([
  ["Show the running total of revenue by month", false],
  ["Status of each order", false],
  ["show 1c83895e5f", true],
  ["Status", true],
  ["export dbt shop all", true],
  ["ask shop: how many orders are there?", true],
])("without a slash, %s is a command: %s", (line, expected) => {
  expect(isCommandLine(line)).toBe(expected);
});

test("in chat, a line of words is a question, a follow-up, a complaint or a schedule", async () => {
  const model = await startFakeModel(respondAboutRevenue);
  onTestFinished(() => model.close());
  const cli = new CliRunner(model.env);
  onTestFinished(() => cli.removeDirectory());
  const engine = openEngine({ home: cli.home });
  onTestFinished(() => engine.close());
  await engine.sources.put(await readSource(engine.sandbox, "shop", SHOP_FILE, { answersInChat: true }));
  engine.submit([{ id: "r", source: "shop", text: REVENUE.question, candidates: [{ program: REVENUE.gold }] }]);
  await engine.review.approve("r", "olive", REVENUE.gold);
  const lines = [REVENUE.question, "every Monday", "this is wrong, Stripe says 244", "review", "and by city?", "quit"];
  const { stdout, stderr } = await cli.run(["chat"], { input: lines.join("\n") });
  expect(stderr).toBe("");
  const responses = stdout.split(/^> .*$/m).slice(1);
  expect(responses[0]).toContain("Data as of");
  expect(responses[1]).toContain("every Monday at 09:00");
  expect(responses[3]).toMatch(/Stripe says 244[\s\S]*How the readings differ/);
  expect(responses[4]).toMatch(/revenue by city\?[\s\S]*Which answer is right/);
});
