import type { CommonTableExpr, Node, ResTarget, SelectStmt } from "libpg-query";
import { UserError } from "../../../../../errors.js";
import type {
  CteNode,
  ExpressionNode,
  QueryNode,
  SelectItemNode,
  SelectNode,
  SortKeyNode,
  Span,
  ValuesNode,
} from "../../../ast/nodes.js";
import { DepthLimiter } from "../../../ast/syntax.js";
import { buildPostgresWindowNode } from "./ast-calls.js";
import { buildExpressionNode } from "./ast-expressions.js";
import { buildFromClause } from "./ast-relations.js";
import { getNodeBody, getStringNodeValues } from "./parser.js";
import type { PostgresToken, PostgresTokenList } from "./tokenizer.js";

const SET_OPERATORS = { SETOP_UNION: "union", SETOP_INTERSECT: "intersect", SETOP_EXCEPT: "except" } as const;
const SELECT_TERMINATORS = new Set([")", ";", "union", "intersect", "except", "order", "limit", "offset", "fetch"]);
const LIMIT_KEYWORDS = new Set(["limit", "offset", "fetch"]);

/** Converts libpg-query's parse tree to the dialect-neutral AST, and rejects anything that is not read-only. */
export class PostgresAstBuilder extends DepthLimiter {
  constructor(readonly tokens: PostgresTokenList) {
    super();
  }

  buildQuery(node: SelectStmt | undefined): QueryNode {
    if (!node) throw new UserError("Only a SELECT is allowed, inside WITH as well.");
    return this.runNested(() => {
      const { tokens } = this;
      const ctes = (node.withClause?.ctes ?? []).map((cte) => this.buildCte(getNodeBody(cte, "CommonTableExpr") ?? {}));
      const { arms, operators } = this.flattenCompound(node);
      const orderBy = this.buildSortKeys(node.sortClause);
      const bodySpan = tokens.getSpan(
        node.withClause && tokens.getNodeIndex(node.withClause),
        arms[0],
        arms.at(-1),
        ...orderBy,
      );
      const limit = this.buildLimit(node, tokens.getLastIndex(bodySpan) + 1);
      const recursive = node.withClause?.recursive ?? false;
      return { kind: "query", ...tokens.getSpan(bodySpan, limit), ctes, recursive, arms, operators, orderBy, limit };
    });
  }

  buildExpression(node: Node): ExpressionNode {
    return this.runNested(() => buildExpressionNode(node, this));
  }

  buildExpressions(nodes: (Node | undefined)[] = []): ExpressionNode[] {
    return nodes.flatMap((node) => {
      const list = getNodeBody(node, "List");
      if (list) return this.buildExpressions(list.items);
      // An empty object represents a null list element.
      return node && Object.keys(node).length > 0 ? this.buildExpression(node) : [];
    });
  }

  buildSortKeys(nodes: Node[] = []): SortKeyNode[] {
    const { tokens } = this;
    return nodes.map((wrapper) => {
      const { node, sortby_dir: direction, sortby_nulls: nulls } = getNodeBody(wrapper, "SortBy") ?? {};
      if (direction === "SORTBY_USING") throw new UserError("Write ASC or DESC in place of ORDER BY ... USING.");
      const expression = this.buildExpression(node as Node);
      const keySpan = tokens.includeParentheses(expression);
      const modifierCount = (direction === "SORTBY_DEFAULT" ? 0 : 1) + (nulls === "SORTBY_NULLS_DEFAULT" ? 0 : 2);
      return {
        kind: "sort-key",
        ...tokens.getSpan(keySpan, tokens.getLastIndex(keySpan) + modifierCount),
        expression,
        descending: direction === "SORTBY_DESC",
        nulls: nulls === "SORTBY_NULLS_DEFAULT" ? undefined : nulls === "SORTBY_NULLS_FIRST" ? "first" : "last",
      };
    });
  }

  private buildCte(node: CommonTableExpr): CteNode {
    if (node.search_clause || node.cycle_clause) throw new UserError("SEARCH and CYCLE clauses are not supported.");
    const query = this.buildQuery(getNodeBody(node.ctequery, "SelectStmt"));
    const span = this.tokens.getSpan(this.tokens.getNodeIndex(node), query);
    return { kind: "cte", ...span, name: node.ctename ?? "", columns: getStringNodeValues(node.aliascolnames), query };
  }

