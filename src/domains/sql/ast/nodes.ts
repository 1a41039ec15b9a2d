/**
 * The dialect-neutral AST of a query. It holds everything that affects the query's result, so no pass reads the SQL
 * text. Identifiers are unquoted but otherwise as written; `NameResolver` resolves them against the schema.
 */
import type { ColumnSchema } from "../catalog/catalog.js";

/**
 * The text `sql.slice(start, end)`. Parentheses inside a span are balanced; parentheses that only enclose the node are
 * outside it.
 */
export interface Span {
  start: number;
  end: number;
}

export type SqlNode =
  | QueryNode
  | CteNode
  | LimitNode
  | SelectNode
  | ValuesNode
  | SelectItemNode
  | FromNode
  | SortKeyNode
  | WindowNode
  | FrameNode
  | CaseArmNode
  | ExpressionNode;

export type SetOperator = `${"union" | "intersect" | "except"}${"" | " all"}`;

export interface QueryNode extends Span {
  kind: "query";
  ctes: CteNode[];
  /** Whether each CTE may read itself and later CTEs: by WITH RECURSIVE, or because the dialect always allows it. */
  recursive: boolean;
  /**
   * The operands of a compound query, which are combined from left to right; or a single SELECT. An arm is a
   * `QueryNode` if it is itself a compound, or has its own WITH, ORDER BY or LIMIT.
   */
  arms: (SelectNode | ValuesNode | QueryNode)[];
  /** `operators[i]` is between `arms[i]` and `arms[i + 1]`. */
  operators: SetOperator[];
  orderBy: SortKeyNode[];
  limit?: LimitNode;
}

export interface CteNode extends Span {
  kind: "cte";
  name: string;
  /** Empty unless a column list follows the CTE's name. */
  columns: string[];
  query: QueryNode;
}

/** Spans the whole of LIMIT, OFFSET and FETCH, keywords included. */
export interface LimitNode extends Span {
  kind: "limit";
  count?: ExpressionNode;
  offset?: ExpressionNode;
  withTies?: boolean;
}

/** Spans from the SELECT keyword to the end of the last clause before ORDER BY. */
export interface SelectNode extends Span {
  kind: "select";
  /** False for DISTINCT ON. */
  distinct: boolean;
  distinctOn: ExpressionNode[];
  items: SelectItemNode[];
  from?: FromNode;
  where?: ExpressionNode;
  groupBy: ExpressionNode[];
  /** Set by GROUP BY DISTINCT, which removes duplicate grouping sets. */
  distinctGroupingSets?: boolean;
  having?: ExpressionNode;
  /** The definitions of the WINDOW clause. */
  windows: WindowNode[];
  /** A condition on the results of window functions. */
  qualify?: ExpressionNode;
}

export interface ValuesNode extends Span {
  kind: "values";
  rows: ExpressionNode[][];
}

/** One output column. The span includes the alias. */
export interface SelectItemNode extends Span {
  kind: "select-item";
  expression: ExpressionNode;
  alias?: string;
}

export type FromNode = RelationNode | JoinNode;
export type RelationNode = TableNode | DerivedTableNode | TableFunctionNode;

/** The tree's shape gives the precedence of joins, commas included. */
export interface JoinNode extends Span {
  kind: "join";
  type: "comma" | "cross" | "inner" | "left" | "right" | "full";
  left: FromNode;
  right: FromNode;
  natural: boolean;
  on?: ExpressionNode;
  using: string[];
  /** As in `(a JOIN b USING (id)) AS both`. */
  alias?: string;
}

/** The span of a relation includes its alias and modifiers such as LATERAL. */
export interface AliasedRelation extends Span {
  alias?: string;
  /** Column aliases, as in `AS totals (day, amount)`. */
  columns?: string[];
}

/** A table, view or CTE. */
export interface TableNode extends AliasedRelation {
  kind: "table";
  /** The database or project before `schema`. */
  catalog?: string;
  schema?: string;
  name: string;
  /** Set by ONLY, which excludes the tables that inherit from this one. */
  only?: boolean;
}

export interface DerivedTableNode extends AliasedRelation {
  kind: "derived-table";
  query: QueryNode;
  /** Whether `query` may read the preceding relations. */
  lateral: boolean;
}

/** The arguments of a table function may always read the preceding relations. */
export interface TableFunctionNode extends AliasedRelation {
  kind: "table-function";
  call: ExpressionNode;
  withOrdinality?: boolean;
  /** The types of `columns`, as in `AS item (id integer)`. */
  columnTypes?: TypeName[];
}

