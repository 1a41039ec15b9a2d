import type {
  CallNode,
  CaseNode,
  CastNode,
  ExpressionNode,
  OperationNode,
  Operator,
  SubscriptNode,
} from "../ast/nodes.js";
import { isComparisonOperator, stripOperatorNegation } from "../ast/operators.js";
import { asOperationNode, getConstantValue, stripCasts } from "../ast/traversal.js";
import type { SqlLanguage } from "../dialect.js";
import { parsePostgresRegExp } from "../synthetic-data/regex-strings.js";
import { buildCallTerm } from "./call-terms.js";
import {
  buildAddOrSubtractTerm,
  buildDatePartTerm,
  buildDayCountTerm,
  buildTimestampTerm,
  buildTimeZoneShiftTerm,
  getIntervalNodeDuration,
} from "./date-terms.js";
import { parseJsonPath } from "./operations/json.js";
import { buildRangeOperationTerm, RANGE_TYPE } from "./range-terms.js";
import {
  asApplicationTerm,
  type CellTerm,
  createConstantTerm,
  type OptionalTerm,
  type Term,
  tryCreateApplicationTerm,
} from "./terms.js";
import { cellToSolverValue, toText } from "./values.js";

/** Translates scalar expressions to terms. A subclass resolves what depends on a scope. */
export abstract class TermBuilder {
  constructor(
    protected readonly dialect: SqlLanguage,
    /** YYYY-MM-DD. */
    private readonly today: string,
  ) {}

  /** Translates a column reference, a subquery, an aggregate or a window function. */
  protected abstract buildScopedTerm(node: ExpressionNode): OptionalTerm;

  buildTerm(node: ExpressionNode | undefined): OptionalTerm {
    switch (node?.kind) {
      case "literal":
        return node.type === "blob" ? undefined : createConstantTerm(cellToSolverValue(node.value));
      case "column":
      case "subquery":
        return this.buildScopedTerm(node);
      case "operation":
        return this.buildOperation(node);
      case "quantified":
        return this.buildQuantified(node.operator, node.quantifier, node.operand, node.collection);
      case "case":
        return this.buildCase(node);
      case "cast":
        return this.buildCast(node);
      case "call":
        return this.buildCall(node);
      case "interval":
        return buildDayCountTerm(getIntervalNodeDuration(node));
      case "extract": {
        const { approximation, datePart } = this.dialect.functions.getSemantics(node);
        return approximation
          ? this.buildTerm(approximation)
          : buildDatePartTerm(this.buildTerm(node.operand), datePart);
      }
      case "at-time-zone":
        return buildTimeZoneShiftTerm(this.buildTerm(node.operand), this.buildTerm(node.zone));
      case "collate":
        return this.buildTerm(node.operand);
      case "json-access":
        return this.buildJsonAccess(node.result === "json", node.operand, [node.path]);
      case "field-access":
        return buildMemberTerm(this.buildTerm(node.operand), node.field);
      case "subscript":
        return this.buildSubscript(node);
      default:
        return undefined;
    }
  }

  /** In a dialect with date types, a date is compared as a point in time and not as text. */
  protected buildCellTerm(cell: CellTerm): OptionalTerm {
    const { type, array, generated } = cell.columnLayout.column;
    if (generated) return undefined;
    if (type === "interval" && !array) return tryCreateApplicationTerm("interval-days", cell);
    const isDate = this.dialect.capabilities.enforcesColumnTypes && !array && (type === "date" || type === "timestamp");
    return isDate ? tryCreateApplicationTerm("to-timestamp", cell) : cell;
  }

