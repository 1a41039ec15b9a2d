import { UserError } from "../../../errors.js";
import type { SqlFunctions } from "../ast/functions.js";
import type { QueryNode } from "../ast/nodes.js";
import { parseAsSelectItem, type SqlSyntax } from "../ast/syntax.js";
import { applyTextEdits } from "../ast/text-edits.js";
import { TokenList } from "../ast/token-list.js";
import { collectSqlNodes } from "../ast/traversal.js";
import { expandAllKeys, hasAllKey } from "./all-keys.js";
import type { SqlGrammar } from "./grammar.js";
import type { LexedToken } from "./lexer.js";
import { Parser } from "./parser.js";

type ParserMethods = "normalizeSql" | "parseQuery" | "parseExpression" | "tokenize";

/** Returns the methods of `SqlSyntax` that follow from a grammar. */
export function createParserMethods(grammar: SqlGrammar, functions: SqlFunctions): Pick<SqlSyntax, ParserMethods> {
  const parseQuery = (sql: string): QueryNode => {
    const query = new Parser(grammar, sql).parseStatement();
    if (collectSqlNodes(query).some(hasAllKey))
      throw new UserError("GROUP BY ALL and ORDER BY ALL are supported only after a select list without a star.");
    return query;
  };
  return {
    parseQuery,
    parseExpression: (sql) => parseAsSelectItem(sql, parseQuery),
    tokenize: (sql) => new TokenList(sql, grammar.lexer.tokenize(sql)),
    normalizeSql(sql) {
      let text = sql.trim();
      try {
        text = formatTokens(grammar, text);
        const parser = new Parser(grammar, text);
        return applyTextEdits(text, expandAllKeys(parser.parseStatement(), parser.tokenList, functions));
      } catch (error) {
        // `parseQuery` reports the error.
        if (error instanceof UserError) return text;
        throw error;
      }
    },
  };
}

/** Removes comments, outer semicolons and redundant spaces. Keeps line breaks and indentation. */
function formatTokens({ lexer }: SqlGrammar, sql: string): string {
  const isCode = ({ word }: LexedToken): boolean => word !== ";";
  const allTokens = lexer.tokenize(sql);
  const tokens = allTokens.slice(allTokens.findIndex(isCode), allTokens.findLastIndex(isCode) + 1);
  const getWhitespace = (token: LexedToken, previous?: LexedToken): string => {
    if (!previous || previous.end === token.start) return "";
    const indent = /\n[ \t]*$/.exec(sql.slice(previous.end, token.start))?.[0];
    return indent ?? (previous.word === "(" || token.word === ")" || token.word === "," ? "" : " ");
  };
  return tokens.map((token, index) => getWhitespace(token, tokens[index - 1]) + token.text).join("");
}
