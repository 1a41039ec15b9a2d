import type * as Syntax from "sqlite3-parser";
import { UserError } from "../../../../../errors.js";
import { createCallNode } from "../../../ast/node-factories.js";
import type { FromNode, JoinNode, Span } from "../../../ast/nodes.js";
import type { SqliteBuildContext } from "./build-context.js";
import { getSpan } from "./tokenizer.js";

const JOIN_FLAGS = { cross: 2, natural: 4, left: 8, right: 16 } as const;
/** Other table functions, such as `pragma_database_list`, expose information about the file rather than its rows. */
const ALLOWED_TABLE_FUNCTIONS = new Set(["json_each", "json_tree", "jsonb_each", "jsonb_tree", "generate_series"]);

/** A node, and its span with any enclosing parentheses. */
interface JoinOperand {
  node: FromNode;
  outerSpan: Span;
}

/** SQLite joins from left to right, and gives a comma the same precedence as JOIN. */
export function buildFromClause(from: Syntax.FromClause, builder: SqliteBuildContext): FromNode {
  return buildJoins(from, from.joins?.length ?? 0, builder).node;
}

/** Builds the tree of the first `joinCount` joins. */
function buildJoins(from: Syntax.FromClause, joinCount: number, builder: SqliteBuildContext): JoinOperand {
  const joined = from.joins?.[joinCount - 1];
  if (!joined) return buildJoinOperand(from.select as Syntax.SelectTable, builder);
  const { operator, table, constraint } = joined;
  const left = builder.runNested(() => buildJoins(from, joinCount - 1, builder));
  const right = buildJoinOperand(table, builder);
  const flags = operator.type === "CommaJoinOperator" ? undefined : (operator.joinType ?? 0);
  const node: JoinNode = {
    kind: "join",
    start: left.outerSpan.start,
    end: (constraint ? getSpan(constraint) : right.outerSpan).end,
    type: flags === undefined ? "comma" : getJoinType(flags),
    left: left.node,
    right: right.node,
    natural: ((flags ?? 0) & JOIN_FLAGS.natural) !== 0,
    on: constraint?.type === "OnJoinConstraint" ? builder.buildExpression(constraint.expr) : undefined,
    using: constraint?.type === "UsingJoinConstraint" ? constraint.columns.map((name) => name.text) : [],
  };
  return { node, outerSpan: node };
}

function buildJoinOperand(table: Syntax.SelectTable, builder: SqliteBuildContext): JoinOperand {
  const alias = table.alias?.name.text;
  const includeAlias = ({ start, end }: Span): Span => ({ start, end: table.alias ? getSpan(table.alias).end : end });
  let node: FromNode;
  switch (table.type) {
    case "SubSelectTable": {
      const inner = builder.runNested(() => buildJoins(table.from, table.from.joins?.length ?? 0, builder));
      const outerSpan = includeAlias(builder.tokens.includeParentheses(inner.outerSpan, 1));
      return { node: alias === undefined ? inner.node : { ...inner.node, ...outerSpan, alias }, outerSpan };
    }
    case "SelectSelectTable": {
      const query = builder.buildQuery(table.select);
      const span = includeAlias(builder.tokens.includeParentheses(query, 1));
      node = { kind: "derived-table", ...span, query, lateral: false, alias };
      break;
    }
    case "TableSelectTable": {
      const { start, end } = includeAlias(getSpan(table.tblName));
      const { objName, dbName } = table.tblName;
      node = {
        kind: "table",
        start,
        end: table.indexed ? getSpan(table.indexed).end : end,
        schema: dbName?.text,
        name: objName.text,
        alias,
      };
      break;
    }
    case "TableCallSelectTable": {
      const name = table.tblName.objName.text.toLowerCase();
      if (!ALLOWED_TABLE_FUNCTIONS.has(name)) throw new UserError(`The table function ${name} is not allowed.`);
      const nameSpan = getSpan(table.tblName);
      const span = builder.tokens.getSpan(nameSpan, builder.tokens.getLastIndex(nameSpan) + 1);
      const call = createCallNode(name, builder.buildExpressions(table.args), span);
      node = { kind: "table-function", ...includeAlias(span), call, alias };
    }
  }
  return { node, outerSpan: node };
}

function getJoinType(flags: number): JoinNode["type"] {
  if (flags & JOIN_FLAGS.left) return flags & JOIN_FLAGS.right ? "full" : "left";
  if (flags & JOIN_FLAGS.right) return "right";
  return flags & JOIN_FLAGS.cross ? "cross" : "inner";
}
