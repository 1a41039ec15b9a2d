import { isDeepStrictEqual } from "node:util";
import pluralize from "pluralize";
import {
  columnNameToDisplayWords,
  formatDisplayDate,
  isEventPhrase,
  stripMinorCurrencyUnit,
} from "../../display-names.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField } from "../analysis/scope.js";
import type { CallNode, ExpressionNode, LiteralNode, OperationNode, QueryNode } from "../ast/nodes.js";
import { asOperationNode, getChildExpressions, getConjuncts, getConstantValue } from "../ast/traversal.js";
import { isDeclaredUnique } from "../catalog/definition.js";
import { isKeyColumnName } from "../profiling/name-heuristics.js";
import {
  formatCompletePhrase,
  formatPhrase,
  getPluralRowNoun,
  getSingularRowNoun,
  joinCompletePhrases,
} from "./phrases.js";
import { describeRelativePeriod } from "./relative-periods.js";
import { findBaseColumn, findRowSourceTable, findSelectScope, resolveDefiningExpression } from "./row-sources.js";

/** These column names say nothing without their table's. */
const GENERIC_COLUMN_WORDS = /^(?:ID|name|title)$/;
/** Factors that convert cents, make a percentage or force real division. */
const SCALE_FACTORS = [1, 100];
/** Limits the size of a phrase, which could otherwise double with each CTE. */
const MAX_DEPTH = 8;
const DATE_LITERAL = /^(?<date>\d{4}-(?:0[1-9]|1[0-2])(?:-\d\d)?)(?:[ T]00:00(?::00)?)?$/;
const MEMBER_PATH = /^(?:\$\.)?(\p{L}[\p{L}\d_. ]*)$/u;
const LIKE_PATTERN = /^(?<prefix>%?)(?<text>[^%_\\]+)(?<suffix>%?)$/;

/** Puts expressions into words. Each method returns undefined for an expression that it cannot describe in full. */
export class ExpressionDescriber {
  readonly #valuePhrases = new Map<ExpressionNode | RelationField, string | undefined>();
  #depth = 0;

  constructor(private readonly analysis: QueryAnalysis) {}

