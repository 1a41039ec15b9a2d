import type { FunctionMeaning } from "../ast/functions.js";
import type { ComparisonOperator, Operator, Span } from "../ast/nodes.js";

/** A column of a base table, with both names spelled as in the schema. */
export interface BaseColumn {
  table: string;
  column: string;
}

/** A function or operator that is applied to one column's value. */
export interface Transform {
  /** The same in every dialect, except for a function without a `FunctionMeaning`. */
  name:
    | FunctionMeaning
    | Operator
    | ("cast" | "extract" | "collate" | "subscript" | "slice" | "field-access")
    | `function(${string})`;
  /** Its constant arguments: a `DatePart` for `extract`, and the type's name for `cast`. */
  constants: (string | number)[];
  isAggregate?: boolean;
}

/** A base column and the functions applied to its value. */
export interface ColumnOrigin {
  column: BaseColumn;
  /** Innermost first: `strftime('%Y', day)` gives `{ name: "extract", constants: ["year"] }`. */
  transforms: Transform[];
}

/** A comparison of a column with a constant. */
export interface ColumnPredicate extends ColumnOrigin {
  /** The column is on the left. IN gives `=`, and BETWEEN gives `>=` and `<=`. */
  operator: ComparisonOperator | "like" | "glob";
  value: string | number;
}

/** A row count in a comparison, OFFSET or LIMIT. Only an example with at least `minRowCount` rows can test it. */
export interface RowCountThreshold {
  /** As written, such as `count(*) > 200` or `LIMIT 50`. */
  text: string;
  /** The minimum number of rows at which the threshold affects the output. */
  minRowCount: number;
  /** For a bound on a proportion of rows: the rate expression as written, and the comparison, such as `> 0.02`. */
  rate?: { text: string; bound: string };
  /** The literal that sets the threshold, if there is exactly one and it is in the query's own text, not in a view. */
  literal?: Span & { value: number };
}

/** How a query uses the base tables, resolved through aliases, subqueries, CTEs and views. */
export interface QueryFacts {
  tables: string[];
  columns: BaseColumn[];
  predicates: ColumnPredicate[];
  /** Every number, string and EXTRACT field, whether or not a predicate associates it with a column. */
  constants: (string | number)[];
  /** Columns matched by `=`, IN, USING, NATURAL, or by their position in a compound. */
  joins: [BaseColumn, BaseColumn][];
  /** Columns compared in any other way, such as `shipped > due` or `price > (SELECT avg(price) ...)`. */
  comparedColumns: [BaseColumn, BaseColumn][];
  /** Used by GROUP BY, PARTITION BY, DISTINCT or a compound, so duplicate values affect the output. */
  groupedColumns: BaseColumn[];
  /** Used by PARTITION BY. */
  partitionColumns: BaseColumn[];
  /** Used by ORDER BY, `min` or `max`, so ties affect the output. */
  sortedColumns: BaseColumn[];
  /** Used by any aggregate except `count`, `min` and `max`. */
  aggregatedColumns: BaseColumn[];
  /** Tested with IS NULL or `coalesce`, counted, or on either side of NOT IN, so NULLs affect the output. */
  nullSensitiveColumns: BaseColumn[];
  /** Tested with IS NULL specifically, which few random rows would satisfy. */
  nullRequiredColumns: BaseColumn[];
  /** Rounded per row, before any aggregation. */
  roundedColumns: BaseColumn[];
  /** Whether the outermost query has an ORDER BY. */
  ordered: boolean;
  /**
   * Whether the order of stored rows may affect the output in a way that the tie-break queries do not expose, as with a
   * bare column or `group_concat`.
   */
  orderSensitive: boolean;
  /** The operators that it uses, and the meanings of the functions that it calls. */
  operations: (Operator | FunctionMeaning)[];
  usesToday: boolean;
  /** Whether it has a recursive CTE. */
  usesRecursion: boolean;
  thresholds: RowCountThreshold[];
}
