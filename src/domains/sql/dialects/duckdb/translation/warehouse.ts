import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { CallNode, ExpressionNode, JsonAccessNode, SubscriptNode, TableFunctionNode } from "../../../ast/nodes.js";
import type { DataType } from "../engine/data-types.js";
import type { Relation } from "./scope.js";
import type { Value } from "./values.js";

/** The semantics of a dialect that is translated to DuckDB. A method refuses what it does not know by `throwUnsupported`. */
export interface Warehouse {
  /** The admitted functions, by their names in lower case. */
  functions: ReadonlyMap<string, FunctionTranslator>;
  /** See `QueryExecutor.randomExpression`. */
  randomExpression: string;
  /** The type of integer literals. */
  integerType: DataType;
  /** Whether a backslash in a LIKE pattern escapes the next character by default. */
  hasLikeEscape: boolean;
  /** Whether a select item can be named by its alias in later items and in WHERE. */
  hasLateralAliases: boolean;
  /** Returns undefined for an unknown name. */
  parseScalarType(text: string): DataType | undefined;
  /** Returns the type of a literal with a fraction or an exponent. */
  getRealLiteralType(text: string): DataType;
  /** Returns the type of `a * b` or `a / b`, where neither is a float. */
  getProductType(operator: "*" | "/", a: DataType, b: DataType): DataType;
  /** Returns the type of the average of exact numbers in a window, if it is not that of their quotient. */
  getWindowAverageType?(type: DataType): DataType;
  /** CAST between different families. Returns undefined if it is not supported. */
  castValue(value: Value, type: DataType, isTry: boolean): Value | undefined;
  /** An implicit conversion that is not a widening. Returns undefined if the dialect has none. */
  convertImplicitly(value: Value, type: DataType): Value | undefined;
  extractDatePart(field: string, value: Value): Value;
  /** Adds or subtracts anything but a number of days. Returns undefined if that is not supported. */
  translateDateOperator(operator: "+" | "-", date: Value, operand: Value): Value | undefined;
  createArray(elements: Value[]): Value;
  translateAccess(node: SubscriptNode | JsonAccessNode, translate: (node: ExpressionNode) => Value): Value;
  /** Returns the name of an output column that has no alias. `index` counts such columns. */
  nameOutput(text: string, index: number): string;
  /** `alias` is the name that the result's `sql` must give the relation. */
  translateTableFunction(node: TableFunctionNode, alias: string, translate: (node: ExpressionNode) => Value): Relation;
  /** Throws a `UserError` for syntax that the shared parser accepts and the dialect lacks. */
  assertValidSyntax(analysis: QueryAnalysis): void;
}

export interface Call {
  node: CallNode;
  /** The positional arguments. */
  values: Value[];
  /** The keys of ORDER BY or WITHIN GROUP. */
  sortKeys: Value[];
  warehouse: Warehouse;
  /**
   * Formats a call of DuckDB's aggregate or window function `name`, with the modifiers and the window of `node`. A
   * function that does not use it is refused if it has any.
   */
  formatAggregate(name: string, operands: string[], options?: AggregateOptions): string;
}

export interface AggregateOptions {
  /** Whether the function needs OVER. */
  isWindowOnly?: boolean;
  /** Whether it takes IGNORE NULLS and RESPECT NULLS. IGNORE NULLS is passed to DuckDB unless `filter` is set. */
  takesNullTreatment?: boolean;
  /** Whether the operands include the sort keys, so that DuckDB's call has no ORDER BY. */
  omitsOrder?: boolean;
  refusesDistinct?: boolean;
  /** Whether it takes ORDER BY or WITHIN GROUP. */
  takesOrder?: boolean;
  filter?: string;
  defaultFrame?: string;
}

export type FunctionTranslator = (call: Call) => Value;
