import { getAt } from "../../../collections.js";
import { addOutputToOutcome, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase, QueryExecutor } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { QueryRunner } from "../execution/query-runner.js";

/**
 * Runs `programs` on the source's server, if their `outcomes` on `database` come from a translation. An outcome stays
 * if it includes every output of the server, because it covers more orders of ties. Otherwise the server's replaces it.
 */
export async function confirmOutcomes(
  { executor }: QueryRunner,
  database: ExampleDatabase,
  programs: readonly CompiledProgram[],
  outcomes: QueryOutcome[] | null,
): Promise<QueryOutcome[] | null> {
  if (!outcomes || !executor.evaluateOnServer) return outcomes;
  const serverExecutor: QueryExecutor = {
    stepBudgetFactor: executor.stepBudgetFactor,
    randomExpression: executor.randomExpression,
    compile: (texts) => executor.compile(texts),
    evaluate: executor.evaluateOnServer.bind(executor),
    materializeDatabase: (example) => executor.materializeDatabase(example),
    close() {},
  };
  const serverOutcomes = await new QueryRunner(serverExecutor).runWithExtremeOrders(database, programs);
  return (
    serverOutcomes?.map((serverOutcome, index) => {
      const outcome = getAt(outcomes, index);
      const merged = { ...outcome, outputs: [...outcome.outputs] };
      const hasNewOutput = serverOutcome.outputs.some((output) => addOutputToOutcome(merged, output));
      return hasNewOutput || serverOutcome.errorMessage || outcome.errorMessage ? serverOutcome : outcome;
    }) ?? null
  );
}
