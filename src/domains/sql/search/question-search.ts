import { getAt, sumBy } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { FoundQuestion, SearchRequest } from "../../domain.js";
import { areOutcomesDistinguishable, isEmptyOrZero } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { CoverageGenerator } from "../generation/coverage/coverage-generator.js";
import { type DatabaseGenerator, interleaveGenerators } from "../generation/database-generator.js";
import { finalizeExampleDatabase } from "../generation/finalization.js";
import { GenerationHints, type WeightedProgram } from "../generation/generation-hints.js";
import { mutateDatabase } from "../generation/mutations.js";
import { generateRandomDatabase } from "../generation/random-database.js";
import { createRowGenerators, getGenerationOptions, RowGenerator } from "../generation/row-generator.js";
import { deserializeExample, isSameExample } from "../questions/example-serialization.js";
import { buildQuestion } from "../questions/question-builder.js";
import { VisibleSchema } from "../questions/visible-schema.js";
import { type Counterexample, findCounterexample, findCounterexampleThoroughly } from "./counterexample-search.js";
import { discountHiddenTables } from "./hidden-tables.js";
import { rankDatabasesByScore, type ScoredDatabase, type SearchObjective } from "./hill-climber.js";
import { QuestionCostObjective } from "./question-cost.js";
import {
  BUDGETS,
  MAX_PROGRAMS,
  MAX_ROWS,
  MIN_RIVAL_WEIGHTS,
  QUESTION_STEP_FRACTIONS,
  REUSE_TOLERANCE_SECONDS,
} from "./search-budgets.js";
import type { SearchCandidates } from "./search-candidates.js";
import type { SearchContext } from "./search-context.js";
import { runDatabaseSearchLoop } from "./search-loop.js";

/**
 * Appendix C's three restrictions, which are relaxed in turn until an example is found on which the leader has output.
 */
interface SearchConfiguration {
  obeysInferredRules: boolean;
  useRealRows: boolean;
  maxRows: number;
}

export const CONFIGURATIONS: readonly SearchConfiguration[] = [7, 6, 5, 4, 3, 2, 1, 0].map((bits) => ({
  obeysInferredRules: (bits & 4) > 0,
  useRealRows: (bits & 2) > 0,
  maxRows: bits & 1 ? MAX_ROWS.card : MAX_ROWS.largeCard,
}));
export const NATURAL_CONFIGURATION = getAt(CONFIGURATIONS, 0);
/** For a counterexample, which is worth asking about even if it stays large. */
const LARGE_CONFIGURATION = getAt(CONFIGURATIONS, 1);

/** The search for one question, with the example databases found so far. */
export class QuestionSearch {
  readonly #hints: GenerationHints;
  /** Multiplies the budgets: a step costs less when there are few programs to run. */
  readonly #budgetFactor: number;
  /** `objective`, without credit for what a card would hide. */
  readonly #searchObjective: SearchObjective;
  #results: ScoredDatabase[] = [];

  private constructor(
    private readonly context: SearchContext,
    private readonly candidates: SearchCandidates,
    private readonly request: SearchRequest,
    /** The programs whose tables and columns the card must show. The first few are run at every step. */
    private readonly displayedPrograms: WeightedProgram[],
    private readonly objective: QuestionCostObjective,
    private readonly random: Random,
  ) {
    this.#hints = new GenerationHints(context.layout, objective.contenders, "natural");
    const { columnsByTable: tablesShownEmpty } = new VisibleSchema(
      context.layout,
      displayedPrograms,
      this.#hints.emptyDatabase,
    );
    const optionalTables = [...objective.visibleSchema.columnsByTable.keys()].filter(
      (table) => !tablesShownEmpty.has(table),
    );
    this.#searchObjective = discountHiddenTables(objective, optionalTables);
    this.#budgetFactor =
      context.runner.executor.stepBudgetFactor * Math.min(1.25, 24 / (10 + objective.programs.length));
  }

