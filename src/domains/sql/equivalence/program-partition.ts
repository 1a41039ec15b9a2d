import { getAt } from "../../../collections.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { QueryRunner } from "../execution/query-runner.js";
import { confirmOutcomes } from "../remote/confirmation.js";
import { areOutcomesDistinguishable, hashRow, isNondeterministic, type QueryOutcome } from "./query-outcome.js";

export interface GroupAssignment {
  group: number;
  sketch: number[];
  /** Set when every run failed. */
  errorMessage?: string;
  /** The program lacks a count that the request names, and differs only on large inputs from a program that has it. */
  contradictsRequest?: boolean;
}

export const SKETCH_LENGTH = 3;
const MAX_SHUFFLED_RUNS = 6;

type OutcomesByProgram = Map<CompiledProgram, QueryOutcome>;

/** Programs in groups, which each probe may split further. */
export class ProgramPartition {
  readonly #assignments: Map<CompiledProgram, GroupAssignment>;
  #groups: CompiledProgram[][];
  #completedProbeCount = 0;
  #shuffledRunCount = 0;

  constructor(
    private readonly runner: QueryRunner,
    programs: CompiledProgram[],
  ) {
    this.#assignments = new Map(programs.map((program) => [program, { group: 0, sketch: [] }]));
    // A nondeterministic program joins the first subgroup that it could agree with. Its equivalents depend on order too.
    this.#groups = [programs.toSorted((a, b) => Number(isOrderDependent(b)) - Number(isOrderDependent(a)))];
  }

