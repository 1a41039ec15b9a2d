import { rethrowAsSourceUnavailable, UserError } from "../../../errors.js";
import { isRefusedProgram, type RefusedProgram } from "../../domain.js";
import { isEmptyResult, type QueryLimits, type QueryResult, type SourceData } from "../../source-data.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { AssumptionChecker } from "../assumptions/assumption-checker.js";
import type { SqlDefinition } from "../catalog/definition.js";
import { getStoredOrigin } from "../csv/stored-origin.js";
import { loadDialect } from "../dialect-registry.js";

/** Opens the real data of a SQL source. The analysis is imported on first use, because a command may not need it. */
export async function open(definition: SqlDefinition): Promise<SourceData> {
  const dialect = await loadDialect(definition.dialect);
  const connector = dialect.createConnector(getStoredOrigin(definition));
  let analyzer: QueryAnalyzer | undefined;
  let checker: AssumptionChecker | undefined;

  /** Undefined for a program that reads a table that the source no longer has. */
  const analyzePrograms = async (programs: string[]): Promise<(QueryAnalysis | undefined)[]> => {
    const { QueryAnalyzer } = await import("../analysis/query-analyzer.js");
    const { removeRevealingChecks } = await import("../synthetic-data/constraint-literals.js");
    analyzer ??= new QueryAnalyzer(dialect, removeRevealingChecks(definition));
    return programs.map((program) => {
      try {
        return analyzer?.analyze(program);
      } catch (error) {
        if (error instanceof UserError) return undefined;
        throw error;
      }
    });
  };
  const runPrograms: SourceData["runPrograms"] = async (programs, limits) => {
    if (!definition.hasData)
      throw new UserError("This source is a schema without rows, so there is no real data to run on.");
    return programs.length > 0 ? connector.runQueries(programs, limits).catch(rethrowAsSourceUnavailable) : [];
  };

  const loadChecker = async (): Promise<AssumptionChecker> => {
    const { AssumptionChecker } = await import("../assumptions/assumption-checker.js");
    checker ??= new AssumptionChecker(definition, dialect, connector);
    return checker;
  };
  const queryResult = async (analysis: QueryAnalysis, limits: QueryLimits): Promise<QueryResult | RefusedProgram> => {
    const { buildQueryResult } = await import("./query-result.js");
    const { SmallGroupScreen } = await import("./small-groups.js");
    const output = await new SmallGroupScreen(analysis, runPrograms, limits).run();
    if (isRefusedProgram(output)) return output;
    const result = buildQueryResult(analysis, output);
    const unmatchedTexts = isEmptyResult(output.rows)
      ? await (await loadChecker()).listLiteralFindings(analysis, limits.timeoutMs)
      : [];
    return unmatchedTexts.length > 0 ? { ...result, unmatchedTexts } : result;
  };

  return {
    runPrograms,
    queryResults: async (programs, limits) => {
      const results: (QueryResult | RefusedProgram)[] = [];
      for (const analysis of await analyzePrograms(programs))
        results.push(
          analysis
            ? await queryResult(analysis, limits)
            : { refusal: "It reads a table that the source no longer has." },
        );
      return results;
    },
    checkAssumptions: async (checks, timeoutMs) => {
      const analyses = await analyzePrograms(checks.map(({ program }) => program));
      return (await loadChecker()).check(
        checks.map(({ assumptions }, index) => ({ analysis: analyses[index], assumptions })),
        timeoutMs,
      );
    },
  };
}