  private buildOperation(node: OperationNode): OptionalTerm {
    const { operator, operands } = node;
    const [subject, second, third] = operands as [ExpressionNode, ...ExpressionNode[]];
    const positiveOperator = operator.startsWith("is not")
      ? operator.replace(" not", "")
      : stripOperatorNegation(operator);
    if (positiveOperator !== operator)
      return tryCreateApplicationTerm("not", this.buildOperation({ ...node, operator: positiveOperator as Operator }));
    if (operator === "exists") return this.buildScopedTerm(node);
    if (operator === "in" && second?.kind === "subquery") return this.buildQuantified("=", "any", subject, second);
    const [left, ...others] = operands.map((operand) => this.buildTerm(operand));
    const [right, last] = others;
    switch (operator) {
      case "in":
        return tryCreateApplicationTerm("or", ...others.map((member) => tryCreateApplicationTerm("=", left, member)));
      case "between":
        return tryCreateApplicationTerm(
          "and",
          tryCreateApplicationTerm(">=", left, right),
          tryCreateApplicationTerm("<=", left, last),
        );
      case "is null":
        return tryCreateApplicationTerm("is", left, null);
      case "is true":
      case "is false":
        return tryCreateApplicationTerm("is", left, Number(operator === "is true"));
      case "unary -":
        return tryCreateApplicationTerm("-", 0, left);
      case "unary +":
        return left;
      case "||":
        return tryCreateApplicationTerm("concat", left, right);
      case "+":
      case "-":
        return buildAddOrSubtractTerm(operator, left, right, getIntervalNodeDuration(second));
      case "/":
        return tryCreateApplicationTerm(
          this.dialect.capabilities.truncatesIntegerDivision &&
            isIntegerTerm(left) &&
            isIntegerTerm(right) &&
            !hasRealLiteral(node)
            ? "integer /"
            : "/",
          left,
          right,
        );
      case "like":
        return third ? undefined : tryCreateApplicationTerm("like", left, right);
      case "ilike":
        return third
          ? undefined
          : tryCreateApplicationTerm(
              "like",
              tryCreateApplicationTerm("lower", left),
              tryCreateApplicationTerm("lower", right),
            );
      case "glob":
      case "similar to":
      case "regexp":
      case "iregexp":
        return right?.kind === "constant"
          ? tryCreateApplicationTerm("regexp", left, toRegExpKey(operator, toText(right.value)))
          : undefined;
      case "has key":
        return tryCreateApplicationTerm(
          "not",
          tryCreateApplicationTerm("is", tryCreateApplicationTerm("json-document", left, right), null),
        );
      case "=":
        return buildConcatEqualityTerm(left, right) ?? tryCreateApplicationTerm("=", left, right);
      case "and":
      case "or":
      case "not":
      case "is":
      case "*":
      case "%":
        return tryCreateApplicationTerm(operator, left, ...others);
      default:
        return isComparisonOperator(operator)
          ? tryCreateApplicationTerm(operator, left, right)
          : buildRangeOperationTerm(operator, left, right);
    }
  }

  /** A subquery counts as one row. */
  private buildQuantified(
    operator: Operator,
    quantifier: "any" | "all",
    operand: ExpressionNode,
    collection: ExpressionNode,
  ): OptionalTerm {
    const members =
      collection.kind === "subquery" ? [collection] : asOperationNode(stripCasts(collection), "array")?.operands;
    const tests = members?.map((member) =>
      this.buildOperation({ ...operand, kind: "operation", operator, operands: [operand, member] }),
    );
    return (
      tests && (tests.length === 1 ? tests[0] : tryCreateApplicationTerm(quantifier === "any" ? "or" : "and", ...tests))
    );
  }

  private buildCase({ operand, arms, defaultResult }: CaseNode): OptionalTerm {
    const subject = this.buildTerm(operand);
    return arms.reduceRight<OptionalTerm>(
      (otherwise, { condition, result }) => {
        const test = operand
          ? tryCreateApplicationTerm("=", subject, this.buildTerm(condition))
          : this.buildTerm(condition);
        return tryCreateApplicationTerm("if", test, this.buildTerm(result), otherwise);
      },
      defaultResult ? this.buildTerm(defaultResult) : createConstantTerm(null),
    );
  }

  private buildCast(node: CastNode): OptionalTerm {
    const { type, array } = node.type;
    if (type === "interval") return buildDayCountTerm(getIntervalNodeDuration(node));
    const term = this.buildTerm(node.operand);
    const operand = type !== "json" && asApplicationTerm(term, "json-document") ? buildMemberTerm(term) : term;
    // A cast between two types of struct or list keeps the members.
    if (operand?.kind === "cell" && isJsonTextColumn(operand) && (array || type === "other")) return operand;
    if (array || type === "other") return !array && RANGE_TYPE.test(node.type.name) ? operand : undefined;
    if (type === "time") return tryCreateApplicationTerm("time-of-day", operand);
    if (type === "date" || type === "timestamp") return buildTimestampTerm(operand, type === "date", this.today);
    if (type === "integer" && !isIntegerTerm(operand))
      return tryCreateApplicationTerm(
        this.dialect.capabilities.enforcesColumnTypes ? "round" : "trunc",
        tryCreateApplicationTerm("to-number", operand),
      );
    if (type === "boolean" && operand?.kind === "constant")
      return createConstantTerm(Number(/^[ty1]/i.test(toText(operand.value))));
    return type === "real" ? tryCreateApplicationTerm("to-number", operand) : operand;
  }

  private buildCall(call: CallNode): OptionalTerm {
    const semantics = this.dialect.functions.getSemantics(call);
    const { kind, meaning, approximation, textFormat, localTime } = semantics;
    if (localTime) {
      const { operand, zone } = localTime;
      const localTerm = tryCreateApplicationTerm("to-local-time", this.buildTerm(operand), this.buildTerm(zone));
      if (this.dialect.functions.getZoneConversion(call)) return localTerm;
      const operands = call.operands.filter((node) => node !== zone);
      const terms = operands.map((node) => (node === operand ? localTerm : this.buildTerm(node)));
      return buildCallTerm(call.name, semantics, terms, this.today);
    }
    if (textFormat) return tryCreateApplicationTerm("parse-date", this.buildTerm(approximation), textFormat);
    if (approximation) return this.buildTerm(approximation);
    if (kind || call.window) return this.buildScopedTerm(call);
    if (meaning === "json-scalar" || meaning === "json-document")
      return this.buildJsonAccess(meaning === "json-document", call.operands[0], call.operands.slice(1));
    const operands = call.operands.map((operand) => this.buildTerm(operand));
    return buildCallTerm(call.name, semantics, operands, this.today);
  }

