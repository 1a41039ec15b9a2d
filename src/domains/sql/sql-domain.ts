import { getAt } from "../../collections.js";
import { hashText } from "../../hash.js";
import type { Assumption, AssumptionCheck, AssumptionReport } from "../assumptions.js";
import type { CarriedDecisions, FollowUpComparison } from "../comparison.js";
import {
  type AdmittedProgram,
  CONTRADICTS_REQUEST_SHAPE,
  type CompositionRequest,
  DEGENERATE_SHAPE,
  type DomainTraits,
  type FoundQuestion,
  type HostedDomain,
  isRefusedProgram,
  ORDER_DEPENDENT_SHAPE,
  type ProgramBehavior,
  type ProgramDifference,
  type ProgramInspection,
  type PromptContext,
  type QuestionContent,
  type QuestionFit,
  type RefusedProgram,
  type SearchRequest,
  UNREQUESTED_LIMIT_SHAPE,
  type Variant,
} from "../domain.js";
import { QueryAnalyzer } from "./analysis/query-analyzer.js";
import { AssumptionChecker } from "./assumptions/assumption-checker.js";
import type { SqlDefinition } from "./catalog/definition.js";
import { listCarriedQueryDecisions } from "./comparison/carried-decisions.js";
import { listQueryClauses } from "./comparison/query-clauses.js";
import { getStoredOrigin } from "./csv/stored-origin.js";
import { composeDecisionVariants } from "./decisions/composition.js";
import type { SqlDialect } from "./dialect.js";
import { groupEquivalentPrograms } from "./equivalence/grouping.js";
import { type GroupAssignment, isOrderDependent } from "./equivalence/program-partition.js";
import { diffPrograms } from "./equivalence/query-diff.js";
import { splitGroupsByRateBounds } from "./equivalence/rate-thresholds.js";
import { hasDefensiveLimit, splitGroupsByScaledThresholds } from "./equivalence/threshold-scaling.js";
import type { QueryExecutor } from "./execution/executor.js";
import {
  CompiledProgram,
  catchUserErrorAsRefusal,
  dedupeByNormalForm,
  ProgramCache,
} from "./execution/program-cache.js";
import { QueryRunner } from "./execution/query-runner.js";
import { SchemaLayout } from "./execution/schema-layout.js";
import { SqlKnowledge } from "./knowledge/sql-knowledge.js";
import { buildPromptContext } from "./prompt/prompt-context.js";
import { inspectProgram } from "./questions/inspection.js";
import { computeFitsOnStoredQuestion } from "./questions/judging.js";
import { NONTRIVIAL_OUTPUT_TAG } from "./questions/option-fits.js";
import { computeCoverageFactor, listCoveredWords } from "./questions/request-coverage.js";
import { applyNumberSubstitutions, searchWithSubstitutions } from "./questions/substitutions.js";
import { BASELINES, findBaselineQuestion } from "./search/baselines.js";
import { findBestQuestions, findFinalCheckQuestion } from "./search/question-strategies.js";
import type { SearchContext } from "./search/search-context.js";
import { repairUnresolvedNames } from "./variants/name-repair.js";
import { isDegenerateQuery } from "./variants/plausibility.js";
import { generateQueryVariants } from "./variants/variant-generator.js";

const TRAITS: DomainTraits = {
  offersNone: true,
  missingMass: 0.06,
  variantShare: 0.15,
  maxVariantFactor: 0.35,
  minVariantProbability: 0.002,
  // More would not be asked about, and the columns that they read would crowd the cards.
  maxWideVariants: 40,
  mustCover: [NONTRIVIAL_OUTPUT_TAG],
  baselines: [...BASELINES.keys()],
};

/**
 * Added to `complexity`, so that among programs that agree on data without NULLs, the NULL-safe one is reported even if it
 * is longer.
 */
const NULLABLE_NOT_IN_PENALTY = 100;

/** The `Domain` of SQL queries on one source, in any dialect. */
export class SqlDomain extends SqlKnowledge implements HostedDomain {
  readonly #analyzer: QueryAnalyzer;
  readonly #context: SearchContext;
  readonly #assumptions: AssumptionChecker;