  /** Lists the groups that lack a sketch or an output, or that could be split and have a member that `isRelevant`. */
  listActiveGroups(isRelevant: (program: CompiledProgram) => boolean): CompiledProgram[][] {
    return this.#groups
      .filter((group) => (group.length > 1 && group.some(isRelevant)) || this.#needsOutcomes(group))
      .map((group) => group.filter(({ resourceLimitMessage }) => !resourceLimitMessage));
  }

  /** Runs `activeGroups` on `database`, and returns whether that split one of them. */
  async refine(database: ExampleDatabase, activeGroups: CompiledProgram[][]): Promise<boolean> {
    const programs = (await this.#dropAgreeingGroups(database, activeGroups)).flat();
    if (programs.length === 0) return false;
    const localOutcomes = await this.runner.runWithExtremeOrders(database, programs);
    // A translation can hide a difference, so a server runs the first probes too.
    const outcomes = this.#hasSketches
      ? localOutcomes
      : await confirmOutcomes(this.runner, database, programs, localOutcomes);
    if (!outcomes) return false;
    const outcomesByProgram = mapOutcomesByProgram(programs, outcomes);
    const previousGroups = this.#groups;
    this.#groups = [];
    for (const group of previousGroups) {
      const wasRun = group.length > 1 && group.some((member) => outcomesByProgram.has(member));
      this.#groups.push(...(wasRun ? await this.#splitGroup(database, group, outcomesByProgram) : [group]));
    }
    this.#recordOutcomes(outcomesByProgram);
    return this.#groups.length > previousGroups.length;
  }

  getAssignments(): Map<CompiledProgram, GroupAssignment> {
    for (const [groupIndex, group] of this.#groups.entries())
      for (const program of group) (this.#assignments.get(program) as GroupAssignment).group = groupIndex;
    return this.#assignments;
  }

  get #hasSketches(): boolean {
    return this.#completedProbeCount >= SKETCH_LENGTH;
  }

  #needsOutcomes(group: CompiledProgram[]): boolean {
    return !this.#hasSketches || group.some((member) => this.#assignments.get(member)?.errorMessage);
  }

  /** Most groups agree in the first order of rows and ties. No other order can split those, so none need be run. */
  async #dropAgreeingGroups(database: ExampleDatabase, groups: CompiledProgram[][]): Promise<CompiledProgram[][]> {
    const programs = groups.flat();
    if (!this.#hasSketches || !programs.some(isOrderDependent)) return groups;
    const outcomes = await this.runner.runInFirstOrder(database, programs);
    if (!outcomes) return [];
    const outcomesByProgram = mapOutcomesByProgram(programs, outcomes);
    return groups.filter(
      (group) => this.#needsOutcomes(group) || splitGroupByOutcome(group, outcomesByProgram).length > 1,
    );
  }

  async #splitGroup(
    database: ExampleDatabase,
    group: CompiledProgram[],
    outcomesByProgram: OutcomesByProgram,
  ): Promise<CompiledProgram[][]> {
    const subgroups = splitGroupByOutcome(group, outcomesByProgram);
    // Shuffling is too slow to confirm every split of more than a pair. The engine regroups a pair that it doubts.
    const needsShuffledRun =
      subgroups.length > 1 &&
      (this.#assignments.size === 2 ||
        (this.#hasSketches &&
          mayDifferByNondeterminism(subgroups, outcomesByProgram) &&
          this.#shuffledRunCount++ < MAX_SHUFFLED_RUNS));
    const outcomes = needsShuffledRun && (await this.runner.runWithShuffles(database, group, 1));
    return outcomes ? splitGroupByOutcome(group, mapOutcomesByProgram(group, outcomes)) : subgroups;
  }

  #recordOutcomes(outcomesByProgram: OutcomesByProgram): void {
    for (const [program, { outputs, errorMessage }] of outcomesByProgram) {
      const assignment = this.#assignments.get(program) as GroupAssignment;
      const hasAlwaysFailed = outputs.length === 0 && (this.#completedProbeCount === 0 || assignment.errorMessage);
      assignment.errorMessage = hasAlwaysFailed ? errorMessage : undefined;
      if (!this.#hasSketches) assignment.sketch.push(computeRowBitSetSketch(outputs[0]?.rows ?? []));
    }
    this.#completedProbeCount++;
  }
}

function mapOutcomesByProgram(programs: CompiledProgram[], outcomes: QueryOutcome[]): OutcomesByProgram {
  return new Map(programs.map((program, index) => [program, getAt(outcomes, index)]));
}

export function isOrderDependent({ facts, analysis }: CompiledProgram): boolean {
  return facts.orderSensitive || analysis.tieBreakQueries.length > 0;
}

function computeRowBitSetSketch(rows: readonly Row[]): number {
  return rows.reduce((bitSet, row) => bitSet | (1 << ((hashRow(row) >>> 0) % 30)), 0);
}

/**
 * Whether two order-dependent subgroups returned the same number of rows, so that an output not yet seen might be
 * common to both.
 */
function mayDifferByNondeterminism(subgroups: CompiledProgram[][], outcomesByProgram: OutcomesByProgram): boolean {
  const orderDependentPrograms = subgroups.flatMap((subgroup) => subgroup.find(isOrderDependent) ?? []);
  return (
    new Set(orderDependentPrograms.map((program) => outcomesByProgram.get(program)?.outputs[0]?.rows.length)).size <
    orderDependentPrograms.length
  );
}

interface Subgroup<Member> {
  /** The outcome of the first member. */
  outcome: QueryOutcome;
  members: Member[];
}

/** Merges each of `subgroups` into the first that it could agree with. */
function mergeAgreeingSubgroups<Member>(subgroups: Subgroup<Member>[]): Subgroup<Member>[] {
  const merged: Subgroup<Member>[] = [];
  for (const subgroup of subgroups) {
    const match = merged.find(({ outcome }) => !areOutcomesDistinguishable(outcome, subgroup.outcome));
    if (match) match.members.push(...subgroup.members);
    else merged.push(subgroup);
  }
  return merged;
}

/**
 * Nondeterministic members are merged with each other first. One at a time, two equivalent ones could join different
 * deterministic subgroups, according to the ties that each happened to break.
 */
export function splitGroupByOutcome<Member>(group: Member[], outcomesByMember: Map<Member, QueryOutcome>): Member[][] {
  const { deterministic = [], nondeterministic = [] } = Object.groupBy(
    group.map((member) => ({
      outcome: outcomesByMember.get(member) ?? { outputs: [], ordered: false },
      members: [member],
    })),
    ({ outcome }) => (isNondeterministic(outcome) ? "nondeterministic" : "deterministic"),
  );
  return mergeAgreeingSubgroups([...deterministic, ...mergeAgreeingSubgroups(nondeterministic)]).map(
    ({ members }) => members,
  );
}
