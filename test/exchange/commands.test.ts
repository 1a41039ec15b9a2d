import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { EXPORT_FORMATS } from "../../src/exchange/export-formats.js";
import { getPackagePath } from "../../src/package-files.js";
import { startFakeModel } from "../helpers/fake-model.js";
import { InProcessCliRunner } from "../helpers/in-process-cli.js";
import {
  answerAllQuestions,
  COUNT_CUSTOMERS_SQL,
  createShopCli,
  getCorrectChoice,
  LEAK_MARKER,
  SHOP_SQL,
  SHOP_TASKS,
  TOP_PRICE_LIMIT_ONE_SQL,
  TOP_PRICE_WITH_TIES_SQL,
  toJsonLines,
} from "./shop-fixture.js";

async function removeAfterTest(pendingCli: InProcessCliRunner | Promise<InProcessCliRunner>) {
  const cli = await pendingCli;
  onTestFinished(() => cli.removeDirectory());
  return cli;
}

describe("a home with answers", () => {
  const patternTask = {
    id: "digits",
    source: "regex",
    question: "=2+3 digits",
    candidates: ["\\d{5}", "\\d+"],
    gold: "\\d{5}",
  };
  const unansweredTask = {
    id: "later",
    source: "shop",
    question: "Which cities are there?",
    program: "SELECT city FROM customers",
  };
  let cli: InProcessCliRunner;
  let askedQuestions: Awaited<ReturnType<typeof answerAllQuestions>>;
  let verified: Awaited<ReturnType<InProcessCliRunner["runJsonLines"]>>;

  beforeAll(async () => {
    cli = await createShopCli();
    await cli.runOrThrow("import", cli.writeFile("tasks.jsonl", toJsonLines([...SHOP_TASKS, patternTask])));
    askedQuestions = await answerAllQuestions(cli, [...SHOP_TASKS, patternTask]);
    await cli.runOrThrow("review", "approve", "digits");
    await cli.run(["import", "-"], { input: toJsonLines([unansweredTask]) });
    verified = await cli.runJsonLines("export", "--format", "jsonl");
  });
  afterAll(() => cli.removeDirectory());

  test("label shows a subset of each database's columns, or a string", () => {
    const { shown, database } = askedQuestions.find(({ utterance }) => utterance === "dearest");
    const columnIndexes = shown.products.columns.map((name) => database.products.columns.indexOf(name));
    expect(shown.products.rows).toEqual(database.products.rows.map((row) => columnIndexes.map((index) => row[index])));
    const question = askedQuestions.find(({ utterance }) => utterance === "digits");
    expect([typeof question.string, question.shown]).toEqual(["string", undefined]);
  });

  test("label continues after invalid input lines", async () => {
    const label = cli.startLabelSession();
    const answer = { op: "answer", person: "bo", question: askedQuestions[0].id };
    for (const invalidLine of [
      "",
      "{",
      { op: "dance" },
      { op: "next" },
      { ...answer, choice: "Z" },
      { ...answer, question: "q0", choice: "A" },
    ]) {
      expect(await label.send(invalidLine)).toEqual({ error: expect.not.stringContaining("Unexpected fault") });
    }
    expect(await label.send({ op: "next", person: "bo", utterance: "count" })).toEqual({ question: null });
    expect(await label.end()).toBe(0);
  });

  test("export lists verified requests in order, and the rest with --all", async () => {
    expect(verified.map(({ id }) => id)).toEqual(["dearest", "count", "digits"]);
    expect(verified[0]).toMatchObject({
      status: "verified",
      program: TOP_PRICE_WITH_TIES_SQL,
      question: SHOP_TASKS[0].question,
    });
    expect(verified[0].posterior[0]).toMatchObject({
      program: TOP_PRICE_WITH_TIES_SQL,
      probability: verified[0].confidence,
    });
    expect((await cli.runJsonLines("export", "--all")).at(-1)).toMatchObject({
      id: "later",
      status: "preparing",
      program: null,
    });
    expect(await cli.runOrThrow("export", "--with-people")).toContain("ann-private");
  });

  test("each format contains the pairs, and no name, stored value or path", async () => {
    const texts: Record<string, string> = {};
    for (const format of Object.keys(EXPORT_FORMATS))
      texts[format] = await cli.runOrThrow("export", "--all", "--format", format);
    for (const text of Object.values(texts))
      expect(text).not.toMatch(new RegExp(`${LEAK_MARKER}|ann-private|${cli.directory}`));
    const pairs = SHOP_TASKS.map(({ question, gold }) => ({ question, sql: gold }));
    expect(JSON.parse(texts.vanna)).toEqual(pairs);
    expect(parseYaml(texts.wren)).toEqual({
      version: 1,
      pairs: pairs.map(({ question, sql }) => ({ nl: question, sql })),
    });
    expect(JSON.parse(texts.spider)).toMatchObject(
      pairs.map(({ question, sql }) => ({ db_id: "shop", question, query: sql })),
    );
    expect(JSON.parse(texts.bird)).toMatchObject(pairs.map(({ sql }, index) => ({ question_id: index, SQL: sql })));
    expect(parseCsv(texts.csv, { bom: true, columns: true })).toMatchObject([
      { approved: "no" },
      { approved: "no" },
      { question: "'=2+3 digits", approved: "yes" },
      { approved: "no" },
    ]);
    const [system, user, assistant] = JSON.parse(texts.chat.split("\n")[0]).messages;
    expect([system.content, user.content, assistant.content]).toEqual(
      ["products", SHOP_TASKS[0].question, TOP_PRICE_WITH_TIES_SQL].map((substring) =>
        expect.stringContaining(substring),
      ),
    );
    expect(JSON.parse(texts["chat-soft"].split("\n")[0]).weight).toBeCloseTo(verified[0].confidence);

    for (const format of ["jsonl", "csv", "spider", "bird"] as const) {
      const reimport = await cli.run([
        "import",
        cli.writeFile(`again.${EXPORT_FORMATS[format].extension}`, texts[format]),
      ]);
      expect(reimport.stderr).toContain("Requests added: 0.");
    }
  });

  test("a file with one invalid line imports nothing", async () => {
    const before = await cli.runOrThrow("status");
    const idConflict = await cli.run(["import", "-"], {
      input: toJsonLines([{ question: "New?" }, { id: "count", question: "Other?" }]),
    });
    expect([idConflict.code, idConflict.stderr]).toEqual([1, expect.stringContaining('"count"')]);
    expect(await cli.runOrThrow("status")).toBe(before);
  });

  test("check shows the example that a program fails", async () => {
    expect((await cli.run(["check", "--id", "dearest", "--program", TOP_PRICE_WITH_TIES_SQL])).code).toBe(0);
    const incorrectResult = await cli.run(["check", "--id", "dearest", "--program", TOP_PRICE_LIMIT_ONE_SQL]);
    expect([incorrectResult.code, incorrectResult.stdout]).toEqual([
      1,
      expect.stringMatching(/FAILED dearest[\s\S]*Price[\s\S]*People chose/i),
    ]);
    const uncheckedResult = await cli.run(["check", "--id", "later", "--program", COUNT_CUSTOMERS_SQL]);
    expect([uncheckedResult.code, uncheckedResult.stderr]).toEqual([1, expect.stringContaining("Nothing was checked")]);
  });

  test("a suite checks predictions without a home", async () => {
    const cliWithoutHome = await removeAfterTest(new InProcessCliRunner());
    const suite = cliWithoutHome.writeFile("suite.json", await cli.runOrThrow("export", "--format", "suite"));
    const predictions = [
      { id: "dearest", sql: TOP_PRICE_WITH_TIES_SQL },
      { question: SHOP_TASKS[0].question, sql: TOP_PRICE_LIMIT_ONE_SQL },
      { id: "count", sql: "DROP TABLE customers" },
      { id: "count", sql: "" },
      { id: "digits", program: "[0-9]{5}" },
      { id: "count", question: "Another system's request", sql: COUNT_CUSTOMERS_SQL },
    ];
    const { stdout, code } = await cliWithoutHome.run(["check", "-", "--suite", suite, "--json"], {
      input: toJsonLines(predictions),
    });
    const verdicts = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).verdict);
    expect([code, verdicts]).toEqual([1, ["passed", "failed", "failed", "failed", "passed", "unchecked"]]);
    expect(readdirSync(cliWithoutHome.directory)).toEqual(["suite.json"]);
  });

  test("answer runs on the real data", async () => {
    const [result] = await cli.runJsonLines("answer", "dearest", "--json");
    expect(result.rows.flat().sort()).toEqual([`${LEAK_MARKER} grinder`, `${LEAK_MARKER} kettle`]);
    expect(result.share).toBeGreaterThan(0.95);
    expect((await cli.run(["answer", "dearest", "--rows", "1"])).stderr).toContain("Only the first 1");
  });

  test("status, list, show and learn report consistent state", async () => {
    expect(await cli.runJsonLines("status", "--json")).toMatchObject([{ verified: 3, preparing: 1 }]);
    expect(await cli.runOrThrow("list", "--source", "regex")).toMatch(/^digits +verified +=2\+3 digits\n$/);
    expect(await cli.runOrThrow("show", "dearest")).toMatch(/verified[\s\S]*max\(price\)[\s\S]*ann-private: [A-F]/);
    expect(await cli.runJsonLines("learn", "--json")).toMatchObject([{ answers: askedQuestions.length, reopened: [] }]);
  });

  test("a backup made while the home is open restores it, and a person can be erased from it", async () => {
    const labelSession = cli.startLabelSession();
    await labelSession.send({
      op: "answer",
      person: "cy",
      question: askedQuestions[0].id,
      choice: getCorrectChoice(askedQuestions[0], SHOP_TASKS[0].gold),
    });
    const restored = await removeAfterTest(new InProcessCliRunner());
    await cli.runOrThrow("backup", restored.home);
    await labelSession.end();
    const exportArgs = ["export", "--all", "--with-people"];
    expect(await restored.runOrThrow(...exportArgs)).toBe(await cli.runOrThrow(...exportArgs));
    expect(readdirSync(restored.home, { recursive: true })).toEqual(readdirSync(cli.home, { recursive: true }));
    expect((await cli.run(["backup", restored.home])).stderr).toContain("never overwrites");
    expect((await cli.run(["backup", join(cli.home, "copy")])).stderr).toContain("outside the home");

    expect((await restored.run(["forget", "ann-private"])).stderr).toContain(`random name: ${askedQuestions.length}`);
    expect(readFileSync(join(restored.home, "apel.db"), "latin1")).not.toContain("ann-private");
    expect(await restored.runJsonLines("status", "--json")).toMatchObject([{ verified: 3 }]);
  });
});

