import { sumBy } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { Cell } from "../../../../scene.js";
import { DEFAULT_QUERY_TIMEOUT_MS } from "../../../../source-data.js";
import {
  type Catalog,
  type ColumnSchema,
  createAllowListFilter,
  getSampleRowLimit,
  SAMPLE_LIMITS,
  type SampledTable,
  type TableSchema,
} from "../../../catalog/catalog.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { describeSchema } from "../emulation/schema-description.js";
import { quoteMysqlName } from "../literals.js";
import { MysqlSchema } from "../schema/mysql-schema.js";
import { tokenizeMysqlStatement } from "../schema/script-tokenizer.js";
import { LEXICAL_MODES, MysqlError, MysqlSession } from "./connection.js";
import { describeMysqlError } from "./source-queries.js";

/** A repeated value is far likelier in adjacent rows than in random ones, so rows are sampled in runs. */
const RUN_LENGTH = 10;
/** A table without an integer key is sampled from this many of its first rows. */
const MAX_SCANNED_ROWS = 100_000;

/** Reads each table and view from its SHOW CREATE statement, as if from a dump. */
export async function readServerCatalog(
  origin: ServerOrigin,
  password: string | undefined,
  allowList: string[],
): Promise<Catalog> {
  using session = await MysqlSession.open(origin, { password, timeoutMs: DEFAULT_QUERY_TIMEOUT_MS });
  const isAllowed = createAllowListFilter(allowList);
  const schema = new MysqlSchema();
  const warnings = session.defaultModes
    .filter((mode) => LEXICAL_MODES.includes(mode))
    .map((mode) => `The server's sql_mode has ${mode}, but queries are read and run without it.`);
  const names = (await session.query("SHOW TABLES")).rows.map(([name]) => `${name}`).filter(isAllowed);
  for (const name of names) {
    try {
      const { rows } = await session.query(`SHOW CREATE TABLE ${quoteMysqlName(name)}`);
      await session.query(`SELECT * FROM ${quoteMysqlName(name)} LIMIT 0`);
      schema.applyStatement([...tokenizeMysqlStatement(`${rows[0]?.[1]}`)]);
    } catch (error) {
      if (!(error instanceof MysqlError)) throw error;
      warnings.push(
        `${name} is left out: ${describeMysqlError(error)}. A table needs SELECT, and a view SHOW VIEW too.`,
      );
    }
  }
  const { tables, views } = describeSchema(schema, allowList, warnings);
  const maxRows = getSampleRowLimit(sumBy(tables, ({ columns }) => columns.length));
  const sampledTables: SampledTable[] = [];
  for (const table of tables) {
    try {
      sampledTables.push({ ...table, ...(await sampleTable(session, table, maxRows)) });
    } catch (error) {
      if (!(error instanceof MysqlError)) throw error;
      throw new UserError(
        `The table ${table.name} could not be read: ${describeMysqlError(error)}. Try again, or leave it out.`,
      );
    }
  }
  return { tables: sampledTables, views, preamble: [], warnings };
}

/** Reads a whole table of up to `maxRows` rows, or else a reproducible sample of that many. */
async function sampleTable(
  session: MysqlSession,
  table: TableSchema,
  maxRows: number,
): Promise<Pick<SampledTable, "sample" | "complete">> {
  const name = quoteMysqlName(table.name);
  const select = `SELECT ${table.columns.map(buildSampleExpression)} FROM ${name}`;
  const readRows = async (sql: string): Promise<Cell[][]> => (await session.query(sql)).rows;
  const firstRows = await readRows(`${select} LIMIT ${maxRows + 1}`);
  if (firstRows.length <= maxRows) return { sample: firstRows, complete: true };
  const keyColumn = table.columns.find((column) => column.name === table.primaryKey[0] && column.type === "integer");
  let sql = `SELECT * FROM (${select} LIMIT ${MAX_SCANNED_ROWS}) AS scanned ORDER BY rand(0) LIMIT ${maxRows}`;
  if (keyColumn) {
    const key = quoteMysqlName(keyColumn.name);
    const [min = 0n, max = 0n] = (await readRows(`SELECT min(${key}), max(${key}) FROM ${name}`))
      .flat()
      .map((cell) => BigInt(cell ?? 0));
    const runCount = Math.floor(maxRows / RUN_LENGTH);
    const getBound = (run: number): bigint => min + ((max - min + 1n) * BigInt(run)) / BigInt(runCount);
    sql = Array.from(
      { length: runCount },
      (_, run) =>
        `(${select} WHERE ${key} >= ${getBound(run)} AND ${key} < ${getBound(run + 1)} ORDER BY ${key} LIMIT ${RUN_LENGTH})`,
    ).join(" UNION ALL ");
  }
  const rows = await readRows(sql);
  // The keys may be clustered in a few ranges.
  return { sample: rows.length >= maxRows / 2 ? rows : firstRows.slice(0, maxRows), complete: false };
}

/** Long values are truncated on the server, so that a table of documents costs no more to sample than any other. */
function buildSampleExpression({ name, type }: ColumnSchema): string {
  const column = quoteMysqlName(name);
  if (type === "blob" || type === "other") return `IF(${column} IS NULL, NULL, '') AS ${column}`;
  return type === "text" || type === "json" ? `LEFT(${column}, ${SAMPLE_LIMITS.maxCellLength}) AS ${column}` : column;
}
