import type { ColumnType } from "../catalog/catalog.js";
import type { CallNode, CastNode, ExpressionNode, ExtractNode } from "./nodes.js";
import { collectExpressions, getConstantValue } from "./traversal.js";

/** What a function computes, whatever its dialect calls it. Shared code tests this instead of the function's name. */
export type FunctionMeaning =
  | ("count" | "sum" | "avg" | "min" | "max" | "percentile" | "string-aggregate")
  // `row-offset` is `lag` or `lead`.
  | ("rank" | "ntile" | "row-offset")
  | ("coalesce" | "nullif" | "round")
  // `text-search` finds, replaces or splits at its second argument. `prefix` takes a length.
  | ("change-case" | "trim" | "concat" | "length" | "substring" | "prefix" | "text-search")
  | ("array-length" | "json-scalar" | "json-document")
  | ("to-date" | "to-timestamp" | "date-truncate" | "date-difference" | "at-time-zone");

/** A part of a date or timestamp. `day-of-week` is 0 on Sunday, and `iso-day-of-week` is 7. */
export type DatePart =
  | ("year" | "iso-year" | "quarter" | "month" | "iso-week" | "day" | "hour" | "minute" | "second" | "epoch")
  | ("day-of-year" | "day-of-week" | "iso-day-of-week")
  // As ISO 8601 text, such as 2024-01, 01-31 and 2024-01-31.
  | ("year-month" | "month-day" | "year-month-day");

export interface FunctionSemantics {
  /** Absent for a scalar or table function. An aggregate may also be called with OVER. */
  kind?: "aggregate" | "window";
  meaning?: FunctionMeaning;
  /** The result's type: fixed, that of the first argument, or common to all arguments. Absent if unknown. */
  returns?: ColumnType | "first-argument" | "common";
  /** The part of its date argument that the call returns. */
  datePart?: DatePart;
  /** Whether the result depends on the order of its input rows, including rows that tie in ORDER BY. */
  orderSensitive?: boolean;
  /** Whether the result can change between runs on the same rows at the same time. */
  nondeterministic?: boolean;
  readsClock?: boolean;
  /** The output columns of a table function. Without them it has one, which is named like the relation. */
  columns?: string[];
  /** Set for a table function that has a row for each element of its first argument: the index of that column. */
  elementColumn?: number;
  /** Set if that argument may be an object: the index of the column with each member's key. */
  keyColumn?: number;
  /** An expression on the same operands, in standard syntax, that the solver uses instead. It may be approximate. */
  approximation?: ExpressionNode;
  /** Set if the call reads a date from the text `approximation`, which has this format in the tokens of `formatDate`. */
  textFormat?: string;
  /** Set if the call reads a UTC time in another time zone. Without a `meaning` or a `datePart`, it returns that local time. */
  localTime?: ZoneConversion;
}

export interface ZoneConversion {
  operand: ExpressionNode;
  zone: ExpressionNode;
}

/** Keyed by function names in lower case, separated by whitespace. A value is a function if the arguments matter. */
export type FunctionTable = Record<string, FunctionSemantics | ((call: CallNode) => FunctionSemantics)>;

/** The semantics of syntax that is not a call. */
interface SyntaxSemantics {
  describeExtract?(node: ExtractNode): FunctionSemantics;
  describeCast?(node: CastNode): FunctionSemantics;
}

/** Returns the `localTime` of a call. It has none without a zone, or if `sourceZone` is given and is not UTC. */
export function describeLocalTime(
  operand: ExpressionNode | undefined,
  zone: ExpressionNode | undefined,
  sourceZone?: ExpressionNode,
): FunctionSemantics {
  const isFromUtc = !sourceZone || ["UTC", "+00:00"].includes(`${getConstantValue(sourceZone)}`);
  return operand && zone && isFromUtc ? { localTime: { operand, zone } } : {};
}

