// Measures how often the variants of incorrect candidates include the intended program, and the cost of generating
// them. Programs count as equivalent if `merge` cannot distinguish them, so the rate is slightly overstated.
// Usage: node dist/bench/variants.js [TASKS.jsonl] [--every N]
// Sources are read from the "sources" directory next to the task file.
import { parseArgs } from "node:util";
import { getAt, sumBy } from "../src/collections.js";
import { type HostedDomain, isRefusedProgram } from "../src/domains/domain.js";
import type { SqlDefinition } from "../src/domains/sql/catalog/definition.js";
import { open } from "../src/domains/sql/open.js";
import { getPackagePath } from "../src/package-files.js";
import { Sandbox } from "../src/sandbox/sandbox.js";
import { readSimulationTasks } from "../src/simulation/tasks.js";

/** The number of candidates that the engine varies initially. */
const PARENT_COUNT = 3;
const REACHES = ["near", "wide"] as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: "string", default: "1" } },
});
const [taskFile = getPackagePath("examples/demo/requests.jsonl")] = positionals;
const sandbox = new Sandbox();
const { tasks, sources } = await readSimulationTasks(taskFile, sandbox, {
  every: Number(values.every),
  shareValues: true,
});
await sandbox.close();

async function admitPrograms(domain: HostedDomain, programs: string[]): Promise<string[]> {
  return (await domain.admit(programs)).flatMap((result) => (isRefusedProgram(result) ? [] : result.program));
}

/** Returns the first program of each group that differs from `gold`, and whether any group matches `gold`. */
async function compareWithGold(
  domain: HostedDomain,
  gold: string,
  programs: string[],
): Promise<{ incorrect: string[]; hasCorrect: boolean }> {
  const [goldGroup, ...groups] = (await domain.merge([gold, ...programs])).map((result) =>
    isRefusedProgram(result) ? undefined : result.group,
  );
  const incorrect = programs.filter(
    (_, index) => groups[index] !== goldGroup && groups.indexOf(groups[index]) === index,
  );
  return { incorrect, hasCorrect: groups.includes(goldGroup) };
}

const measurements: {
  reach: string;
  isGoldListed: boolean;
  hasCorrect: boolean;
  parents: number;
  variants: number;
  ms: number;
}[] = [];
for (const { name, definition } of sources) {
  const domain = await open(definition as SqlDefinition);
  for (const task of tasks.filter(({ source }) => source === name)) {
    const gold = getAt(await admitPrograms(domain, [task.gold]), 0);
    const { incorrect, hasCorrect: isGoldListed } = await compareWithGold(
      domain,
      gold,
      await admitPrograms(
        domain,
        task.candidates.map(({ program }) => program),
      ),
    );
    const parents = incorrect.slice(0, PARENT_COUNT);
    for (const reach of parents.length > 0 ? REACHES : []) {
      const start = process.cpuUsage();
      const variants = (await domain.vary(parents, reach)).flat().map(({ program }) => program);
      const { user, system } = process.cpuUsage(start);
      const { hasCorrect } = await compareWithGold(domain, gold, variants);
      measurements.push({
        reach,
        isGoldListed,
        hasCorrect,
        parents: parents.length,
        variants: variants.length,
        ms: (user + system) / 1000,
      });
    }
  }
  domain.close();
}

const roundToHundredths = (value: number): number => Number(value.toFixed(2));
console.table(
  [
    ...Map.groupBy(
      measurements,
      ({ reach, isGoldListed }) => `${reach}, right candidate ${isGoldListed ? "held out" : "not listed"}`,
    ),
  ].map(([name, group]) => {
    const parents = sumBy(group, (measurement) => measurement.parents);
    return {
      trial: name,
      utterances: group.length,
      reached: roundToHundredths(sumBy(group, (measurement) => Number(measurement.hasCorrect)) / group.length),
      "variants a parent": roundToHundredths(sumBy(group, (measurement) => measurement.variants) / parents),
      "CPU ms a parent": roundToHundredths(sumBy(group, (measurement) => measurement.ms) / parents),
    };
  }),
);
