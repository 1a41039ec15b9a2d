import { getAt, unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { LIMITS } from "../../../limits.js";
import { isRefusedProgram, type RefusedProgram } from "../../domain.js";
import type { ColumnPredicate, QueryFacts } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { asOperationNode, collectSqlNodes, getConstantValue, getFirstSelect } from "../ast/traversal.js";
import { QueryTextCache } from "../query-text-cache.js";
import { generateNeighbourQueries } from "../variants/neighbour-queries.js";
import type { CompiledQuery, QueryExecutor } from "./executor.js";
import { findJoinFanOuts, findRepeatedJoins, type JoinFanOut } from "./join-fan-out.js";
import type { ColumnLayout, SchemaLayout, TableLayout } from "./schema-layout.js";
import { countTableReads } from "./table-reads.js";

/** Enough for a few utterances. A short program takes about 30 kB. */
const PROGRAM_CACHE = new QueryTextCache<CompiledProgram | RefusedProgram>({ maxEntries: 400, maxCharacters: 300_000 });
const MAX_REPAIRS = 200;
const MAX_TOP_GROUPS = 3;

/** A query that has been both parsed and compiled, with the properties that the search needs. */
export class CompiledProgram {
  readonly facts: QueryFacts;
  readonly tables: TableLayout[];
  readonly columns: ColumnLayout[];
  /** The columns whose values can change its output. */
  readonly inputColumns: ColumnLayout[];
  /** Keyed so that the same predicate has the same key in every program. */
  readonly predicates: Map<string, ColumnPredicate>;
  /** The columns that it aggregates or sorts by. */
  readonly measureColumns: ColumnLayout[];
  /** The indexes of the output columns that are `count` calls. */
  readonly countColumnIndexes: number[];
  readonly fanOuts: JoinFanOut[];
  readonly repeatedJoins: [ColumnLayout, number][];
  /** Whether it reads a table function. A series can make its output larger than any example's table. */
  readonly usesTableFunction: boolean;
  /** Whether it has a DISTINCT ON that makes its output smaller than its tables. */
  readonly usesDistinctOn: boolean;
  /** Whether it has GROUP BY with neither HAVING nor LIMIT. */
  readonly returnsAllGroups: boolean;
  /** Whether it sorts groups and keeps at most `MAX_TOP_GROUPS`. */
  readonly returnsTopGroups: boolean;
  /** Whether a NULL that the schema allows could empty its output through NOT IN. */
  readonly hasNullableNotIn: boolean;
  /** Rewrites that break ties, compiled on first use. Empty when the query has no ties to break. */
  tieBreakQueries?: CompiledQuery[];
  tieShuffleQueries?: CompiledQuery[];
  neighbourTexts?: string[];
  /** Set once a run has exceeded a resource limit. */
  resourceLimitMessage?: string;

  constructor(
    readonly analysis: QueryAnalysis,
    readonly query: CompiledQuery,
    layout: SchemaLayout,
  ) {
    this.facts = analysis.facts;
    this.tables = this.facts.tables.flatMap((name) => layout.findTable(name) ?? []);
    this.columns = this.facts.columns.map((column) => layout.getColumn(column));
    this.inputColumns = unique(this.columns.flatMap((columnLayout) => [columnLayout, ...columnLayout.computedFrom]));
    const { items = [], groupBy = [], having } = getFirstSelect(analysis.query) ?? {};
    this.countColumnIndexes = items.flatMap(({ expression: node }, index) =>
      node.kind === "call" && node.name === "count" ? index : [],
    );
    this.measureColumns = [...this.facts.aggregatedColumns, ...this.facts.sortedColumns].map((column) =>
      layout.getColumn(column),
    );
    const rowLimit = Number(getConstantValue(analysis.query.limit?.count) ?? Number.POSITIVE_INFINITY);
    this.returnsTopGroups = groupBy.length > 0 && rowLimit <= MAX_TOP_GROUPS && this.facts.ordered;
    this.hasNullableNotIn =
      hasUnguardedNotIn(analysis) &&
      this.facts.nullSensitiveColumns.some((column) => layout.getColumn(column).nullable);
    this.fanOuts = findJoinFanOuts(analysis, layout);
    this.repeatedJoins = findRepeatedJoins(analysis, layout);
    const { scopes } = analysis.names;
    this.usesTableFunction = scopes.some(({ ranges }) =>
      ranges.some(({ relation }) => relation.kind === "table-function"),
    );
    this.usesDistinctOn = !this.usesTableFunction && scopes.some(({ select }) => select.distinctOn.length > 0);
    this.returnsAllGroups = groupBy.length > 0 && !having && !analysis.query.limit;
    this.predicates = new Map(this.facts.predicates.map((test) => [JSON.stringify(test), test]));
  }

  get text(): string {
    return this.analysis.sql;
  }

  /** Equal for programs that differ only syntactically. */
  get normalForm(): string {
    return this.analysis.normalForm;
  }
}

/** Whether some NOT IN has a subquery without an IS NOT NULL condition. */
function hasUnguardedNotIn({ names }: QueryAnalysis): boolean {
  return names.expressions.some((node) => {
    const notIn = asOperationNode(node, "not in") ?? asOperationNode(asOperationNode(node, "not")?.operands[0], "in");
    const list = notIn?.operands[1];
    return list?.kind === "subquery" && !collectSqlNodes(list).some((inner) => asOperationNode(inner, "is not null"));
  });
}

/** Compiles programs and keeps the most recently used, because successive calls for one utterance repeat them. */
export class ProgramCache {
  readonly #evicted: CompiledProgram[] = [];
  readonly #cache = PROGRAM_CACHE.createPartition((program) => {
    if (this.executor.release && !isRefusedProgram(program)) this.#evicted.push(program);
  });

  constructor(
    private readonly analyzer: QueryAnalyzer,
    private readonly executor: QueryExecutor,
    private readonly layout: SchemaLayout,
  ) {}

  /** Normalizes, repairs and compiles SQL as a person or a model wrote it. */
  async admit(rawSql: string): Promise<CompiledProgram | RefusedProgram> {
    const { syntax } = this.analyzer.dialect;
    let text = syntax.normalizeSql(rawSql);
    for (let repairCount = 0; ; repairCount++) {
      const result = getAt(await this.get([text]), 0);
      const repaired =
        isRefusedProgram(result) && repairCount < MAX_REPAIRS && syntax.repairQuery(text, result.refusal);
      if (!repaired) return result;
      text = repaired;
    }
  }

  /** Returns one result per text, without normalizing or repairing it. */
  async get(texts: string[]): Promise<(CompiledProgram | RefusedProgram)[]> {
    const resultsByText = new Map<string, CompiledProgram | RefusedProgram>();
    const uncompiled: QueryAnalysis[] = [];
    for (const text of unique(texts)) {
      const result = this.#cache.get(text) ?? this.#analyze(text);
      if (result instanceof CompiledProgram || isRefusedProgram(result)) resultsByText.set(text, result);
      else uncompiled.push(result);
    }
    const queries = uncompiled.length > 0 ? await this.executor.compile(uncompiled.map(({ sql }) => sql)) : [];
    for (const [index, analysis] of uncompiled.entries()) {
      const query = getAt(queries, index);
      const result = isRefusedProgram(query)
        ? query
        : catchUserErrorAsRefusal(() => new CompiledProgram(analysis, query, this.layout));
      resultsByText.set(analysis.sql, result);
      this.#cache.set(analysis.sql, result);
    }
    return texts.map((text) => resultsByText.get(text) as CompiledProgram | RefusedProgram);
  }

  /** Appendix C's neighbour queries: `program` with one clause dropped or altered. */
  async getNeighbourQueries(program: CompiledProgram): Promise<CompiledProgram[]> {
    program.neighbourTexts ??= generateNeighbourQueries(this.analyzer, program.text);
    return (await this.get(program.neighbourTexts)).filter(
      (neighbour): neighbour is CompiledProgram =>
        neighbour instanceof CompiledProgram && !neighbour.resourceLimitMessage,
    );
  }

  /** Releases the compiled queries of evicted programs. Call it only while no program is in use. */
  releaseEvicted(): void {
    for (const { query, tieBreakQueries = [], tieShuffleQueries = [] } of this.#evicted.splice(0)) {
      for (const compiled of [query, ...tieBreakQueries, ...tieShuffleQueries]) this.executor.release?.(compiled);
    }
  }

  #analyze(text: string): QueryAnalysis | RefusedProgram {
    return catchUserErrorAsRefusal(() => {
      const analysis = this.analyzer.analyze(text);
      const readCount = countTableReads(analysis);
      if (readCount <= LIMITS.tableReads) return analysis;
      throw new UserError(
        `The query reads tables ${readCount} times, counting each CTE wherever it is used; the maximum is ${LIMITS.tableReads}.`,
      );
    });
  }
}

export function catchUserErrorAsRefusal<Result>(action: () => Result): Result | RefusedProgram {
  try {
    return action();
  } catch (error) {
    if (error instanceof UserError) return { refusal: error.message };
    throw error;
  }
}

/** Keeps the first program of each normal form. */
export function dedupeByNormalForm(programs: readonly CompiledProgram[]): CompiledProgram[] {
  const seen = new Set<string>();
  return programs.filter(({ normalForm }) => !seen.has(normalForm) && seen.add(normalForm));
}
