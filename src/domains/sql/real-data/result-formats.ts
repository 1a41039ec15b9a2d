import { isDeepStrictEqual } from "node:util";
import { DECIMAL_TEXT } from "../../cells.js";
import type { Cell } from "../../scene.js";
import type { ResultFormat } from "../../source-data.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField } from "../analysis/scope.js";
import { ValuePass } from "../analysis/value-pass.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, getConstantValue } from "../ast/traversal.js";
import { CENTS_PER_MAJOR_UNIT, MoneyUnitInferrer } from "../descriptions/money-units.js";
import { isNumericCodeColumnName, toNamePhrase } from "../profiling/name-heuristics.js";

const PERCENT_FACTOR = 100;
const PROPORTION_NAME = /\b(rate|share|percent|percentage|pct|proportion|fraction|margin)\b/;

/** `factor` is the product of the constants that multiply a value. */
interface Ratio {
  isQuotient: boolean;
  factor: number;
}

const NO_RATIO: Ratio = { isQuotient: false, factor: 1 };

/** Decides how the output columns of one query are displayed. */
export class ResultFormats {
  readonly #units: MoneyUnitInferrer;
  readonly #ratios: RatioInferrer;

  constructor(private readonly analysis: QueryAnalysis) {
    this.#units = new MoneyUnitInferrer(analysis);
    this.#ratios = new RatioInferrer(analysis);
  }

  getFormat(field: RelationField, cells: Cell[]): ResultFormat {
    const { lineage, schema, types } = this.analysis;
    const { origins, isCount } = lineage.get(field);
    const [origin] = origins;
    const column = origin && schema.getColumnDefinition(origin.column);
    const isSummed = origin?.transforms.some(({ name }) => name === "sum" || name === "avg");
    const values = cells.filter((cell) => cell !== null);
    const isNumeric = values.every((cell) => typeof cell === "number" || DECIMAL_TEXT.test(String(cell)));
    const isDate = column?.holds === "date" && !isSummed && origin?.transforms.at(-1)?.name !== "-";
    if (["date", "timestamp"].includes(types.get(field).type) || isDate) return { kind: "date" };
    if (!isNumeric) return { kind: "plain" };

    const unit = this.#units.get(field);
    const { isQuotient, factor } = this.#ratios.get(field);
    if (typeof unit === "object" && [1, CENTS_PER_MAJOR_UNIT].includes(unit.perMajorUnit))
      return { kind: "money", isInCents: unit.perMajorUnit === CENTS_PER_MAJOR_UNIT, currency: unit.currency };
    if (isQuotient && factor === PERCENT_FACTOR) return { kind: "percent" };
    const isProportion =
      PROPORTION_NAME.test(toNamePhrase(field.name)) && values.every((cell) => Math.abs(Number(cell)) <= 1);
    if (isQuotient && factor === 1 && isProportion) return { kind: "fraction" };
    if (isCount || isSummed || isQuotient) return { kind: "quantity" };
    if (!column) return { kind: values.some((cell) => typeof cell === "string") ? "plain" : "quantity" };
    if (isDeepStrictEqual(column.flags, [1, 0]) && origin.transforms.length === 0) return { kind: "flag" };
    const isQuantity = column.holds === "number" && !column.years && !isNumericCodeColumnName(column.name);
    return { kind: isQuantity ? "quantity" : "plain" };
  }
}

/** The pass that finds proportions: `100.0 * refunds / orders` is a quotient with the factor 100. */
class RatioInferrer extends ValuePass<Ratio> {
  constructor(private readonly analysis: QueryAnalysis) {
    super(analysis.names);
    this.evaluateOutputs();
  }

  protected override evaluateField({ sources: [first] }: RelationField): Ratio {
    return first ? this.get(first) : NO_RATIO;
  }

  protected override evaluateExpression(node: ExpressionNode): Ratio {
    const constant = getConstantValue(node);
    if (typeof constant === "number") return { isQuotient: false, factor: constant };
    if (node.kind === "cast") return this.get(node.operand);
    if (node.kind === "case") {
      const results = [...node.arms.map(({ result }) => result), ...(node.defaultResult ? [node.defaultResult] : [])];
      // The other results guard against division by zero.
      return results.map((result) => this.get(result)).find(({ isQuotient }) => isQuotient) ?? NO_RATIO;
    }
    const { functions } = this.analysis;
    const [left = NO_RATIO, right = NO_RATIO] =
      "operands" in node ? node.operands.map((operand) => this.get(operand)) : [];
    if (functions.hasMeaning(node, "round", "coalesce", "nullif", "min", "max")) return left;
    if (functions.hasMeaning(node, "avg")) return { ...left, isQuotient: left.isQuotient || this.#isIndicator(node) };
    if (asOperationNode(node, "*"))
      return { isQuotient: left.isQuotient || right.isQuotient, factor: left.factor * right.factor };
    if (asOperationNode(node, "+", "-")) return [left, right].find(({ isQuotient }) => isQuotient) ?? NO_RATIO;
    const divisor = asOperationNode(node, "/")?.operands[1];
    if (!divisor) return NO_RATIO;
    return {
      isQuotient: left.isQuotient || getConstantValue(divisor) === undefined,
      factor: left.factor / right.factor,
    };
  }

  /** Whether the argument of `call` is 1 or 0 in each row, so that its average is a proportion of the rows. */
  #isIndicator(call: ExpressionNode): boolean {
    const { lineage, schema, types } = this.analysis;
    const operand = call.kind === "call" ? call.operands[0] : undefined;
    if (!operand) return false;
    if (operand.kind === "case")
      return operand.arms.every(({ result }) => [0, 1].includes(Number(getConstantValue(result))));
    const { inputs } = lineage.get(operand);
    return (
      types.get(operand.kind === "cast" ? operand.operand : operand).type === "boolean" ||
      (inputs.length > 0 && inputs.every((column) => schema.getColumnDefinition(column).holds === "flag"))
    );
  }
}