test("a backup made during a stream of answers contains every acknowledged answer", async () => {
  const [cli, restored] = [await removeAfterTest(createShopCli()), await removeAfterTest(new InProcessCliRunner())];
  await cli.runOrThrow("import", cli.writeFile("tasks.jsonl", toJsonLines(SHOP_TASKS)));
  const labelSession = cli.startLabelSession();
  const { question } = await labelSession.send({ op: "next", person: "ann" });
  let receiptCount = 0;
  const sendAnswer = () =>
    labelSession.send({ op: "answer", person: `p${receiptCount++}`, question: question.id, choice: "unsure" });
  while (receiptCount < 50) await sendAnswer();
  let isBackupDone = false;
  const backup = cli.runOrThrow("backup", restored.home).finally(() => {
    isBackupDone = true;
  });
  while (!isBackupDone) expect(await sendAnswer()).toEqual({ ok: true });
  await Promise.all([backup, labelSession.end()]);

  const records = await restored.runJsonLines("export", "--all", "--with-people");
  const people = records.flatMap(({ examples }) =>
    examples.flatMap(({ answers }) => answers.map(({ person }) => person)),
  );
  expect(people.length).toBeGreaterThanOrEqual(50);
  expect(people).toEqual(people.map((_, index) => `p${index}`));
});

