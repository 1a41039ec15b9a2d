import type { SqlDefinition } from "./catalog/definition.js";
import { loadDialect } from "./dialect-registry.js";
import { MaskedChecksDomain } from "./masked-checks-domain.js";
import { SqlDomain } from "./sql-domain.js";
import { listPrivateCheckValues, removeRevealingChecks } from "./synthetic-data/constraint-literals.js";

export async function open(stored: SqlDefinition): Promise<SqlDomain> {
  const definition = removeRevealingChecks(stored);
  const dialect = await loadDialect(definition.dialect);
  const executor = await dialect.createExecutor(definition);
  return listPrivateCheckValues(stored).size > 0
    ? new MaskedChecksDomain(stored, dialect, executor)
    : new SqlDomain(definition, dialect, executor);
}
