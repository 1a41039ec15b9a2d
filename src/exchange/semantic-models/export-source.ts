import { Document } from "yaml";
import type { TableNode } from "../../domains/sql/ast/nodes.js";
import type { SqlSyntax } from "../../domains/sql/ast/syntax.js";
import type { SqlDefinition } from "../../domains/sql/catalog/definition.js";
import { loadDialect } from "../../domains/sql/dialect-registry.js";
import { findByName, splitQualifiedName } from "../../domains/sql/semantic-models/semantic-model.js";
import type { Engine } from "../../engine/api.js";
import { UserError } from "../../errors.js";
import type { SqlPair } from "../sql-pairs.js";

/** A table or a view. */
export interface Relation {
  /** As the source knows it. */
  name: string;
  /** A source that does not name its database gives its own name. */
  path: { database: string; schema: string; table: string };
  /** Unique in the source, and an identifier that needs no quotes. */
  logicalName: string;
  description?: string;
}

/** One SQL source with the requests to export. */
export interface ExportSource {
  name: string;
  description?: string;
  definition: SqlDefinition;
  syntax: SqlSyntax;
  relations: Relation[];
  pairs: SqlPair[];
  /** The rules, and the conventions that are applied without a question, one sentence each. */
  conventions: string[];
}

/** Returns a function that makes a text an identifier, which differs from those that it has returned. */
export function createIdentifierGenerator(): (text: string) => string {
  const usedNames = new Set<string>();
  return (text) => {
    const stem = toIdentifier(text);
    let name = stem;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${stem}_${suffix}`;
    usedNames.add(name);
    return name;
  };
}

export function toIdentifier(text: string): string {
  const words = text
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ["unnamed"];
  return words.join("_").replace(/^(?=\d)/, "n");
}

export function findRelation({ relations }: ExportSource, { schema, name }: TableNode): Relation | undefined {
  const qualifiedName = `${schema?.split(".").at(-1)}.${name}`;
  return (
    findByName(relations, qualifiedName) ??
    findByName(relations, name) ??
    relations.find(({ path }) => findByName([{ name: path.table }], name))
  );
}

/** These tools' readers follow YAML 1.1, in which an unquoted "no" is a boolean. */
export function formatYaml(value: unknown): string {
  return new Document(value, { version: "1.1", aliasDuplicateObjects: false }).toString({
    lineWidth: 0,
    directives: false,
  });
}

export async function loadExportSource(engine: Engine, name: string, pairs: SqlPair[]): Promise<ExportSource> {
  const source = engine.sources.get(name);
  const definition = source.definition as SqlDefinition;
  const { syntax, capabilities } = await loadDialect(definition.dialect);
  const generateIdentifier = createIdentifierGenerator();
  const relations = [...definition.tables, ...definition.views].map((relation): Relation => {
    const parts =
      ("sqlName" in relation && splitQualifiedName(relation.sqlName)) ||
      (capabilities.hasSchemas ? relation.name.split(".") : [relation.name]);
    const [table = "", schema = syntax.defaultSchema, database = name] = parts.toReversed();
    const { description } = relation;
    return {
      name: relation.name,
      path: { database, schema, table },
      logicalName: generateIdentifier(table),
      description,
    };
  });
  return {
    name,
    description: source.description,
    definition,
    syntax,
    relations,
    pairs: pairs.filter((pair) => pair.source === name),
    conventions: engine.knowledge
      .list({ sources: [name] })
      .flatMap(({ status, text }) => (status === "rule" || status === "established" ? text : [])),
  };
}

/** Returns the source of `pairs`, or without pairs the only SQL source. Throws if there are several. */
export function loadOnlyExportSource(engine: Engine, pairs: SqlPair[], sourceNames?: string[]): Promise<ExportSource> {
  const sqlSources = engine.sources
    .list()
    .flatMap(({ name, kind }) => (kind !== "regex" && (sourceNames?.includes(name) ?? true) ? name : []));
  const names = pairs.length > 0 ? [...new Set(pairs.map(({ source }) => source))] : sqlSources;
  if (names[0] === undefined || names.length > 1)
    throw new UserError(`This format describes one SQL source. Name one of: ${names.join(", ") || "(there is none)"}.`);
  return loadExportSource(engine, names[0], pairs);
}
