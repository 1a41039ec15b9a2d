import type { ExpressionNode } from "../../ast/nodes.js";
import type { ApplicationTerm, RowVariable, Term } from "../../solver/terms.js";

/**
 * What one row of a query's output is made from, with CTEs, subqueries and views inlined. Every group is taken to have
 * one member apart from `SiblingRows`, so `sum(amount) > 100` becomes `amount > 100`. What the solver cannot compute is
 * omitted.
 */
export interface QueryModel {
  /** One for each time that a table is read. */
  rows: RowVariable[];
  /** Each is a set of `rows` that must not exist, as in NOT EXISTS, NOT IN and EXCEPT. */
  antiJoins: RowVariable[][];
  /** The conjuncts of ON, WHERE and HAVING. */
  filters: Term[];
  /** Conditions that select a value rather than a row, as in CASE and FILTER. */
  branches: Term[];
  /** Of GROUP BY and DISTINCT. */
  groupKeys: Term[];
  partitionKeys: Term[];
  /** Of ORDER BY, `min` and `max`. */
  sortKeys: { term: Term; descending: boolean }[];
  /** The output columns, and the arguments of aggregates. */
  values: Term[];
  /** The offsets of RANGE frames, in days for a date. */
  frameOffsets: number[];
  /** The conversions of a text column to a number or a date, in a dialect where they can fail. */
  conversions: ApplicationTerm[];
  /** The scalar calls and the operations for which the solver has no term. */
  unmodeledNodes: ExpressionNode[];
}