  static async create(
    context: SearchContext,
    candidates: SearchCandidates,
    request: SearchRequest,
    displayedPrograms: WeightedProgram[],
    random: Random,
  ): Promise<QuestionSearch> {
    const contenders = displayedPrograms
      .filter(({ weight }, index) => index === 0 || weight >= MIN_RIVAL_WEIGHTS.everyStep)
      .slice(0, 1 + MAX_PROGRAMS.rivals);
    const peerForms = new Set(candidates.leaderPeers.map(({ program }) => program.normalForm));
    const neighbours = (await context.programs.getNeighbourQueries(getAt(displayedPrograms, 0).program)).filter(
      ({ normalForm }) => !peerForms.has(normalForm),
    );
    const visibleSchema = new VisibleSchema(context.layout, displayedPrograms);
    const objective = new QuestionCostObjective(
      contenders,
      neighbours.slice(0, MAX_PROGRAMS.neighbours),
      visibleSchema,
      request,
    );
    return new QuestionSearch(context, candidates, request, displayedPrograms, objective, random);
  }

  /** Searches from solved and random databases, for `stepFraction` of the step budget. */
  async searchInConfiguration(configuration: SearchConfiguration, stepFraction: number): Promise<void> {
    const { obeysInferredRules, useRealRows, maxRows } = configuration;
    const relaxation = obeysInferredRules ? "none" : "any";
    const generator = interleaveGenerators(
      new CoverageGenerator(this.#hints, { relaxation, useRealRows }, maxRows - 3, this.random),
      {
        generate: (iteration) =>
          generateRandomDatabase(
            this.#hints,
            getGenerationOptions(iteration, relaxation, useRealRows),
            maxRows / 5 + getAt([0, -0.7, 0.7], iteration % 3),
            maxRows - 3,
            this.random,
          ),
      },
      this.#hints.coverage.solverPeriod,
    );
    await this.#search(
      configuration,
      generator,
      Math.ceil(BUDGETS.question.startsPerRound * this.#budgetFactor),
      stepFraction,
    );
  }

  async searchFromCounterexample(
    { database }: Counterexample,
    stepFraction = QUESTION_STEP_FRACTIONS.fromCounterexample,
  ): Promise<void> {
    await this.#search(LARGE_CONFIGURATION, { generate: () => database }, 1, stepFraction);
  }

  /** If the leader has output on some examples, drops the others and returns true. A count of zero is no output. */
  keepLeaderOutput(): boolean {
    const results = this.#results.filter(({ outcomes }) => !isEmptyOrZero(getAt(outcomes, 0)));
    if (results.length > 0) this.#results = results;
    return results.length > 0;
  }

  /**
   * Hill climbing misses differences that need many rows at once. If undistinguished rivals keep enough weight, this
   * tries probes.
   */
  async probeUndistinguishedRivals(): Promise<void> {
    const [leader, ...rivals] = this.objective.contenders as [WeightedProgram, ...WeightedProgram[]];
    const undistinguished = this.#getUndistinguishedRivals();
    const undistinguishedWeight = sumBy(undistinguished, ({ weight }) => weight);
    const minWeight =
      this.request.asked.length === 0
        ? MIN_RIVAL_WEIGHTS.firstQuestionCounterexampleSearch
        : MIN_RIVAL_WEIGHTS.counterexampleSearch;
    if (undistinguishedWeight < minWeight || undistinguishedWeight < sumBy(rivals, ({ weight }) => weight) / 3) return;
    const targets = undistinguished.filter(({ weight }) => weight >= getAt(undistinguished, 0).weight / 3);
    const counterexample = await findCounterexample(this.context, leader, targets, BUDGETS.rival, this.random);
    if (counterexample) await this.searchFromCounterexample(counterexample);
  }

  /**
   * Returns the best question that distinguishes the leader from its strongest rival, or else from the next one. The
   * engine takes an empty result to mean that they are indistinguishable.
   */
  async buildDistinguishingQuestion(): Promise<FoundQuestion[]> {
    const { contenders } = this.objective;
    for (const [rivalIndex, rival] of [...contenders.entries()].slice(1, 1 + MAX_PROGRAMS.targetedRivals)) {
      const distinguishesRival = ({ outcomes }: ScoredDatabase): boolean =>
        areOutcomesDistinguishable(getAt(outcomes, 0), getAt(outcomes, rivalIndex));
      const counterexample = !this.#results.some(distinguishesRival) && (await this.#findRivalCounterexample(rival));
      if (counterexample) await this.searchFromCounterexample(counterexample);
      if (!this.#results.some(distinguishesRival)) continue;
      this.#results = this.#results.filter(distinguishesRival);
      break;
    }
    return this.#getUndistinguishedRivals().length < this.objective.contenders.length - 1
      ? this.buildBestQuestion()
      : [];
  }

  async buildBestQuestion(): Promise<FoundQuestion[]> {
    const found = await this.#buildFirstNewQuestion(this.#results);
    const [bestResult] = this.#results;
    if (found.length > 0 || !bestResult) return found;
    // All the best examples were already asked, so try mutations of the best one.
    const generator = new RowGenerator(this.#hints, getGenerationOptions(0, "none", true), this.random);
    const mutatedDatabases = Array.from(
      { length: BUDGETS.question.maxIdleSteps },
      () => mutateDatabase(bestResult.database, generator) ?? [],
    ).flat();
    return this.#buildFirstNewQuestion(
      await rankDatabasesByScore(this.context.runner, this.#searchObjective, mutatedDatabases),
    );
  }

  async buildReusedQuestion(): Promise<FoundQuestion[]> {
    const databases = this.request.reusable.map((example) => ({
      ...deserializeExample(this.context.layout, example),
      today: this.#hints.emptyDatabase.today,
    }));
    const [bestReusable] = await rankDatabasesByScore(this.context.runner, this.#searchObjective, databases);
    const best = this.#results[0];
    return bestReusable && best && bestReusable.score >= best.score - REUSE_TOLERANCE_SECONDS
      ? this.#buildNewQuestion(await this.context.runner.executor.materializeDatabase(bestReusable.database))
      : [];
  }

  async #search(
    { obeysInferredRules, useRealRows, maxRows }: SearchConfiguration,
    generator: DatabaseGenerator,
    startsPerRound: number,
    stepFraction: number,
  ): Promise<void> {
    const { objective } = this;
    const { rounds, steps, maxIdleSteps } = BUDGETS.question;
    const solutions = runDatabaseSearchLoop(this.context.runner, {
      objective: this.#searchObjective,
      generator,
      rowGenerators: createRowGenerators(
        this.#hints,
        (index) => ({ relaxation: !obeysInferredRules ? "any" : index % 2 === 0 ? "none" : "odd", useRealRows }),
        this.random,
      ),
      budget: {
        rounds,
        startsPerRound,
        steps: stepFraction * steps * this.#budgetFactor,
        maxIdleSteps: maxIdleSteps * this.#budgetFactor,
      },
    });
    // Earlier stages are fallbacks, in case the best was already asked or violates a constraint that only the executor
    // checks.
    for await (const stages of solutions)
      this.#results.push(...stages.filter(({ database }) => objective.visibleSchema.countRows(database) <= maxRows));
    this.#results.sort((a, b) => b.score - a.score);
  }

  async #findRivalCounterexample(rival: WeightedProgram): Promise<Counterexample | undefined> {
    const { context, random } = this;
    const leader = getAt(this.objective.contenders, 0);
    const counterexample = await findCounterexample(context, leader, [rival], BUDGETS.rival, random);
    return (
      counterexample ??
      (rival.weight >= MIN_RIVAL_WEIGHTS.longSearch ? findCounterexampleThoroughly(context, leader, rival) : undefined)
    );
  }

  /** The rivals that the best example so far does not distinguish from the leader. */
  #getUndistinguishedRivals(): WeightedProgram[] {
    const { outcomes } = this.#results[0] ?? {};
    return this.objective.contenders.filter(
      (_, index) => index > 0 && !(outcomes && areOutcomesDistinguishable(getAt(outcomes, 0), getAt(outcomes, index))),
    );
  }

  async #buildFirstNewQuestion(results: ScoredDatabase[]): Promise<FoundQuestion[]> {
    for (const { database } of results) {
      const found = await this.#buildNewQuestion(
        await finalizeExampleDatabase(this.context, database, this.#hints.tables),
      );
      if (found.length > 0) return found;
    }
    return [];
  }

  async #buildNewQuestion(database: ExampleDatabase | null): Promise<FoundQuestion[]> {
    const found =
      database && (await buildQuestion(this.context, database, this.candidates, this.displayedPrograms, this.random));
    return found && !this.request.asked.some((example) => isSameExample(example, found.question.example))
      ? [found]
      : [];
  }
}
