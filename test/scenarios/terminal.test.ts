import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { openEngine } from "../../src/engine/engine.js";
import { computeOutputKey, getCorrectChoice, SHOP_FILE } from "../fakes/demo-shop.js";
import { CliRunner } from "../helpers/cli.js";
import { startFakeModel } from "../helpers/fake-model.js";
import { getDemoRequest, respondAsDemoModel } from "./scenario.js";

const { question: requestText, gold } = getDemoRequest("top-spenders");
const WAIT_OPTIONS = { timeout: 60_000 };

test("terminal: a request becomes verified SQL although the chat process is killed midway", async () => {
  const model = await startFakeModel(respondAsDemoModel);
  // The terminal's one user meets the quorum but is not an expert, so follow-up questions are required.
  const cli = new CliRunner({ ...model.env, APEL_PEOPLE: "1" });
  await cli.runOrThrow("source", "add", "shop", SHOP_FILE);
  const engine = openEngine({ home: cli.home });
  let screen = "";
  const spawnChat = () => {
    const child = cli.spawn(["chat"]);
    child.stdout.setEncoding("utf8").on("data", (text) => {
      screen += text;
    });
    return child;
  };
  let chat = spawnChat();
  onTestFinished(async () => {
    chat.kill("SIGKILL");
    await Promise.all([model.close(), engine.close()]);
    cli.removeDirectory();
  });
  const typeLine = (line: string) => {
    screen = "";
    chat.stdin.write(`${line}\n`);
  };
  /** Answers the next question on the screen. Returns false if the result is displayed instead. */
  const answerNextQuestion = async () => {
    await vi.waitUntil(
      () => screen.includes(formatPhrase("button.stop")) || screen.includes(formatPhrase("evidence.heading")),
      WAIT_OPTIONS,
    );
    if (screen.includes(formatPhrase("evidence.heading"))) return false;
    const hold = engine.store.get<{ question: string }>("SELECT question FROM holds");
    const choice = getCorrectChoice(gold, engine.question(hold.question));
    typeLine(choice === "none" ? formatPhrase("button.none") : choice);
    await vi.waitUntil(() => screen.includes("Saved"), WAIT_OPTIONS);
    // A reason prompt replaces the follow-up question.
    if (/Why not|should the answer/.test(screen)) typeLine("next");
    return true;
  };

  typeLine(`ask ${requestText}`);
  await answerNextQuestion();
  chat.kill("SIGKILL");
  await once(chat, "close");
  chat = spawnChat();
  typeLine("next");
  while (await answerNextQuestion());

  const view = engine.utterance(engine.list()[0].id);
  expect(view.questions.length).toBeGreaterThan(1);
  for (const question of view.questions)
    expect(computeOutputKey(view.program, question)).toBe(computeOutputKey(gold, question));
  expect(await cli.runJsonLines("export")).toMatchObject([
    { question: requestText, status: "verified", program: view.program },
  ]);
});
