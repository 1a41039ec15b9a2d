import { existsSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { parseDocument } from "yaml";
import { z } from "zod";
import { UserError } from "../../../errors.js";
import { LIMITS } from "../../../limits.js";
import { readTextFile } from "../../../text-decoding.js";
import { DIALECT_NAMES, getDialectDescriptor, loadDialect } from "../dialect-registry.js";
import { dbtManifestFormat } from "./dbt-manifest.js";
import { DBT_FILES } from "./model-path.js";
import { ossieModelFormat } from "./ossie-model.js";
import { isSameName, SemanticModel } from "./semantic-model.js";
import { snowflakeModelFormat } from "./snowflake-model.js";

const MODEL_FORMATS = [dbtManifestFormat, ossieModelFormat, snowflakeModelFormat];

export interface ModelFile {
  model: SemanticModel;
  dialect: string;
  /** Such as "a dbt manifest". */
  description: string;
}

/**
 * Snowflake reads quoted scalars whose later lines are not indented, which YAML forbids, and its own samples have them.
 * Such a line is indented here, which does not change the scalar's value.
 */
function indentQuotedScalars(text: string): string {
  return text.replaceAll(
    /^( *(?:- +)?)(\w+: +)("(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*')(?=[ \t]*(?:#.*)?\r?$)/gm,
    (_, indent: string, key: string, scalar: string) =>
      indent + key + scalar.replaceAll("\n", `\n${" ".repeat(indent.length + 1)}`),
  );
}

function parseYaml(text: string): unknown {
  const strictDocument = parseDocument(text, { merge: true });
  const document =
    strictDocument.errors.length > 0 ? parseDocument(indentQuotedScalars(text), { merge: true }) : strictDocument;
  if (document.errors[0]) throw document.errors[0];
  return document.toJS();
}

function readDocument(path: string): unknown {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new UserError(`${path} does not exist. Check the path.`);
  const isJson = extname(path).toLowerCase() === ".json";
  const maxSize = isJson ? LIMITS.importBytes : LIMITS.yamlBytes;
  if (size > maxSize) throw new UserError(`${path} has ${size} bytes; the maximum is ${maxSize}.`);
  const text = readTextFile(path);
  try {
    return isJson ? JSON.parse(text) : parseYaml(text);
  } catch (error) {
    throw new UserError(`${path} does not parse: ${(error as Error).message.split("\n")[0]?.replace(/:$/, "")}.`);
  }
}

function findHintedDialect(path: string, hint: string | undefined): string {
  const dialect = DIALECT_NAMES.find(
    (name) =>
      hint !== undefined && [name, getDialectDescriptor(name).displayName].some((other) => isSameName(other, hint)),
  );
  if (dialect) return dialect;
  const cause = hint === undefined ? "does not name its SQL dialect" : `is written for ${hint}, which is not supported`;
  throw new UserError(`${path} ${cause}. Give the closest one with --dialect: ${DIALECT_NAMES.join(", ")}.`);
}

/** Without `dialect`, the file must name one. */
export async function readModelFile(path: string, dialect?: string): Promise<ModelFile> {
  const document = z.record(z.string(), z.unknown()).catch({}).parse(readDocument(path));
  const format = MODEL_FORMATS.find(({ matches }) => matches(document));
  if (!format)
    throw new UserError(`${path} is not ${MODEL_FORMATS.map(({ description }) => description).join(", nor ")}.`);
  const dialectName = dialect ?? findHintedDialect(path, format.getDialectHint(document));
  const model = new SemanticModel((await loadDialect(dialectName)).syntax);
  const catalogPath = join(dirname(path), DBT_FILES.catalog);
  const hasCatalog = format === dbtManifestFormat && existsSync(catalogPath);
  try {
    format.read(model, document, hasCatalog ? readDocument(catalogPath) : undefined);
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    if (!issue) throw error;
    const files = hasCatalog ? `${path} or its ${DBT_FILES.catalog}` : path;
    throw new UserError(`${files}: ${issue.path.join(".")}: ${issue.message}.`);
  }
  return { model, dialect: dialectName, description: format.description };
}
