import { getAt } from "../../../collections.js";
import { Random } from "../../../random.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { DatabaseGenerator } from "../generation/database-generator.js";
import { GenerationHints } from "../generation/generation-hints.js";
import { createProbeGenerator } from "../generation/probe-generator.js";
import { MAX_ROWS, PROBE_COUNTS } from "../search/search-budgets.js";
import type { SearchContext } from "../search/search-context.js";
import { type GroupAssignment, ProgramPartition, SKETCH_LENGTH } from "./program-partition.js";
import { getReducedForm } from "./reduced-form.js";

/**
 * Groups the programs that no probe distinguishes. Groups that contain none of `likelyPrograms` are probed only for as
 * long as probes keep splitting some group.
 */
export async function groupEquivalentPrograms(
  context: SearchContext,
  programs: CompiledProgram[],
  likelyPrograms: ReadonlySet<CompiledProgram>,
  probeCount = PROBE_COUNTS.grouping,
): Promise<Map<CompiledProgram, GroupAssignment>> {
  const classes = [...Map.groupBy(programs, (program) => getReducedForm(program, context.layout)).values()];
  const assignments = await groupByProbes(
    context,
    classes.map((members) => getAt(members, 0)),
    new Set(
      classes.flatMap((members) => (members.some((member) => likelyPrograms.has(member)) ? getAt(members, 0) : [])),
    ),
    probeCount,
  );
  return new Map(
    classes.flatMap((members) =>
      members.map((member) => [member, { ...(assignments.get(getAt(members, 0)) as GroupAssignment) }]),
    ),
  );
}

/** A program that is alone in its group is not run again once its sketch is complete. */
async function groupByProbes(
  { layout, runner }: SearchContext,
  programs: CompiledProgram[],
  likelyPrograms: ReadonlySet<CompiledProgram>,
  baseProbeCount: number,
): Promise<Map<CompiledProgram, GroupAssignment>> {
  const random = new Random(1);
  const partition = new ProgramPartition(runner, programs);
  const probeCount = Math.max(2 * SKETCH_LENGTH, baseProbeCount * Math.sqrt(runner.executor.stepBudgetFactor));
  let generator: DatabaseGenerator | undefined;
  let hintedProgramCount = 0;
  let lastSplitIteration = SKETCH_LENGTH - 1;
  for (let iteration = 0; iteration < probeCount; iteration++) {
    const isIdle = iteration > lastSplitIteration + PROBE_COUNTS.idle;
    const groups = partition.listActiveGroups((program) => !isIdle || likelyPrograms.has(program));
    const activePrograms = groups.flat();
    if (activePrograms.length === 0) break;
    const isSketchProbe = iteration < SKETCH_LENGTH;
    const hasOutdatedHints = iteration === SKETCH_LENGTH || 2 * activePrograms.length <= hintedProgramCount;
    if (!generator || (!isSketchProbe && hasOutdatedHints)) {
      hintedProgramCount = activePrograms.length;
      const hints = new GenerationHints(
        layout,
        activePrograms.map((program) => ({ program, weight: 1 })),
      );
      generator = createProbeGenerator(hints, isSketchProbe ? "none" : "odd", MAX_ROWS.threshold, random);
    }
    // A generator's first probe is solved, and so costly. It waits until random ones have split off what they can.
    const database = generator.generate(isSketchProbe ? iteration + 1 : iteration - SKETCH_LENGTH);
    const hasSplit = await partition.refine(database, groups);
    if (hasSplit && !isIdle) lastSplitIteration = Math.max(lastSplitIteration, iteration);
  }
  return partition.getAssignments();
}

export function listEquivalentProgramGroups(assignments: Map<CompiledProgram, GroupAssignment>): CompiledProgram[][] {
  return [...Map.groupBy(assignments.keys(), (program) => assignments.get(program)?.group).values()];
}
