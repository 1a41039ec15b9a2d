import { getAt } from "../../../collections.js";
import type { QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { TableLayout } from "../execution/schema-layout.js";
import type { SearchObjective } from "./hill-climber.js";
import type { QuestionCostObjective } from "./question-cost.js";

/**
 * A card hides each of `optionalTables` while it is empty, and an answer says nothing about a program that reads a
 * hidden table. Returns `objective`, scoring such a program as if it agreed with the leader, which is the first.
 */
export function discountHiddenTables(
  objective: QuestionCostObjective,
  optionalTables: readonly TableLayout[],
): SearchObjective {
  const { programs } = objective;
  const listJudgedOutcomes = (
    database: ExampleDatabase,
    outcomes: readonly QueryOutcome[],
  ): readonly QueryOutcome[] => {
    const hiddenTables = optionalTables.filter(({ index }) => getAt(database.tables, index).length === 0);
    return hiddenTables.length === 0
      ? outcomes
      : programs.map(({ tables }, index) =>
          getAt(outcomes, tables.some((table) => hiddenTables.includes(table)) ? 0 : index),
        );
  };
  return {
    programs,
    getCriticalIndexes: objective.getCriticalIndexes.bind(objective),
    computeScore: (database, outcomes) => objective.computeScore(database, listJudgedOutcomes(database, outcomes)),
    getMaxIdleSteps: (database, outcomes) =>
      objective.getMaxIdleSteps(database, listJudgedOutcomes(database, outcomes)),
  };
}
