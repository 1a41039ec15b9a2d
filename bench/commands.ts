// Times the owner's commands, as separate processes, on a small home and a large one.
// node dist/bench/commands.js [--requests 10000] [--answered 500]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { getAt } from "../src/collections.js";
import { openEngine } from "../src/engine/engine.js";
import { EXPORT_FORMATS } from "../src/exchange/export-formats.js";
import { getPackagePath } from "../src/package-files.js";
import { readDescendantCpuMs } from "./support/timed-command.js";

interface CommandBenchmarkTask {
  id: string;
  source: string;
  question: string;
  gold: string;
}

const demoTasks = readFileSync(getPackagePath("examples", "demo", "requests.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line): CommandBenchmarkTask => JSON.parse(line))
  .filter(({ source }) => source === "shop");

/** A simulated expert answers through the library, since only the commands are being timed. */
async function answerAllQuestions(home: string, tasks: CommandBenchmarkTask[]): Promise<void> {
  const engine = openEngine({ home });
  for (const { id, source, gold } of tasks) {
    for (;;) {
      const offer = await engine.next("ann", { utterance: id, expert: true });
      if (!offer) break;
      const fit = getAt(getAt(await engine.sources.domain(source).judge([offer.question], [gold]), 0), 0);
      const choice = fit.options[0] ?? "none";
      engine.answer({ person: "ann", question: offer.question.id, choice, expert: true, seconds: 20 });
    }
  }
  await engine.close();
}

/** Returns the wall-clock and CPU milliseconds of each command. */
async function timeCommands(requestCount: number, answeredCount: number): Promise<Map<string, string>> {
  const directory = mkdtempSync(join(tmpdir(), "apel-bench-"));
  const times = new Map<string, string>();
  const runCommand = (commandLine: string, ...extraArgs: string[]): string => {
    const [start, startCpuMs] = [performance.now(), readDescendantCpuMs()];
    const args = [getPackagePath("dist", "adapters", "cli", "main.js"), ...commandLine.split(" "), ...extraArgs];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: directory,
      env: {},
      maxBuffer: 2 ** 30,
    });
    if (status !== 0) throw new Error(`apel ${commandLine} failed: ${stderr}`);
    times.set(commandLine, `${Math.round(performance.now() - start)} (${readDescendantCpuMs() - startCpuMs})`);
    return String(stdout);
  };
  const writeJsonLines = (name: string, records: object[]): void =>
    writeFileSync(join(directory, name), records.map((record) => JSON.stringify(record)).join("\n"));

  try {
    const tasks = Array.from({ length: requestCount }, (_, index) => ({
      ...getAt(demoTasks, index % demoTasks.length),
      id: `u${index}`,
    }));
    const answeredTasks = tasks.slice(0, answeredCount);
    writeJsonLines("tasks.jsonl", tasks);
    writeJsonLines(
      "pairs.jsonl",
      answeredTasks.map(({ id, question, gold }) => ({ id, question, sql: gold })),
    );
    runCommand("--help");
    runCommand("source add shop", getPackagePath("examples", "demo", "sources", "shop.sql"));
    runCommand("import tasks.jsonl");
    await answerAllQuestions(join(directory, ".apel"), answeredTasks);
    for (const line of ["status", "list", "show u0", "answer u0", "learn", "export --all"]) runCommand(line);
    for (const format of Object.keys(EXPORT_FORMATS))
      writeFileSync(join(directory, format), runCommand(`export --format ${format}`));
    runCommand("check --id u0 --program", getAt(tasks, 0).gold);
    writeJsonLines(
      "audit.jsonl",
      answeredTasks.map(({ question, gold }, index) => ({ id: `a${index}`, question, sql: gold })),
    );
    for (const line of [
      "check pairs.jsonl",
      "check pairs.jsonl --suite suite",
      "audit audit.jsonl",
      "report",
      "report --gold pairs.jsonl",
      "backup copy",
      "forget ann",
    ]) {
      runCommand(line);
    }
    return times;
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

const { values } = parseArgs({
  options: { requests: { type: "string", default: "10000" }, answered: { type: "string", default: "500" } },
});
const smallHomeTimes = await timeCommands(demoTasks.length, demoTasks.length);
const largeHomeTimes = await timeCommands(Number(values.requests), Number(values.answered));
console.log(
  `Elapsed (CPU) milliseconds. Small: ${demoTasks.length} requests. Large: ${values.requests}, ${values.answered} answered.`,
);
console.table(
  Object.fromEntries(
    [...smallHomeTimes].map(([line, time]) => [line, { small: time, large: largeHomeTimes.get(line) }]),
  ),
);
