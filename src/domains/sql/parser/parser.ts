import { UserError } from "../../../errors.js";
import type { ExpressionNode, QueryNode, SqlNode } from "../ast/nodes.js";
import { getSqlChildNodes } from "../ast/traversal.js";
import type { SqlGrammar, SqlParser } from "./grammar.js";
import type { LexedToken } from "./lexer.js";
import { parseOperations } from "./operators.js";
import { parseQuery } from "./queries.js";
import { TokenCursor } from "./token-cursor.js";

const precedenceCache = new WeakMap<SqlGrammar, Map<string, number>>();

/** A recursive-descent parser for one text. */
export class Parser extends TokenCursor implements SqlParser {
  readonly precedences: ReadonlyMap<string, number>;

  constructor(
    readonly grammar: SqlGrammar,
    sql: string,
    tokens: LexedToken[] = grammar.lexer.tokenize(sql),
  ) {
    super(sql, tokens);
    this.precedences = precedenceCache.getOrInsertComputed(
      grammar,
      () => new Map(grammar.operatorLevels.flatMap((words, level) => words.split(" ").map((word) => [word, level]))),
    );
  }

  parseQuery(): QueryNode {
    return parseQuery(this);
  }

  parseExpression(minPrecedence = 0): ExpressionNode {
    return this.runNested(() => parseOperations(this, minPrecedence));
  }

  /** Parses the whole text as one query. */
  parseStatement(): QueryNode {
    if (!this.peekToken()) throw new UserError("The query is empty.");
    const query = this.parseQuery();
    if (this.acceptWords(";") && this.peekToken()) throw new UserError("Only one statement is allowed.");
    if (this.peekToken()) this.throwSyntaxError();
    this.#checkDepth(query);
    return query;
  }

  /** A chain of operators or joins is parsed in a loop, but makes a tree as deep as it is long. */
  #checkDepth(node: SqlNode): void {
    for (const child of getSqlChildNodes(node)) {
      if (child.kind === "select" || child.kind === "select-item" || child.kind === "query") this.#checkDepth(child);
      else this.runNested(() => this.#checkDepth(child));
    }
  }
}