  /** Returns the arms of `a UNION b UNION c` as one list, so that a long chain does not count as deep nesting. */
  private flattenCompound(node: SelectStmt): Pick<QueryNode, "arms" | "operators"> {
    const arms: QueryNode["arms"] = [];
    const operators: QueryNode["operators"] = [];
    let current = node;
    for (
      ;
      current.larg && current.rarg && (current === node || !hasQueryLevelClauses(current));
      current = current.larg
    ) {
      assertReadOnly(current);
      const operator = SET_OPERATORS[current.op as keyof typeof SET_OPERATORS];
      operators.push(current.all ? `${operator} all` : operator);
      arms.push(this.buildArm(current.rarg));
    }
    arms.push(current === node ? this.buildSelect(current) : this.buildArm(current));
    return { arms: arms.reverse(), operators: operators.reverse() };
  }

  private buildArm(node: SelectStmt): QueryNode["arms"][number] {
    return node.larg || hasQueryLevelClauses(node) ? this.buildQuery(node) : this.buildSelect(node);
  }

  private buildSelect(node: SelectStmt): SelectNode | ValuesNode {
    assertReadOnly(node);
    const { tokens } = this;
    const getClausesSpan = (keyword: string, firstChild: Span | undefined): Span => {
      if (!firstChild) throw new UserError("The query selects nothing.");
      const firstIndex = tokens.findPrevious(tokens.getFirstIndex(firstChild), keyword);
      return tokens.getSpan(firstIndex, tokens.findNext(firstIndex, ({ word }) => SELECT_TERMINATORS.has(word)) - 1);
    };
    if (node.valuesLists) {
      const rows = node.valuesLists.map((row) => this.buildExpressions([row]));
      return { kind: "values", ...getClausesSpan("values", rows[0]?.[0]), rows };
    }
    const items = (node.targetList ?? []).map((target) => this.buildSelectItem(getNodeBody(target, "ResTarget") ?? {}));
    const distinctOn = this.buildExpressions(node.distinctClause);
    const from = node.fromClause && buildFromClause(node.fromClause, this);
    return {
      kind: "select",
      ...getClausesSpan("select", items[0] ?? from),
      distinct: node.distinctClause !== undefined && distinctOn.length === 0,
      distinctOn,
      items,
      from,
      where: node.whereClause && this.buildExpression(node.whereClause),
      groupBy: this.buildExpressions(node.groupClause),
      distinctGroupingSets: node.groupDistinct,
      having: node.havingClause && this.buildExpression(node.havingClause),
      windows: (node.windowClause ?? []).map((clause) =>
        buildPostgresWindowNode(getNodeBody(clause, "WindowDef") ?? {}, this),
      ),
    };
  }

  private buildSelectItem(node: ResTarget): SelectItemNode {
    const { tokens } = this;
    if (tokens.getNodeIndex(node) < 0) throw new UserError("Write SELECT * FROM in place of TABLE.");
    const expression = this.buildExpression(node.val as Node);
    const valueSpan = tokens.includeParentheses(expression);
    const nextIndex = tokens.getLastIndex(valueSpan) + 1;
    const aliasIndex = node.name === undefined ? undefined : nextIndex + (tokens.getWord(nextIndex) === "as" ? 1 : 0);
    return { kind: "select-item", ...tokens.getSpan(valueSpan, aliasIndex), expression, alias: node.name };
  }

  private buildLimit({ limitCount, limitOffset, limitOption }: SelectStmt, startIndex: number): QueryNode["limit"] {
    if (!limitCount && !limitOffset) return undefined;
    const { tokens } = this;
    const firstIndex = tokens.findNext(startIndex, ({ word }) => LIMIT_KEYWORDS.has(word));
    const span = tokens.getSpan(firstIndex, tokens.findNext(firstIndex, isQueryTerminator) - 1);
    const constant = getNodeBody(limitCount, "A_Const");
    // FETCH FIRST ROW ONLY contains no number, so its implicit count of 1 gets the span of the whole clause.
    const implicitCount: ExpressionNode | undefined =
      constant && tokens.getNodeIndex(constant) < 0
        ? { kind: "literal", ...span, type: "integer", value: 1 }
        : undefined;
    return {
      kind: "limit",
      ...span,
      count: implicitCount ?? (limitCount && !constant?.isnull ? this.buildExpression(limitCount) : undefined),
      offset: limitOffset && this.buildExpression(limitOffset),
      withTies: limitOption === "LIMIT_OPTION_WITH_TIES",
    };
  }
}

function isQueryTerminator({ word }: PostgresToken): boolean {
  return word === ")" || word === ";";
}

function hasQueryLevelClauses(node: SelectStmt): boolean {
  return Boolean(node.withClause || node.sortClause || node.limitCount || node.limitOffset);
}

function assertReadOnly(node: SelectStmt): void {
  if (node.intoClause) throw new UserError("SELECT INTO is not allowed, because it makes a table.");
  if (node.lockingClause) throw new UserError("FOR UPDATE and FOR SHARE are not allowed, because they lock rows.");
}
