import { getAt } from "../../../collections.js";
import type { QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { QueryRunner } from "../execution/query-runner.js";
import type { DatabaseDraft } from "../generation/database-draft.js";

/** Scores an example database from the outcomes of `programs` on it. Higher is better. */
export interface SearchObjective {
  readonly programs: readonly CompiledProgram[];
  /** The score at which a database is a solution. Without it, every database is one and the score is maximized. */
  readonly goalScore?: number;
  /** A starting database with this score makes further ones needless. */
  readonly sufficientScore?: number;
  computeScore(database: ExampleDatabase, outcomes: readonly QueryOutcome[]): number;
  /** The number of successive mutations without improvement after which a search from `best` ends. */
  getMaxIdleSteps?(database: ExampleDatabase, outcomes: readonly QueryOutcome[]): number;
  /**
   * The indexes of the programs whose output must change for the score to rise. The others are run only if it does. By
   * default they are all.
   */
  getCriticalIndexes?(outcomes: readonly QueryOutcome[]): number[];
}

export interface ScoredDatabase {
  database: ExampleDatabase;
  outcomes: readonly QueryOutcome[];
  score: number;
}

/** Tolerances that accept an equal score, and only a higher one. */
export const TOLERANCE = { equal: 1e-9, higher: -1e-9 };

/** Scores `databases` and sorts them best first. Those that violate a constraint are omitted. */
export async function rankDatabasesByScore(
  runner: QueryRunner,
  objective: SearchObjective,
  databases: ExampleDatabase[],
): Promise<ScoredDatabase[]> {
  const scored: ScoredDatabase[] = [];
  for (const [index, outcomes] of (await runner.runEachWithExtremeOrders(databases, objective.programs)).entries()) {
    const database = getAt(databases, index);
    if (outcomes) scored.push({ database, outcomes, score: objective.computeScore(database, outcomes) });
  }
  return scored.sort((a, b) => b.score - a.score);
}

/** Holds the best database so far, and replaces it with any change to it that scores well enough. */
export class HillClimber {
  #stages: number[][];

  constructor(
    private readonly runner: QueryRunner,
    private readonly objective: SearchObjective,
    public best: ScoredDatabase,
  ) {
    this.#stages = buildEvaluationStages(objective, best.outcomes);
  }

  /**
   * Accepts `draft`, which is a copy of `best`, unless it scores more than `tolerance` below it. Most drafts are
   * rejected before all programs have run.
   */
  async tryDraft(draft: DatabaseDraft | undefined, tolerance: number): Promise<boolean> {
    if (!draft) return false;
    const { programs } = this.objective;
    const outcomes = [...this.best.outcomes];
    let score = 0;
    for (const stage of this.#stages) {
      const affectedIndexes = stage.filter((index) => isProgramAffectedByDraft(getAt(programs, index), draft));
      const newOutcomes = await this.runner.runWithExtremeOrders(
        draft,
        affectedIndexes.map((index) => getAt(programs, index)),
      );
      if (!newOutcomes) return false;
      for (const [outcomeIndex, index] of affectedIndexes.entries()) outcomes[index] = getAt(newOutcomes, outcomeIndex);
      score = this.objective.computeScore(draft, outcomes);
      if (score < this.best.score - tolerance) return false;
    }
    this.best = { database: draft, outcomes, score };
    this.#stages = buildEvaluationStages(this.objective, outcomes);
    return true;
  }
}

function buildEvaluationStages(objective: SearchObjective, outcomes: readonly QueryOutcome[]): number[][] {
  const critical = objective.getCriticalIndexes?.(outcomes) ?? [...outcomes.keys()];
  const remaining = [...outcomes.keys()].filter((index) => !critical.includes(index));
  return remaining.length > 0 ? [critical, remaining] : [critical];
}

function isProgramAffectedByDraft({ tables, inputColumns }: CompiledProgram, { modified }: DatabaseDraft): boolean {
  return tables.some((table) => modified.has(table)) || inputColumns.some((column) => modified.has(column));
}
