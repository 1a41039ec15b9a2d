import type { DuckDBConnection, DuckDBPreparedStatement } from "@duckdb/node-api";
import { LRUCache } from "lru-cache";
import { getAt } from "../../../../../collections.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import { getSortKeys } from "../../../analysis/scope.js";
import { collectColumnNames } from "../../../ast/traversal.js";
import type { ColumnDefinition, TableDefinition } from "../../../catalog/definition.js";
import type { CompiledQuery, ExampleDatabase, Row } from "../../../execution/executor.js";
import { RunTimer } from "../../../execution/run-timer.js";
import { readRows } from "../engine/cells.js";
import { EXAMPLE_COLUMN, type ExampleTable, type TableProjection } from "./example-table.js";
import type { QueryTranslator, TranslationContext } from "./translator.js";

const RUN_LIMITS = { timeoutMs: 5_000, slowThresholdMs: 1_000, slowTotalMs: 20_000 };
const MAX_OUTPUT_ROWS = 10_000;
const MAX_BATCH_OUTPUT_ROWS = 200_000;
/** In a batch, DuckDB may join more relations than this in an order that takes seconds. */
const MAX_BATCHED_JOIN_SIZE = 5;
const MAX_CACHED_CHARACTERS = 50_000;
const BATCH_SIZE_PARAMETER = "size";

export interface ExampleSchema extends Omit<TranslationContext, "formatTable"> {
  connection: DuckDBConnection;
  translator: QueryTranslator;
  definitions: TableDefinition[];
  getTable(index: number): ExampleTable;
}

/** A query as two statements: one for a single example, and one that runs it on many by a lateral join. */
export class ExampleQuery implements CompiledQuery {
  columns: string[] = [];
  readonly usesRandom: boolean;
  /** Also cleared when DuckDB cannot run the batch statement, although it can run the query. */
  isBatchable: boolean;
  /** One for each table that it reads. */
  readonly #inputs: { tableIndex: number; projection: TableProjection }[] = [];
  /** A search repeats about a quarter of its runs, as when it reorders a table of one row. */
  readonly #outputCache = new LRUCache<string, Row[]>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (rows, key) => key.length + JSON.stringify(rows).length,
  });
  readonly #single: ExampleStatement;
  readonly #batch: ExampleStatement;

  /** Throws a `UserError` if the translator refuses the query. */
  constructor(analysis: QueryAnalysis, schema: ExampleSchema) {
    const isRead = createColumnFilter(analysis);
    // DuckDB plans a statement again at each run if a parameter occurs in it twice, so each read has its own.
    const inputIndexes = new Map<string, number>();
    const formatInput = (index: number): string => {
      const parameterName = `rows${inputIndexes.size}`;
      inputIndexes.set(parameterName, index);
      return getAt(this.#inputs, index).projection.formatSelect(parameterName);
    };
    const translate = (formatSource: (inputIndex: number) => string): string =>
      schema.translator.translateQuery(analysis, {
        ...schema,
        formatTable: (table, types) => {
          const tableIndex = schema.definitions.indexOf(table);
          let index = this.#inputs.findIndex((input) => input.tableIndex === tableIndex);
          if (index < 0) {
            const projection = schema.getTable(tableIndex).project((column) => isRead(table, column), types);
            index = this.#inputs.push({ tableIndex, projection }) - 1;
          }
          return `(SELECT * EXCLUDE (${EXAMPLE_COLUMN}) FROM ${formatSource(index)})`;
        },
      });
    const singleSql = translate((index) => `(${formatInput(index)})`);
    const formatBatchSql = (): string => {
      const query = translate((index) => `"apel table ${index}" WHERE ${EXAMPLE_COLUMN} = "apel batch"."apel index"`);
      const tables = this.#inputs.map((_, index) => `"apel table ${index}" AS MATERIALIZED (${formatInput(index)})`);
      inputIndexes.set(BATCH_SIZE_PARAMETER, tables.length);
      return `${tables.length > 0 ? `WITH ${tables}` : ""}
        SELECT * FROM range($${BATCH_SIZE_PARAMETER}::BIGINT) AS "apel batch"("apel index"),
        LATERAL (SELECT ${analysis.query.orderBy.length > 0 ? "row_number() OVER ()" : 0}, * FROM (${query}))`;
    };
    this.#single = new ExampleStatement(schema.connection, analysis.sql, () => singleSql, inputIndexes);
    this.#batch = new ExampleStatement(schema.connection, `batch ${analysis.sql}`, formatBatchSql, inputIndexes);
    this.isBatchable = analysis.scopesWithViews.every(({ ranges }) => ranges.length <= MAX_BATCHED_JOIN_SIZE);
    this.usesRandom = analysis.scopesWithViews.some(({ expressions }) =>
      expressions.some((node) => analysis.functions.getSemantics(node).nondeterministic),
    );
  }

  /** Has DuckDB bind the query, and reads the names of its columns. */
  async prepare(today: string): Promise<void> {
    const statement = await this.#single.prepare(today);
    this.columns = Array.from({ length: statement.columnCount }, (_, index) => statement.columnName(index));
  }

  async runOnExample(database: ExampleDatabase): Promise<Row[]> {
    const inputs = this.#serializeInputs([database]);
    const key = `${database.today} ${inputs}`;
    const rows = this.#outputCache.get(key) ?? (await this.#single.run(database.today, inputs, MAX_OUTPUT_ROWS));
    if (!this.usesRandom) this.#outputCache.set(key, rows);
    return rows;
  }

  /** `databases` must have the same `today`. */
  async runOnBatch(databases: ExampleDatabase[]): Promise<Row[][]> {
    const inputs = [...this.#serializeInputs(databases), databases.length];
    const rows = await this.#batch.run(getAt(databases, 0).today, inputs, MAX_BATCH_OUTPUT_ROWS);
    const outputs = databases.map((): Row[] => []);
    for (const row of rows.sort((a, b) => Number(a[1]) - Number(b[1])))
      getAt(outputs, Number(row[0])).push(row.slice(2));
    return outputs;
  }

  close(): void {
    this.#single.close();
    this.#batch.close();
  }

  #serializeInputs(databases: ExampleDatabase[]): string[] {
    return this.#inputs.map(({ tableIndex, projection }) =>
      projection.serializeExamples(databases.map(({ tables }) => getAt(tables, tableIndex))),
    );
  }
}