/** The span includes ASC, DESC and NULLS FIRST or LAST. */
export interface SortKeyNode extends Span {
  kind: "sort-key";
  expression: ExpressionNode;
  descending: boolean;
  nulls?: "first" | "last";
}

/** An OVER clause, keyword included, or one definition in a WINDOW clause. See `NameResolver.getWindow`. */
export interface WindowNode extends Span {
  kind: "window";
  /** Set for a definition. */
  name?: string;
  /** The named window from which this one inherits the parts that it lacks, as in `OVER w` and `OVER (w ROWS ...)`. */
  base?: string;
  partitionBy: ExpressionNode[];
  orderBy: SortKeyNode[];
  frame?: FrameNode;
}

export interface FrameNode extends Span {
  kind: "frame";
  unit: "rows" | "range" | "groups";
  lower: FrameBound;
  /** The current row, unless the frame has BETWEEN. */
  upper: FrameBound;
  exclude?: "current row" | "group" | "ties";
}

/** A preceding or following bound without `offset` is UNBOUNDED. */
export interface FrameBound {
  direction: "preceding" | "current row" | "following";
  offset?: ExpressionNode;
}

/** The type of a value. It is "other" if unknown. */
export type ValueType = Pick<ColumnSchema, "type" | "array">;

/** A type as a query names it, with the `ValueType` that a cast to it produces. */
export interface TypeName extends ValueType {
  /** In lower case, and canonical if the dialect's parser resolves synonyms. */
  name: string;
  /** As in `numeric(6, 2)`. */
  modifiers: (string | number)[];
}

export type ExpressionNode =
  | ColumnNode
  | StarNode
  | LiteralNode
  | SubqueryNode
  | CallNode
  | NamedArgumentNode
  | OperationNode
  | QuantifiedNode
  | CaseNode
  | CastNode
  | IntervalNode
  | ExtractNode
  | AtTimeZoneNode
  | CollateNode
  | SubscriptNode
  | SliceNode
  | FieldAccessNode
  | JsonAccessNode
  | GroupingSetNode;

export interface ColumnNode extends Span {
  kind: "column";
  schema?: string;
  /** The table or alias before the dot. */
  qualifier?: string;
  name: string;
  /** Where each of the dotted names ends. Set if they may turn out to be a column and its fields. */
  partEnds?: number[];
}

export interface StarNode extends Span {
  kind: "star";
  schema?: string;
  qualifier?: string;
  /** As in `* EXCLUDE (id)` and `* EXCEPT (id)`. */
  excluded?: string[];
}

/**
 * A negative number is one literal. `DATE '2024-01-31'` is a cast of a literal. An argument that the syntax implies, as
 * in `substring(name FOR 3)`, has an empty span.
 */
export interface LiteralNode extends Span {
  kind: "literal";
  type: "integer" | "real" | "text" | "boolean" | "blob" | "null";
  /** A number that a double cannot hold is exact decimal text. A blob or bit string is its source text. */
  value: string | number | boolean | null;
}

/** The span includes the parentheses; the span of `query` does not. */
export interface SubqueryNode extends Span {
  kind: "subquery";
  query: QueryNode;
}

/** A function call. The span includes any FILTER or OVER clause. Keywords such as CURRENT_DATE are also calls. */
export interface CallNode extends Span {
  kind: "call";
  schema?: string;
  /** In lower case. */
  name: string;
  distinct: boolean;
  /** Empty for `count(*)`. */
  operands: ExpressionNode[];
  /** Whether the last operand is an array that VARIADIC spreads. */
  variadic?: boolean;
  /** As in `group_concat(name ORDER BY age)`, or in WITHIN GROUP. */
  orderBy: SortKeyNode[];
  /** Whether `orderBy` is that of WITHIN GROUP, so that its keys are the aggregated values. */
  withinGroup?: boolean;
  ignoreNulls?: boolean;
  filter?: ExpressionNode;
  window?: WindowNode;
}

/** `days => 3`. */
export interface NamedArgumentNode extends Span {
  kind: "named-argument";
  name: string;
  operand: ExpressionNode;
}

