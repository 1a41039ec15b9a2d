// dbt renders both models and their YAML as Jinja, so no text of a request, a query or an example may open a tag.

import { createHash } from "node:crypto";
import { getAt, unique } from "../../collections.js";
import type { ExampleOutputs } from "../../domains/knowledge.js";
import type { Cell, Grid } from "../../domains/scene.js";
import { applyTextEdits, createInsertionEdit, type TextEdit } from "../../domains/sql/ast/text-edits.js";
import { getFirstSelect } from "../../domains/sql/ast/traversal.js";
import { buildTableReplacementEdits } from "../../domains/sql/semantic-models/table-references.js";
import type { Engine } from "../../engine/api.js";
import type { QuestionView } from "../../engine/views.js";
import type { SqlPair } from "../sql-pairs.js";
import {
  type ExportSource,
  findRelation,
  formatYaml,
  loadExportSource,
  type Relation,
  toIdentifier,
} from "./export-source.js";

const MODELS_DIRECTORY = "models/apel";
/** PostgreSQL truncates a name at 63 bytes, and dbt adds suffixes to it. */
const MAX_NAME_STEM_LENGTH = 30;
const PLAIN_NAME = /^[A-Za-z_]\w*$/;
/** A database computes a longer fraction with other last digits than the examples' engine. */
const MAX_FRACTION_DIGITS = 6;
/** Encloses the index of a reference while the rest of a model is escaped. No SQL text has this character. */
const PLACEHOLDER_MARK = "\0";

function escapeJinja<Value extends Cell>(value: Value): Value | string {
  return typeof value === "string" ? value.replaceAll(/\{(?=[{%#])/g, "{{ '{' }}") : value;
}

function computeNameSuffix(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function getModelName({ id, text }: Pick<SqlPair, "id" | "text">): string {
  return `${toIdentifier(text).slice(0, MAX_NAME_STEM_LENGTH).replace(/_$/, "")}_${computeNameSuffix(id)}`;
}

function getDbtSourceName({ name }: ExportSource, { path }: Relation): string {
  return toIdentifier(`apel ${name} ${path.schema}`);
}

function formatSourceCall(source: ExportSource, relation: Relation): string {
  return `source('${getDbtSourceName(source, relation)}', '${relation.logicalName}')`;
}

/** A model is a table, so each of its columns needs a plain name of its own. */
function nameOutputColumns(
  { syntax }: ExportSource,
  sql: string,
  columns: string[],
): { names: string[]; edits: TextEdit[] } {
  const items = getFirstSelect(syntax.parseQuery(sql))?.items ?? [];
  const edits: TextEdit[] = [];
  const names = columns.map((name, index) => {
    const item = items.length === columns.length ? items[index] : undefined;
    if (!item || item.alias !== undefined || (PLAIN_NAME.test(name) && columns.indexOf(name) === index)) return name;
    const alias = `${toIdentifier(name).slice(0, MAX_NAME_STEM_LENGTH)}_${index + 1}`;
    edits.push(createInsertionEdit(item.end, ` AS ${alias}`));
    return alias;
  });
  return { names, edits };
}

function toRowObjects({ columns, rows }: Grid): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, escapeJinja(getAt(row, index))])));
}

function hasExactOutput({ rows }: ExampleOutputs["runs"][number]): boolean {
  return rows.flat().every((cell) => typeof cell !== "number" || Number(cell.toFixed(MAX_FRACTION_DIGITS)) === cell);
}

/** Whether people chose the query's own output, for the request as it stands. */
function confirmsLeader({ agreed, leaderChoices, example }: QuestionView): boolean {
  return (
    !("substitutions" in example) &&
    !leaderChoices.includes("none") &&
    leaderChoices.some((choice) => agreed.includes(choice))
  );
}

async function buildModel(
  engine: Engine,
  source: ExportSource,
  pair: SqlPair,
): Promise<{ sql: string; properties: object; relations: Relation[] }> {
  const name = getModelName(pair);
  const questions = engine.utterance(pair.id)?.questions.filter(confirmsLeader) ?? [];
  const { columns, runs } = await engine.sources.domain(source.name).runOnExamples(pair.sql, questions);
  const references: Relation[] = [];
  const tableEdits = buildTableReplacementEdits(source.syntax, pair.sql, (table) => {
    const relation = findRelation(source, table);
    return relation && `${PLACEHOLDER_MARK}${references.push(relation) - 1}${PLACEHOLDER_MARK}`;
  });
  const { names, edits } = nameOutputColumns(source, pair.sql, columns);
  const sql = applyTextEdits(pair.sql, [...tableEdits, ...edits])
    .split(PLACEHOLDER_MARK)
    .map((part, index) =>
      index % 2 === 0 ? escapeJinja(part) : `{{ ${formatSourceCall(source, getAt(references, Number(part)))} }}`,
    )
    .join("");
  const relations = unique(references);
  const unitTests = runs.filter(hasExactOutput).map(({ tables, rows }, index) => ({
    name: `${name}_example_${index + 1}`,
    model: name,
    given: relations.map((relation) => ({
      input: formatSourceCall(source, relation),
      rows: toRowObjects(new Map(Object.entries(tables)).get(relation.name) ?? { columns: [], rows: [] }),
    })),
    expect: { rows: toRowObjects({ columns: names, rows }) },
  }));
  const models = [{ name, description: escapeJinja(pair.text) }];
  return {
    sql: `${sql}\n`,
    relations,
    properties: { version: 2, models, ...(unitTests.length > 0 && { unit_tests: unitTests }) },
  };
}

function buildSourceProperties(source: ExportSource, relations: Relation[]): object {
  const sources = [...Map.groupBy(relations, (relation) => getDbtSourceName(source, relation))].map(
    ([name, members]) => {
      const { database, schema } = getAt(members, 0).path;
      return {
        name,
        ...(database !== source.name && { database: escapeJinja(database) }),
        schema: escapeJinja(schema),
        tables: members.map(({ logicalName, path: { table } }) => ({
          name: logicalName,
          ...(table !== logicalName && { identifier: escapeJinja(table) }),
        })),
      };
    },
  );
  return { version: 2, sources };
}

/** Returns the paths of the files that `buildDbtFiles` writes for a request. */
export function listDbtModelPaths(request: Pick<SqlPair, "id" | "text">): [sqlPath: string, propertiesPath: string] {
  const stem = `${MODELS_DIRECTORY}/${getModelName(request)}`;
  return [`${stem}.sql`, `${stem}.yml`];
}

/** Returns the contents of a dbt project's files by relative path. */
export async function buildDbtFiles(engine: Engine, pairs: SqlPair[]): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const existingSources = new Set(engine.sources.list().map(({ name }) => name));
  for (const name of existingSources.intersection(new Set(pairs.map((pair) => pair.source)))) {
    const source = await loadExportSource(engine, name, pairs);
    const readRelations: Relation[] = [];
    for (const pair of source.pairs) {
      const { sql, properties, relations } = await buildModel(engine, source, pair);
      const [sqlPath, propertiesPath] = listDbtModelPaths(pair);
      files.set(sqlPath, sql).set(propertiesPath, formatYaml(properties));
      readRelations.push(...relations);
    }
    const sourcesPath = `${MODELS_DIRECTORY}/_${toIdentifier(name)}_${computeNameSuffix(name)}_sources.yml`;
    files.set(sourcesPath, formatYaml(buildSourceProperties(source, unique(readRelations))));
  }
  return files;
}