/** The functions that mean the same in every dialect. */
const STANDARD_FUNCTIONS: FunctionTable = {
  count: { kind: "aggregate", meaning: "count", returns: "integer" },
  sum: { kind: "aggregate", meaning: "sum", returns: "first-argument" },
  avg: { kind: "aggregate", meaning: "avg", returns: "real" },
  min: { kind: "aggregate", meaning: "min", returns: "first-argument" },
  max: { kind: "aggregate", meaning: "max", returns: "first-argument" },
  row_number: { kind: "window", meaning: "rank", returns: "integer", orderSensitive: true },
  "rank dense_rank": { kind: "window", meaning: "rank", returns: "integer" },
  "percent_rank cume_dist": { kind: "window", returns: "real" },
  ntile: { kind: "window", meaning: "ntile", returns: "integer", orderSensitive: true },
  "lag lead": { kind: "window", meaning: "row-offset", returns: "first-argument", orderSensitive: true },
  "first_value last_value nth_value": { kind: "window", returns: "first-argument", orderSensitive: true },
  coalesce: { meaning: "coalesce", returns: "common" },
  nullif: { meaning: "nullif", returns: "first-argument" },
  abs: { returns: "first-argument" },
  "sqrt exp ln log log10 power": { returns: "real" },
  "lower upper": { meaning: "change-case", returns: "text" },
  "trim ltrim rtrim": { meaning: "trim", returns: "text" },
  concat: { meaning: "concat", returns: "text" },
  length: { meaning: "length", returns: "integer" },
  "substr substring": { meaning: "substring", returns: "text" },
  replace: { meaning: "text-search", returns: "text" },
  current_date: { returns: "date", readsClock: true },
  current_time: { returns: "time", readsClock: true },
  current_timestamp: { returns: "timestamp", readsClock: true },
};

/** The semantics of one dialect's built-in functions: the standard ones, extended and overridden by `table`. */
export class SqlFunctions {
  private readonly entries: Map<string, FunctionTable[string]>;

  constructor(
    table: FunctionTable,
    private readonly syntaxSemantics: SyntaxSemantics = {},
  ) {
    this.entries = new Map(
      [STANDARD_FUNCTIONS, table]
        .flatMap((functions) => Object.entries(functions))
        .flatMap(([names, entry]) => names.split(/\s+/).map((name) => [name, entry] as const)),
    );
  }

  /** Returns an empty object if nothing is known about `node`. */
  getSemantics(node: ExpressionNode | undefined): FunctionSemantics {
    if (node?.kind === "extract") return this.syntaxSemantics.describeExtract?.(node) ?? {};
    if (node?.kind === "cast") return this.syntaxSemantics.describeCast?.(node) ?? {};
    if (node?.kind !== "call") return {};
    const entry = this.entries.get(node.name) ?? {};
    const semantics = typeof entry === "function" ? entry(node) : entry;
    // This syntax also identifies a user-defined aggregate, and `rank(1) WITHIN GROUP (...)`.
    const hasAggregateSyntax = node.distinct || node.filter || node.orderBy.length > 0;
    return hasAggregateSyntax ? { ...semantics, kind: "aggregate" } : semantics;
  }

  hasMeaning(node: ExpressionNode | undefined, ...meanings: FunctionMeaning[]): boolean {
    const { meaning } = this.getSemantics(node);
    return meaning !== undefined && meanings.includes(meaning);
  }

  /** Returns the parts of `node` if it only converts a timestamp to a time zone, by AT TIME ZONE or by a function. */
  getZoneConversion(node: ExpressionNode): ZoneConversion | undefined {
    if (node.kind === "at-time-zone") return node;
    const { localTime, meaning, datePart } = this.getSemantics(node);
    return meaning || datePart ? undefined : localTime;
  }

  /** Whether `node` is a call that aggregates a group, as opposed to a window. */
  isAggregate(node: ExpressionNode): boolean {
    return node.kind === "call" && !node.window && this.getSemantics(node).kind === "aggregate";
  }

  hasAggregate(node: ExpressionNode): boolean {
    return collectExpressions([node]).some((expression) => this.isAggregate(expression));
  }
}
