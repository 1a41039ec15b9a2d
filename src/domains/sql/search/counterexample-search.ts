import { getAt, sumBy } from "../../../collections.js";
import { Random } from "../../../random.js";
import {
  areOutcomesDistinguishable,
  isEmptyOrZero,
  isEmptyOutcome,
  isNondeterministic,
  type QueryOutcome,
} from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { GenerationHints, type WeightedProgram } from "../generation/generation-hints.js";
import { createProbeGenerator } from "../generation/probe-generator.js";
import { createRowGenerators } from "../generation/row-generator.js";
import type { SearchObjective } from "./hill-climber.js";
import { BUDGETS, MAX_ROWS, type SearchBudget, TARGET_RIVAL_SHARE } from "./search-budgets.js";
import type { SearchContext } from "./search-context.js";
import { runDatabaseSearchLoop } from "./search-loop.js";

export interface Counterexample {
  /** No row can be removed from it. */
  database: ExampleDatabase;
  /** The rivals that certainly differ from the leader on `database`. */
  distinguished: WeightedProgram[];
}

/** Scales the value of a counterexample on which the leader has no output. */
const EMPTY_LEADER_FACTOR = 0.4;

/**
 * The rivals' normal forms, by leader. The same pairs recur after each answer, and a seeded search that failed would
 * fail again.
 */
const failedSearches = new WeakMap<CompiledProgram, Set<string>>();

/**
 * Searches for a database that distinguishes `leader` from most of `rivals`, preferring one on which `leader` has
 * output.
 */
export async function findCounterexample(
  { layout, runner }: SearchContext,
  leader: WeightedProgram,
  rivals: WeightedProgram[],
  budget: SearchBudget,
  random: Random,
): Promise<Counterexample | undefined> {
  const totalRivalWeight = sumBy(rivals, ({ weight }) => weight);
  const hints = new GenerationHints(layout, [{ ...leader, weight: totalRivalWeight }, ...rivals], "natural");
  const findDistinguished = (outcomes: readonly QueryOutcome[]): WeightedProgram[] =>
    rivals.filter((_, index) => areOutcomesDistinguishable(getAt(outcomes, 0), getAt(outcomes, index + 1)));
  const computeQuality = (outcomes: readonly QueryOutcome[]): number =>
    (sumBy(findDistinguished(outcomes), ({ weight }) => weight) / totalRivalWeight) *
    (isEmptyOutcome(getAt(outcomes, 0)) ? EMPTY_LEADER_FACTOR : 1);
  const objective: SearchObjective = {
    programs: [leader, ...rivals].map(({ program }) => program),
    goalScore: 1,
    sufficientScore: 1 + TARGET_RIVAL_SHARE,
    getCriticalIndexes(outcomes) {
      const distinguishedIndexes = findDistinguished(outcomes).map((rival) => 1 + rivals.indexOf(rival));
      return distinguishedIndexes.length > 0 ? [0, ...distinguishedIndexes] : [...outcomes.keys()];
    },
    computeScore(_, outcomes) {
      const quality = computeQuality(outcomes);
      return quality > 0 ? 1 + quality : scoreNearDifference(outcomes);
    },
  };
  const options = { relaxation: "odd", useRealRows: false } as const;
  const solutions = runDatabaseSearchLoop(runner, {
    objective,
    generator: createProbeGenerator(hints, options.relaxation, MAX_ROWS.threshold, random),
    rowGenerators: createRowGenerators(hints, () => options, random),
    budget,
  });
  let best: Counterexample | undefined;
  let bestQuality = 0;
  for await (const stages of solutions) {
    for (const { database, score } of stages) {
      const outcomes =
        score - 1 > bestQuality + 1e-9 && (await runner.runWithShuffles(database, objective.programs, 1));
      if (!outcomes || computeQuality(outcomes) <= bestQuality) continue;
      best = { database, distinguished: findDistinguished(outcomes) };
      bestQuality = computeQuality(outcomes);
    }
    if (bestQuality >= TARGET_RIVAL_SHARE) break;
  }
  return best;
}

/** Searches for long enough to find a difference that depends on several cells at once. */
export async function findCounterexampleThoroughly(
  context: SearchContext,
  leader: WeightedProgram,
  rival: WeightedProgram,
): Promise<Counterexample | undefined> {
  const failedForms = failedSearches.getOrInsert(leader.program, new Set());
  if (failedForms.has(rival.program.normalForm)) return undefined;
  const hasSameStructure = buildQueryStructureKey(leader.program) === buildQueryStructureKey(rival.program);
  const budget = hasSameStructure ? BUDGETS.sameStructure : BUDGETS.otherStructure;
  const counterexample = await findCounterexample(context, leader, [rival], budget, new Random(1));
  if (!counterexample) failedForms.add(rival.program.normalForm);
  return counterexample;
}

/**
 * Scores below 1 how near programs that agree are to a difference. It takes output, and is often a few mutations away
 * when only some of the outcomes are nondeterministic.
 */
export function scoreNearDifference(outcomes: readonly QueryOutcome[]): number {
  const isNearMiss = outcomes.some(isNondeterministic) && !outcomes.every(isNondeterministic);
  return (isNearMiss ? 0.1 : 0) + sumBy(outcomes, (outcome) => (isEmptyOrZero(outcome) ? 0 : 0.8 / outcomes.length));
}

/** Encodes a program's tables, SELECTs and clause kinds, ignoring its expressions. */
function buildQueryStructureKey({ analysis, facts }: CompiledProgram): string {
  const selects = analysis.names.scopes.map(({ select, query }) =>
    [select.groupBy.length > 0, !!select.having, query.orderBy.length > 0].join(),
  );
  return [...facts.tables.toSorted(), ...selects].join();
}
