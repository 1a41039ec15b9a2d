import { isUtf8 } from "node:buffer";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import { parseNumericCell } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";
import { type SqlToken, splitTokens } from "../../../catalog/sql-tokenizer.js";
import { decodeBytes } from "../literals.js";
import type { MysqlColumn } from "../schema/column-parser.js";
import type { MysqlSchema } from "../schema/mysql-schema.js";
import type { MysqlTable } from "../schema/mysql-table.js";
import { getTokenValue, SCRIPT_PATTERNS, tokenizeMysqlStatement } from "../schema/script-tokenizer.js";
import { TokenReader } from "../schema/token-reader.js";

export const INSERT_PATTERN = "INSERT|REPLACE LOW_PRIORITY|DELAYED|HIGH_PRIORITY? IGNORE? INTO?";
const VALUES_KEYWORDS = ["VALUES", "VALUE"];
/** A row's parentheses, and the elements in which a parenthesis means nothing. */
const ROW_ELEMENT = new RegExp(`[()]|${Object.values(SCRIPT_PATTERNS).join("|")}`, "g");
const KEYWORD_VALUES: Record<string, Cell> = { NULL: null, TRUE: 1, FALSE: 0 };
const CLOCK_FUNCTIONS = new Set(["NOW", "CURRENT_TIMESTAMP", "CURRENT_DATE", "CURDATE"]);

export function getInsertedTable(tokens: SqlToken[], schema: MysqlSchema): MysqlTable {
  return readInsertedTable(new TokenReader(tokens), schema);
}

/**
 * Yields a function for each row of an INSERT. It returns the row's cells, indexed by column id, with undefined for a
 * column that takes its default.
 */
export function* readInsertedRows(sql: string, schema: MysqlSchema): Generator<() => (Cell | undefined)[]> {
  const head: SqlToken[] = [];
  for (const token of tokenizeMysqlStatement(sql)) {
    if (token.text === "(" && VALUES_KEYWORDS.includes(head.at(-1)?.upperCaseText ?? "")) break;
    head.push(token);
  }
  const reader = new TokenReader(head);
  const table = readInsertedTable(reader, schema);
  const columns = reader.startsWith("(") ? reader.readNameList().map((name) => table.getColumn(name)) : table.columns;
  const keyword = head.at(-1) as SqlToken;
  if (!reader.accept(VALUES_KEYWORDS.join("|")) || !reader.isAtEnd)
    throw new UserError("Only INSERT ... VALUES is supported.");
  const rest = sql.slice(keyword.start + keyword.text.length);
  let [rowStart, rowEnd, depth] = [0, 0, 0];
  for (const { 0: element, index } of rest.matchAll(ROW_ELEMENT)) {
    if (element === "(" && depth++ === 0) {
      assertOnlySeparator(rest.slice(rowEnd, index));
      rowStart = index + 1;
    } else if (element === ")" && --depth === 0) {
      const row = rest.slice(rowStart, index);
      rowEnd = index + 1;
      yield () => parseRow(row, columns, table.name);
    }
  }
  if (depth !== 0 || rowEnd === 0) throw new UserError("A row is incomplete.");
  assertOnlySeparator(rest.slice(rowEnd));
}

function assertOnlySeparator(sql: string): void {
  if (sql !== "," && tokenizeMysqlStatement(sql).some(({ text }) => text !== ","))
    throw new UserError("Clauses after the rows of an INSERT are not supported.");
}

function parseRow(sql: string, columns: MysqlColumn[], tableName: string): (Cell | undefined)[] {
  const values = splitTokens([...tokenizeMysqlStatement(sql)], ({ text }) => text === ",");
  if (values.length !== columns.length)
    throw new UserError(`A row of ${tableName} has ${values.length} values; expected ${columns.length}.`);
  const cells: (Cell | undefined)[] = [];
  for (const [index, column] of columns.entries()) {
    const value = getAt(values, index);
    if (value[0]?.upperCaseText !== "DEFAULT") cells[column.id] = parseLiteralCell(value, column);
  }
  return cells;
}

export function parseLiteralCell(tokens: SqlToken[], { schema }: MysqlColumn): Cell {
  const [first, second] = tokens;
  const keyword = first?.upperCaseText ?? "";
  const isNumeric = ["integer", "boolean", "real"].includes(schema.type);
  if (first?.kind === "string" && !second) {
    const text = getTokenValue(first);
    return schema.declaredType.startsWith("bit") ? Number(`0x0${Buffer.from(text).toString("hex")}`) : text;
  }
  if (first?.kind === "number" && !second) {
    const [, radix, digits] = /^0?([xb])'?(\w*)/i.exec(first.text) ?? [];
    if (!radix) return isNumeric ? parseNumericCell(first.text) : first.text;
    if (isNumeric) return parseNumericCell(`${BigInt(`0${radix}0${digits}`)}`);
    const bytes = Buffer.from(`${digits}`, "hex");
    if (schema.type === "text" && !isUtf8(bytes))
      throw new UserError(
        `A value of the column ${schema.name} is not UTF-8. Dump it with --default-character-set=utf8mb4.`,
      );
    return decodeBytes(bytes);
  }
  if (second?.kind === "number" && tokens.length === 2 && ["-", "+"].includes(keyword))
    return parseNumericCell((keyword === "-" ? "-" : "") + second.text);
  if (keyword in KEYWORD_VALUES && !second) return KEYWORD_VALUES[keyword] ?? null;
  if (CLOCK_FUNCTIONS.has(keyword) && tokens.every(({ text }, index) => index === 0 || /^[()\d]$/.test(text)))
    return Temporal.Now.plainDateTimeISO("UTC").toString({ smallestUnit: "second" });
  throw new UserError(`A value of the column ${schema.name} is an expression. Only literals are supported.`);
}

function readInsertedTable(reader: TokenReader, schema: MysqlSchema): MysqlTable {
  reader.accept(INSERT_PATTERN);
  return schema.getTable(reader.readName());
}
