import { getAt, unique } from "../../../collections.js";
import { extractIntegers } from "../../number-extraction.js";
import type { RowCountThreshold } from "../analysis/facts.js";
import { isLikelyDefensiveLimit } from "../analysis/query-features.js";
import { applyTextEdits, createReplacementEdit } from "../ast/text-edits.js";
import { CompiledProgram } from "../execution/program-cache.js";
import { PROBE_COUNTS } from "../search/search-budgets.js";
import type { SearchContext } from "../search/search-context.js";
import { groupEquivalentPrograms, listEquivalentProgramGroups } from "./grouping.js";
import type { GroupAssignment } from "./program-partition.js";
import { contradictsRequestNumber } from "./request-numbers.js";

interface ScaledMember {
  program: CompiledProgram;
  scaledProgram: CompiledProgram;
  /** Whether it lacks a threshold of its group that the request names. */
  contradictsRequest: boolean;
}

/** Ordinary probes reach a threshold of up to this many rows. */
export const MAX_UNSCALED_ROWS = 3;

/**
 * Returns the program's SQL with new literals in `thresholds`. `mapRowCount` gives the row count that each should then
 * require.
 */
export function rewriteRowCountThresholds(
  { text }: CompiledProgram,
  thresholds: RowCountThreshold[],
  mapRowCount: (rows: number) => number,
): string {
  const edits = thresholds.flatMap(({ literal, minRowCount }) =>
    literal ? createReplacementEdit(literal, `${literal.value + mapRowCount(minRowCount) - minRowCount}`) : [],
  );
  return applyTextEdits(text, edits);
}

/**
 * On a few rows, `HAVING count(*) >= 50` masks every other clause and `LIMIT 10` has no effect, so different programs
 * look equivalent. This probes each such group again with its thresholds scaled down, and splits it in `assignments`.
 * `deliberateForms` holds the normal forms of programs that a person supplied, whose LIMITs are taken as intended.
 * Programs that contradict a number of `request` are marked, and get groups of their own.
 */
export async function splitGroupsByScaledThresholds(
  context: SearchContext,
  assignments: Map<CompiledProgram, GroupAssignment>,
  request: string,
  deliberateForms: string[],
  likelyPrograms: ReadonlySet<CompiledProgram>,
): Promise<void> {
  const requestedNumbers = extractIntegers(request);
  const scaledGroups: ScaledMember[][] = [];
  for (const group of listEquivalentProgramGroups(assignments))
    scaledGroups.push(await scaleGroup(context, group, requestedNumbers, deliberateForms));
  // One series of probes serves all groups, since generating a probe costs more than running it.
  const members = scaledGroups.flat();
  const scaledAssignments = await groupEquivalentPrograms(
    context,
    unique(members.map(({ scaledProgram }) => scaledProgram)),
    new Set(members.flatMap(({ program, scaledProgram }) => (likelyPrograms.has(program) ? scaledProgram : []))),
    PROBE_COUNTS.scaledGrouping,
  );
  let nextGroupId = assignments.size;
  for (const group of scaledGroups) {
    for (const subgroup of Map.groupBy(
      group,
      ({ scaledProgram }) => scaledAssignments.get(scaledProgram)?.group,
    ).values()) {
      for (const { program, contradictsRequest } of subgroup)
        Object.assign(assignments.get(program) as GroupAssignment, { group: nextGroupId, contradictsRequest });
      nextGroupId++;
    }
  }
  // No probe may separate such a program from one with the request's number, for which it must not be reported.
  for (const [program, assignment] of assignments) {
    if (!contradictsRequestNumber(program.analysis, request)) continue;
    assignment.contradictsRequest = true;
    assignment.group += nextGroupId;
  }
}

