import type * as Syntax from "sqlite3-parser";
import type {
  ExpressionNode,
  QueryNode,
  SelectItemNode,
  SelectNode,
  SortKeyNode,
  ValuesNode,
} from "../../../ast/nodes.js";
import { DepthLimiter } from "../../../ast/syntax.js";
import type { TokenList } from "../../../ast/token-list.js";
import { buildSqliteWindowNode } from "./ast-calls.js";
import { buildExpressionNode } from "./ast-expressions.js";
import { buildFromClause } from "./ast-relations.js";
import { createTokenList, getSpan } from "./tokenizer.js";

const SET_OPERATORS = { Union: "union", UnionAll: "union all", Except: "except", Intersect: "intersect" } as const;

/**
 * Converts sqlite3-parser's parse tree to the dialect-neutral AST.
 * The parser starts the span of most list elements at the start of the list, so those spans are computed from the
 * element's children.
 */
export class SqliteAstBuilder extends DepthLimiter {
  private cachedTokens?: TokenList;

  constructor(readonly sql: string) {
    super();
  }

  /** Created on first use, because the parser's spans are enough for most queries. */
  get tokens(): TokenList {
    this.cachedTokens ??= createTokenList(this.sql);
    return this.cachedTokens;
  }

  buildQuery(node: Syntax.Select): QueryNode {
    const compounds = node.compounds ?? [];
    const { start, end } = getSpan(node);
    return this.runNested(() => ({
      kind: "query",
      start,
      end,
      ctes: (node.with?.ctes ?? []).map((cte) => ({
        kind: "cte",
        ...getSpan(cte),
        name: cte.tblName.text,
        columns: (cte.columns ?? []).map((column) => column.colName.text),
        query: this.buildQuery(cte.select),
      })),
      // SQLite does not require the keyword RECURSIVE.
      recursive: node.with !== undefined,
      arms: [node, ...compounds].map((arm) => this.buildArm(arm.select)),
      operators: compounds.map((compound) => SET_OPERATORS[compound.operator]),
      orderBy: this.buildSortKeys(node.orderBy),
      limit: node.limit && {
        kind: "limit",
        ...getSpan(node.limit),
        count: this.buildExpression(node.limit.expr),
        offset: node.limit.offset && this.buildExpression(node.limit.offset),
      },
    }));
  }

  buildExpression(node: Syntax.Expr): ExpressionNode {
    return this.runNested(() => buildExpressionNode(node, this));
  }

  buildExpressions(nodes: readonly Syntax.Expr[] = []): ExpressionNode[] {
    return nodes.map((node) => this.buildExpression(node));
  }

  buildSortKeys(nodes: readonly Syntax.SortedColumn[] = []): SortKeyNode[] {
    return nodes.map((node) => ({
      kind: "sort-key",
      start: node.expr.span.offset,
      end: getSpan(node).end,
      expression: this.buildExpression(node.expr),
      descending: node.order === "Desc",
      nulls: node.nulls && (node.nulls === "First" ? "first" : "last"),
    }));
  }

  private buildArm(node: Syntax.OneSelect): SelectNode | ValuesNode {
    const { start, end } = getSpan(node);
    if (node.type === "SelectValues")
      return { kind: "values", start, end, rows: node.values.map((row) => this.buildExpressions(row.values)) };
    return {
      kind: "select",
      start,
      end,
      distinct: node.distinctness === "Distinct",
      distinctOn: [],
      items: node.columns.map((column) => this.buildSelectItem(column)),
      from: node.from && buildFromClause(node.from, this),
      where: node.whereClause && this.buildExpression(node.whereClause),
      groupBy: this.buildExpressions(node.groupBy),
      having: node.having && this.buildExpression(node.having),
      windows: (node.windowClause ?? []).map((definition) => ({
        ...buildSqliteWindowNode(definition.window, getSpan(definition), this),
        name: definition.name.text,
      })),
    };
  }

  private buildSelectItem(node: Syntax.ResultColumn): SelectItemNode {
    const { end } = getSpan(node);
    if (node.type === "ExprResultColumn") {
      const expression = this.buildExpression(node.expr);
      return { kind: "select-item", start: node.expr.span.offset, end, expression, alias: node.alias?.name.text };
    }
    const table = node.type === "TableStarResultColumn" ? node.table : undefined;
    const start = table?.span.offset ?? end - 1;
    return { kind: "select-item", start, end, expression: { kind: "star", start, end, qualifier: table?.text } };
  }
}
