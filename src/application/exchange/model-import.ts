import { getAt, unique } from "../../collections.js";
import { isRefusedProgram } from "../../domains/domain.js";
import type { SourceSettings } from "../../domains/sql/catalog/settings.js";
import { readModelFile } from "../../domains/sql/semantic-models/model-file.js";
import { findModelPath } from "../../domains/sql/semantic-models/model-path.js";
import { addModelTableSettings } from "../../domains/sql/semantic-models/model-settings.js";
import { PhysicalSqlWriter } from "../../domains/sql/semantic-models/physical-sql.js";
import type { ModelMetric, SemanticModel } from "../../domains/sql/semantic-models/semantic-model.js";
import { matchModelTables } from "../../domains/sql/semantic-models/table-matching.js";
import type { Engine, Submission } from "../../engine/api.js";
import { UserError } from "../../errors.js";
import { normalizeConventionTerm } from "../../knowledge/convention-selection.js";
import { LIMITS } from "../../limits.js";
import type { Session } from "../access/session.js";
import { approveRequest } from "../review.js";
import { getSqlDefinition } from "../sources/lookup.js";
import { readSourceSettings } from "../sources/settings.js";
import { reloadSource, type UpdateOutcome } from "../sources/updates.js";

export interface ModelImportOutcome extends UpdateOutcome {
  /** How many entries each setting gained. */
  addedCounts: Record<"descriptions" | "addRules" | "metrics" | "notes", number>;
  /** The requests of the model's verified queries. */
  ids: string[];
  warnings: string[];
}

interface ImportContext {
  engine: Engine;
  source: string;
  model: SemanticModel;
  writer: PhysicalSqlWriter;
}

/** Returns the message of the `UserError` that `action` throws, if it throws one. */
async function catchUserError(action: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await action();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

function toTerm(name: string): string {
  return name.replaceAll("_", " ").trim();
}

function formatMetricNote({ names, description, expression, isFilter }: ModelMetric): string {
  const meaning = description?.replace(/(?<![.?!])$/, ".") ?? [];
  return [`${names.map(toTerm).join(", ")}:`, meaning, isFilter ? "Rows where" : "Computed as", expression]
    .flat()
    .join(" ");
}

/** A metric becomes a rule for each of its names if it is a sum or a condition on one table, and otherwise a note. */
async function addMetricSettings(
  { engine, source, model, writer }: ImportContext,
  settings: SourceSettings,
): Promise<SourceSettings> {
  const metrics = new Map(
    Object.entries(settings.metrics).map(([term, query]) => [normalizeConventionTerm(term), { term, query }]),
  );
  const notes = model.instructions.flatMap((text) => text.split("\n")).flatMap((line) => line.trim() || []);
  for (const metric of model.metrics) {
    const query = writer.formatRuleQuery(metric);
    if (!query || (await catchUserError(() => engine.sources.domain(source).readRule(query)))) {
      notes.push(formatMetricNote(metric));
      continue;
    }
    for (const term of metric.names.map(toTerm).filter(({ length }) => length <= LIMITS.termCharacters)) {
      const key = normalizeConventionTerm(term);
      if (key !== "" && metrics.getOrInsert(key, { term, query }).query !== query)
        model.warnings.push(`"${term}" has another definition already, which stays.`);
    }
  }
  return {
    ...settings,
    metrics: Object.fromEntries(metrics.values().map(({ term, query }) => [term, query])),
    notes: unique([...settings.notes, ...notes]),
  };
}

/** Leaves out, with a warning, the queries that do not run on the source. */
async function listAuditSubmissions({ engine, source, model, writer }: ImportContext): Promise<Submission[]> {
  const submissions: Submission[] = [];
  for (const { question, sql } of model.verifiedQueries) {
    const message = await catchUserError(async () => {
      const admission = getAt(await engine.sources.domain(source).admit([writer.formatQuery(sql)]), 0);
      if (isRefusedProgram(admission)) throw new UserError(admission.refusal);
      submissions.push({ source, text: question, audit: admission.program });
    });
    if (message) model.warnings.push(`The query for "${question}" is left out, because it does not run: ${message}`);
  }
  return submissions;
}

/**
 * Adds what the dbt manifest or semantic model at `location` says to the source's settings file, and submits its verified
 * queries for audit. With `approve`, the actor vouches for them instead.
 */
export async function importSemanticModel(
  session: Session,
  sourceName: string,
  location: string,
  { approve = false } = {},
): Promise<ModelImportOutcome> {
  const engine = session.authorize("administer");
  const source = session.scope.getSourceName(sourceName);
  const { dialect, tables, views } = getSqlDefinition(session, source);
  const path = findModelPath(location);
  if (path === undefined)
    throw new UserError(`${location} is no YAML or JSON file, and no directory with a manifest.json.`);
  const { model } = await readModelFile(path, dialect);
  const [tableMatches, viewMatches] = [matchModelTables(model, tables), matchModelTables(model, views)];
  if (model.tables.length > 0 && tableMatches.size + viewMatches.size === 0)
    throw new UserError(`None of the ${model.tables.length} tables in ${path} is a table of ${source}.`);
  const context = { engine, source, model, writer: new PhysicalSqlWriter(model, tableMatches) };
  const before = readSourceSettings(session, source);
  const after = await addMetricSettings(context, addModelTableSettings(before, tableMatches, viewMatches));
  const submissions = await listAuditSubmissions(context);
  const { descriptions, addRules, metrics, notes } = after;
  const outcome = await reloadSource(session, source, () => ({ descriptions, addRules, metrics, notes }));
  const ids = engine.submit(submissions).map(({ id }) => id);
  for (const [index, id] of approve ? ids.entries() : []) {
    const message = await catchUserError(() => approveRequest(session, id, submissions[index]?.audit));
    if (message) model.warnings.push(`${id} was not approved: ${message}`);
  }
  const countAdded = (key: keyof ModelImportOutcome["addedCounts"]): number =>
    Object.keys(after[key]).length - Object.keys(before[key]).length;
  const addedCounts = {
    descriptions: countAdded("descriptions"),
    addRules: countAdded("addRules"),
    metrics: countAdded("metrics"),
    notes: countAdded("notes"),
  };
  return { ...outcome, addedCounts, ids, warnings: model.warnings };
}
