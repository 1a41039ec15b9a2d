import { sumBy } from "../../../collections.js";
import { getToday } from "../../../today.js";
import type { PromptContext } from "../../domain.js";
import { formatStringLiteral } from "../ast/syntax.js";
import type { ViewSchema } from "../catalog/catalog.js";
import {
  type ColumnDefinition,
  getForeignKeys,
  type SqlDefinition,
  type TableDefinition,
} from "../catalog/definition.js";
import type { SqlDialect } from "../dialect.js";
import { getDialectDescriptor } from "../dialect-registry.js";
import { rankRelationsByRelevance, selectRelevantColumns } from "./relevance.js";

/** In characters; about 4,000 tokens. */
const MAX_CONTEXT_LENGTH = 14_000;
const MAX_VIEW_SQL_LENGTH = 2_000;
const MAX_LISTED_VALUES = 12;
const SAMPLE_VALUE_COUNT = 3;
const MAX_VALUE_LENGTH = 60;

/** Formats the tables and views that are relevant to `request` as DDL. Values appear only for shared columns. */
export function buildPromptContext(dialect: SqlDialect, definition: SqlDefinition, request: string): PromptContext {
  const statements: string[] = [];
  let remainingLength = MAX_CONTEXT_LENGTH;
  for (const relation of rankRelationsByRelevance(definition, request)) {
    const text =
      "rules" in relation ? formatTableDdl(dialect, definition, relation, request) : formatViewDdl(dialect, relation);
    if (text.length > remainingLength && statements.length > 0) break;
    statements.push(text);
    remainingLength -= text.length;
  }
  const language = getDialectDescriptor(definition.dialect).displayName;
  return {
    template: "sql",
    language,
    context: statements.join("\n\n"),
    openers: ["SELECT", "WITH"],
    today: getToday(),
  };
}

function formatTableDdl(
  { syntax }: SqlDialect,
  definition: SqlDefinition,
  table: TableDefinition,
  request: string,
): string {
  const formatColumnList = (columns: string[]): string => columns.map(syntax.quoteIdentifier).join(", ");
  const getParentSqlName = (name: string): string =>
    definition.tables.find((other) => other.name === name)?.sqlName ?? name;
  const columns = selectRelevantColumns(table, request);
  const lines: [string, string[]][] = [
    ...columns.map((column): [string, string[]] => [
      [syntax.quoteIdentifier(column.name), column.declaredType, column.notNull && "NOT NULL"]
        .filter(Boolean)
        .join(" "),
      [column.description ?? "", ...getColumnNotes(syntax, column, request, definition.hasData)],
    ]),
    ...(table.primaryKey.length > 0 ? [`PRIMARY KEY (${formatColumnList(table.primaryKey)})`] : []).map(
      toUncommentedLine,
    ),
    ...table.uniques.map((key) => toUncommentedLine(`UNIQUE (${formatColumnList(key)})`)),
    ...getForeignKeys(table).map((foreignKey) =>
      toUncommentedLine(
        `FOREIGN KEY (${formatColumnList(foreignKey.columns)}) REFERENCES ${getParentSqlName(foreignKey.parent)} (${formatColumnList(foreignKey.parentColumns)})`,
      ),
    ),
  ];
  const body = lines.map(
    ([code, notes], index) => `  ${code}${index < lines.length - 1 ? "," : ""}${formatSqlComment(notes)}`,
  );
  const omittedCount = table.columns.length - columns.length;
  const tableComment = formatSqlComment([
    table.description,
    omittedCount > 0 && `${omittedCount} more columns are not shown`,
  ]);
  return [`CREATE TABLE ${table.sqlName} (${tableComment}`, ...body, ");"].join("\n");
}

function formatViewDdl({ syntax, capabilities }: SqlDialect, view: ViewSchema): string {
  const columns = view.columns.map(syntax.quoteIdentifier).join(", ");
  const name = capabilities.hasSchemas ? view.name.split(".") : [view.name];
  const sql = syntax.normalizeSql(view.sql ?? "");
  const isShown = sql !== "" && sql.length <= MAX_VIEW_SQL_LENGTH;
  const viewComment = formatSqlComment([
    view.description,
    !isShown && `a view of ${view.reads.join(", ")}`,
    isShown && view.fingerprint !== undefined && "its literals may be invented, so do not copy them",
  ]);
  return `CREATE VIEW ${name.map(syntax.quoteIdentifier).join(".")} (${columns})${isShown ? ` AS ${sql}` : ""};${viewComment}`;
}

function getColumnNotes(
  syntax: SqlDialect["syntax"],
  column: ColumnDefinition,
  request: string,
  hasData: boolean,
): string[] {
  const { choices, dateFormat, holds, storedAs, flags, stored } = column;
  const formatLiteral = (value: unknown): string =>
    typeof value === "string" ? formatStringLiteral(syntax, value) : String(value);
  const notes = choices ? [`one of ${choices.slice(0, 50).map(formatLiteral).join(", ")}`] : [];
  // Without rows the format is only a guess, so it is omitted to keep the model from relying on it.
  if (choices || !hasData) return notes;
  if (dateFormat === "X" || dateFormat === "x") notes.push(`${dateFormat === "x" ? "milli" : ""}seconds since 1970`);
  else if (dateFormat) notes.push(`written as ${dateFormat.replace(/[[\]]/g, "")}`);
  if (holds === "number" && storedAs === "text") notes.push("numbers stored as text");
  if (flags && storedAs !== "boolean")
    notes.push(`yes is ${formatLiteral(flags[0])}, no is ${formatLiteral(flags[1])}`);
  else if (stored && !dateFormat)
    notes.push(`values such as ${selectSampleValues(stored, request).map(formatLiteral).join(", ")}`);
  return notes;
}

/** Lists the values that `request` mentions first, so that the model uses their stored spelling. */
function selectSampleValues(stored: string[], request: string): string[] {
  const normalizedRequest = ` ${request.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;
  const isMentioned = (value: string): boolean => {
    const normalized = value
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();
    return (
      normalized.length > 1 &&
      (normalizedRequest.includes(` ${normalized} `) ||
        (normalized.length > 3 && normalizedRequest.includes(` ${normalized}`)))
    );
  };
  const groups = Map.groupBy(
    stored.filter((value) => value.length <= MAX_VALUE_LENGTH),
    isMentioned,
  );
  const shouldListAll = stored.length <= MAX_LISTED_VALUES && sumBy(stored, (value) => value.length) <= 200;
  return [
    ...(groups.get(true) ?? []).slice(0, MAX_LISTED_VALUES),
    ...(groups.get(false) ?? []).slice(0, shouldListAll ? undefined : SAMPLE_VALUE_COUNT),
  ];
}

function toUncommentedLine(code: string): [string, string[]] {
  return [code, []];
}

function formatSqlComment(notes: (string | false | undefined)[]): string {
  const text = notes
    .filter(Boolean)
    .join("; ")
    .replace(/\s*[\r\n]\s*/g, " ");
  return text && ` -- ${text}`;
}
