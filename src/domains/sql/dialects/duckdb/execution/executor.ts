import type { DuckDBConnection } from "@duckdb/node-api";
import { getAt } from "../../../../../collections.js";
import { ResourceLimitError } from "../../../../../sandbox/resource-limits.js";
import type { RefusedProgram } from "../../../../domain.js";
import { QueryAnalyzer } from "../../../analysis/query-analyzer.js";
import type { SqlDefinition } from "../../../catalog/definition.js";
import { quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import type { SqlDialect } from "../../../dialect.js";
import type { Evaluation, ExampleDatabase, QueryExecutor, QueryOutput, Row } from "../../../execution/executor.js";
import { describeError, type LockedDatabase, openLockedDatabase } from "../engine/database.js";
import { CellValidator } from "./cell-validator.js";
import { ExampleQuery, type ExampleSchema } from "./example-query.js";
import { ExampleTable } from "./example-table.js";
import { StatementCache } from "./statement-cache.js";
import type { QueryTranslator } from "./translator.js";

/**
 * A batch costs about as much as this many single runs. It exceeds the shuffles of one round, so an example is always
 * confirmed by the query as it was written.
 */
const MIN_BATCH_SIZE = 5;
const NOON = "(CAST(getvariable('today') AS DATE) + TIME '12:00')";
/** Macros that take the place of the functions that read the clock. */
const CLOCK_MACROS = {
  "now get_current_timestamp transaction_timestamp": `CAST(${NOON} AS TIMESTAMPTZ)`,
  "current_date today": `CAST(${NOON} AS DATE)`,
  current_localtimestamp: NOON,
  current_localtime: "TIME '12:00'",
  get_current_time: "TIMETZ '12:00:00+00'",
};
const SETUP_STATEMENTS = [
  // These cost more than they save on a few rows. The first would fold each JSON parameter into a large constant.
  "SET disabled_optimizers = 'expression_rewriter,statistics_propagation,compressed_materialization,join_filter_pushdown,common_subplan,build_side_probe_side'",
  "SET VARIABLE today = '2000-01-01'",
  ...Object.entries(CLOCK_MACROS).flatMap(([names, body]) =>
    names.split(" ").map((name) => `CREATE MACRO "${name}"() AS ${body}`),
  ),
  `CREATE MACRO ago(duration) AS CAST(${NOON} AS TIMESTAMPTZ) - CAST(duration AS INTERVAL)`,
];

/** It holds no table, so all executors of a process share it. */
let sharedDatabase: Promise<LockedDatabase> | undefined;

export async function createExecutor(
  definition: SqlDefinition,
  dialect: SqlDialect,
  translator: QueryTranslator,
): Promise<QueryExecutor> {
  sharedDatabase ??= openLockedDatabase({ setup: SETUP_STATEMENTS });
  const connection = await (await sharedDatabase).instance.connect();
  return new DuckDbExecutor(definition, new QueryAnalyzer(dialect, definition), translator, connection);
}

/** One run of a query, and the array that receives its output. */
interface QueryRun {
  evaluation: Evaluation<ExampleQuery>;
  outputs: QueryOutput[];
  index: number;
}

/** Runs queries on examples in DuckDB. A query that one call runs on many examples is run on them all at once. */
class DuckDbExecutor implements QueryExecutor<ExampleQuery> {
  readonly stepBudgetFactor = 0.5;
  readonly randomExpression: string;
  readonly #schema: ExampleSchema;
  readonly #statements: StatementCache;
  readonly #validator: CellValidator;
  #today = "";

  constructor(
    definition: SqlDefinition,
    analyzer: QueryAnalyzer,
    translator: QueryTranslator,
    private readonly connection: DuckDBConnection,
  ) {
    const tables = new Map<number, ExampleTable>();
    const analyzers = {
      analyzeQuery: analyzer.analyze.bind(analyzer),
      analyzeView: analyzer.analyzeView.bind(analyzer),
    };
    const context = { ...analyzers, formatTable: (): string => "" };
    const getTable = (index: number): ExampleTable =>
      tables.getOrInsertComputed(index, () => new ExampleTable(getAt(definition.tables, index), translator, context));
    this.#schema = { ...analyzers, connection, translator, definitions: definition.tables, getTable };
    this.#statements = new StatementCache(connection);
    this.#validator = new CellValidator(this.#statements);
    this.randomExpression = translator.randomExpression;
  }

  async compile(programs: string[]): Promise<(ExampleQuery | RefusedProgram)[]> {
    await this.#setToday(this.#today || "2000-01-01");
    const results: (ExampleQuery | RefusedProgram)[] = [];
    for (const sql of programs) {
      try {
        const query = new ExampleQuery(this.#schema.analyzeQuery(sql), this.#schema);
        await query.prepare(this.#today);
        results.push(query);
      } catch (error) {
        results.push({ refusal: toProgramError(error).message });
      }
    }
    return results;
  }

  release(query: ExampleQuery): void {
    query.close();
  }

  async evaluate(evaluations: Evaluation<ExampleQuery>[]): Promise<(QueryOutput[] | null)[]> {
    const validities = await this.#validateExamples(evaluations.map(({ database }) => database));
    const results = validities.map((isValid): QueryOutput[] | null => (isValid ? [] : null));
    const runs = evaluations.flatMap((evaluation, evaluationIndex) => {
      const outputs = results[evaluationIndex];
      return outputs ? evaluation.queries.map((_, index): QueryRun => ({ evaluation, outputs, index })) : [];
    });
    for (const [today, runsOfDay] of Map.groupBy(runs, ({ evaluation }) => evaluation.database.today)) {
      await this.#setToday(today);
      for (const [query, runsOfQuery] of Map.groupBy(runsOfDay, (run) => getAt(run.evaluation.queries, run.index))) {
        const outputs = await this.#runQuery(
          query,
          runsOfQuery.map(({ evaluation }) => evaluation),
        );
        for (const [runIndex, run] of runsOfQuery.entries()) run.outputs[run.index] = getAt(outputs, runIndex);
      }
    }
    return results;
  }

  async materializeDatabase(database: ExampleDatabase): Promise<ExampleDatabase | null> {
    const [isValid] = await this.#validateExamples([database]);
    if (!isValid) return null;
    const tables: Row[][] = [];
    for (const [index, rows] of database.tables.entries()) {
      const storedRows =
        rows.length > 0 ? await this.#schema.getTable(index).materializeRows(rows, this.#statements) : [];
      if (!storedRows) return null;
      tables.push(storedRows);
    }
    return { tables, today: database.today };
  }

  close(): void {
    this.#statements.close();
    this.connection.closeSync();
  }

  async #validateExamples(databases: ExampleDatabase[]): Promise<boolean[]> {
    const validities = databases.map(() => true);
    for (const index of this.#schema.definitions.keys()) {
      const examples = databases.map(({ tables }) => getAt(tables, index));
      if (examples.every((rows) => rows.length === 0)) continue;
      const results = await this.#schema.getTable(index).validateExamples(examples, this.#validator, this.#statements);
      for (const [databaseIndex, isValid] of results.entries()) validities[databaseIndex] &&= isValid;
    }
    return validities;
  }

  /** A batch fails as a whole if the query fails on one example, and the examples are then run one by one. */
  async #runQuery(query: ExampleQuery, evaluations: Evaluation<ExampleQuery>[]): Promise<QueryOutput[]> {
    const isBatched = query.isBatchable && !query.usesRandom && evaluations.length >= MIN_BATCH_SIZE;
    const databases = evaluations.map(({ database }) => database);
    const batchOutputs = isBatched && (await query.runOnBatch(databases).catch(toProgramError));
    if (Array.isArray(batchOutputs)) return batchOutputs;
    const outputs: QueryOutput[] = [];
    for (const { database, tieBreakSeed = 0 } of evaluations) {
      if (query.usesRandom) await this.connection.run(`SELECT setseed(${Math.sin(tieBreakSeed)})`);
      outputs.push(await query.runOnExample(database).catch(toProgramError));
    }
    if (isBatched && outputs.every(Array.isArray)) query.isBatchable = false;
    return outputs;
  }

  async #setToday(today: string): Promise<void> {
    if (today !== this.#today) await this.connection.run(`SET VARIABLE today = ${quoteSqlString(today)}`);
    this.#today = today;
  }
}

/** The driver throws plain errors. A `TypeError` or the like is a fault of this program, and is rethrown. */
function toProgramError(error: unknown): Error {
  if (error instanceof ResourceLimitError) return error;
  if (error instanceof TypeError || error instanceof RangeError) throw error;
  return new Error(describeError(error));
}
