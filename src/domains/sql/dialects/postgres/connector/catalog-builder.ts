import { sumBy, unique } from "../../../../../collections.js";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import {
  type Catalog,
  createAllowListFilter,
  getSampleRowLimit,
  type SampledTable,
  type ViewSchema,
} from "../../../catalog/catalog.js";
import { quoteSqlIdentifier, quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import { queryCatalog, type RelationRow } from "./catalog-queries.js";
import type { RunSql } from "./connection.js";
import { SERVER_FUNCTIONS_SETTING } from "./names.js";
import { getSqlState } from "./sqlstate.js";
import { sampleTable } from "./table-sample.js";
import { buildTableSchema, type CatalogContext, getRelationName } from "./table-schema.js";
import { PostgresTypeResolver } from "./type-resolver.js";

/**
 * Reads the catalog and a sample of rows within the open transaction, from either a server or a restored dump. The
 * constraints in `validConstraintIds` count as validated.
 */
export async function readDatabaseCatalog(
  runSql: RunSql,
  allowList: string[],
  validConstraintIds: string[] = [],
): Promise<Catalog> {
  const catalogRows = await queryCatalog(runSql).catch(rethrowCatalogError);
  const { searchPath, relations, columns, constraints, indexes, types, database } = catalogRows;
  for (const constraint of constraints) constraint.validated ||= validConstraintIds.includes(constraint.id);
  const constraintsByOwner = Map.groupBy(constraints, ({ owner }) => owner);
  const context: CatalogContext = {
    relations: new Map(relations.map((relation) => [relation.id, relation])),
    columns: Map.groupBy(columns, ({ relation }) => relation),
    constraints: constraintsByOwner,
    indexes: Map.groupBy(indexes, ({ relation }) => relation),
    types: new PostgresTypeResolver(types, constraintsByOwner),
    locale: database.locale,
    warnings: [],
  };
  const isAllowed = createAllowListFilter(allowList);
  const usableRelations = relations.filter(
    (relation) => isAllowed(getRelationName(relation)) && checkRelationUsable(relation, context),
  );
  const tableRelations = usableRelations.filter((relation) => relation.sql === undefined);
  const maxRows = getSampleRowLimit(sumBy(tableRelations, ({ id }) => context.columns.get(id)?.length ?? 0));
  const tables: SampledTable[] = [];
  for (const relation of tableRelations) {
    const table = buildTableSchema(relation, context);
    tables.push({ ...table, ...(await sampleTable(runSql, table, relation, maxRows)) });
  }
  return {
    tables,
    views: buildViewSchemas(usableRelations, context),
    preamble: [
      `SET TimeZone = ${quoteSqlString(database.timeZone)}`,
      `SET DateStyle = ${quoteSqlString(database.dateStyle)}`,
      `SET search_path = ${unique(["public", ...searchPath]).map(quoteSqlIdentifier)}`,
      `SET ${SERVER_FUNCTIONS_SETTING} = ${quoteSqlString(database.builtInFunctions.join(" "))}`,
      ...database.setupStatements,
      ...context.types.buildCreateStatements(database.functions),
    ],
    warnings: context.warnings,
  };
}

function rethrowCatalogError(error: unknown): never {
  if (!getSqlState(error)) throw error;
  throw new UserError(`The catalogue could not be read: ${getErrorMessage(error)}. apel needs PostgreSQL 12 or later.`);
}

/** Returns whether `relation` can be used, and adds a warning if it is foreign or unreadable. */
function checkRelationUsable(relation: RelationRow, { columns, warnings }: CatalogContext): boolean {
  const name = getRelationName(relation);
  if (relation.kind === "f") warnings.push(`The foreign table ${name} is left out.`);
  else if (!relation.readable) warnings.push(`${name} is left out, because this user may not read all of it.`);
  return relation.kind !== "f" && relation.readable && columns.has(relation.id);
}

/**
 * Returns the views in dependency order. In examples, a materialized view is a plain view, as if it had just been
 * refreshed.
 */
function buildViewSchemas(usableRelations: RelationRow[], context: CatalogContext): ViewSchema[] {
  const relationsById = new Map(usableRelations.map((relation) => [relation.id, relation]));
  const views: ViewSchema[] = [];
  const inclusionResults = new Map<RelationRow, boolean>();
  const includeView = (relation: RelationRow | undefined): boolean => {
    if (relation?.sql === undefined) return relation !== undefined;
    const cachedResult = inclusionResults.get(relation);
    if (cachedResult !== undefined) return cachedResult;
    inclusionResults.set(relation, false);
    const name = getRelationName(relation);
    const dependencies = (relation.reads ?? []).map((id) => relationsById.get(id));
    if (!relation.copyable || !dependencies.every(includeView)) {
      const cause = relation.copyable
        ? "reads something that is left out"
        : "uses a function or type that examples lack";
      context.warnings.push(`The view ${name} is left out, because it ${cause}.`);
      return false;
    }
    const sql = relation.sql.trim().replace(/;$/, "");
    const columns = (context.columns.get(relation.id) ?? []).map((column) => column.name);
    const ddl = `CREATE VIEW ${relation.sqlName} (${columns.map(quoteSqlIdentifier)}) AS ${sql}`;
    views.push({
      name,
      description: relation.description,
      columns,
      reads: (dependencies as RelationRow[]).map(getRelationName),
      sql,
      ddl,
    });
    inclusionResults.set(relation, true);
    return true;
  };
  for (const relation of usableRelations) includeView(relation);
  return views;
}
