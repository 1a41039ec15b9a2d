import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { getChildExpressions, stripCasts } from "../ast/traversal.js";
import type { ColumnDefinition, SqlDefinition } from "../catalog/definition.js";
import { quoteSqlString } from "../catalog/sql-tokenizer.js";
import { getDatePartFormat } from "../types/date-formats.js";
import {
  type CheckContext,
  type ClaimChecker,
  castToText,
  getColumnDefinitionByName,
  hasRowWhere,
  listStoredWordClaims,
  quoteColumn,
  type TableContext,
  type Violation,
} from "./claim-checker.js";
import type { ClaimOf } from "./claims.js";
import { findTextConversions, type TextConversion } from "./text-conversions.js";
import { inlineOnTable } from "./text-probes.js";

/** For each date format that is a number, the values that belong to another format: by range, or in text by length. */
const NUMERIC_DATE_VIOLATIONS: Record<string, { asNumber: string; asText: string }> = {
  X: { asNumber: ">= 1e11", asText: `LIKE '${"_".repeat(12)}%'` },
  x: { asNumber: "BETWEEN 1e8 AND 1e11", asText: `LIKE '${"_".repeat(10)}'` },
  YYYYMM: { asNumber: "NOT BETWEEN 0 AND 999912", asText: `NOT LIKE '${"_".repeat(6)}'` },
  YYYYMMDD: { asNumber: "NOT BETWEEN 0 AND 99991231", asText: `NOT LIKE '${"_".repeat(8)}'` },
};
/** What remains of a plain number without its digits. */
const NUMBER_SKELETONS = ["", ".", "-", "-."].map(quoteSqlString);

/** Returns SQL for the text in `column` without its digits, using only a function that every dialect has. */
function buildDigitRemovalSql(column: string): string {
  return [..."0123456789"].reduce((sql, digit) => `replace(${sql}, '${digit}', '')`, column);
}

/** Text without digits, such as "n/a", stands for a missing value in any format. */
function buildContainsDigitSql(column: string): string {
  return `${buildDigitRemovalSql(column)} <> ${column}`;
}

/** Returns a condition that holds for text with digits that is no plain number, such as "1,200" or "10 kg". */
function buildDecoratedNumberSql(column: string): string {
  const trimmed = `trim(${column})`;
  // Where a column can hold both, numbers sort before text, so the first condition skips them.
  return `${column} >= '' AND ${buildDigitRemovalSql(trimmed)} NOT IN (${NUMBER_SKELETONS}, ${trimmed})`;
}

/** Returns a LIKE pattern for dates in `format`. If it has a time of day, anything may follow the date. */
function dateFormatToLikePattern(format: string): string {
  const datePart = getDatePartFormat(format);
  const pattern = datePart.replace(/Y+|M+|D+/g, (token) =>
    token.length === 1 || token === "MMMM" ? "_%" : "_".repeat(token.length),
  );
  return datePart === format ? pattern : `${pattern || "_%:__"}%`;
}

function acceptsAnyText({ dialect }: TableContext, { type, array }: ColumnDefinition): boolean {
  return !array && (type === "text" || !dialect.capabilities.enforcesColumnTypes);
}

function createInvalidatingViolation(finding: string): Violation {
  return { finding, remedy: { kind: "invalidate" } };
}

