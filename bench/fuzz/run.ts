// Feeds mutated inputs to the parsers, and prints the shortest input for each crash and each slow target.
// Usage: node dist/bench/fuzz/run.js [TASKS.jsonl] [--seconds N] [--seed N] [--only NAME]
import { parseArgs } from "node:util";
import { createContext, Script } from "node:vm";
import { UserError } from "../../src/errors.js";
import { getPackagePath } from "../../src/package-files.js";
import { Random } from "../../src/random.js";
import { getCpuTimeMs } from "../../src/sandbox/cpu-time.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { readSimulationTasks } from "../../src/simulation/tasks.js";
import { abbreviateRepetitions, mutateText } from "./mutation.js";
import { createFuzzTargets, type FuzzTarget } from "./targets.js";

const SLOW_INPUT_CPU_MS = 2_000;
const HANG_TIMEOUT_MS = 60_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "600" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});
const [taskFile = getPackagePath("examples/demo/requests.jsonl")] = positionals;
const sandbox = new Sandbox();
const taskSet = await readSimulationTasks(taskFile, sandbox, { every: 1, shareValues: true });
await sandbox.close();

const context = createContext();
const runScript = new Script("target.run(input)");

/** Returns a description of the failure that is equal for inputs with the same cause. */
async function findFailure(target: FuzzTarget, input: string): Promise<string | undefined> {
  const startMs = getCpuTimeMs();
  try {
    // The timeout interrupts an endless synchronous loop.
    await runScript.runInContext(Object.assign(context, { target, input }), { timeout: HANG_TIMEOUT_MS });
  } catch (error) {
    if (!(error instanceof UserError)) return `${(error as Error).stack}`.split("\n", 3).join("\n");
  }
  return getCpuTimeMs() - startMs > SLOW_INPUT_CPU_MS ? `over ${SLOW_INPUT_CPU_MS} ms of CPU time` : undefined;
}

const targets = (await createFuzzTargets(taskSet)).filter(({ name }) => name.startsWith(values.only));
const getGroupName = ({ name }: FuzzTarget): string | undefined => name.split(" ")[0];
for (const target of targets) {
  const groupSize = targets.filter((other) => getGroupName(other) === getGroupName(target)).length;
  const durationMs = (1000 * Number(values.seconds)) / groupSize;
  const random = new Random(Number(values.seed));
  const inputsByFailure = new Map<string, string>();
  const startCpuMs = getCpuTimeMs();
  let inputCount = 0;
  for (const endMs = performance.now() + durationMs; performance.now() < endMs; inputCount++) {
    const input = mutateText(random.pick(target.corpus), target.corpus, random);
    const failure = await findFailure(target, input);
    if (failure && input.length < inputsByFailure.getOrInsert(failure, input).length)
      inputsByFailure.set(failure, input);
  }
  const cpuSeconds = Math.round((getCpuTimeMs() - startCpuMs) / 1000);
  console.log(`${target.name}: ${inputCount} inputs in ${cpuSeconds} CPU seconds, ${inputsByFailure.size} failures`);
  for (const [failure, input] of inputsByFailure) {
    console.log(`${failure}\n  ${input.length} characters: ${JSON.stringify(abbreviateRepetitions(input))}`);
    process.exitCode = 1;
  }
}