  /** Returns a noun phrase, such as "total amount". Rounding, casts, time zones and NULL defaults are omitted. */
  describeValue(reference: ExpressionNode | RelationField | undefined): string | undefined {
    if (!reference || this.#depth >= MAX_DEPTH) return undefined;
    return this.#valuePhrases.getOrInsertComputed(reference, () => {
      const value = resolveDefiningExpression(this.analysis, reference);
      if (!("kind" in value))
        return value.baseColumn ? this.#describeBaseColumn(value.baseColumn) : columnNameToDisplayWords(value.name);
      this.#depth++;
      const phrase = this.#describeExpression(value);
      this.#depth--;
      return phrase;
    });
  }

  describeValues(nodes: ExpressionNode[], conjunction?: "and" | "or"): string | undefined {
    return joinCompletePhrases(
      nodes.map((node) => this.describeValue(node)),
      conjunction,
    );
  }

  /** Returns a clause, such as "price is over 100". */
  describeCondition(node: ExpressionNode): string | undefined {
    if (node.kind !== "operation")
      return formatCompletePhrase("comparison", "is true", { left: this.describeValue(node) });
    const { operator, operands } = node;
    const [subject, ...others] = operands as [ExpressionNode, ...ExpressionNode[]];
    if (operator === "and" || operator === "or") {
      // Without parentheses, words cannot show how AND and OR nest.
      if (operands.some((operand) => asOperationNode(operand, operator === "and" ? "or" : "and"))) return undefined;
      return joinCompletePhrases(
        operands.map((operand) => this.describeCondition(operand)),
        operator,
      );
    }
    if (operator === "not" && subject.kind === "operation")
      return formatCompletePhrase("comparison", "not", { condition: this.describeCondition(subject) });
    const left = this.describeValue(subject);
    const [right, upper] = others.map((operand) => this.#describeComparand(subject, operand));
    switch (operator) {
      case "not":
        return formatCompletePhrase("comparison", "is false", { left });
      case "is null":
      case "is not null":
      case "is true":
      case "is false":
        return formatCompletePhrase("comparison", operator, { left });
      case "=": {
        // "Price is highest price" reads "price is the highest".
        const extreme = left && right?.replace(` ${left}`, "");
        return others[0]?.kind === "subquery" && extreme !== right
          ? formatCompletePhrase("comparison", "extreme", { left, extreme })
          : formatCompletePhrase("comparison", operator, { left, right });
      }
      case "<>":
        return formatCompletePhrase("comparison", operator, { left, right });
      case "<":
      case "<=":
      case ">":
      case ">=": {
        const dateSection = isEventPhrase(left ?? "") ? "eventComparison" : "dateComparison";
        return formatCompletePhrase(this.isDate(subject) ? dateSection : "comparison", operator, { left, right });
      }
      case "between":
      case "not between":
        return formatCompletePhrase("comparison", operator, { left, right, upper });
      case "in":
      case "not in":
        if (others[0]?.kind === "subquery") return undefined;
        return formatCompletePhrase("comparison", operator === "in" ? "=" : "<>", {
          left,
          right: this.describeValues(others, "or"),
        });
      case "like":
      case "ilike":
        return describePatternMatch(left, getConstantValue(others[0]));
      default:
        return undefined;
    }
  }

  isDate(node: ExpressionNode): boolean {
    const column = findBaseColumn(this.analysis, node);
    if (column) return this.analysis.schema.getColumnDefinition(column).holds === "date";
    return ["date", "timestamp"].includes(this.analysis.types.get(node).type);
  }

  /** A number that is compared with a column of cents keeps that unit, which the column's phrase omits. */
  #describeComparand(subject: ExpressionNode, operand: ExpressionNode): string | undefined {
    const [origin] = this.analysis.lineage.get(subject).origins;
    const words = origin?.transforms.every(({ name }) => name !== "/")
      ? columnNameToDisplayWords(origin.column.column)
      : "";
    const value = getConstantValue(operand);
    const period = origin?.transforms.findLast(({ name }) => name === "date-truncate")?.constants[0];
    const relativePeriod = period && describeRelativePeriod(this.analysis, operand);
    if (relativePeriod) return relativePeriod;
    // The month that starts on 1 Mar 2025 reads "Mar 2025".
    if (period === "year" || period === "month")
      return this.describeValue(operand)?.replace(period === "year" ? /^1 Jan (?=\d{4}$)/ : /^1 (?=\w{3} \d{4}$)/, "");
    const hasMinorUnit = typeof value === "number" && value !== 0 && stripMinorCurrencyUnit(words) !== words;
    return hasMinorUnit ? `${value} ${words.split(" ").at(-1)}` : this.describeValue(operand);
  }

  #describeExpression(node: ExpressionNode): string | undefined {
    const period = describeRelativePeriod(this.analysis, node);
    if (period) return formatPhrase("value", "periodStart", { period });
    const { datePart, readsClock } = this.analysis.functions.getSemantics(node);
    if (datePart) {
      const operands = node.kind === "call" ? node.operands : "operand" in node ? [node.operand] : [];
      return this.#describeDatePart(
        datePart,
        operands.findLast((operand) => operand?.kind !== "literal"),
      );
    }
    switch (node.kind) {
      case "literal":
        return describeLiteral(node);
      case "star":
        return formatPhrase("value", "star");
      case "cast":
      case "collate":
      case "at-time-zone":
        return this.describeValue(node.operand);
      case "json-access":
        return this.#describeJsonMember(node.operand, node.path);
      case "interval":
        return node.operand.kind === "literal" ? [node.operand.value, ...node.units].join(" ") : undefined;
      case "subquery":
        return this.#describeSubquery(node.query);
      case "operation":
        return this.#describeArithmetic(node);
      case "call":
        if (readsClock && node.operands.length === 0) return formatPhrase("words", "today");
        return this.#describeCallWithClauses(node);
      default:
        return undefined;
    }
  }

  #describeJsonMember(document: ExpressionNode | undefined, path: ExpressionNode | undefined): string | undefined {
    const member = MEMBER_PATH.exec(`${getConstantValue(path) ?? ""}`)?.[1]?.replaceAll(".", "_");
    return formatCompletePhrase("value", "member", {
      member: member && columnNameToDisplayWords(member),
      value: this.describeValue(document),
    });
  }

  #describeDatePart(part: string, operand: ExpressionNode | undefined): string | undefined {
    const words = part.replace(/^(?:iso-|year-(?=month$)|year-month-)/, "").replaceAll("-", " ");
    const value = this.describeValue(operand);
    return formatCompletePhrase("value", isEventPhrase(value ?? "") ? "eventDatePart" : "datePart", {
      part: words,
      value,
    });
  }

  /** A subquery that is correlated on equal columns of one table has a value for each group of its rows. */
  #describeSubquery(query: QueryNode): string | undefined {
    const scope = findSelectScope(this.analysis, query);
    if (scope?.select.items.length !== 1 || query.limit) return undefined;
    const value = this.describeValue(this.analysis.names.getOutputFields(query)[0]);
    const groupKeys = getConjuncts(scope.select.where).flatMap((condition) => {
      const [left, right] = asOperationNode(condition, "=")?.operands ?? [];
      const column = findBaseColumn(this.analysis, left);
      return left && column && isDeepStrictEqual(column, findBaseColumn(this.analysis, right)) ? left : [];
    });
    if (groupKeys.length === 0) return value;
    const groups = this.describeValues(groupKeys)?.replace(/ ID\b/g, "");
    return formatCompletePhrase("value", "partitioned", { value, groups });
  }

  /** Names the table of a parent's column if a child table in the query has a column with the same last words. */
  #describeBaseColumn(column: BaseColumn): string {
    const { schema, facts } = this.analysis;
    const words = describeColumn(column);
    const noun = getSingularRowNoun(column.table);
    const isAmbiguous =
      !words.startsWith(noun) &&
      !isKeyColumnName(column.column) &&
      schema.foreignKeys.some(
        ({ child, parent }) =>
          parent.name === column.table &&
          child !== parent &&
          facts.tables.includes(child.name) &&
          child.columns.some(({ name }) =>
            ` ${describeColumn({ table: child.name, column: name })}`.endsWith(` ${words}`),
          ),
      );
    return isAmbiguous ? `${noun} ${words}` : words;
  }

  #describeArithmetic(node: OperationNode): string | undefined {
    if (node.operator === "||") return this.describeValues(node.operands.filter(({ kind }) => kind !== "literal"));
    if (!asOperationNode(node, "+", "-", "*", "/")) return undefined;
    const isScaleFactor = (operand: ExpressionNode | undefined): boolean =>
      SCALE_FACTORS.includes(getConstantValue(operand) as number);
    const [left, right] = node.operands;
    if (asOperationNode(node, "*", "/") && isScaleFactor(right)) return this.describeValue(left);
    if (node.operator === "*" && isScaleFactor(left)) return this.describeValue(right);
    if (
      node.operator === "-" &&
      right?.kind === "interval" &&
      this.describeValue(left) === formatPhrase("words", "today")
    )
      return formatCompletePhrase("value", "ago", { interval: this.describeValue(right) });
    // A difference of totals reads as the total of the differences does.
    const [leftTerm, rightTerm] = [left, right].map((operand) => this.#findSummedTerm(operand));
    if (leftTerm && rightTerm && asOperationNode(node, "+", "-"))
      return describeSum(this.#describeArithmetic({ ...node, operands: [leftTerm, rightTerm] }));
    const describeOperand = (operand: ExpressionNode | undefined): string | undefined => {
      const phrase = this.describeValue(operand);
      const needsParentheses = asOperationNode(operand, "+", "-") && (node.operator !== "+" || operand === right);
      return phrase && needsParentheses && !(node.operator === "-" && operand === left) ? `(${phrase})` : phrase;
    };
    return formatCompletePhrase("value", node.operator, { left: describeOperand(left), right: describeOperand(right) });
  }

  #describeCallWithClauses(node: CallNode): string | undefined {
    let value = this.#describeCall(node);
    if (node.filter)
      value = formatCompletePhrase("value", "filtered", { value, condition: this.describeCondition(node.filter) });
    const window = this.analysis.names.getWindow(node);
    if (!window) return value;
    if (this.analysis.functions.hasMeaning(node, "rank")) {
      const sortKeys = this.describeValues(window.orderBy.map(({ expression }) => expression));
      value = formatCompletePhrase("value", "rank", { value: sortKeys });
    } else if (window.frame?.lower.offset || window.frame?.upper.direction === "following") return undefined;
    else value = formatCompletePhrase("value", window.orderBy.length > 0 ? "running" : "overall", { value });
    if (window.partitionBy.length === 0) return value;
    return formatCompletePhrase("value", "partitioned", { value, groups: this.describeValues(window.partitionBy) });
  }

  #describeCall(node: CallNode): string | undefined {
    const { meaning, kind } = this.analysis.functions.getSemantics(node);
    const [first, second] = node.operands;
    const value = this.describeValue(node.withinGroup ? node.orderBy[0]?.expression : first);
    switch (meaning) {
      case "count":
        return this.#describeCount(node);
      case "sum":
        // "Total" of a total, or of a count, adds nothing to read.
        if (first && this.#isSumOrCount(first)) return value;
        return describeSum(value);
      case "min":
      case "max": {
        const dateKey = meaning === "min" ? "earliest" : "latest";
        if (kind !== "aggregate") return undefined;
        return formatCompletePhrase("value", first && this.isDate(first) ? dateKey : meaning, { value });
      }
      case "percentile":
        return formatCompletePhrase("value", getConstantValue(first) === 0.5 ? "median" : meaning, { value });
      case "avg":
      case "length":
      case "string-aggregate":
        return formatCompletePhrase("value", meaning, { value });
      case "round":
      case "trim":
      case "change-case":
      case "nullif":
        return value;
      case "coalesce":
        return second?.kind === "literal" ? value : this.describeValues(node.operands, "or");
      case "to-date":
      case "to-timestamp":
        return second ? undefined : value;
      case "at-time-zone":
        return this.describeValue(second);
      case "date-truncate":
        return value && this.#describeDatePart(value.toLowerCase(), second);
      case "date-difference":
        return formatCompletePhrase("value", meaning, { left: this.describeValue(second), right: value });
      case "json-scalar":
      case "json-document":
        return node.operands.length === 2 ? this.#describeJsonMember(first, second) : undefined;
      case "concat":
        return this.describeValues(node.operands.filter((operand) => operand.kind !== "literal"));
      default:
        return undefined;
    }
  }

  #findSummedTerm(node: ExpressionNode | undefined): ExpressionNode | undefined {
    const isPlainCall = node?.kind === "call" && !node.filter && !node.window && !node.distinct;
    return isPlainCall && this.analysis.functions.hasMeaning(node, "sum") ? node.operands[0] : undefined;
  }

  #isSumOrCount(node: ExpressionNode): boolean {
    const value = resolveDefiningExpression(this.analysis, node);
    if (!("kind" in value)) return false;
    const { functions } = this.analysis;
    if (functions.hasMeaning(value, "sum", "count")) return true;
    // Casts, rounding and constant factors are not part of a phrase.
    const [operand, ...others] = getChildExpressions(value).filter((child) => getConstantValue(child) === undefined);
    return (
      !!operand &&
      others.length === 0 &&
      this.describeValue(operand) === this.describeValue(value) &&
      this.#isSumOrCount(operand)
    );
  }

  #describeCount(node: CallNode): string | undefined {
    const { names, schema } = this.analysis;
    const [operand] = node.operands;
    const ranges = names.scopes.find(({ expressions }) => expressions.includes(node))?.ranges ?? [];
    const rowTable = findRowSourceTable(this.analysis, ranges);
    if (!operand || operand.kind === "literal") {
      const innerScope = ranges.length === 1 ? findSelectScope(this.analysis, ranges[0]?.query) : undefined;
      const { groupBy = [], distinct, items = [] } = innerScope?.select ?? {};
      const groups = distinct ? items.map(({ expression }) => expression) : groupBy;
      if (groups.length > 0) return this.#describeDistinctCount(groups);
      return formatPhrase("value", "count", { value: getPluralRowNoun(rowTable) });
    }
    const column = findBaseColumn(this.analysis, operand);
    const table = column && schema.findTable(column.table);
    const isRowKey = table && table.name === rowTable && isDeclaredUnique(table, column.column);
    if (node.distinct && !isRowKey) return this.#describeDistinctCount([operand]);
    if (!column) return undefined;
    // A column that is never NULL counts the joined rows, whichever table it is from.
    if (schema.getColumnDefinition(column).notNull || isKeyColumnName(column.column))
      return formatPhrase("value", "count", { value: getPluralRowNoun(rowTable) });
    return formatPhrase("value", "countFilled", { rows: getPluralRowNoun(rowTable), value: describeColumn(column) });
  }

  #describeDistinctCount(nodes: ExpressionNode[]): string | undefined {
    const column = nodes.length === 1 ? findBaseColumn(this.analysis, nodes[0]) : undefined;
    // A reference such as "ship via" is no noun, so its parent table names what is counted.
    const parent =
      column &&
      !isKeyColumnName(column.column) &&
      this.analysis.schema.foreignKeys.find(
        ({ child, columnPairs }) => child.name === column.table && columnPairs[0]?.[0] === column.column,
      )?.parent;
    const value = parent ? getSingularRowNoun(parent.name) : this.describeValues(nodes);
    return formatCompletePhrase("value", "countDistinct", { value: value && pluralize(value.replace(/ ID$/, "")) });
  }
}

export function describeColumn({ table, column }: BaseColumn): string {
  const words = stripMinorCurrencyUnit(columnNameToDisplayWords(column));
  return GENERIC_COLUMN_WORDS.test(words) ? `${getSingularRowNoun(table)} ${words}` : words;
}

function describeSum(value: string | undefined): string | undefined {
  return formatCompletePhrase("value", value?.includes("total") ? "sumOfTotal" : "sum", { value });
}

function describeLiteral({ type, value }: LiteralNode): string | undefined {
  if (type === "blob") return undefined;
  const date = DATE_LITERAL.exec(String(value))?.groups?.date;
  if (date) return formatDisplayDate(date);
  return value === null || value === "" ? formatPhrase("words", "blank") : String(value);
}

function describePatternMatch(left: string | undefined, pattern: string | number | undefined): string | undefined {
  const { prefix, text, suffix } = LIKE_PATTERN.exec(String(pattern ?? ""))?.groups ?? {};
  const key = prefix ? (suffix ? "contains" : "ends") : suffix ? "starts" : "=";
  return formatCompletePhrase("comparison", key, { left, right: text && `“${text}”` });
}