export const dateFormatChecker: ClaimChecker<ClaimOf<"date-format">> = {
  list: (context) =>
    context.table.columns.flatMap((column) => {
      const { name, dateFormat: format, storedAs } = column;
      const isAssumed = context.definition.hasData && (storedAs === "number" || acceptsAnyText(context, column));
      return format && isAssumed
        ? { kind: "date-format" as const, table: context.table.name, column: name, format }
        : [];
    }),
  isUsed: ({ column }, { evaluated }) => evaluated.has(column),
  describe: ({ table, column, format }) => {
    const epochUnit = { X: "seconds", x: "milliseconds" }[format];
    return `${table}.${column} is written as ${epochUnit ? `${epochUnit} since 1970` : format.replace(/[[\]]/g, "")}`;
  },
  async check(claim, context) {
    const { format } = claim;
    const column = quoteColumn(context, claim.column);
    const { dateFormat: currentFormat = format, type } = getColumnDefinitionByName(context.table, claim.column);
    const violation = createInvalidatingViolation(
      `The examples assumed that ${this.describe(claim)}, and some dates are not.`,
    );
    const numericViolation = NUMERIC_DATE_VIOLATIONS[format];
    if (numericViolation) {
      if (type === "text" && currentFormat !== format) return violation;
      const mismatch = type === "text" ? numericViolation.asText : numericViolation.asNumber;
      const condition = `${column} ${mismatch} AND ${buildContainsDigitSql(castToText(context, column))}`;
      return (await hasRowWhere(context, condition)) ? violation : undefined;
    }
    // Only the profile can tell a day from a month that has the same width.
    const isReordered = getDatePartFormat(currentFormat).indexOf("D") !== getDatePartFormat(format).indexOf("D");
    if (isReordered && dateFormatToLikePattern(currentFormat) === dateFormatToLikePattern(format)) return violation;
    const condition = `${column} NOT LIKE ${quoteSqlString(dateFormatToLikePattern(format))} AND ${buildContainsDigitSql(column)}`;
    return (await hasRowWhere(context, condition)) ? violation : undefined;
  },
};

export const numberFormatChecker: ClaimChecker<ClaimOf<"number-format">> = {
  list: (context) =>
    context.table.columns
      .filter((column) => column.holds === "number" && context.definition.hasData && acceptsAnyText(context, column))
      .map(({ name }) => ({ kind: "number-format", table: context.table.name, column: name })),
  isUsed: ({ column }, { evaluated }) => evaluated.has(column),
  describe: ({ table, column }) => `${table}.${column} holds plain numbers`,
  async check({ table, column: name }, context) {
    const column = quoteColumn(context, name);
    if (await hasRowWhere(context, buildDecoratedNumberSql(column)))
      return createInvalidatingViolation(`Some numbers in ${table}.${name} are written with a unit or a separator.`);
    const hasPlaceholder =
      isAveragedAsStored(context, name) &&
      (await hasRowWhere(context, `${column} >= '' AND NOT (${buildContainsDigitSql(column)})`));
    const finding = `${table}.${name} has text that is no number, which an average counts as 0.`;
    return hasPlaceholder ? { finding, remedy: { kind: "review" } } : undefined;
  },
};

/** Returns a condition for the rows that `conversion` misreads without an error. */
function buildMisreadingSql(context: CheckContext, analysis: QueryAnalysis, conversion: TextConversion): string | [] {
  const column = quoteColumn(context, conversion.column.column);
  if (conversion.target === "number") return buildDecoratedNumberSql(column);
  if (conversion.target === "iso-text") return `${column} NOT LIKE '____-__%' AND ${buildContainsDigitSql(column)}`;
  const inlined = context.dialect.capabilities.enforcesColumnTypes
    ? undefined
    : inlineOnTable(analysis, conversion.node);
  return inlined?.columns.length === 1 ? `${inlined.sql} IS NULL AND ${buildContainsDigitSql(column)}` : [];
}

/** Examples get whatever numbers or dates a query needs, even in a column whose real text is in an unknown format. */
export const conversionChecker: ClaimChecker<ClaimOf<"conversion">> = {
  list: (context) => listStoredWordClaims(context, "conversion"),
  isUsed: ({ column }, { converted }) => converted.has(column),
  describe: ({ table, column }) => `${table}.${column} can be read as numbers or dates, as the query does`,
  async check({ table, column }, context) {
    const { analysis } = context;
    if (!analysis) return undefined;
    const conditions = findTextConversions(analysis)
      .filter((conversion) => conversion.column.table === table && conversion.column.column === column)
      .flatMap((conversion) => buildMisreadingSql(context, analysis, conversion));
    const isMisread = await Promise.all(conditions.map((condition) => hasRowWhere(context, condition)));
    const finding = `The query reads ${table}.${column} as numbers or dates, but some are written in a form that it misreads.`;
    return isMisread.includes(true) ? { finding, remedy: { kind: "review" } } : undefined;
  },
};

