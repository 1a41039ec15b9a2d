import { unique } from "../../../collections.js";
import { stripMinorCurrencyUnit, toDisplayWords } from "../../display-names.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField } from "../analysis/scope.js";
import { ValuePass } from "../analysis/value-pass.js";
import type { ExpressionNode, OperationNode } from "../ast/nodes.js";
import { getChildExpressions, getConstantValue } from "../ast/traversal.js";
import type { ColumnDefinition, TableDefinition } from "../catalog/definition.js";

/** `perMajorUnit` is 100 for cents and 1 for dollars. `currency` is a symbol, if the schema states one. */
export interface MoneyUnit {
  perMajorUnit: number;
  currency?: string;
}

/** "unknown" is a value that is computed from money, in a unit that cannot be inferred. */
export type ValueUnit = MoneyUnit | "not-money" | "unknown";

export const CENTS_PER_MAJOR_UNIT = 100;
const CURRENCY_PATTERNS: [symbol: string, pattern: RegExp][] = [
  ["$", /\b(?:usd|dollars?|us cents)\b/i],
  ["€", /\b(?:eur|euros?)\b/i],
  ["£", /\b(?:gbp|pence|sterling)\b/i],
];

/**
 * Reads the unit from the column's name and description. A column that states none is not treated as money. Cents
 * without a currency take the one that the table's other cents state.
 */
export function getColumnUnit(table: TableDefinition, column: ColumnDefinition): ValueUnit {
  if (column.holds !== "number" || column.storedAs !== "number") return "not-money";
  const words = toDisplayWords(column.name);
  if (isInCents(column)) {
    const [currency] =
      [[column], table.columns.filter(isInCents)]
        .map((columns) =>
          findCurrencySymbols(
            columns.map(({ name, description }) => `${toDisplayWords(name)} ${description}`).join(" "),
          ),
        )
        .find(({ length }) => length === 1) ?? [];
    return { perMajorUnit: CENTS_PER_MAJOR_UNIT, ...(currency && { currency }) };
  }
  // Only a last word states the unit: "usd_rate" and "revenue_usd_thousands" are not in dollars.
  const [namedCurrency] = findCurrencySymbols(words.split(" ").at(-1) ?? "");
  const currency = namedCurrency ?? findDescribedCurrency(column);
  return currency ? { perMajorUnit: 1, currency } : "not-money";
}

/** A CSV column whose cells have a currency gets a description such as "In $" or "In EUR". */
function findDescribedCurrency({ description = "" }: ColumnDefinition): string | undefined {
  const [, symbol, code = ""] = /^In (?:(\p{Sc})|([A-Z]{3}))$/u.exec(description) ?? [];
  return symbol ?? findCurrencySymbols(code)[0];
}

function isInCents({ name }: ColumnDefinition): boolean {
  return stripMinorCurrencyUnit(toDisplayWords(name)) !== toDisplayWords(name);
}

function findCurrencySymbols(text: string): string[] {
  return CURRENCY_PATTERNS.filter(([, pattern]) => pattern.test(text)).map(([symbol]) => symbol);
}

/** The pass that follows units of money through arithmetic: `sum(price_cents) / 100.0` is in the major unit. */
export class MoneyUnitInferrer extends ValuePass<ValueUnit> {
  constructor(private readonly analysis: QueryAnalysis) {
    super(analysis.names);
    this.evaluateOutputs();
  }

  protected override evaluateField({ baseColumn, sources }: RelationField): ValueUnit {
    if (!baseColumn) return this.#unify(sources);
    const { schema } = this.analysis;
    return getColumnUnit(schema.findTable(baseColumn.table) as TableDefinition, schema.getColumnDefinition(baseColumn));
  }

  protected override evaluateExpression(node: ExpressionNode): ValueUnit {
    if (node.kind === "cast") return this.get(node.operand);
    if (node.kind === "operation") return this.#inferOperationUnit(node);
    if (node.kind === "case") return this.#unify([...node.arms.map(({ result }) => result), node.defaultResult]);
    const { meaning, returns } = this.analysis.functions.getSemantics(node);
    if (meaning === "count" || meaning === "rank" || meaning === "ntile") return "not-money";
    if (node.kind === "call") {
      if (node.withinGroup && meaning === "percentile") return this.#unify([node.orderBy[0]?.expression]);
      if (returns === "common") return this.#unify(node.operands);
      if (returns === "first-argument" || meaning === "avg" || meaning === "round" || meaning === "sum")
        return this.#unify([node.operands[0]]);
    }
    return this.#unify(getChildExpressions(node)) === "not-money" ? "not-money" : "unknown";
  }

  #inferOperationUnit({ operator, operands }: OperationNode): ValueUnit {
    if (operator === "+" || operator === "-" || operator === "unary -") return this.#unify(operands);
    if (operator !== "*" && operator !== "/") return "not-money";
    const [left = "unknown", right = "unknown"] = operands.map((operand) => this.get(operand));
    if (left === "unknown" || right === "unknown") return "unknown";
    if (left !== "not-money" && right !== "not-money")
      return operator === "/" && left.perMajorUnit === right.perMajorUnit ? "not-money" : "unknown";
    if (right !== "not-money" && operator === "/") return "unknown";
    const [unit, factorNode] = left === "not-money" ? [right, operands[0]] : [left, operands[1]];
    const factor = getConstantValue(factorNode);
    // Any other factor, such as 12 months, changes the amount and not its unit.
    if (unit === "not-money" || (factor !== CENTS_PER_MAJOR_UNIT && factor !== 1 / CENTS_PER_MAJOR_UNIT)) return unit;
    return { ...unit, perMajorUnit: operator === "*" ? unit.perMajorUnit * factor : unit.perMajorUnit / factor };
  }

  /** Returns the unit that all amounts of money among `values` share. */
  #unify(values: (ExpressionNode | RelationField | undefined)[]): ValueUnit {
    const units = values.map((value) => (value ? this.get(value) : "not-money")).filter((unit) => unit !== "not-money");
    if (!units.every((unit) => unit !== "unknown")) return "unknown";
    const [scales, currencies] = [
      unique(units.map(({ perMajorUnit }) => perMajorUnit)),
      unique(units.flatMap(({ currency }) => currency ?? [])),
    ];
    if (scales.length > 1 || currencies.length > 1) return "unknown";
    return units.find(({ currency }) => currency) ?? units[0] ?? "not-money";
  }
}
