import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, it, onTestFinished } from "vitest";
import { parseActionId } from "../../../src/conversation/routing/action-ids.js";
import { EXPORT_FORMATS } from "../../../src/exchange/export-formats.js";
import { BotFixture } from "../../fakes/bot-fixture.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS } from "../../fakes/index.js";
import { startFakeModel } from "../../helpers/fake-model.js";
import { InProcessCliRunner } from "../../helpers/in-process-cli.js";

/** Every stored text, amount and date in `VAULT_SCRIPT` matches this pattern. */
const CANARY_PATTERN = /zqx|73519\.\d|1911-0/i;
const VAULT_SCRIPT = `
  CREATE TABLE clients (code TEXT PRIMARY KEY, name TEXT, tier TEXT, born DATE, extra JSON, scan BLOB);
  CREATE TABLE payments (id INTEGER PRIMARY KEY, client TEXT REFERENCES clients, amount REAL, memo TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9) INSERT INTO clients
  SELECT 'ZQX' || i, 'Zqx ' || char(64 + i), iif(i % 2, 'Gold zqx', 'Plain zqx'), '1911-0' || i || '-17',
    '{"zqx": 1}', CAST('zqx' AS BLOB) FROM n;
  INSERT INTO payments SELECT rowid, code, 73519 + rowid / 10.0, 'zqx memo, too long for an example ' || hex(zeroblob(100)) FROM clients;
  -- On the real rows this fails, and SQLite's error message quotes a memo.
  CREATE VIEW numbers AS SELECT json_extract('{"n": 1}', iif(length(memo) > 200, memo, '$.n')) AS number FROM payments;`;
const REQUEST = "Which gold clients paid the most?";
const JOIN = "SELECT name, born FROM clients JOIN payments ON client = code WHERE tier LIKE 'gold%'";
const CANDIDATES = [`${JOIN} ORDER BY amount DESC LIMIT 1`, `${JOIN} GROUP BY code ORDER BY sum(amount) DESC LIMIT 1`];

/** Uses a source through chat, the model and every command, and returns all the output, keyed by where it appeared. */
async function collectAllOutputs(platform: (typeof PLATFORMS)[number], ...shareArguments: string[]) {
  const model = await startFakeModel(({ isInterpretation }) =>
    isInterpretation ? '{"supports": ["A"], "opposes": []}' : { texts: CANDIDATES },
  );
  const office = await BotFixture.open(await FAKE_SERVER_FACTORIES[platform](), {
    ...model.env,
    APEL_LOG_LEVEL: "debug",
  });
  onTestFinished(async () => void (await Promise.all([office.close(), model.close()])));
  const { chat, engine } = office;
  const cli = new InProcessCliRunner(office.cli.env, office.cli.directory);
  const runCommand = async (...args: string[]) => {
    const { stdout, stderr, code } = await cli.run(args);
    return { text: stdout + stderr, code };
  };
  const path = join(cli.directory, "vault.db");
  new Database(path).exec(VAULT_SCRIPT).close();
  const added = await cli.runOrThrow("source", "add", "vault", path, ...shareArguments);

  const bot = await office.startBot();
  chat.sendCommand("ann", `ask vault: ${REQUEST}`);
  const card = await office.waitForCard(REQUEST);
  const id = office.getCardQuestion(card)?.utterance ?? "";
  const viewButtons = card.buttons.filter((button) => ["view", "picture"].includes(parseActionId(button.id).action));
  for (const { label } of viewButtons) await office.waitForReply(office.clickButton("ann", card, label));
  await office.waitForReply(office.clickChoice("ann", card, "none"));
  chat.sendReply("ann", card, "It should add up their payments.");
  await chat.waitUntil(() => model.calls.some(({ isInterpretation }) => isInterpretation));
  await office.waitForReply(office.clickChoice("bo", card, "A"));
  for (const command of ["sources", `show ${id}`, `answer ${id}`, `review ${id}`])
    await office.waitForReply(chat.sendCommand("olive", command));
  office.importRequests({
    id: "odd",
    source: "vault",
    question: "Each client's number",
    candidates: [{ program: "SELECT number FROM numbers" }],
  });
  await chat.waitUntil(() => engine.utterance("odd")?.program);
  await bot.stop();

  const failure = await runCommand("answer", "odd");
  expect(failure.code).toBe(1);
  const exported = await Promise.all(
    Object.keys(EXPORT_FORMATS).map((format) => cli.runOrThrow("export", "--all", "--format", format)),
  );
  await cli.runOrThrow("report", "--out", "report.html");
  const outputs = {
    chat: JSON.stringify(chat.messages.map(({ text, buttons }) => [text, buttons])),
    // An image is rendered only from its scene, so checking the scenes is sufficient.
    pictures: JSON.stringify(engine.utterance(id)?.questions.map(({ scene }) => scene)),
    prompts: JSON.stringify(model.calls.map(({ body }) => body)),
    log: bot.stderrLines.join("\n"),
    errors: failure.text,
    commands: [
      added,
      await cli.runOrThrow("source", "show", "vault"),
      await cli.runOrThrow("show", id),
      await cli.runOrThrow("diff", "vault", ...CANDIDATES),
    ].join(),
    report: readFileSync(join(cli.directory, "report.html"), "utf8"),
    exports: exported.join(),
    home: readAllFiles(cli.home),
  };
  return { cli, engine, outputs };
}

function readAllFiles(directory: string) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
}

const findOutputsWithCanary = (outputs: Record<string, string>) =>
  Object.keys(outputs).filter((outputName) => CANARY_PATTERN.test(outputs[outputName] ?? ""));

it.for(PLATFORMS)("leaks no value of a private source to any output on %s", { timeout: 180_000 }, async (platform) => {
  const { outputs } = await collectAllOutputs(platform);
  expect(outputs.chat).toContain(REQUEST);
  expect(findOutputsWithCanary(outputs)).toEqual([]);
});

it("shows the values once they are shared, and removes them after they are unshared", {
  timeout: 180_000,
}, async () => {
  const { cli, engine, outputs } = await collectAllOutputs("slack", "--share-values", "all");
  expect(findOutputsWithCanary(outputs)).toEqual(
    expect.arrayContaining(["chat", "pictures", "prompts", "commands", "home"]),
  );

  await cli.runOrThrow("source", "unshare", "vault", "all");
  await cli.runOrThrow("report", "--out", "report.html");
  const after = {
    report: readFileSync(join(cli.directory, "report.html"), "utf8"),
    exports: await cli.runOrThrow("export", "--all", "--with-people"),
    source: JSON.stringify(engine.sources.get("vault")),
  };
  expect(findOutputsWithCanary(after)).toEqual([]);
});
