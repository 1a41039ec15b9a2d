// Checks every card that a task file produces against Slack's and Discord's limits, and measures card lengths.
// Usage: node dist/bench/cards.js TASKS.jsonl [--private] [--every N]
// Sources are read from the "sources" directory next to the task file.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, parse } from "node:path";
import { parseArgs } from "node:util";
import stringWidth from "string-width";
import * as discord from "../adapters/discord/render.js";
import * as slack from "../adapters/slack/render.js";
import { Application } from "../src/application/application.js";
import { getAt } from "../src/collections.js";
import { createOutcomeCard } from "../src/conversation/cards/outcome.js";
import { createPrivateQuestionCard, createPublicQuestionCard } from "../src/conversation/cards/question.js";
import { createReviewCard } from "../src/conversation/cards/review.js";
import { ChatContext } from "../src/conversation/context/chat-context.js";
import { formatCardPartsAsText } from "../src/conversation/messages/card-builders.js";
import { splitCard } from "../src/conversation/messages/card-splitting.js";
import type { Card } from "../src/conversation/platform/card.js";
import type { ChatPort } from "../src/conversation/platform/port.js";
import { PHONE_WIDTH } from "../src/conversation/scene/grid-layout.js";
import { readSource } from "../src/domains/sql/catalog/source-reader.js";
import { openEngine } from "../src/engine/engine.js";
import type { QuestionView } from "../src/engine/views.js";
import { findDiscordViolations, findSlackViolations } from "../test/conversation/platform-limits.js";

const MAX_QUESTIONS = 3;
const PLATFORMS = [
  { name: "Slack", fits: slack.isWithinLimits, faults: findSlackViolations },
  { name: "Discord", fits: discord.isWithinLimits, faults: findDiscordViolations },
];

interface CardBenchmarkTask {
  id: string;
  source: string;
  question: string;
  candidates: { program: string; weight?: number }[];
  gold: string;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { private: { type: "boolean" }, every: { type: "string", default: "1" } },
});
const [taskFile = "examples/demo/requests.jsonl"] = positionals;
const tasks: CardBenchmarkTask[] = readFileSync(taskFile, "utf8")
  .trim()
  .split("\n")
  .filter((_, index) => index % Number(values.every) === 0)
  .map((line) => JSON.parse(line));

const home = mkdtempSync(join(tmpdir(), "apel-cards-"));
const engine = openEngine({ home, policy: { maxQuestions: MAX_QUESTIONS } });
const application = new Application(engine);
const session = application.openSession({ role: "operator", person: "bench" });
// Cards are only rendered here, so the port needs only a platform name.
const chat = new ChatContext({ application, port: { platform: "bench" } as ChatPort, workspaces: [], owners: [] });
const counts = { cards: 0, questions: 0, faults: 0, splitQuestions: 0, splitOthers: 0, tooWide: 0 };
const lineCounts: number[] = [];

function checkCard(task: CardBenchmarkTask, card: Card, splitCounter: "splitQuestions" | "splitOthers"): void {
  counts.cards++;
  const messageCounts = PLATFORMS.map(({ name, fits, faults }) => {
    const messages = splitCard(card, fits);
    for (const violation of messages.flatMap(faults))
      console.error(`${task.id}, ${name}: ${violation}`, ++counts.faults);
    return messages.length;
  });
  if (Math.max(...messageCounts) > 1) counts[splitCounter]++;
}

function checkQuestion(task: CardBenchmarkTask, question: QuestionView): void {
  const card = createPublicQuestionCard(chat, question, []);
  counts.questions++;
  checkCard(task, card, "splitQuestions");
  lineCounts.push(formatCardPartsAsText(card.parts).split(/\n+/).length);
  const monospaceLines = card.parts.flatMap((part) => (part.kind === "code" ? part.text.split("\n") : []));
  if (monospaceLines.some((line) => stringWidth(line) > PHONE_WIDTH)) counts.tooWide++;
  for (const view of ["all", "merged"] as const) {
    checkCard(task, createPrivateQuestionCard(chat, question, { view, inSession: true }), "splitOthers");
  }
}

/** Answers as a simulated expert, so that follow-up and result cards are rendered too. */
async function runTask(task: CardBenchmarkTask): Promise<void> {
  const person = "bench:U012AB3CD";
  const domain = engine.sources.domain(task.source);
  const [gold] = await domain.admit([task.gold]);
  const goldProgram = gold && "program" in gold ? gold.program : task.gold;
  engine.submit([{ id: task.id, source: task.source, text: task.question, candidates: task.candidates }]);
  for (;;) {
    const { question } = (await engine.next(person, { utterance: task.id, expert: true })) ?? {};
    if (!question) break;
    checkQuestion(task, question);
    const [choice = "none"] = getAt(getAt(await domain.judge([question], [goldProgram]), 0), 0).options;
    engine.answer({ person, question: question.id, choice, expert: true });
  }
  const view = engine.utterance(task.id);
  if (!view) throw new Error(`${task.id} was lost.`);
  checkCard(task, createOutcomeCard(chat, view, { channel: "", detailed: true }), "splitOthers");
  checkCard(task, await createReviewCard({ chat, session }, view), "splitOthers");
}

try {
  const directory = join(dirname(taskFile), "sources");
  for (const file of readdirSync(directory).filter((name) => tasks.some(({ source }) => source === parse(name).name))) {
    const share = values.private ? undefined : "all";
    await engine.sources.put(await readSource(engine.sandbox, parse(file).name, join(directory, file), { share }));
  }
  for (const task of tasks) await runTask(task);
} finally {
  await engine.close();
  rmSync(home, { recursive: true });
}
lineCounts.sort((a, b) => a - b);
const getLineCountQuantile = (quantile: number): number =>
  getAt(lineCounts, Math.floor(quantile * (lineCounts.length - 1)));
console.log(
  JSON.stringify({
    tasks: tasks.length,
    ...counts,
    lines: { median: getLineCountQuantile(0.5), p95: getLineCountQuantile(0.95), most: getLineCountQuantile(1) },
  }),
);
if (counts.faults > 0) process.exitCode = 1;
