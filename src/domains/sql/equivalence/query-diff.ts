import { getAt, sumBy } from "../../../collections.js";
import { Random } from "../../../random.js";
import type { ProgramDifference } from "../../domain.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { DatabaseGenerator } from "../generation/database-generator.js";
import { finalizeExampleDatabase } from "../generation/finalization.js";
import { GenerationHints } from "../generation/generation-hints.js";
import { createProbeGenerator } from "../generation/probe-generator.js";
import { createRowGenerators } from "../generation/row-generator.js";
import { serializeExample } from "../questions/example-serialization.js";
import { addDisambiguatingKeys, buildOutputGrid, buildScene } from "../questions/scene-builder.js";
import { VisibleSchema } from "../questions/visible-schema.js";
import { confirmOutcomes } from "../remote/confirmation.js";
import { scoreNearDifference } from "../search/counterexample-search.js";
import type { SearchObjective } from "../search/hill-climber.js";
import { BUDGETS, MAX_ROWS } from "../search/search-budgets.js";
import type { SearchContext } from "../search/search-context.js";
import { runDatabaseSearchLoop } from "../search/search-loop.js";
import { canReturnSameRows, type QueryOutcome } from "./query-outcome.js";
import { buildReducedForm } from "./reduced-form.js";

/** Extra shuffles cost little compared with wrongly reporting that two queries differ. */
const EXTRA_SHUFFLE_ROUNDS = 10;

/** Scores above 1 when the two outputs differ, and higher for fewer rows in the database and in the outputs. */
function createDifferenceObjective(programs: CompiledProgram[]): SearchObjective {
  return {
    programs,
    goalScore: 1,
    computeScore({ tables }, outcomes) {
      const rowCount = sumBy(tables, ({ length }) => length);
      const outputRowCount = sumBy(outcomes, ({ outputs }) => outputs[0]?.rows.length ?? 0);
      if (haveDifferentRows(outcomes)) return 1 + 1 / (1 + rowCount + outputRowCount / 10);
      return rowCount > MAX_ROWS.diff ? 0 : scoreNearDifference(outcomes);
    },
  };
}

function haveDifferentRows(outcomes: readonly QueryOutcome[] | null): outcomes is QueryOutcome[] {
  return (
    !!outcomes?.every(({ outputs, errorMessage }) => outputs.length > 0 && !errorMessage) &&
    !canReturnSameRows(getAt(outcomes, 0), getAt(outcomes, 1))
  );
}

/**
 * Searches for a small database on which the two programs return different rows under any tie-breaking. The database
 * need only satisfy the declared constraints.
 */
export async function diffPrograms(
  context: SearchContext,
  pair: [CompiledProgram, CompiledProgram],
): Promise<ProgramDifference> {
  const { layout, runner } = context;
  const [formA, formB] = pair.map((program) => buildReducedForm(program, layout, "any"));
  if (formA === formB) return { verdict: "not-separated" };
  const random = new Random(1);
  const hints = new GenerationHints(
    layout,
    pair.map((program) => ({ program, weight: 1 })),
  );
  const [realisticGenerator, unrestrictedGenerator] = (["none", "any"] as const).map((relaxation) =>
    createProbeGenerator(hints, relaxation, MAX_ROWS.diff, random),
  ) as [DatabaseGenerator, DatabaseGenerator];
  const solutions = runDatabaseSearchLoop(runner, {
    objective: createDifferenceObjective(pair),
    // The first round obeys the inferred rules, because a realistic example is easier to read.
    generator: {
      generate: (iteration) =>
        (iteration < BUDGETS.diff.startsPerRound ? realisticGenerator : unrestrictedGenerator).generate(iteration),
    },
    rowGenerators: createRowGenerators(hints, () => ({ relaxation: "any", useRealRows: false }), random),
    budget: BUDGETS.diff,
  });
  for await (const stages of solutions) {
    for (const { database } of stages) {
      const difference = await confirmProgramDifference(context, database, pair);
      if (difference) return difference;
    }
  }
  const stoppedProgram = pair.find((program) => program.resourceLimitMessage);
  if (stoppedProgram)
    return {
      verdict: "invalid",
      error: `Query ${stoppedProgram === pair[0] ? "a" : "b"} was stopped: ${stoppedProgram.resourceLimitMessage}.`,
    };
  return { verdict: "not-separated" };
}

async function confirmProgramDifference(
  context: SearchContext,
  counterexample: ExampleDatabase,
  pair: [CompiledProgram, CompiledProgram],
): Promise<ProgramDifference | undefined> {
  const { layout, runner } = context;
  const database = await finalizeExampleDatabase(
    context,
    counterexample,
    pair.flatMap(({ tables }) => tables),
  );
  const localOutcomes = database && (await runner.runWithShuffles(database, pair, EXTRA_SHUFFLE_ROUNDS));
  if (!database || !haveDifferentRows(localOutcomes)) return undefined;
  const outcomes = await confirmOutcomes(runner, database, pair, localOutcomes);
  if (!haveDifferentRows(outcomes)) return undefined;
  const { columnsByTable } = new VisibleSchema(
    layout,
    pair.map((program) => ({ program, weight: 1 })),
  );
  const usesToday = pair.some(({ facts }) => facts.usesToday);
  const buildGrid = (side: 0 | 1): ReturnType<typeof buildOutputGrid> =>
    buildOutputGrid(pair[side], getAt(getAt(outcomes, side).outputs, 0).rows);
  return {
    verdict: "different",
    example: serializeExample(layout, database, usesToday),
    scene: buildScene(layout, database, addDisambiguatingKeys(columnsByTable, database), usesToday),
    outputs: [buildGrid(0), buildGrid(1)],
  };
}
