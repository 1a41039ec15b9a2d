import type { CompiledProgram } from "../execution/program-cache.js";
import { listEquivalentProgramGroups } from "./grouping.js";
import type { GroupAssignment } from "./program-partition.js";

/**
 * Splits groups in place by their bounds on a rate. A rate cannot be scaled down, but two different bounds on one rate
 * disagree at some row count, so no probe is needed.
 */
export function splitGroupsByRateBounds(assignments: Map<CompiledProgram, GroupAssignment>): void {
  let nextGroupId = 1 + Math.max(...[...assignments.values()].map(({ group }) => group));
  for (const group of listEquivalentProgramGroups(assignments)) {
    const programsWithRates = group.filter((program) => buildRateThresholdKey(program, "text") !== "");
    for (const sameRatePrograms of Map.groupBy(programsWithRates, (program) =>
      buildRateThresholdKey(program, "text"),
    ).values()) {
      const [, ...extraSubgroups] = Map.groupBy(sameRatePrograms, (program) =>
        buildRateThresholdKey(program, "bound"),
      ).values();
      for (const [index, subgroup] of extraSubgroups.entries())
        for (const program of subgroup) (assignments.get(program) as GroupAssignment).group = nextGroupId + index;
      nextGroupId += extraSubgroups.length;
    }
  }
}

function buildRateThresholdKey({ facts }: CompiledProgram, field: "text" | "bound"): string {
  return facts.thresholds.flatMap(({ rate }) => rate?.[field].toLowerCase().replaceAll(" ", "") ?? []).join();
}
