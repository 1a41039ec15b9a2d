import { UserError } from "../../../../../errors.js";
import { type ColumnSchema, SAMPLE_LIMITS, type SampledTable, type TableSchema } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { RelationRow } from "./catalog-queries.js";
import type { RunSql } from "./connection.js";
import { describeSqlState, getSqlState } from "./sqlstate.js";

/** A large table's sample is drawn from about this many random pages for each row that it is to have. */
const PAGES_PER_SAMPLED_ROW = 0.5;
/**
 * Identifies a run of ten rows on a page, by a ctid such as "(2,14)" without its last digit. A repeated value is far
 * likelier in adjacent rows than in random ones.
 */
const RUN_ID_SQL = "left(ctid::text, -2)";

/** Reads a whole table of up to `maxRows` rows, or else a reproducible random sample of that many. */
export async function sampleTable(
  runSql: RunSql,
  table: TableSchema,
  relation: RelationRow,
  maxRows: number,
): Promise<Pick<SampledTable, "sample" | "complete">> {
  const qualifiedName = `${quoteSqlIdentifier(relation.schema)}.${quoteSqlIdentifier(relation.name)}`;
  const selectSql = `SELECT ${table.columns.map(buildSampleExpression)} FROM`;
  try {
    const { rows: firstRows } = await runSql(`${selectSql} ${qualifiedName} LIMIT ${maxRows + 1}`);
    if (firstRows.length <= maxRows) return { sample: firstRows, complete: true };
    const percentage = Math.min(100, (100 * PAGES_PER_SAMPLED_ROW * maxRows) / (await countPages(runSql, relation)));
    const { rows } = await runSql(
      `${selectSql} (SELECT * FROM ${qualifiedName} TABLESAMPLE SYSTEM (${percentage}) REPEATABLE (0)
        ORDER BY hashtext(${RUN_ID_SQL}), ctid LIMIT ${maxRows}) sample`,
    );
    // The sampled pages may be nearly empty, as after a large DELETE or under row-level security.
    return { sample: rows.length >= maxRows / 10 ? rows : firstRows.slice(0, maxRows), complete: false };
  } catch (error) {
    const sqlState = getSqlState(error);
    if (!sqlState) throw error;
    throw new UserError(
      `The table ${table.name} could not be read: ${describeSqlState(sqlState)}. Try again, or leave it out.`,
    );
  }
}

/** Includes partitions and inheriting tables. It reads file sizes, because statistics may be missing or outdated. */
async function countPages(runSql: RunSql, { id }: RelationRow): Promise<number> {
  const { rows } = await runSql(`
    WITH RECURSIVE tree (id) AS (
      SELECT ${id}::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.id)
    SELECT sum(pg_relation_size(id))::float8 / current_setting('block_size')::int FROM tree`);
  return Number(rows[0]?.[0]);
}

/** Long values are truncated on the server, so that a table of documents costs no more to sample than any other. */
function buildSampleExpression({ name, type, array }: ColumnSchema): string {
  const column = quoteSqlIdentifier(name);
  if (type === "blob") return `CASE WHEN ${column} IS NOT NULL THEN '' END`;
  const isShort = !array && type !== "text" && type !== "json" && type !== "other";
  return isShort ? column : `left(${column}::text, ${SAMPLE_LIMITS.maxCellLength})`;
}
