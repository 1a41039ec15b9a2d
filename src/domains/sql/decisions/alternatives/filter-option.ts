import type { SqlSyntax } from "../../ast/syntax.js";
import type { ColumnDefinition, TableDefinition } from "../../catalog/definition.js";
import type { RequestWords } from "./request-words.js";

/** An alternative with odds above 0.05 keeps its parent from being verified until a card has asked about it. */
export const FILTER_ODDS = {
  named: 0.6,
  likely: 0.4,
  plausible: 0.15,
  unknownFlags: 0.1,
  rare: 0.07,
  recordType: 0.06,
  unnamed: 0.04,
  possible: 0.025,
  remote: 0.01,
};

/** Another filter on one column. `value` is as in `Decision`. */
export interface FilterOption {
  value: string | null;
  kind: string;
  odds: number;
}

export interface ColumnContext {
  syntax: SqlSyntax;
  table: TableDefinition;
  column: ColumnDefinition;
  /** The column in portable SQL. */
  reference: string;
  request: RequestWords;
  /** True if the query reads `table`, and no table that references it. */
  isSubject: boolean;
}
