import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { isRefusedProgram } from "../../domain.js";
import type {
  AlignedProposal,
  ConventionContent,
  DateValidity,
  ExampleOutputs,
  KnowledgeDomain,
  PortableDecision,
  ProgramChoice,
  RequestReading,
  ShownExample,
  TermDefinition,
} from "../../knowledge.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { TableDefinition } from "../catalog/definition.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import { EditableQuery } from "../decisions/editable-query.js";
import type { SearchContext } from "../search/search-context.js";
import { readDateValidity } from "./date-literals.js";
import { runProgramOnExamples } from "./example-outputs.js";
import { applyDecisions, createDecisionReader, listQueryChoices, readRuleDecisions } from "./query-choices.js";
import { extractRequestTerms, hasQualifierWord, isDecisionAddressedByRequest } from "./request-reading.js";
import { resolveDecision } from "./resolved-decision.js";
import { alignProposals, canBeRewording } from "./rewording-alignment.js";
import { buildRequestShapeGlob, rebindQueryToNewRequest } from "./template-binding.js";
import { readTermDefinition } from "./term-definition.js";

/** The `KnowledgeDomain` of one SQL source. The programs that it is given must have been admitted. */
export class SqlKnowledge implements KnowledgeDomain {
  constructor(
    private readonly tables: TableDefinition[],
    private readonly analyzer: QueryAnalyzer,
    private readonly searchContext: SearchContext,
  ) {}

  async readRequest(request: string, decisions: PortableDecision[]): Promise<RequestReading> {
    const words = new RequestWords(request);
    return {
      terms: extractRequestTerms(request, this.tables),
      isQualified: hasQualifierWord(request),
      isAddressed: decisions.map((decision) =>
        isDecisionAddressedByRequest(words, resolveDecision(this.analyzer, decision)),
      ),
    };
  }

  async listChoices(
    request: string,
    program: string,
    rivals: string[],
    conventions: PortableDecision[],
  ): Promise<ProgramChoice[]> {
    if (hasQualifierWord(request) || !(await this.#compiles(program))) return [];
    const choices = listQueryChoices(this.analyzer, request, program, await this.#selectCompiling(rivals), conventions);
    for (const choice of choices) {
      const programs = await this.#selectCompiling(choice.alternatives.map((alternative) => alternative.program));
      choice.alternatives = choice.alternatives.filter((alternative) => programs.includes(alternative.program));
    }
    return choices.filter(({ alternatives }) => alternatives.length > 0);
  }

  async readDecisions(programs: string[], decisions: PortableDecision[]): Promise<(PortableDecision | null)[][]> {
    const resolved = decisions.map((decision) => resolveDecision(this.analyzer, decision));
    const compiling = new Set(await this.#selectCompiling(programs));
    return programs.map((program) =>
      resolved.map(
        compiling.has(program) ? createDecisionReader(new EditableQuery(this.analyzer, program)) : () => null,
      ),
    );
  }

  async applyDecisions(edits: { program: string; decisions: PortableDecision[] }[]): Promise<(string | null)[]> {
    const results: (string | null)[] = [];
    for (const { program, decisions } of edits) {
      const { sql } = applyDecisions(new EditableQuery(this.analyzer, program), decisions);
      results.push((await this.#compiles(sql)) ? sql : null);
    }
    return results;
  }

  async readRule(program: string): Promise<ConventionContent[]> {
    const admitted = await this.searchContext.programs.admit(program);
    if (isRefusedProgram(admitted)) throw new UserError(`That query does not run: ${admitted.refusal}`);
    return readRuleDecisions(this.analyzer, admitted.text);
  }

  async buildTemplatePattern(request: string, program: string): Promise<string | null> {
    return (await this.#compiles(program))
      ? buildRequestShapeGlob(new EditableQuery(this.analyzer, program), request)
      : null;
  }

  async readDateValidity(request: string, program: string, days: string[]): Promise<DateValidity | null> {
    return (await this.#compiles(program))
      ? readDateValidity(new EditableQuery(this.analyzer, program), request, days)
      : null;
  }

  async bindTemplate(
    request: string,
    program: string,
    newRequest: string,
    asOf: string | null,
  ): Promise<string | null> {
    if (!(await this.#compiles(program))) return null;
    const bound = rebindQueryToNewRequest(
      new EditableQuery(this.analyzer, program),
      request,
      newRequest,
      asOf ?? undefined,
    );
    return bound && (await this.#compiles(bound.sql)) ? bound.sql : null;
  }

  async alignProposals(
    verified: { request: string; program: string },
    request: string,
    proposals: string[],
  ): Promise<AlignedProposal[]> {
    if (!canBeRewording(verified.request, request) || !(await this.#compiles(verified.program))) return [];
    return alignProposals(this.analyzer, this.tables, verified, request, proposals);
  }

  async readTermDefinition(request: string, program: string): Promise<TermDefinition | null> {
    return (await this.#compiles(program)) ? readTermDefinition(this.analyzer, this.tables, request, program) : null;
  }

  async runOnExamples(program: string, questions: ShownExample[]): Promise<ExampleOutputs> {
    const compiled = getAt(await this.searchContext.programs.get([program]), 0);
    return isRefusedProgram(compiled)
      ? { columns: [], runs: [] }
      : runProgramOnExamples(this.searchContext, compiled, questions);
  }

  async #compiles(program: string): Promise<boolean> {
    return (await this.#selectCompiling([program])).length > 0;
  }

  async #selectCompiling(programs: string[]): Promise<string[]> {
    const results = await this.searchContext.programs.get(programs);
    return programs.filter((_, index) => !isRefusedProgram(getAt(results, index)));
  }
}
