import { getAt, sumBy } from "../../../collections.js";
import { Random } from "../../../random.js";
import { type FoundQuestion, isRefusedProgram, type SearchRequest } from "../../domain.js";
import { DEFAULT_QUERY_TIMEOUT_MS } from "../../source-data.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { finalizeExampleDatabase } from "../generation/finalization.js";
import { GenerationHints } from "../generation/generation-hints.js";
import { generateRandomDatabase } from "../generation/random-database.js";
import { getGenerationOptions, RowGenerator } from "../generation/row-generator.js";
import { isSameExample } from "../questions/example-serialization.js";
import { computeAnswerDistribution } from "../questions/option-selection.js";
import { buildQuestion } from "../questions/question-builder.js";
import { VisibleSchema } from "../questions/visible-schema.js";
import { rankDatabasesByScore, type ScoredDatabase, type SearchObjective } from "./hill-climber.js";
import type { SearchCandidates } from "./search-candidates.js";
import type { SearchContext } from "./search-context.js";

type BaselineStrategy = (
  context: SearchContext,
  candidates: SearchCandidates,
  hints: GenerationHints,
  random: Random,
) => Promise<ExampleDatabase | null>;

const FUZZ_SETTINGS = { databaseCount: 20, rowsPerTable: 20 };
const DROP_SETTINGS = { attempts: 20, rowFraction: 0.05 };
const MAX_ORIGINAL_ROWS = 5_000;

/**
 * The paper's search: takes the most informative of many large databases, and repeatedly shrinks it by the best of 20
 * random deletions.
 */
const fuzzAndDrop: BaselineStrategy = async (context, { representatives }, hints, random) => {
  const weights = representatives.map((weighted) => ({ ...weighted, isEligible: true }));
  const priorEntropy = sumBy(weights, ({ weight }) => -weight * Math.log2(weight));
  const informationGain: SearchObjective = {
    programs: representatives.map(({ program }) => program),
    computeScore: (_, outcomes) => priorEntropy - computeAnswerDistribution(outcomes, weights).entropy,
  };
  const visibleSchema = new VisibleSchema(context.layout, representatives);
  const generator = new RowGenerator(hints, getGenerationOptions(0, "none", true), random);
  const countRows = ({ tables }: ExampleDatabase): number =>
    sumBy(hints.tables, ({ index }) => getAt(tables, index).length);
  const dropRandomRows = (database: ExampleDatabase): ExampleDatabase => {
    const draft = generator.createDraft(database);
    for (
      let remaining = Math.ceil(DROP_SETTINGS.rowFraction * countRows(database));
      remaining > 0 && countRows(draft) > 0;
      remaining--
    ) {
      const table = random.pick(
        hints.tables.flatMap((tableLayout) => draft.getRows(tableLayout).map(() => tableLayout)),
      );
      draft.removeRow(table, random.nextInt(draft.getRows(table).length));
    }
    return draft.isInvalid ? hints.emptyDatabase : draft;
  };

  const history: ScoredDatabase[] = [];
  let databases = Array.from({ length: FUZZ_SETTINGS.databaseCount }, (_, iteration) =>
    generateRandomDatabase(
      hints,
      getGenerationOptions(iteration, iteration % 2 === 0 ? "none" : "odd", true),
      FUZZ_SETTINGS.rowsPerTable,
      0,
      random,
    ),
  );
  for (;;) {
    const [best] = await rankDatabasesByScore(context.runner, informationGain, databases);
    if (!best || best.score < 1e-9 || countRows(best.database) === 0) break;
    history.unshift(best);
    databases = Array.from({ length: DROP_SETTINGS.attempts }, () => dropRandomRows(best.database));
  }
  // `history` starts with the smallest database, which therefore wins a tie.
  const findBestWithin = (maxRows: number): ScoredDatabase | undefined =>
    history
      .filter(({ database }) => visibleSchema.countRows(database) <= maxRows)
      .sort((a, b) => Math.round(1e9 * (b.score - a.score)))[0];
  const chosen = findBestWithin(15) ?? findBestWithin(30);
  return chosen ? finalizeExampleDatabase(context, chosen.database, hints.tables) : null;
};

/** Uses the source's own rows. Requires real data, with every column of the queried tables shared. */
const loadOriginalDatabase: BaselineStrategy = async ({ connector }, _, { tables, emptyDatabase }) => {
  if (!tables.every(({ table }) => table.rows.length > 0)) return null;
  const selects = tables.map(({ table }) => `SELECT * FROM ${table.sqlName}`);
  const outputs = await connector.runQueries(selects, {
    maxRows: MAX_ORIGINAL_ROWS,
    timeoutMs: DEFAULT_QUERY_TIMEOUT_MS,
  });
  const tableRows = [...emptyDatabase.tables];
  for (const [index, output] of outputs.entries()) {
    if (isRefusedProgram(output) || output.columns.length !== getAt(tables, index).columns.length) return null;
    tableRows[getAt(tables, index).index] = output.rows;
  }
  return { ...emptyDatabase, tables: tableRows };
};

export const BASELINES: ReadonlyMap<string, BaselineStrategy> = new Map([
  ["fuzz-and-drop", fuzzAndDrop],
  ["original-database", loadOriginalDatabase],
]);

export async function findBaselineQuestion(
  context: SearchContext,
  candidates: SearchCandidates,
  { baseline = "", seed, asked }: SearchRequest,
): Promise<FoundQuestion[]> {
  const random = new Random(seed);
  const database = await BASELINES.get(baseline)?.(
    context,
    candidates,
    new GenerationHints(context.layout, candidates.representatives),
    random,
  );
  const found = database && (await buildQuestion(context, database, candidates, candidates.representatives, random));
  return found && !asked.some((example) => isSameExample(example, found.question.example)) ? [found] : [];
}
