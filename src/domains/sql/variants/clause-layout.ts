import { getSortKeys, type SelectScope } from "../analysis/scope.js";
import type { Span } from "../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import type { TokenList } from "../ast/token-list.js";

/** The text of a SELECT, split into clauses. An empty list means that the clause is absent. */
export interface SelectClauses {
  items: string[];
  /** One entry per relation, including its join keywords and ON condition. */
  from: string[];
  where: string[];
  groupBy: string[];
  having: string[];
  windows: string[];
  qualify: string[];
  orderBy: string[];
  limit: string[];
}

/** The clauses to rewrite. `distinct` also replaces DISTINCT ON. */
export type ClauseChanges = Partial<SelectClauses> & { distinct?: boolean };

type ClauseName = keyof SelectClauses;

const CLAUSE_SYNTAX: Record<ClauseName, { keyword: string; separator: string }> = {
  items: { keyword: "", separator: ", " },
  from: { keyword: "FROM ", separator: " " },
  where: { keyword: "WHERE ", separator: " AND " },
  groupBy: { keyword: "GROUP BY ", separator: ", " },
  having: { keyword: "HAVING ", separator: " AND " },
  windows: { keyword: "WINDOW ", separator: ", " },
  qualify: { keyword: "QUALIFY ", separator: " AND " },
  orderBy: { keyword: "ORDER BY ", separator: ", " },
  limit: { keyword: "", separator: " " },
};
const CLAUSE_ORDER = Object.keys(CLAUSE_SYNTAX) as ClauseName[];

/**
 * The span of each clause of a SELECT. The spans are contiguous, and each starts with the whitespace before its
 * keyword.
 */
export class ClauseLayout {
  readonly spans = {} as Record<ClauseName, Span>;
  /** The SELECT, with its ORDER BY and LIMIT unless it is an arm of a compound. */
  readonly selectSpan: Span;
  private readonly keywordSpan: Span;

  constructor(
    private readonly tokens: TokenList,
    scope: SelectScope,
  ) {
    const { select, query } = scope;
    const [orderBy, limit] = [getSortKeys(scope), query.arms.length === 1 ? query.limit : undefined];
    const findStart = (firstNode: Span | undefined, keyword?: string): number | undefined => {
      if (!firstNode) return undefined;
      const index = tokens.getFirstIndex(firstNode);
      return tokens.getToken((keyword ? tokens.findPrevious(index, keyword) : index) - 1).end;
    };
    const starts: Record<ClauseName, number | undefined> = {
      items: findStart(select.items[0]),
      from: findStart(select.from, "from"),
      where: findStart(select.where, "where"),
      groupBy: findStart(select.groupBy[0], "group"),
      having: findStart(select.having, "having"),
      windows: findStart(select.windows[0], "window"),
      qualify: findStart(select.qualify, "qualify"),
      orderBy: findStart(orderBy[0], "order"),
      limit: findStart(limit),
    };
    this.selectSpan = { start: select.start, end: (limit ?? orderBy.at(-1) ?? select).end };
    let { end } = this.selectSpan;
    // Dialects differ in whether QUALIFY precedes WINDOW.
    const windowsIndex = CLAUSE_ORDER.indexOf("windows");
    const isQualifyFirst = (starts.qualify ?? end) < (starts.windows ?? 0);
    const order = isQualifyFirst ? CLAUSE_ORDER.toSpliced(windowsIndex, 2, "qualify", "windows") : CLAUSE_ORDER;
    for (const clause of order.toReversed()) {
      const start = starts[clause] ?? end;
      this.spans[clause] = { start, end };
      end = start;
    }
    this.keywordSpan = { start: select.start, end };
  }

  /** Returns edits that rewrite the clauses in `changes` and preserve the formatting of the rest. */
  buildEdits(changes: ClauseChanges): TextEdit[] {
    const edits =
      changes.distinct === undefined
        ? []
        : [createReplacementEdit(this.keywordSpan, changes.distinct ? "SELECT DISTINCT" : "SELECT")];
    for (const clause of CLAUSE_ORDER) {
      const [parts, span] = [changes[clause], this.spans[clause]];
      if (!parts) continue;
      const { keyword, separator } = CLAUSE_SYNTAX[clause];
      const whitespace = getWhitespaceAfter(this.tokens, (span.start === span.end ? this.spans.from : span).start);
      edits.push(createReplacementEdit(span, parts.length > 0 ? whitespace + keyword + parts.join(separator) : ""));
    }
    return edits;
  }
}

/** Replaces the operator or keywords between `left` and `right`, and keeps the line breaks around them. */
export function replaceOperator(tokens: TokenList, left: Span, right: Span, operator: string): TextEdit {
  const [outerLeft, outerRight] = [tokens.includeParentheses(left), tokens.includeParentheses(right)];
  const operatorEnd = tokens.getToken(tokens.getFirstIndex(outerRight) - 1).end;
  return createReplacementEdit(
    { start: outerLeft.end, end: outerRight.start },
    getWhitespaceAfter(tokens, outerLeft.end) + operator + getWhitespaceAfter(tokens, operatorEnd),
  );
}

/** Returns the whitespace at `position`, or a space if there is none. */
export function getWhitespaceAfter({ sql }: TokenList, position: number): string {
  return sql.slice(position, sql.length - sql.slice(position).trimStart().length) || " ";
}