  constructor(
    private readonly definition: SqlDefinition,
    private readonly dialect: SqlDialect,
    private readonly executor: QueryExecutor,
  ) {
    const layout = new SchemaLayout(definition);
    const analyzer = new QueryAnalyzer(dialect, definition);
    const context = {
      layout,
      programs: new ProgramCache(analyzer, executor, layout),
      runner: new QueryRunner(executor),
      connector: dialect.createConnector(getStoredOrigin(definition)),
    };
    super(definition.tables, analyzer, context);
    this.#analyzer = analyzer;
    this.#context = context;
    this.#assumptions = new AssumptionChecker(definition, dialect, this.#context.connector);
  }

  async traits(): Promise<DomainTraits> {
    return TRAITS;
  }

  async brief(request: string): Promise<PromptContext> {
    return buildPromptContext(this.dialect, this.definition, request);
  }

  async admit(programs: string[]): Promise<(AdmittedProgram | RefusedProgram)[]> {
    return (await this.#admitPrograms(programs)).map((result) =>
      isRefusedProgram(result) ? result : { program: result.text },
    );
  }

  async repair(text: string): Promise<Variant[]> {
    const repairs = catchUserErrorAsRefusal(() =>
      repairUnresolvedNames(this.#analyzer, this.dialect.syntax.normalizeSql(text)),
    );
    if (isRefusedProgram(repairs)) return [];
    const results = await this.#admitPrograms(repairs.map(({ program }) => program));
    return results.flatMap((result, index) =>
      isRefusedProgram(result) ? [] : { ...getAt(repairs, index), program: result.text },
    );
  }

  async vary(parents: string[], reach: "near" | "wide", request = ""): Promise<Variant[][]> {
    const variantsByParent: Variant[][] = [];
    for (const parent of await this.#getPrograms(parents)) {
      const variants = parent ? generateQueryVariants(this.#analyzer, parent.text, reach, variantsByParent.length) : [];
      const programs = await this.#getPrograms(variants.map(({ program }) => program));
      variantsByParent.push(
        variants.flatMap((variant, index) => {
          const program = programs[index];
          return parent && program
            ? { ...variant, weight: variant.weight * computeCoverageFactor(request, parent, program) }
            : [];
        }),
      );
    }
    return variantsByParent;
  }

  async compose(request: CompositionRequest): Promise<Variant[][]> {
    const parents = await this.#selectCompiling(request.parents);
    const proposals = await this.#selectCompiling(request.proposals);
    const composed = composeDecisionVariants(this.#analyzer, { ...request, parents, proposals });
    const variantsByParent: Variant[][] = [];
    for (const parent of request.parents)
      variantsByParent.push(await this.#selectCompiling(composed[parents.indexOf(parent)] ?? []));
    return variantsByParent;
  }

  async listCarriedDecisions(comparison: FollowUpComparison): Promise<CarriedDecisions> {
    const [parent] = await this.#getPrograms([comparison.parentProgram]);
    const candidates = await this.#selectCompiling(comparison.candidates);
    return parent
      ? listCarriedQueryDecisions(this.#analyzer, { ...comparison, candidates })
      : { settled: [], dropped: [] };
  }

  async listClauses(texts: string[]): Promise<string[][]> {
    const programs = await this.#getPrograms(texts);
    return texts.map((text, index) => (programs[index] ? listQueryClauses(this.#analyzer.analyze(text)) : [text]));
  }

  async merge(
    texts: string[],
    request = "",
    deliberate: string[] = [],
    likely = texts,
  ): Promise<(ProgramBehavior | RefusedProgram)[]> {
    this.#context.programs.releaseEvicted();
    const results = await this.#context.programs.get(texts);
    const listForms = (selectedTexts: string[]): string[] =>
      results.flatMap((result, index) =>
        !isRefusedProgram(result) && selectedTexts.includes(getAt(texts, index)) ? result.normalForm : [],
      );
    const programs = dedupeByNormalForm(results.filter((result) => result instanceof CompiledProgram));
    const likelyForms = new Set(listForms(likely));
    const likelyPrograms = new Set(programs.filter(({ normalForm }) => likelyForms.has(normalForm)));
    const assignments = await groupEquivalentPrograms(this.#context, programs, likelyPrograms);
    await splitGroupsByScaledThresholds(this.#context, assignments, request, listForms(deliberate), likelyPrograms);
    splitGroupsByRateBounds(assignments);
    const byForm = new Map(
      [...assignments].map(([program, assignment]) => [program.normalForm, { program, assignment }]),
    );
    return results.map((result) => {
      if (isRefusedProgram(result)) return result;
      const { program, assignment } = byForm.get(result.normalForm) as {
        program: CompiledProgram;
        assignment: GroupAssignment;
      };
      const refusal = program.resourceLimitMessage ?? assignment.errorMessage;
      const shape = [
        ...result.analysis.shapeTags,
        ...(assignment.contradictsRequest ? [CONTRADICTS_REQUEST_SHAPE] : []),
        ...(isDegenerateQuery(result.analysis) ? [DEGENERATE_SHAPE] : []),
        ...(isOrderDependent(result) ? [ORDER_DEPENDENT_SHAPE] : []),
        ...(hasDefensiveLimit(result, request) ? [UNREQUESTED_LIMIT_SHAPE] : []),
      ];
      const computationHash = hashText(result.analysis.computationSignature);
      const complexity = result.analysis.complexity + (result.hasNullableNotIn ? NULLABLE_NOT_IN_PENALTY : 0);
      if (refusal) return { refusal };
      const coveredWords = listCoveredWords(request, result);
      return { group: assignment.group, sketch: assignment.sketch, computationHash, complexity, shape, coveredWords };
    });
  }

  async search(request: SearchRequest): Promise<FoundQuestion[]> {
    this.#context.programs.releaseEvicted();
    const findQuestions = request.purpose === "ask" ? findBestQuestions : findFinalCheckQuestion;
    return searchWithSubstitutions(this.#context.programs, request, (candidates) =>
      (request.baseline ? findBaselineQuestion : findQuestions)(this.#context, candidates, request),
    );
  }

  async judge(questions: QuestionContent[], texts: string[]): Promise<QuestionFit[][]> {
    const programs = await this.#getPrograms(texts);
    const fits: QuestionFit[][] = [];
    for (const question of questions) {
      const programsAsRead = await applyNumberSubstitutions(this.#context.programs, question.example, programs);
      fits.push(await computeFitsOnStoredQuestion(this.#context, question, programsAsRead));
    }
    return fits;
  }

  async inspect(text: string, questions: QuestionContent[]): Promise<ProgramInspection> {
    const [program] = await this.#getPrograms([text]);
    return program ? inspectProgram(this.#context, program, questions) : { reads: [], untested: [] };
  }

  async listAssumptions(texts: string[]): Promise<Assumption[][]> {
    return (await this.#getPrograms(texts)).map((program) => (program ? this.#assumptions.list(program.analysis) : []));
  }

  async checkAssumptions(checks: AssumptionCheck[], timeoutMs: number): Promise<AssumptionReport> {
    const programs = await this.#getPrograms(checks.map(({ program }) => program));
    return this.#assumptions.check(
      checks.map(({ assumptions }, index) => ({ analysis: programs[index]?.analysis, assumptions })),
      timeoutMs,
    );
  }

  async stated(): Promise<[]> {
    return [];
  }

  async diff(a: string, b: string): Promise<ProgramDifference> {
    const pair = await this.#admitPrograms([a, b]);
    for (const [side, result] of pair.entries()) {
      if (isRefusedProgram(result))
        return { verdict: "invalid", error: `Query ${getAt("ab", side)}: ${result.refusal}` };
    }
    return diffPrograms(this.#context, pair as [CompiledProgram, CompiledProgram]);
  }

  close(): void {
    this.executor.close();
  }

  async #admitPrograms(texts: string[]): Promise<(CompiledProgram | RefusedProgram)[]> {
    this.#context.programs.releaseEvicted();
    const results: (CompiledProgram | RefusedProgram)[] = [];
    for (const text of texts) results.push(await this.#context.programs.admit(text));
    return results;
  }

  async #selectCompiling<Item extends { program: string }>(items: Item[]): Promise<Item[]> {
    const programs = await this.#getPrograms(items.map(({ program }) => program));
    return items.filter((_, index) => programs[index]);
  }

  /** Undefined for a program that no longer runs on the source. */
  async #getPrograms(texts: string[]): Promise<(CompiledProgram | undefined)[]> {
    this.#context.programs.releaseEvicted();
    return (await this.#context.programs.get(texts)).map((result) => (isRefusedProgram(result) ? undefined : result));
  }
}
