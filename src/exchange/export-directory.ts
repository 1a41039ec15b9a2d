import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { SqlDefinition } from "../domains/sql/catalog/definition.js";
import type { Engine } from "../engine/api.js";
import { buildUtteranceSummary } from "../engine/views/view-builders.js";
import { UserError } from "../errors.js";
import { listUtterances } from "../store/utterances/utterances.js";
import { formatGoldLine, rateQueryDifficulties, toSpiderSchema } from "./benchmark-files.js";
import { type ExportOptions, formatJsonDocument, formatJsonLine, selectUtterancesToExport } from "./export.js";
import type { ExportFormat } from "./export-formats.js";
import { type SqlPair, toBirdEntry, toSpiderEntry, toSqlPairs } from "./sql-pairs.js";

/** Contents by relative path. Null marks a file of an earlier export that must be removed. */
type ExportFiles = Map<string, string | null>;
type FileBuilder = (pairs: SqlPair[], engine: Engine, options: ExportOptions) => ExportFiles | Promise<ExportFiles>;

/** YAML 1.1 reads these as line breaks or rejects them, and JSON does not escape them. */
const YAML_UNSAFE_CHARACTER = /[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g;

const FILE_BUILDERS: Partial<Record<ExportFormat, FileBuilder>> = {
  spider(pairs, engine) {
    const sourceNames = new Set(pairs.map(({ source }) => source));
    const schemas = engine.sources
      .list()
      .filter(({ name }) => sourceNames.has(name))
      .map(({ name }) => toSpiderSchema(name, engine.sources.get(name).definition as SqlDefinition));
    return new Map([
      ["dev.json", formatJsonDocument(pairs.map(toSpiderEntry))],
      ["dev_gold.sql", pairs.map(formatGoldLine).join("")],
      ["tables.json", formatJsonDocument(schemas)],
    ]);
  },
  bird(pairs) {
    const difficulties = rateQueryDifficulties(pairs);
    const entries = pairs.map((pair, index) => ({ ...toBirdEntry(pair, index), difficulty: difficulties.get(pair) }));
    return new Map([
      ["dev.jsonl", entries.map(formatJsonLine).join("")],
      ["dev_gold.sql", pairs.map(formatGoldLine).join("")],
    ]);
  },
  wren(pairs, engine, options) {
    // A request that is no longer verified must leave WrenAI's knowledge too.
    const files: ExportFiles = new Map(
      listExportableRequests(engine, options).map(({ id }) => [getWrenPath(id), null]),
    );
    for (const { id, text, sql } of pairs)
      files.set(getWrenPath(id), `---\nnl: ${quoteYaml(text)}\nsql: ${quoteYaml(sql)}\n---\n`);
    return files;
  },
  async dbt(pairs, engine, options) {
    const { buildDbtFiles, listDbtModelPaths } = await import("./semantic-models/dbt.js");
    const earlierPaths = listExportableRequests(engine, options).flatMap(listDbtModelPaths);
    return new Map([...earlierPaths.map((path) => [path, null] as const), ...(await buildDbtFiles(engine, pairs))]);
  },
};

/** Returns every request that an earlier export may have written, under each wording that it has had. */
function listExportableRequests(engine: Engine, options: ExportOptions): Pick<SqlPair, "id" | "text">[] {
  const listed = selectUtterancesToExport(engine, { ...options, all: true });
  const sourceNames = engine.sources.list().map(({ name }) => name);
  const sources = sourceNames.filter((name) => options.sources?.includes(name) ?? true);
  const records = listUtterances(engine.store, { sources, withDiscarded: true });
  return [...listed, ...records, ...records.map(buildUtteranceSummary)];
}

/** Writes the files that the tool of `options.format` reads into `outputDirectory`. Returns the number of pairs. */
export async function exportToDirectory(
  engine: Engine,
  options: ExportOptions,
  outputDirectory: string,
): Promise<number> {
  const buildFiles = FILE_BUILDERS[options.format];
  if (!buildFiles) {
    const formats = Object.keys(FILE_BUILDERS).join(", ");
    throw new UserError(`The format ${options.format} is one file. Only ${formats} can be written to a directory.`);
  }
  if (outputDirectory.trim() === "") throw new UserError("The output directory's name is empty.");
  const pairs = toSqlPairs(engine, selectUtterancesToExport(engine, options));
  for (const [relativePath, content] of await buildFiles(pairs, engine, options)) {
    const path = join(outputDirectory, relativePath);
    if (content === null) {
      await rm(path, { force: true });
    } else {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
    }
  }
  return pairs.length;
}

/** `id` is hashed, because it may hold any character, and file systems may ignore case. */
function getWrenPath(id: string): string {
  return join("knowledge", "sql", `apel-${createHash("sha256").update(id).digest("hex").slice(0, 16)}.md`);
}

function quoteYaml(text: string): string {
  return JSON.stringify(text).replace(
    YAML_UNSAFE_CHARACTER,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
