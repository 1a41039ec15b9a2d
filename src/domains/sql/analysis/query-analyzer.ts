import { UserError } from "../../../errors.js";
import { LIMITS } from "../../../limits.js";
import type { TableSchema, ViewSchema } from "../catalog/catalog.js";
import type { SqlDefinition, TableDefinition } from "../catalog/definition.js";
import type { SqlLanguage } from "../dialect.js";
import { QueryTextCache } from "../query-text-cache.js";
import { type AnalysisContext, QueryAnalysis } from "./query-analysis.js";
import { SchemaIndex } from "./schema-index.js";

/** An analysis takes about 100 times the memory of its SQL text. */
const ANALYSIS_CACHE = new QueryTextCache<QueryAnalysis>({ maxEntries: 400, maxCharacters: 200_000 });

/** Analyzes queries against one source's schema, and keeps the results in an LRU cache. */
export class QueryAnalyzer implements AnalysisContext {
  readonly schema: SchemaIndex;
  private readonly analysisCache = ANALYSIS_CACHE.createPartition();
  private readonly viewCache = new Map<ViewSchema, QueryAnalysis>();

  constructor(
    readonly dialect: SqlLanguage,
    definition: Pick<SqlDefinition, "tables" | "views">,
  ) {
    this.schema = new SchemaIndex(definition, dialect.syntax.normalizeIdentifier);
  }

  /** Throws a `UserError` unless `sql` is one SELECT on this source's tables and views. */
  analyze(sql: string): QueryAnalysis {
    let analysis = this.analysisCache.get(sql);
    if (!analysis) {
      analysis = new QueryAnalysis(sql, this);
      this.analysisCache.set(sql, analysis);
    }
    return analysis;
  }

  /** For an edited query. Returns undefined if `sql` exceeds `LIMITS.programCharacters` or `analyze` refuses it. */
  tryAnalyze(sql: string): QueryAnalysis | undefined {
    try {
      return sql.length <= LIMITS.programCharacters ? this.analyze(sql) : undefined;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  analyzeView(view: ViewSchema): QueryAnalysis {
    try {
      return this.viewCache.getOrInsertComputed(view, () =>
        this.analyze(this.dialect.syntax.normalizeSql(view.sql ?? "")),
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`The view ${view.name} cannot be used. ${error.message}`);
    }
  }
}

/** Returns an analyzer for resolving names while a source is read. That pass reads nothing of a table's profile. */
export function createUnprofiledAnalyzer(
  language: SqlLanguage,
  { tables, views }: { tables: TableSchema[]; views: ViewSchema[] },
): QueryAnalyzer {
  const definitions = tables.map((table) => ({ ...table, rules: [], rows: [] }) as unknown as TableDefinition);
  return new QueryAnalyzer(language, { tables: definitions, views });
}
