// Reads the CREATE TABLE statements of Snowflake and BigQuery, as their tools print them.
import { UserError } from "../../../../../errors.js";
import type { ColumnSchema, ForeignKey, TableSchema } from "../../../catalog/catalog.js";
import type { SqlParser } from "../../../parser/grammar.js";
import { createWordSet } from "../../../parser/lexer.js";
import { parseLabel, parseTypeName } from "../../../parser/names.js";

const CONSTRAINT_WORDS = createWordSet("constraint primary unique foreign check");

export interface DeclaredTable extends Omit<TableSchema, "columns" | "name" | "sqlName" | "foreignKeys" | "ddl"> {
  columns: DeclaredColumn[];
  /** `parent` has the one to three parts of its name. */
  foreignKeys: (Omit<ForeignKey, "parent"> & { parent: string[] })[];
}

export type DeclaredColumn = Omit<ColumnSchema, "type">;

/** Parses the one to three parts of a table's name. */
export type TableNameParser = (parser: SqlParser) => string[];

/** Parses what follows the name in CREATE TABLE. */
export function parseTableBody(parser: SqlParser, parseTableName: TableNameParser): DeclaredTable {
  const table: DeclaredTable = { columns: [], primaryKey: [], uniques: [], foreignKeys: [], checks: [] };
  if (parser.acceptWords("cluster", "by")) {
    parser.acceptWords("linear");
    skipToken(parser);
  }
  if (!parser.isAt("(")) throw new UserError("it has no list of columns");
  parser.parseParenthesized(() =>
    parser.parseList(() => {
      if (parser.isAt(")")) return;
      const isConstraint = CONSTRAINT_WORDS.has(parser.peekWord());
      parseAttributes(parser, table, isConstraint ? undefined : parseColumn(parser, table), parseTableName);
    }),
  );
  while (parser.peekToken()) {
    if (parser.isAt("as")) throw new UserError("it is filled by a query");
    table.description = parseDescription(parser) ?? table.description;
  }
  return table;
}

function parseColumn(parser: SqlParser, table: DeclaredTable): DeclaredColumn {
  const name = parseLabel(parser);
  const firstIndex = parser.index;
  parseTypeName(parser);
  // The descriptions of a struct's fields would fill the prompt.
  const typeParts: string[] = [];
  for (let index = firstIndex; index < parser.index;) {
    const { word, text, end } = parser.tokenList.getToken(index);
    const isOptions = word === "options" && parser.tokenList.getWord(index + 1) === "(";
    if (!isOptions) typeParts.push(text, /\s/.test(parser.sql.charAt(end)) ? " " : "");
    index = isOptions ? parser.tokenList.getClosingIndex(index + 1) + 1 : index + 1;
  }
  const column = { name, declaredType: typeParts.join("").trim(), notNull: false };
  table.columns.push(column);
  return column;
}

/** Parses the constraints and options up to the next comma. They are those of `column`, or else of the table. */
export function parseAttributes(
  parser: SqlParser,
  table: DeclaredTable,
  column: DeclaredColumn | undefined,
  parseTableName: TableNameParser,
): void {
  const parseNames = (): string[] => parser.parseParenthesized(() => parser.parseList(() => parseLabel(parser)));
  const parseKey = (): string[] => (parser.isAt("(") || !column ? parseNames() : [column.name]);
  let referencingColumns = column ? [column.name] : [];
  while (parser.peekToken() && !parser.isAt(",") && !parser.isAt(")")) {
    if (parser.acceptWords("primary", "key")) table.primaryKey = parseKey();
    else if (parser.acceptWords("unique")) table.uniques.push(parseKey());
    else if (parser.acceptWords("foreign", "key")) referencingColumns = parseKey();
    else if (parser.acceptWords("references")) {
      const parent = parseTableName(parser);
      table.foreignKeys.push({
        columns: referencingColumns,
        parent,
        parentColumns: parser.isAt("(") ? parseNames() : [],
      });
    } else if (parser.acceptWords("check")) {
      const start = parser.position;
      skipToken(parser);
      table.checks.push(parser.sql.slice(start + 1, parser.getSpanFrom(start).end - 1).trim());
    } else if (column && parser.acceptWords("not", "null")) column.notNull = true;
    else if (column && parser.acceptWords("collate"))
      column.collation = parser.grammar.decodeString(parser.readToken().text).toLowerCase() || undefined;
    else if (column && parser.acceptWords("as")) column.generated = true;
    else {
      const description = parseDescription(parser);
      if (column && description !== undefined) column.description = description;
    }
  }
}

/** Consumes a token or a bracketed group. Returns its text if it is `COMMENT 'text'` or `OPTIONS(description = "text")`. */
function parseDescription(parser: SqlParser): string | undefined {
  const { tokenList, index } = parser;
  let valueIndex: number | undefined;
  if (parser.isAt("comment")) valueIndex = tokenList.skipWords(index + 1, ["="]);
  else if (parser.isAt("options", "("))
    valueIndex = tokenList.findNext(index + 2, ({ word }) => word === "description" || word === ")") + 2;
  skipToken(parser);
  const token =
    valueIndex !== undefined && ["=", "comment"].includes(tokenList.getWord(valueIndex - 1) ?? "")
      ? parser.peekToken(valueIndex - parser.index)
      : undefined;
  return token?.kind === "string" ? parser.grammar.decodeString(token.text) : undefined;
}

function skipToken(parser: SqlParser): void {
  parser.index = parser.tokenList.getClosingIndex(parser.index) + 1;
}
