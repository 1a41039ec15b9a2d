import type { ExampleOutputs, ShownExample } from "../../knowledge.js";
import type { Cell, Grid } from "../../scene.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { deserializeExample, serializeExample } from "../questions/example-serialization.js";
import { fillHiddenCellsWithDefaults, getVisibleColumns } from "../questions/hidden-cells.js";
import type { SearchContext } from "../search/search-context.js";

/** Implements `KnowledgeDomain.runOnExamples`. */
export async function runProgramOnExamples(
  context: SearchContext,
  program: CompiledProgram,
  questions: ShownExample[],
): Promise<ExampleOutputs> {
  const { layout, runner } = context;
  const runs: ExampleOutputs["runs"] = [];
  const isSelfContained = !program.facts.usesToday && program.analysis.viewNames.length === 0;
  for (const { example, scene } of isSelfContained ? questions : []) {
    const stored = deserializeExample(layout, example);
    const database = await fillHiddenCellsWithDefaults(context, stored, getVisibleColumns(layout, scene));
    const [outcome] = (await runner.runWithShuffles(database, [program])) ?? [];
    if (new Set(outcome?.outputs.map(({ multisetHash }) => multisetHash)).size !== 1) continue;
    // An outcome does not tell a row of NULLs from no rows.
    const [outputs] = await runner.executor.evaluate([{ database, queries: [program.query] }]);
    const tables = serializeExample(layout, database, false).database as Record<string, Grid>;
    if (Array.isArray(outputs?.[0])) runs.push({ tables, rows: outputs[0] as Cell[][] });
  }
  return { columns: program.query.columns, runs };
}
