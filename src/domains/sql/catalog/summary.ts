import pluralize from "pluralize";
import { sumBy } from "../../../collections.js";
import { getDialectDescriptor } from "../dialect-registry.js";
import { toNamePhrase } from "../profiling/name-heuristics.js";
import { formatDataRule } from "../profiling/rule-text.js";
import { MODEL_FILE_PATTERN } from "../semantic-models/model-path.js";
import {
  type ColumnDefinition,
  getColumnId,
  getForeignKeys,
  listSharedIds,
  type SqlDefinition,
  type TableDefinition,
} from "./definition.js";
import { getOriginLocation } from "./origin.js";

// Describes a source to its owner. The text is built from the definition, so it cannot contain a private value.

const PERSONAL_NAME_PATTERN =
  /\b(name|e ?mail|phone|address|street|salary|birth|diagnosis|religion|race|ethnicity|note|comment)\b/;
// The long words also match inside concatenated names, such as "userpassword".
const SECRET_NAME_PATTERN =
  /pass ?(word|wd|phrase|code)|pwd|secret|token|credential|(api|access|private|auth|license|licence) ?key|\b(pw|pswd?|pass|pin|otp|totp|hash|salt|cvv|cvc|jwt|cookie|ssn|(security|recovery|access) (answer|code))\b/;
const RESULT_EXPOSURE = {
  false: "never",
  shared: "shown in chat, with numbers and shared columns only",
  true: "shown in chat, private columns included; before verification, only owners see those",
};
const MAX_SUGGESTIONS = 12;
const SAMPLE_VALUE_COUNT = 4;

export function formatSourceHeadline(name: string, { dialect, origin, tables, views, hasData }: SqlDefinition): string {
  const columnCount = sumBy(tables, (table) => table.columns.length);
  const counts = [pluralize("table", tables.length, true), pluralize("column", columnCount, true)];
  if (views.length > 0) counts.push(pluralize("view", views.length, true));
  const { displayName, formats } = getDialectDescriptor(dialect);
  const isModel = "path" in origin && MODEL_FILE_PATTERN.test(origin.path);
  const description = isModel ? `a model, read as ${displayName}` : formats[origin.format]?.description;
  return `${name}: ${counts.join(", ")}${hasData ? "" : ", no rows"}, from ${description} (${getOriginLocation(origin)})`;
}

/** Formats a table's columns, types and keys as lines of text. */
export function formatTableSummary(table: TableDefinition): string[] {
  const columns = table.columns.map(({ name, declaredType }) => `${name} ${declaredType}`.trim());
  const foreignKeyLines = getForeignKeys(table).map((foreignKey, index) => {
    const inferredSuffix = index >= table.foreignKeys.length ? " (likely)" : "";
    return `    ${formatDataRule(table.name, { ...foreignKey, kind: "reference" })}${inferredSuffix}`;
  });
  return [`  ${table.name}${formatPrimaryKey(table)}: ${columns.join(", ")}`, ...foreignKeyLines];
}

/** Formats a table with sample values from each column's pool, its foreign keys and every inferred rule. */
export function formatTableDetails(table: TableDefinition): string[] {
  const width = Math.max(...table.columns.map(({ name }) => name.length));
  const columns = table.columns.map((column) => {
    const values = column.values.slice(0, SAMPLE_VALUE_COUNT).map((value) => JSON.stringify(value));
    const attributes = `${column.declaredType || "any type"}, ${column.shared ? "shared" : "private"}`;
    const description = column.description ? ` -- ${column.description}` : "";
    return `  ${column.name.padEnd(width)}  ${attributes}; ${column.copied ? "copies" : "invents"} ${values.join(", ")}${description}`;
  });
  return [
    `${table.name}${formatPrimaryKey(table)}${table.description ? ` -- ${table.description}` : ""}`,
    ...columns,
    ...table.foreignKeys.map((key) => `  declared: ${formatDataRule(table.name, { ...key, kind: "reference" })}`),
    ...table.rules.map((rule) => `  rule: ${formatDataRule(table.name, rule)}`),
  ];
}

function formatPrimaryKey({ primaryKey, keyGuessed }: TableDefinition): string {
  return primaryKey.length > 0 ? ` (${keyGuessed ? "likely key" : "key"}: ${primaryKey.join(" + ")})` : "";
}

/** Returns a warning about the tables with row-level security, if there are any. */
export function describeRowSecurity(tables: TableDefinition[]): string[] {
  const names = tables.filter(({ hasRowSecurity }) => hasRowSecurity).map(({ name }) => name);
  const warning = `Row-level security is on for ${names.join(", ")}, so examples, checks and results cover only the rows that the database user may see.`;
  return names.length > 0 ? [warning] : [];
}

/** Lists exactly which information about the source is sent to chat and to the model. */
export function formatDataExposure({ tables, settings, hasData }: SqlDefinition): string[] {
  return [
    "What reaches chat and the model:",
    "  Names, types, keys, descriptions, notes, and the choices that an enum or a CHECK lists.",
    ...(hasData
      ? ["  The format of each column, such as how dates are written, and the power of ten of its numbers."]
      : []),
    `  Stored values: ${formatSharedColumns(tables)}.`,
    `  Results on the real data: ${RESULT_EXPOSURE[`${settings.answersInChat}`]}.`,
    `  Channels: ${settings.channels.join(", ") || "all"}.`,
  ];
}

function formatSharedColumns(tables: TableDefinition[]): string {
  const isFullyShared = (table: TableDefinition): boolean => table.columns.every((column) => column.shared);
  if (tables.every(isFullyShared)) return "those of every column, and whole rows";
  const shared = tables.flatMap((table) =>
    isFullyShared(table) ? `whole rows of ${table.name}` : listSharedIds(table),
  );
  return shared.length > 0 ? `only ${shared.join(", ")}` : "none. Examples use invented ones";
}

/**
 * Returns the IDs of private category columns that do not look sensitive. The model cannot write a filter on such a
 * column without seeing its values.
 */
export function suggestColumnsToShare({ tables, hasData }: SqlDefinition): string[] {
  const isCandidate = (column: ColumnDefinition): boolean =>
    !column.shared &&
    !column.choices &&
    column.holds === "category" &&
    // Such as `events.name`, which has too few values to name its rows.
    ((toNamePhrase(column.name) === "name" && !column.label) || !PERSONAL_NAME_PATTERN.test(toNamePhrase(column.name)));
  const isNonSecret = ({ name }: TableDefinition | ColumnDefinition): boolean =>
    !SECRET_NAME_PATTERN.test(toNamePhrase(name));
  const ids = tables.filter(isNonSecret).flatMap((table) =>
    table.columns
      .filter(isCandidate)
      .filter(isNonSecret)
      .map((column) => getColumnId(table, column)),
  );
  return hasData ? ids.slice(0, MAX_SUGGESTIONS) : [];
}