/** Whether the query averages the column `name`, and has no condition or function that may leave its text out. */
function isAveragedAsStored({ analysis, table }: CheckContext, name: string): boolean {
  if (!analysis) return false;
  const { names, lineage, functions } = analysis;
  const readsColumn = (node: ExpressionNode): boolean => lineage.readsColumn(node, table.name, name);
  const isPlainUse = (node: ExpressionNode): boolean => node.kind === "cast" || functions.isAggregate(node);
  const parents = names.expressions.filter((node) =>
    getChildExpressions(node).some((child) => stripCasts(child).kind === "column" && readsColumn(child)),
  );
  return parents.some((node) => functions.hasMeaning(node, "avg")) && parents.every(isPlainUse);
}

/** Neither examples nor queries on the real data can apply an application's own collation. */
export const collationChecker: ClaimChecker<ClaimOf<"collation">> = {
  list: ({ table }) =>
    table.columns.flatMap(({ name, hasUnknownCollation }) =>
      hasUnknownCollation ? { kind: "collation" as const, table: table.name, column: name } : [],
    ),
  isUsed: ({ column }, { evaluated }) => evaluated.has(column),
  describe: ({ table, column }) => `${table}.${column} is compared byte by byte`,
  check: async ({ table, column }) => ({
    finding: `${table}.${column} has an application's own collation, which may compare and sort text in another way than apel does.`,
    remedy: { kind: "review" },
  }),
};

/** A change of unit, such as from dollars to cents, moves the median by at least two powers of ten. */
export const magnitudeChecker: ClaimChecker<ClaimOf<"magnitude">> = {
  list: ({ table }) =>
    table.columns.flatMap(({ name, holds, storedAs, magnitude, years }) =>
      holds === "number" && storedAs === "number" && magnitude && !years
        ? { kind: "magnitude" as const, table: table.name, column: name, magnitude }
        : [],
    ),
  isUsed: ({ column }, { measured }) => measured.has(column),
  describe: ({ table, column, magnitude }) => `${table}.${column} keeps its unit (values of about ${magnitude})`,
  async check({ table, column: name, magnitude }, context) {
    const column = quoteColumn(context, name);
    const counts = [`< ${magnitude / 10}`, `>= ${magnitude * 100}`].map(
      (bound) => `count(CASE WHEN abs(${column} * 1.0) ${bound} THEN 1 END)`,
    );
    const { rows } = await context.data.runQuery(
      `SELECT count(*), ${counts} FROM ${context.table.sqlName} WHERE abs(${column} * 1.0) > 0`,
    );
    const [rowCount = 0, belowCount = 0, aboveCount = 0] = (rows[0] ?? []).map(Number);
    if (belowCount <= rowCount / 2 && aboveCount <= rowCount / 2) return undefined;
    const direction = belowCount > aboveCount ? "smaller" : "larger";
    return createInvalidatingViolation(
      `Most values of ${table}.${name} are far ${direction} now, so its unit may have changed.`,
    );
  },
};

function getCsvColumnUnit({ origin }: SqlDefinition, table: string, column: string): string | undefined {
  const csvTable = "path" in origin ? origin.csvTables?.find(({ name }) => name === table) : undefined;
  return csvTable?.columns.find(({ name }) => name === column)?.unit;
}

/** The currency or percent sign of a CSV column. Between refreshes, the connector refuses a file whose unit changed. */
export const unitChecker: ClaimChecker<ClaimOf<"unit">> = {
  list: ({ definition, table }) =>
    table.columns.flatMap(({ name }) => {
      const unit = getCsvColumnUnit(definition, table.name, name);
      return unit ? { kind: "unit" as const, table: table.name, column: name, unit } : [];
    }),
  isUsed: ({ column }, { evaluated }) => evaluated.has(column),
  describe: ({ table, column, unit }) => `${table}.${column} is in ${unit}`,
  check: async ({ table, column, unit }, { definition }) =>
    (getCsvColumnUnit(definition, table, column) ?? unit) === unit
      ? undefined
      : createInvalidatingViolation(`${table}.${column} is no longer in ${unit}.`),
};
