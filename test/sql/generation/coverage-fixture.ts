import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import type { ExampleDatabase } from "../../../src/domains/sql/execution/executor.js";
import { CompiledProgram, ProgramCache } from "../../../src/domains/sql/execution/program-cache.js";
import { QueryRunner } from "../../../src/domains/sql/execution/query-runner.js";
import { SchemaLayout } from "../../../src/domains/sql/execution/schema-layout.js";
import { CoverageGenerator } from "../../../src/domains/sql/generation/coverage/coverage-generator.js";
import { TargetSolver } from "../../../src/domains/sql/generation/coverage/target-solver.js";
import { GenerationHints } from "../../../src/domains/sql/generation/generation-hints.js";
import { RowGenerator } from "../../../src/domains/sql/generation/row-generator.js";
import { Random } from "../../../src/random.js";

/** No filter is passed by chance, so only the solver can get a row to the output. */
const UNDIRECTED_RATES = { filterPassRate: 0, duplicateRate: 0, nullRate: 0, sameParentRate: 0, newParentRate: 0 };

/** Returns a function that prepares coverage targets for queries on `definition`. The first query is the leader. */
export async function createCoverageFixture(definition: SqlDefinition) {
  const dialect = await loadDialect(definition.dialect);
  const executor = await dialect.createExecutor(definition);
  const layout = new SchemaLayout(definition);
  const cache = new ProgramCache(new QueryAnalyzer(dialect, definition), executor, layout);
  return async (queries: string[], seed = 1) => {
    const programs = (await cache.get(queries)).map((program) => {
      if (program instanceof CompiledProgram) return program;
      throw new Error(program.refusal);
    });
    const hints = new GenerationHints(
      layout,
      programs.map((program) => ({ program, weight: 1 })),
      "natural",
    );
    const options = { relaxation: "odd", useRealRows: false } as const;
    const rowGenerator = new RowGenerator(hints, { ...UNDIRECTED_RATES, ...options }, new Random(seed));
    const solver = new TargetSolver(rowGenerator);
    return {
      hints,
      generator: new CoverageGenerator(hints, options, 12, new Random(seed)),
      /** Returns one database for each target of `kind`, with only that target's rows added to `base`. */
      solveTargets: (kind: string, base = hints.emptyDatabase) =>
        hints.coverage.targets
          .filter((target) => target.kind === kind)
          .flatMap((target) => solver.addTarget(rowGenerator.createDraft(base), target) ?? []),
      /** Returns each query's rows, or undefined if the database rejects a row. */
      runQueries: async (database: ExampleDatabase) =>
        (await new QueryRunner(executor).runWithExtremeOrders(database, programs))?.map(
          ({ outputs }) => outputs[0]?.rows,
        ),
    };
  };
}
