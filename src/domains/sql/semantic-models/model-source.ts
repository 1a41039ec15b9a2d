import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../../errors.js";
import type { SqlDefinition } from "../catalog/definition.js";
import { detectSourceOrigin, type ResolvedOrigin } from "../catalog/origin.js";
import { loadDialect } from "../dialect-registry.js";
import { readModelFile } from "./model-file.js";
import { formatModelScript } from "./model-script.js";
import { findByName } from "./semantic-model.js";
import { matchModelTables } from "./table-matching.js";

/** Reads the tables of the model at `path` as a source without rows. `readScript` reads a script as a source. */
export async function readModelDefinition(
  path: string,
  dialectName: string | undefined,
  readScript: (script: ResolvedOrigin) => Promise<SqlDefinition>,
): Promise<SqlDefinition> {
  const { model, dialect, description } = await readModelFile(path, dialectName);
  const script = formatModelScript(await loadDialect(dialect), model);
  if (script === "") throw new UserError(`${path} lists no table with columns.`);
  using directory = mkdtempDisposableSync(join(tmpdir(), "apel-model-"));
  const scriptPath = join(directory.path, "model.sql");
  writeFileSync(scriptPath, script);
  const definition = await readScript(detectSourceOrigin(scriptPath, dialect));
  for (const [modelTable, table] of matchModelTables(model, definition.tables)) {
    table.description ??= modelTable.description;
    for (const column of table.columns) column.description ??= findByName(modelTable.columns, column.name)?.description;
  }
  const hasKnowledge = model.metrics.length + model.verifiedQueries.length + model.instructions.length > 0;
  const remarks = [
    `The tables were read from ${description}.`,
    hasKnowledge ? 'Its metrics, instructions and verified queries are imported by "apel knowledge import".' : [],
    model.warnings,
    definition.remarks,
  ].flat();
  return { ...definition, origin: { format: definition.origin.format, path }, remarks };
}