export type ComparisonOperator = "=" | "<>" | "<" | "<=" | ">" | ">=";
/** The operands are the tested value, the pattern and any ESCAPE character. `ilike` and `iregexp` ignore case. */
export type PatternOperator = "like" | "ilike" | "glob" | "similar to" | "regexp" | "iregexp";
/** The operands are the tested value, then the pattern, the two bounds, or the list or subquery. */
export type NegatableOperator = PatternOperator | "between" | "between symmetric" | "in";
/** On arrays, ranges and JSON documents. */
export type ContainmentOperator = "contains" | "contained by" | "intersects" | "has key" | `has ${"any" | "every"} key`;
export type UnaryOperator =
  "not" | "unary -" | "unary +" | "exists" | "array from query" | `is ${"" | "not "}${"null" | "true" | "false"}`;

export type Operator =
  | ComparisonOperator
  | NegatableOperator
  | `not ${NegatableOperator}`
  | ContainmentOperator
  | UnaryOperator
  | ("+" | "-" | "*" | "/" | "%" | "||")
  // These compare NULL like any other value.
  | ("is" | "is not")
  // These take any number of operands.
  | ("and" | "or" | "row" | "array")
  // An operator that only the dialect defines, by its symbol.
  | `operator(${string})`;

/** The operands are in source order. */
export interface OperationNode extends Span {
  kind: "operation";
  operator: Operator;
  operands: ExpressionNode[];
}

/** `operand > ALL (...)`. `= ANY` and `<> ALL` of a subquery or an array constructor are `in` and `not in` instead. */
export interface QuantifiedNode extends Span {
  kind: "quantified";
  operand: ExpressionNode;
  operator: Operator;
  quantifier: "any" | "all";
  /** A subquery or an array. */
  collection: ExpressionNode;
}

export interface CaseNode extends Span {
  kind: "case";
  /** If set, as in `CASE size WHEN 'S' ...`, each arm's `condition` is a value to compare it with. */
  operand?: ExpressionNode;
  arms: CaseArmNode[];
  defaultResult?: ExpressionNode;
}

export interface CaseArmNode extends Span {
  kind: "case-arm";
  condition: ExpressionNode;
  result: ExpressionNode;
}

export interface CastNode extends Span {
  kind: "cast";
  operand: ExpressionNode;
  type: TypeName;
  /** Set by TRY_CAST and SAFE_CAST, which give NULL instead of an error. */
  isTry?: boolean;
}

/** `INTERVAL '3 days'`, `INTERVAL '3' DAY` or `INTERVAL '1:30' HOUR TO MINUTE`. */
export interface IntervalNode extends Span {
  kind: "interval";
  operand: ExpressionNode;
  /** In lower case: none, one, or the two around TO. */
  units: string[];
  /** The number of decimals of the seconds. */
  precision?: number;
}

export interface ExtractNode extends Span {
  kind: "extract";
  /** In lower case. `SqlFunctions` gives the `DatePart` that it means in the dialect. */
  field: string;
  operand: ExpressionNode;
}

export interface AtTimeZoneNode extends Span {
  kind: "at-time-zone";
  operand: ExpressionNode;
  zone: ExpressionNode;
}

export interface CollateNode extends Span {
  kind: "collate";
  operand: ExpressionNode;
  collation: string;
}

/** `tags[1]` or `document['key']`. */
export interface SubscriptNode extends Span {
  kind: "subscript";
  operand: ExpressionNode;
  index: ExpressionNode;
}

/** `tags[2:3]`. */
export interface SliceNode extends Span {
  kind: "slice";
  operand: ExpressionNode;
  lower?: ExpressionNode;
  upper?: ExpressionNode;
}

/** `(address).city`. Without `field`, it is `(address).*`. */
export interface FieldAccessNode extends Span {
  kind: "field-access";
  operand: ExpressionNode;
  field?: string;
}

/** `document -> 'a'`, `document ->> '$.a[0]'` or `document #> '{a,0}'`. */
export interface JsonAccessNode extends Span {
  kind: "json-access";
  operand: ExpressionNode;
  path: ExpressionNode;
  /** A single key or index, an array of them, or a JSONPath that may be abbreviated to a key or index. */
  pathFormat: "key" | "keys" | "jsonpath";
  /** A document, the element's text, or the element as a SQL value of its own type. */
  result: "json" | "text" | "scalar";
}

/** In GROUP BY. An element with several keys is a `row` operation, and so is the empty set `()`. */
export interface GroupingSetNode extends Span {
  kind: "grouping-set";
  type: "rollup" | "cube" | "sets";
  elements: ExpressionNode[];
}