/** A statement that is prepared on first use, and again when the date changes, because its plan contains the date. */
class ExampleStatement {
  readonly #timer: RunTimer;
  #prepared?: { statement: DuckDBPreparedStatement; today: string };

  constructor(
    private readonly connection: DuckDBConnection,
    program: string,
    private readonly formatSql: () => string,
    /** For each parameter name, an index into the `inputs` of a run. */
    private readonly inputIndexes: ReadonlyMap<string, number>,
  ) {
    this.#timer = new RunTimer(program, RUN_LIMITS);
  }

  async prepare(today: string): Promise<DuckDBPreparedStatement> {
    if (this.#prepared?.today !== today) {
      this.close();
      this.#prepared = {
        statement: await this.#timer.runAsync(() => this.connection.prepare(this.formatSql())),
        today,
      };
    }
    return this.#prepared.statement;
  }

  async run(today: string, inputs: (string | number)[], maxRows: number): Promise<Row[]> {
    const statement = await this.prepare(today);
    statement.bind(
      Array.from({ length: statement.parameterCount }, (_, index) =>
        getAt(inputs, this.inputIndexes.get(statement.parameterName(index + 1)) as number),
      ),
    );
    const result = await this.#timer.runAsync(() => statement.run());
    if (result.rowCount < maxRows) return readRows(result);
    result.closeSync();
    throw new Error(`it gives ${maxRows} rows or more`);
  }

  close(): void {
    this.#prepared?.statement.destroySync();
    this.#prepared = undefined;
  }
}

/** Returns a predicate that accepts at least the columns that the query can read. */
function createColumnFilter(analysis: QueryAnalysis): (table: TableDefinition, column: ColumnDefinition) => boolean {
  const reads = analysis.scopesWithViews.flatMap((scope) => {
    const names = collectColumnNames(scope.select, getSortKeys(scope));
    return scope.ranges.map(({ table, relation }) => ({ table, names: relation.columns ? undefined : names }));
  });
  return (table, { name }) =>
    reads.some((read) => read.table === table && (read.names?.has(name.toLowerCase()) ?? true));
}