  private buildJsonAccess(
    returnsDocument: boolean,
    document: ExpressionNode | undefined,
    path: ExpressionNode[],
  ): OptionalTerm {
    const segments = path
      .map(getConstantValue)
      .flatMap((segment) => (segment === undefined ? [undefined] : parseJsonPath(segment)));
    return buildPathTerm(returnsDocument ? "json-document" : "json-scalar", this.buildTerm(document), segments);
  }

  /** Models only lists that are stored as JSON text. */
  private buildSubscript({ operand, index }: SubscriptNode): OptionalTerm {
    const [list, position] = [this.buildTerm(operand), this.buildTerm(index)];
    if (position?.kind !== "constant" || list?.cells.some(({ columnLayout }) => columnLayout.column.array))
      return undefined;
    return buildMemberTerm(list, typeof position.value === "number" ? position.value - 1 : toText(position.value));
  }
}

/** Returns the term for the member of a struct, a list or a JSON document at `path`. */
export function buildMemberTerm(container: OptionalTerm, ...path: (string | number | undefined)[]): OptionalTerm {
  return buildPathTerm("json-scalar", container, path);
}

/** Joins `path` to that of an inner access, so that the solver sets the whole path at once. */
function buildPathTerm(
  name: "json-scalar" | "json-document",
  container: OptionalTerm,
  path: (string | number | undefined)[],
): OptionalTerm {
  const innerOperands = asApplicationTerm(container, "json-scalar", "json-document")?.operands ?? [container];
  return tryCreateApplicationTerm(name, ...innerOperands, ...path);
}

/**
 * Turns `a || '-' || b = 'x-y'` into `a = 'x' AND b = 'y'`, because the solver changes one cell at a time. Returns
 * undefined unless constants separate several cells.
 */
function buildConcatEqualityTerm(left: OptionalTerm, right: OptionalTerm): OptionalTerm {
  if (!left || right?.kind !== "constant" || !asApplicationTerm(left, "concat")) return undefined;
  const listParts = (term: Term): Term[] => asApplicationTerm(term, "concat")?.operands.flatMap(listParts) ?? [term];
  const equalities: OptionalTerm[] = [];
  let text = toText(right.value);
  const parts = listParts(left);
  for (const [index, part] of parts.entries()) {
    const next = parts[index + 1];
    if (part.kind === "constant") {
      if (!text.startsWith(toText(part.value))) return undefined;
      text = text.slice(toText(part.value).length);
      continue;
    }
    const end = next ? (next.kind === "constant" ? text.indexOf(toText(next.value)) : -1) : text.length;
    if (end < 0) return undefined;
    equalities.push(tryCreateApplicationTerm("=", part, text.slice(0, end)));
    text = text.slice(end);
  }
  return equalities.length > 1 && text === "" ? tryCreateApplicationTerm("and", ...equalities) : undefined;
}

function isJsonTextColumn({ columnLayout: { column } }: CellTerm): boolean {
  return column.type === "json" || (column.type === "other" && !column.array);
}

function isIntegerTerm(term: OptionalTerm): boolean {
  if (term?.kind === "cell") return term.columnLayout.column.type === "integer";
  if (term?.kind === "constant") return Number.isInteger(term.value);
  return !!asApplicationTerm(term, "+", "-", "*", "%", "integer /")?.operands.every(isIntegerTerm);
}

/** A constant does not record whether it was written as `100` or as `100.0`. */
function hasRealLiteral(node: ExpressionNode): boolean {
  if (node.kind === "operation") return node.operands.some(hasRealLiteral);
  return (node.kind === "literal" ? node.type : node.kind === "cast" && node.type.type) === "real";
}

/** Returns the flags, a slash and the source of the equivalent `RegExp`. */
function toRegExpKey(operator: "glob" | "similar to" | "regexp" | "iregexp", pattern: string): string | undefined {
  const wildcards: Record<string, string> = operator === "glob" ? { "*": ".*", "?": "." } : { "%": ".*", _: "." };
  const translateToken = (token: string): string =>
    wildcards[token] ?? (token.length === 1 && (operator === "glob" || token === ".") ? RegExp.escape(token) : token);
  const source = operator.endsWith("regexp") ? pattern : `^(?:${pattern.replace(/\[[^\]]+\]|./g, translateToken)})$`;
  const regExp = parsePostgresRegExp(source, operator === "iregexp" ? "i" : "");
  return regExp && `${regExp.flags}/${regExp.source}`;
}