test("an audit confirms a correct program, and refutes an incorrect one with an example and a replacement", async () => {
  const cli = await removeAfterTest(createShopCli());
  const pairs = cli.writeFile(
    "pairs.csv",
    `question,sql\n${SHOP_TASKS[0].question},${TOP_PRICE_LIMIT_ONE_SQL}\n${SHOP_TASKS[1].question},${COUNT_CUSTOMERS_SQL}\n`,
  );
  expect(await cli.runJsonLines("audit", pairs, "--json")).toMatchObject([
    { verdict: "undecided" },
    { verdict: "undecided" },
  ]);
  await answerAllQuestions(cli, SHOP_TASKS);
  const [incorrectResult, correctResult] = await cli.runJsonLines("audit", pairs, "--json");
  expect([incorrectResult.verdict, correctResult.verdict]).toEqual(["refuted", "confirmed"]);
  expect(incorrectResult.example.agreed).toEqual([getCorrectChoice(incorrectResult.example, incorrectResult.better)]);
  expect(incorrectResult.example.agreed).not.toContain(
    getCorrectChoice(incorrectResult.example, TOP_PRICE_LIMIT_ONE_SQL),
  );
  expect(await cli.runOrThrow("audit", pairs)).toMatch(
    /^refuted[\s\S]*People chose[\s\S]*Better, and verified[\s\S]*\nconfirmed/,
  );
});

