import { escapeSpreadsheetFormula } from "../csv/cell-patterns.js";
import type { Engine } from "../engine/api.js";
import type { UtteranceSummary, UtteranceView } from "../engine/views.js";
import type { ExportFormat } from "./export-formats.js";
import { toUtteranceRecord } from "./json-records.js";
import type { ExportSource } from "./semantic-models/export-source.js";
import { toBirdEntry, toSpiderEntry, toSqlPairs } from "./sql-pairs.js";
import { buildRegressionSuite } from "./suite.js";

export interface ExportOptions {
  format: ExportFormat;
  /** Include all utterances, not only the verified ones that no owner has yet to sign off. */
  all?: boolean;
  sources?: string[];
  /** Include people's names and explanations. Only the `jsonl` format has them. */
  withPeople?: boolean;
  /** Called only by the slow formats, which read every utterance's evidence. */
  onProgress?: (done: number, total: number) => void;
}

type ExportWriter = (engine: Engine, utterances: UtteranceSummary[], options: ExportOptions) => AsyncIterable<string>;

const WRITERS: Record<ExportFormat, ExportWriter> = {
  async *jsonl(engine, utterances, { withPeople = false, onProgress }) {
    for (const view of iterateUtteranceViews(engine, utterances, onProgress))
      yield formatJsonLine(toUtteranceRecord(view, withPeople));
  },
  async *csv(_, utterances) {
    const { stringify } = await import("csv-stringify/sync");
    const columns = [
      "id",
      "source",
      { key: "text", header: "question" },
      "status",
      "program",
      "confidence",
      "approved",
    ];
    const rows = utterances.map((utterance) => ({
      ...utterance,
      approved: utterance.approvedBy === undefined ? "no" : "yes",
    }));
    // Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    yield stringify(rows, {
      columns,
      cast: { number: (value) => value.toFixed(4), string: escapeSpreadsheetFormula },
      header: true,
      bom: true,
      // Readers trim unquoted cells, and in some locales a spreadsheet starts a new cell at a semicolon or a tab.
      quoted_match: /^\s|\s$|[;\t\r]/,
    });
  },
  async *spider(engine, utterances) {
    yield formatJsonDocument(toSqlPairs(engine, utterances).map(toSpiderEntry));
  },
  async *bird(engine, utterances) {
    yield formatJsonDocument(toSqlPairs(engine, utterances).map(toBirdEntry));
  },
  async *chat(engine, utterances) {
    const { generateHardLabelExamples } = await import("./fine-tuning.js");
    for await (const example of generateHardLabelExamples(engine, utterances)) yield formatJsonLine(example);
  },
  async *"chat-soft"(engine, utterances, { onProgress }) {
    const { generateSoftLabelExamples } = await import("./fine-tuning.js");
    for await (const example of generateSoftLabelExamples(
      engine,
      iterateUtteranceViews(engine, utterances, onProgress),
    ))
      yield formatJsonLine(example);
  },
  async *wren(engine, utterances) {
    const { stringify } = await import("yaml");
    const pairs = toSqlPairs(engine, utterances).map(({ text, sql }) => ({ nl: text, sql }));
    // WrenAI's reader follows YAML 1.1, in which an unquoted "no" is a boolean.
    yield stringify({ version: 1, pairs }, { version: "1.1", lineWidth: 0 });
  },
  async *vanna(engine, utterances) {
    yield formatJsonDocument(toSqlPairs(engine, utterances).map(({ text, sql }) => ({ question: text, sql })));
  },
  async *snowflake(engine, utterances, { sources }) {
    const { formatSnowflakeModel } = await import("./semantic-models/snowflake.js");
    yield formatSnowflakeModel(await loadModelSource(engine, utterances, sources));
  },
  async *genie(engine, utterances, { sources }) {
    const { buildGenieSpace } = await import("./semantic-models/genie.js");
    yield formatJsonDocument(buildGenieSpace(await loadModelSource(engine, utterances, sources)));
  },
  async *dbt(engine, utterances) {
    const { buildDbtFiles } = await import("./semantic-models/dbt.js");
    yield formatJsonDocument(Object.fromEntries(await buildDbtFiles(engine, toSqlPairs(engine, utterances))));
  },
  async *ossie(engine, utterances, { sources }) {
    const { formatOssieModel } = await import("./semantic-models/ossie.js");
    yield formatOssieModel(engine, await loadModelSource(engine, utterances, sources));
  },
  async *knowledge(engine, _, { sources }) {
    yield formatJsonDocument(engine.knowledge.list({ sources }));
  },
  async *suite(engine, utterances, { onProgress }) {
    yield formatJsonLine(buildRegressionSuite(engine, iterateUtteranceViews(engine, utterances, onProgress)));
  },
};

async function loadModelSource(
  engine: Engine,
  utterances: UtteranceSummary[],
  sources?: string[],
): Promise<ExportSource> {
  const { loadOnlyExportSource } = await import("./semantic-models/export-source.js");
  return loadOnlyExportSource(engine, toSqlPairs(engine, utterances), sources);
}

/** Yields the export in chunks, with utterances in order of submission. */
export function exportText(engine: Engine, options: ExportOptions): AsyncIterable<string> {
  return WRITERS[options.format](engine, selectUtterancesToExport(engine, options), options);
}

export function selectUtterancesToExport(engine: Engine, { all, sources }: ExportOptions): UtteranceSummary[] {
  const utterances = engine.list({ statuses: all ? undefined : ["verified"] });
  const heldIds = all ? undefined : engine.knowledge.listHeldIds();
  return utterances.filter(({ id, source }) => !heldIds?.has(id) && (sources?.includes(source) ?? true));
}

/** Yields views lazily, since all the views of a large home do not fit in memory. */
export function* iterateUtteranceViews(
  engine: Engine,
  utterances: { id: string }[],
  onProgress?: ExportOptions["onProgress"],
): Iterable<UtteranceView> {
  for (const [done, { id }] of utterances.entries()) {
    onProgress?.(done, utterances.length);
    const view = engine.utterance(id);
    if (view) yield view;
  }
}

export function formatJsonLine(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

export function formatJsonDocument(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
