import { getAt } from "../../../collections.js";
import { Random } from "../../../random.js";
import { ResourceLimitError } from "../../../sandbox/resource-limits.js";
import { isRefusedProgram } from "../../domain.js";
import { addOutputToOutcome, hashOutput, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { CompiledQuery, Evaluation, ExampleDatabase, QueryExecutor, QueryOutput, Row } from "./executor.js";
import { exceedsMaxFanOut } from "./join-fan-out.js";
import type { CompiledProgram } from "./program-cache.js";

const SHUFFLES_PER_ROUND = 4;
const MAX_IDLE_ROUNDS = 2;
const MAX_ROUNDS = 16;

/** Runs programs on example databases and collects the outputs that tie-breaking and row order allow. */
export class QueryRunner {
  readonly #reversedRowsCache = new WeakMap<readonly Row[], Row[]>();

  constructor(readonly executor: QueryExecutor) {}

  /**
   * Runs each program with ties broken one way and, if order can matter, again with ties broken the other way on
   * reversed rows. Returns null when `database` violates a constraint, or has too many matches for a repeated join.
   */
  async runWithExtremeOrders(
    database: ExampleDatabase,
    programs: readonly CompiledProgram[],
  ): Promise<QueryOutcome[] | null> {
    return getAt(await this.#runEach([database], programs, true), 0);
  }

  /** Like `runWithExtremeOrders`, in one call to the executor, which may run a query on all of `databases` at once. */
  runEachWithExtremeOrders(
    databases: readonly ExampleDatabase[],
    programs: readonly CompiledProgram[],
  ): Promise<(QueryOutcome[] | null)[]> {
    return this.#runEach(databases, programs, true);
  }

  /** Like `runWithExtremeOrders`, without the second run. A nondeterministic program shows only one of its outputs. */
  async runInFirstOrder(
    database: ExampleDatabase,
    programs: readonly CompiledProgram[],
  ): Promise<QueryOutcome[] | null> {
    return getAt(await this.#runEach([database], programs, false), 0);
  }

  async #runEach(
    databases: readonly ExampleDatabase[],
    programs: readonly CompiledProgram[],
    includesReverseOrder: boolean,
  ): Promise<(QueryOutcome[] | null)[]> {
    const forwardQueries: CompiledQuery[] = [];
    const reverseQueries: CompiledQuery[] = [];
    const rerunIndexes: number[] = [];
    let shouldReverseRows = false;
    for (const program of programs) {
      program.tieBreakQueries ??= await this.#compileAll(program.analysis.tieBreakQueries);
      const { tieBreakQueries, query, facts } = program;
      if (includesReverseOrder && (facts.orderSensitive || tieBreakQueries.length > 0)) {
        rerunIndexes.push(forwardQueries.length);
        reverseQueries.push(tieBreakQueries[1] ?? query);
        shouldReverseRows ||= facts.orderSensitive;
      }
      forwardQueries.push(tieBreakQueries[0] ?? query);
    }
    const readsTable = (tableIndex: number): boolean =>
      programs.some(({ tables }) => tables.some(({ index }) => index === tableIndex));
    const isTooLarge = (database: ExampleDatabase): boolean =>
      programs.some(({ repeatedJoins }) => exceedsMaxFanOut(repeatedJoins, database));
    const evaluations = databases.flatMap((database): Evaluation[] => {
      if (isTooLarge(database)) return [];
      const forward = { database, readsTable, queries: forwardQueries, tieBreakSeed: 0 };
      if (rerunIndexes.length === 0) return [forward];
      const reordered = shouldReverseRows ? this.#reverseRows(database) : database;
      return [forward, { database: reordered, readsTable, queries: reverseQueries, tieBreakSeed: 1 }];
    });
    const results = (await this.executor.evaluate(evaluations)).values();
    return databases.map((database) => {
      if (isTooLarge(database)) return null;
      const [forwardOutputs, reverseOutputs] = [
        results.next().value,
        rerunIndexes.length > 0 ? results.next().value : [],
      ];
      if (!forwardOutputs || !reverseOutputs) return null;
      const outcomes = programs.map((program, index) => {
        const outcome: QueryOutcome = { outputs: [], ordered: program.facts.ordered, errorMessage: undefined };
        recordQueryOutput(program, outcome, getAt(forwardOutputs, index));
        return outcome;
      });
      for (const [rerunIndex, index] of rerunIndexes.entries())
        recordQueryOutput(getAt(programs, index), getAt(outcomes, index), getAt(reverseOutputs, rerunIndex));
      return outcomes;
    });
  }

  /**
   * Collects each program's possible outputs by shuffling rows and ties until no new output appears.
   * The two extreme orders can agree while another order differs; `extraRounds` adds rounds to look for one.
   */
  async runWithShuffles(
    database: ExampleDatabase,
    programs: readonly CompiledProgram[],
    extraRounds = 0,
  ): Promise<QueryOutcome[] | null> {
    const outcomes = await this.runWithExtremeOrders(database, programs);
    if (!outcomes) return null;
    const random = new Random(0);
    const maxIdleRounds = MAX_IDLE_ROUNDS + extraRounds;
    const remainingRounds = programs.map(({ facts, tieBreakQueries }, index): number => {
      if (getAt(outcomes, index).outputs.length > 1) return maxIdleRounds;
      return facts.orderSensitive || tieBreakQueries?.length ? extraRounds + Number(facts.orderSensitive) : 0;
    });
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const activeIndexes = [...programs.keys()].filter((index) => getAt(remainingRounds, index) > 0);
      if (activeIndexes.length === 0) break;
      for (const index of activeIndexes) remainingRounds[index] = getAt(remainingRounds, index) - 1;
      const queries: CompiledQuery[] = [];
      for (const index of activeIndexes) queries.push(await this.#getTieShuffleQuery(getAt(programs, index)));
      const evaluations = Array.from({ length: SHUFFLES_PER_ROUND }, (): Evaluation => {
        const tables = database.tables.map((rows) => (rows.length > 1 ? random.shuffle(rows) : rows));
        return { database: { tables, today: database.today }, queries, tieBreakSeed: random.nextInt(2 ** 30) };
      });
      for (const outputs of await this.executor.evaluate(evaluations)) {
        for (const [queryIndex, index] of outputs ? activeIndexes.entries() : []) {
          const outcome = getAt(outcomes, index);
          if (recordQueryOutput(getAt(programs, index), outcome, getAt(outputs ?? [], queryIndex)))
            remainingRounds[index] = maxIdleRounds + outcome.outputs.length / 2;
        }
      }
    }
    return outcomes;
  }

  async #getTieShuffleQuery(program: CompiledProgram): Promise<CompiledQuery> {
    if (!program.tieBreakQueries?.length) return program.query;
    const text = program.tieShuffleQueries
      ? undefined
      : program.analysis.buildRandomTieBreakQuery(this.executor.randomExpression);
    program.tieShuffleQueries ??= await this.#compileAll(text ? [text] : []);
    return program.tieShuffleQueries[0] ?? program.query;
  }

  /** Returns no queries unless all of `texts` compile: a dialect may be unable to sort by some output columns. */
  async #compileAll(texts: string[]): Promise<CompiledQuery[]> {
    const results = texts.length > 0 ? await this.executor.compile(texts) : [];
    const queries = results.filter((result): result is CompiledQuery => !isRefusedProgram(result));
    if (queries.length === texts.length) return queries;
    for (const query of queries) this.executor.release?.(query);
    return [];
  }

  #reverseRows({ tables, today }: ExampleDatabase): ExampleDatabase {
    const reversed = tables.map((rows) => {
      if (rows.length < 2) return rows;
      return this.#reversedRowsCache.getOrInsertComputed(rows, () => rows.toReversed());
    });
    return { tables: reversed, today };
  }
}

/** Returns true when `output` is new to `outcome`. */
function recordQueryOutput(program: CompiledProgram, outcome: QueryOutcome, output: QueryOutput): boolean {
  if (Array.isArray(output)) return addOutputToOutcome(outcome, hashOutput(output));
  if (output instanceof ResourceLimitError) program.resourceLimitMessage = output.message;
  else outcome.errorMessage = output.message;
  return false;
}