/** Returns nothing if `group` has one member, has no large threshold, or has one that cannot be scaled. */
async function scaleGroup(
  context: SearchContext,
  group: CompiledProgram[],
  requestedNumbers: Set<number>,
  deliberateForms: string[],
): Promise<ScaledMember[]> {
  const areLimitsIntended = group.some(
    (member) => deliberateForms.includes(member.normalForm) && findDefensiveLimits(member, requestedNumbers).length > 0,
  );
  const thresholds = group.map((member) => {
    const unintendedLimits = areLimitsIntended ? [] : findDefensiveLimits(member, requestedNumbers);
    return member.facts.thresholds.filter((threshold) => threshold.literal && !unintendedLimits.includes(threshold));
  });
  const largeThresholds = thresholds.flat().filter(({ minRowCount }) => minRowCount > MAX_UNSCALED_ROWS);
  if (
    group.length < 2 ||
    largeThresholds.length === 0 ||
    group.some((member) => mayHaveUnscalableThreshold(member, largeThresholds))
  )
    return [];
  const mapRowCount = createRowCountScaler(thresholds.flat());
  const scaledPrograms = await context.programs.get(
    group.map((member, index) => rewriteRowCountThresholds(member, getAt(thresholds, index), mapRowCount)),
  );
  if (!scaledPrograms.every((member) => member instanceof CompiledProgram)) return [];
  const requestedThresholds = largeThresholds.filter(({ literal }) => literal && requestedNumbers.has(literal.value));
  return group.map((program, index) => ({
    program,
    scaledProgram: getAt(scaledPrograms, index),
    contradictsRequest: requestedThresholds.some(
      (threshold) => !getAt(thresholds, index).some(({ minRowCount }) => isNearThreshold(minRowCount, threshold)),
    ),
  }));
}

/** Returns the LIMITs that a model probably added as a safeguard, since the request does not mention them. */
function findDefensiveLimits({ facts, analysis }: CompiledProgram, requestedNumbers: Set<number>): RowCountThreshold[] {
  return facts.thresholds.filter(
    (threshold) =>
      threshold.literal &&
      !requestedNumbers.has(threshold.literal.value) &&
      isLikelyDefensiveLimit(threshold, analysis),
  );
}

export function hasDefensiveLimit(program: CompiledProgram, request: string): boolean {
  return program.facts.thresholds.length > 0 && findDefensiveLimits(program, extractIntegers(request)).length > 0;
}

function isNearThreshold(value: number, { minRowCount }: RowCountThreshold): boolean {
  return Math.abs(value - minRowCount) <= 1;
}

/**
 * Whether the program may express one of `thresholds` in a form that cannot be rewritten, such as `sum(paid) >= 50` on
 * a flag.
 */
function mayHaveUnscalableThreshold({ facts }: CompiledProgram, thresholds: RowCountThreshold[]): boolean {
  const thresholdValues = facts.thresholds.map(({ literal }) => literal?.value);
  const otherNumbers = [
    ...facts.constants.filter((constant) => !thresholdValues.includes(Number(constant))).map(Number),
    ...facts.thresholds.filter(({ literal }) => !literal).map(({ minRowCount }) => minRowCount),
  ];
  return otherNumbers.some((value) => thresholds.some((threshold) => isNearThreshold(value, threshold)));
}

/**
 * Preserves the order of `thresholds` and keeps adjacent values adjacent, so that `> 19` and `>= 20` stay equivalent.
 */
function createRowCountScaler(thresholds: RowCountThreshold[]): (rows: number) => number {
  const scaledRowCounts = new Map([[0, 0]]);
  let previousRowCount = 0;
  for (const rows of unique(thresholds.map((threshold) => threshold.minRowCount)).sort((a, b) => a - b)) {
    scaledRowCounts.set(
      rows,
      rows <= MAX_UNSCALED_ROWS
        ? rows
        : (scaledRowCounts.get(previousRowCount) ?? 0) + Math.min(2, rows - previousRowCount),
    );
    previousRowCount = rows;
  }
  return (rows) => scaledRowCounts.get(rows) ?? rows;
}
