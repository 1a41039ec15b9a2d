import { z } from "zod";
import { unique } from "../collections.js";
import { getDefinitionCodec } from "../domains/definition-schemas.js";
import type { QuestionContent } from "../domains/domain.js";
import type { Source } from "../domains/registry.js";
import { SOURCE_KINDS } from "../domains/registry.js";
import type { SqlDefinition } from "../domains/sql/catalog/definition.js";
import { DEFAULT_SOURCE_SETTINGS } from "../domains/sql/catalog/settings.js";
import { removePrivateConstraints } from "../domains/sql/synthetic-data/constraint-literals.js";
import type { Engine } from "../engine/api.js";
import type { UtteranceView } from "../engine/views.js";
import { UserError } from "../errors.js";
import { questionContentSchema } from "../store/schemas.js";

const SUITE_FORMAT_VERSION = 1;

/** Answered questions as regression tests, with everything that is needed to run them. */
export interface RegressionSuite {
  apelSuite: typeof SUITE_FORMAT_VERSION;
  sources: Pick<Source, "name" | "kind" | "definition">[];
  cases: SuiteCase[];
}

export interface SuiteCase {
  id: string;
  source: string;
  question: string;
  examples: AgreedExample[];
}

export interface AgreedExample extends QuestionContent {
  /** The choices that a correct program may give: option keys, or "none". */
  agreed: string[];
}

/** Omits utterances that have no agreed answer, and those of removed sources. */
export function buildRegressionSuite(engine: Engine, views: Iterable<UtteranceView>): RegressionSuite {
  const sourceNames = new Set(engine.sources.list().map(({ name }) => name));
  const cases: SuiteCase[] = [];
  for (const { id, source, text, questions } of views) {
    const examples = questions
      .filter(({ agreed }) => agreed.length > 0)
      .map(({ example, scene, options, reading, copied, agreed }) => ({
        example,
        scene,
        options,
        reading,
        copied,
        agreed,
      }));
    if (examples.length > 0 && sourceNames.has(source)) cases.push({ id, source, question: text, examples });
  }
  const sources = unique(cases.map(({ source }) => source)).map((name) => stripSourceData(engine.sources.get(name)));
  return { apelSuite: SUITE_FORMAT_VERSION, sources, cases };
}

/** A suite is meant to be shared, so it omits the data's location, sampled rows, notes and private literals. */
function stripSourceData({ name, kind, definition }: Source): RegressionSuite["sources"][number] {
  if (kind === "regex") return { name, kind, definition };
  const sqlDefinition = removePrivateConstraints(definition as SqlDefinition);
  const tables = sqlDefinition.tables.map((table) => ({
    ...table,
    rows: [],
    columns: table.columns.map(({ stored: _, ...column }) => column),
  }));
  const strippedDefinition: SqlDefinition = {
    ...sqlDefinition,
    origin: { format: "sql", path: "" },
    hasData: false,
    settings: DEFAULT_SOURCE_SETTINGS,
    tables,
    // A private literal could be guessed from the hash of its view.
    views: sqlDefinition.views.map((view) => (view.fingerprint === undefined ? view : { ...view, fingerprint: 0 })),
  };
  return { name, kind, definition: strippedDefinition };
}

const suiteSchema = z.object({
  apelSuite: z.literal(SUITE_FORMAT_VERSION),
  sources: z.array(z.object({ name: z.string(), kind: z.enum(SOURCE_KINDS), definition: z.unknown() })),
  cases: z.array(
    z.object({
      id: z.string(),
      source: z.string(),
      question: z.string(),
      examples: z.array(questionContentSchema.extend({ agreed: z.array(z.string()) })),
    }),
  ),
});

export function parseRegressionSuite(text: string, fileName: string): RegressionSuite {
  try {
    const suite = suiteSchema.parse(JSON.parse(text));
    for (const { kind, definition } of suite.sources) getDefinitionCodec(kind).validate(definition);
    return suite;
  } catch {
    throw new UserError(
      `${fileName} is not a suite that this version reads. Make one with "apel export --format suite".`,
    );
  }
}
