import { UserError } from "../../../../../errors.js";
import type { SqlSyntax } from "../../../ast/syntax.js";
import { buildSubqueryAliasEdits } from "../../../ast/syntax.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../../../ast/text-edits.js";
import { collectSqlNodes } from "../../../ast/traversal.js";
import { createParserMethods } from "../../../parser/create-syntax.js";
import { createWordSet, type LexedToken, removeQuotes } from "../../../parser/lexer.js";
import { mysqlFunctions } from "../functions.js";
import { decodeMysqlString, quoteMysqlName, quoteMysqlString } from "../literals.js";
import { mysqlGrammar } from "./grammar.js";

export const MISSING_ALIAS_ERROR = "Every derived table must have its own alias";
const MISSPELLED_TABLE_ERROR = /^Table names are case-sensitive: write (.+)\.$/s;
/** With a space before its parenthesis, MySQL does not take one of these for a built-in function. */
const SPACE_SENSITIVE_FUNCTIONS = createWordSet(`
  adddate cast count curdate curtime date_add date_sub extract group_concat max mid min now position std stddev
  stddev_pop stddev_samp subdate substr substring sum trim variance var_pop var_samp`);
const parserMethods = createParserMethods(mysqlGrammar, mysqlFunctions);

export const mysqlSyntax: SqlSyntax = {
  ...parserMethods,
  normalizeSql(sql) {
    const text = parserMethods.normalizeSql(sql);
    try {
      return applyTextEdits(text, mysqlGrammar.lexer.tokenize(text).flatMap(normalizeToken));
    } catch (error) {
      if (error instanceof UserError) return text;
      throw error;
    }
  },
  repairQuery(sql, errorMessage) {
    const edits = errorMessage.startsWith(MISSING_ALIAS_ERROR)
      ? buildSubqueryAliasEdits(parserMethods.parseQuery(sql))
      : respellTable(sql, errorMessage);
    return edits.length > 0 ? applyTextEdits(sql, edits) : undefined;
  },
  quoteIdentifier: (name) =>
    /^[a-z_]\w*$/i.test(name) && !mysqlGrammar.reservedWords.has(name.toLowerCase()) ? name : quoteMysqlName(name),
  quoteString: quoteMysqlString,
  // The server gives an instant in the session's time zone.
  formatLocalTime: (timestamp, zone, isInstant) =>
    `CONVERT_TZ(${timestamp}, ${isInstant ? "@@time_zone" : "'+00:00'"}, ${zone})`,
  normalizeIdentifier: (name) => name.toLowerCase(),
  // A source is one database, so no qualified table name resolves.
  defaultSchema: "",
  nullsSortHigh: false,
};

export function formatMisspelledTableError(tableName: string): string {
  return `Table names are case-sensitive: write ${tableName}.`;
}

/** A string in single quotes means the same under ANSI_QUOTES, and to the tokenizer that masks private literals. */
function normalizeToken(token: LexedToken, index: number, tokens: LexedToken[]): TextEdit | [] {
  const [previous, next] = [tokens[index - 1], tokens[index + 1]];
  if (token.kind === "string" && /^"|\\'/.test(token.text))
    return createReplacementEdit(token, quoteMysqlString(decodeMysqlString(token.text)));
  if (previous && token.word === "from" && next?.word === "dual")
    return createReplacementEdit({ start: previous.end, end: next.end }, "");
  const isSpacedCall = SPACE_SENSITIVE_FUNCTIONS.has(token.word) && next?.word === "(";
  return isSpacedCall ? createReplacementEdit({ start: token.end, end: next.start }, "") : [];
}

/** Respells the name where it is a table, an alias of one or a qualifier. */
function respellTable(sql: string, errorMessage: string): TextEdit[] {
  const name = MISSPELLED_TABLE_ERROR.exec(errorMessage)?.[1];
  if (name === undefined) return [];
  const tables = collectSqlNodes(parserMethods.parseQuery(sql)).filter(({ kind }) => kind === "table");
  return mysqlGrammar.lexer.tokenize(sql).flatMap((token, index, tokens) => {
    const text = token.kind === "quoted" ? removeQuotes(token.text) : token.text;
    const isRelationName =
      tokens[index + 1]?.word === "." || tables.some(({ start, end }) => start === token.start || end === token.end);
    return isRelationName && text !== name && text.toLowerCase() === name.toLowerCase()
      ? createReplacementEdit(token, mysqlSyntax.quoteIdentifier(name))
      : [];
  });
}