test("an owner repairs a failed request and resolves others from the command line", async () => {
  const cli = await removeAfterTest(createShopCli());
  await cli.runOrThrow(
    "import",
    cli.writeFile("tasks.jsonl", toJsonLines([SHOP_TASKS[0], { ...SHOP_TASKS[1], candidates: [] }])),
  );
  await answerAllQuestions(cli, SHOP_TASKS);
  expect(await cli.runOrThrow("review")).toMatch(/^count +failed .*No language model/);
  expect((await cli.run(["review", "aprove", "count"])).stderr).toContain("unknown command 'aprove'");
  await cli.runOrThrow("review", "supply", "count", COUNT_CUSTOMERS_SQL);
  expect((await cli.run(["review", "approve", "count"])).stderr).toContain("count is now verified");
  expect((await cli.runJsonLines("export", "--format", "chat-soft")).at(-1).weight).toBe(1);

  const refused = await cli.run(["review", "supply", "dearest", TOP_PRICE_LIMIT_ONE_SQL]);
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringContaining("People chose")]);
  expect((await cli.run(["review", "reopen", "dearest"])).stderr).toContain("dearest is now open");
  const ids = (await cli.runOrThrow("review", "reword", "dearest", "The dearest one?", "All the dearest?"))
    .trim()
    .split("\n");
  await cli.runOrThrow("review", "discard", ids[0]);
  expect((await cli.runJsonLines("export", "--all")).map(({ id }) => id)).toEqual(["count", ids[1]]);
});

test("a request without candidates gets them from the model, which sees no stored value", async () => {
  const model = await startFakeModel(() => ({
    texts: [`Try:\n\`\`\`sql\n${TOP_PRICE_LIMIT_ONE_SQL};\n\`\`\``, TOP_PRICE_WITH_TIES_SQL],
  }));
  onTestFinished(() => model.close());
  const cli = await removeAfterTest(createShopCli(model.env));
  await cli.runOrThrow("import", cli.writeFile("requests.txt", SHOP_TASKS[0].question));
  await answerAllQuestions(cli, SHOP_TASKS);
  expect(await cli.runJsonLines("export")).toMatchObject([{ program: TOP_PRICE_WITH_TIES_SQL }]);
  expect(model.calls[0].prompt).toContain("products");
  expect(JSON.stringify(model.calls)).not.toContain(LEAK_MARKER);
});

test("the example in docs/reference/library.md runs as documented", async () => {
  const project = await removeAfterTest(new InProcessCliRunner());
  mkdirSync(join(project.directory, "node_modules"));
  symlinkSync(getPackagePath(), join(project.directory, "node_modules", "apel-bot"));
  const code =
    /```js\n([\s\S]*?)```/.exec(readFileSync(getPackagePath("docs", "reference", "library.md"), "utf8"))?.[1] ?? "";
  const stdout = execFileSync(process.execPath, [
    project.writeFile("example.mjs", code),
    project.home,
    project.writeFile("shop.sql", SHOP_SQL),
  ]);
  expect(JSON.parse(String(stdout))).toEqual([
    { question: SHOP_TASKS[0].question, sql: expect.stringMatching(/max\(price\)/i) },
  ]);
});
