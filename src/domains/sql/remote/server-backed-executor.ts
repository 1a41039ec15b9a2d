import { LRUCache } from "lru-cache";
import { getAt, maxBy, unique } from "../../../collections.js";
import { rethrowAsSourceUnavailable, UserError } from "../../../errors.js";
import { isRefusedProgram, type RefusedProgram } from "../../domain.js";
import { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { SqlDefinition } from "../catalog/definition.js";
import type { SqlLanguage } from "../dialect.js";
import type { CompiledQuery, Evaluation, ExampleDatabase, QueryExecutor, QueryOutput } from "../execution/executor.js";
import { type ExampleServer, InvalidQueryError } from "./example-server.js";
import { shadowTables } from "./table-shadowing.js";

const MAX_CACHED_CHARACTERS = 5_000_000;

interface ServerBackedQuery extends CompiledQuery {
  sql: string;
  /** Absent if only the server can run the query. */
  local?: CompiledQuery;
  /** Set once the server has rejected the query, after which it fails in the search too. */
  rejection?: InvalidQueryError;
}

/** Searches on `local`, which runs a translation, and lets `server` decide the outputs that people see. */
export class ServerBackedExecutor implements QueryExecutor<ServerBackedQuery> {
  readonly stepBudgetFactor: number;
  readonly randomExpression: string;
  readonly #analyzer: QueryAnalyzer;
  readonly #outputCache = new LRUCache<string, QueryOutput>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_, key) => key.length,
  });

  constructor(
    private readonly local: QueryExecutor,
    private readonly server: ExampleServer,
    language: SqlLanguage,
    private readonly definition: SqlDefinition,
  ) {
    ({ stepBudgetFactor: this.stepBudgetFactor, randomExpression: this.randomExpression } = local);
    this.#analyzer = new QueryAnalyzer(language, definition);
  }

  async compile(programs: string[]): Promise<(ServerBackedQuery | RefusedProgram)[]> {
    const results: (ServerBackedQuery | RefusedProgram)[] = [];
    for (const [index, local] of (await this.local.compile(programs)).entries()) {
      const sql = getAt(programs, index);
      const verdict =
        (await this.server.compile?.(this.#analyzer.analyze(sql)).catch(rethrowAsSourceUnavailable)) ?? local;
      results.push(
        isRefusedProgram(verdict)
          ? verdict
          : { columns: verdict.columns, sql, local: isRefusedProgram(local) ? undefined : local },
      );
    }
    return results;
  }

  release({ local }: ServerBackedQuery): void {
    if (local) this.local.release?.(local);
  }

  evaluate(evaluations: Evaluation<ServerBackedQuery>[]): Promise<(QueryOutput[] | null)[]> {
    return this.#evaluate(evaluations, ({ local }) => !local);
  }

  evaluateOnServer(evaluations: Evaluation<ServerBackedQuery>[]): Promise<(QueryOutput[] | null)[]> {
    return this.#evaluate(evaluations, () => true);
  }

  materializeDatabase(database: ExampleDatabase): Promise<ExampleDatabase | null> {
    return this.local.materializeDatabase(database);
  }

  close(): void {
    this.local.close();
    this.server.close();
  }

  async #evaluate(
    evaluations: Evaluation<ServerBackedQuery>[],
    needsServer: (query: ServerBackedQuery) => boolean,
  ): Promise<(QueryOutput[] | null)[]> {
    const localResults = await this.local.evaluate(
      evaluations.map((evaluation) => ({
        ...evaluation,
        queries: evaluation.queries.flatMap(({ local }) => local ?? []),
      })),
    );
    const results: (QueryOutput[] | null)[] = [];
    for (const [index, { database, queries }] of evaluations.entries()) {
      const localOutputs = localResults[index];
      const serverQueries = localOutputs ? queries.filter(needsServer) : [];
      const serverOutputs = serverQueries.length > 0 ? await this.#runOnServer(database, serverQueries) : [];
      if (!localOutputs || !serverOutputs) {
        results.push(null);
        continue;
      }
      let [localIndex, serverIndex] = [0, 0];
      results.push(
        queries.map((query) => {
          const localOutput = query.local ? getAt(localOutputs, localIndex++) : [];
          if (!needsServer(query)) return query.rejection ?? localOutput;
          const output = getAt(serverOutputs, serverIndex++);
          if (output instanceof InvalidQueryError) query.rejection = output;
          return this.#removeRounding(output, localOutput);
        }),
      );
    }
    return results;
  }

  async #runOnServer(example: ExampleDatabase, queries: ServerBackedQuery[]): Promise<QueryOutput[] | null> {
    const database = await this.local.materializeDatabase(example);
    if (!database) return null;
    const getKey = (statement: string): string => `${database.today} ${statement}`;
    const statements = queries.map(({ sql }) => this.#buildStatement(sql, database));
    const texts = unique(statements.filter((statement) => typeof statement === "string"));
    const outputs = new Map(texts.map((text) => [text, this.#outputCache.get(getKey(text))]));
    const newTexts = texts.filter((text) => !outputs.get(text));
    const newOutputs =
      newTexts.length > 0
        ? await this.server.runQueries(newTexts, database.today).catch(rethrowAsSourceUnavailable)
        : [];
    for (const [index, text] of newTexts.entries()) {
      outputs.set(text, getAt(newOutputs, index));
      this.#outputCache.set(getKey(text), getAt(newOutputs, index));
    }
    return statements.map((statement) =>
      typeof statement === "string" ? (outputs.get(statement) as QueryOutput) : statement,
    );
  }

  #buildStatement(sql: string, { tables, today }: ExampleDatabase): string | UserError {
    try {
      return shadowTables(this.#analyzer, sql, {
        formatTable: (table) => this.server.formatRows(table, getAt(tables, this.definition.tables.indexOf(table))),
        formatClockCall: (call) => this.server.formatClockCall?.(call, today),
      });
    } catch (error) {
      if (error instanceof UserError) return error;
      throw error;
    }
  }

  /** Two queries that round a quotient differently must not become two options, so an unrounded local number prevails. */
  #removeRounding(output: QueryOutput, localOutput: QueryOutput): QueryOutput {
    if (!Array.isArray(output) || !Array.isArray(localOutput)) return output;
    return output.map((row) =>
      row.map((cell, index) => {
        if (typeof cell !== "number") return cell;
        const localNumbers = localOutput
          .map((localRow) => localRow[index])
          .filter((value) => typeof value === "number");
        const nearest = maxBy(localNumbers, (value) => -Math.abs(value - cell)) ?? cell;
        return Math.abs(nearest - cell) <= this.server.numericTolerance ? nearest : cell;
      }),
    );
  }
}
