/**
 * What a dialect supplies to the shared parser. The parser builds the AST directly, because no library that reads these
 * dialects reports the span of every node. It accepts some text that the database rejects, and refuses all syntax that
 * the AST cannot hold.
 */
import type { ExpressionNode, Operator, QueryNode, RelationNode, TypeName, ValueType } from "../ast/nodes.js";
import type { Lexer } from "./lexer.js";
import type { TokenCursor } from "./token-cursor.js";

export interface SqlGrammar {
  lexer: Lexer;
  /** Returns the value of a string token. */
  decodeString(text: string): string;
  /** Returns the name that an unquoted identifier stands for. By default it is kept as written. */
  foldIdentifier?(text: string): string;
  /** The words, in lower case, that are identifiers only when quoted. */
  reservedWords: ReadonlySet<string>;
  /**
   * From the lowest precedence to the highest, each level's infix operators by their first word, separated by spaces.
   * `NOT_PREFIX` and `SIGN_PREFIX` stand for the prefix operators.
   */
  operatorLevels: string[];
  /** Spellings of the AST's operators, such as `rlike` for `regexp`. An unknown one becomes `operator(word)`. */
  operatorAliases?: Record<string, Operator>;
  /** Whether a comma in FROM has the precedence of JOIN, rather than a lower one. */
  isCommaJoin?: boolean;
  /** Whether a select list may end with a comma. */
  allowsTrailingComma?: boolean;
  /** For each function that takes a bare date part such as `DAY`, its index. It is parsed as a text literal. */
  datePartArguments?: Record<string, number>;
  /** Classifies a type by its name in lower case and its modifiers. */
  getValueType(name: string, modifiers: TypeName["modifiers"]): ValueType | undefined;
  /** Each hook is tried before the standard syntax, and returns undefined without consuming a token if it does not apply. */
  parsePrimary?(parser: SqlParser): ExpressionNode | undefined;
  /** `start` is the position of `operand`, including any parentheses. */
  parsePostfix?(parser: SqlParser, operand: ExpressionNode, start: number): ExpressionNode | undefined;
  parseRelation?(parser: SqlParser): RelationNode | undefined;
}

export const NOT_PREFIX = "<not>";
export const SIGN_PREFIX = "<sign>";

export interface SqlParser extends TokenCursor {
  readonly grammar: SqlGrammar;
  /** Maps each word of `grammar.operatorLevels` to the index of its level. */
  readonly precedences: ReadonlyMap<string, number>;
  parseQuery(): QueryNode;
  /** Stops before an infix operator whose precedence is below `minPrecedence`. */
  parseExpression(minPrecedence?: number): ExpressionNode;
}
