import type { ColumnOrigin, Transform } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField } from "../analysis/scope.js";
import { ValuePass } from "../analysis/value-pass.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { getChildExpressions } from "../ast/traversal.js";
import type { ColumnDefinition } from "../catalog/definition.js";

/** Parts and units of a date that are too coarse to reveal it. */
const PERIOD_PATTERN = /^(?:(?:iso-)?(?:year|week|day-of-week)|quarter|month|year-month|start of (?:month|year))$/i;
/** The length of "2025-06". */
const MAX_PERIOD_PREFIX_LENGTH = 7;

/**
 * The pass that finds the values that may label a group even if their column is private: periods, flags, the choices
 * that the schema lists, the query's own constants, and whatever is computed from only these.
 */
export class GroupLabelFinder extends ValuePass<boolean> {
  constructor(private readonly analysis: QueryAnalysis) {
    super(analysis.names);
    this.evaluateOutputs();
  }

  protected override evaluateField({ baseColumn, sources }: RelationField): boolean {
    if (!baseColumn) return sources.length > 0 && sources.every((source) => this.get(source));
    const { shared, holds, choices } = this.analysis.schema.getColumnDefinition(baseColumn);
    return shared || holds === "flag" || choices !== undefined;
  }

  protected override evaluateExpression(node: ExpressionNode): boolean {
    if (node.kind === "case")
      return [...node.arms.map(({ result }) => result), node.defaultResult].every(
        (result) => !result || this.get(result),
      );
    const { origins, inputs } = this.analysis.lineage.get(node);
    if (origins.length === 1 && inputs.length === 1 && origins.every((origin) => this.#isPeriod(origin))) return true;
    return getChildExpressions(node).every((child) => this.get(child));
  }

  #isPeriod({ column, transforms }: ColumnOrigin): boolean {
    const definition = this.analysis.schema.getColumnDefinition(column);
    const index = transforms.findIndex((transform) => isPeriodTransform(transform, definition));
    // Any other transform could first move the day to where the year belongs.
    const keepsDate = ({ name }: Transform): boolean =>
      ["cast", "at-time-zone", "to-date", "to-timestamp"].includes(name);
    return definition.holds === "date" && index >= 0 && transforms.slice(0, index).every(keepsDate);
  }
}

/** Whether `transform` reduces a value of the date `column` to a longer period. A day is one only for a timestamp. */
function isPeriodTransform({ name, constants }: Transform, { type, dateFormat = "YYYY" }: ColumnDefinition): boolean {
  const hasTimeOfDay = type === "timestamp" || dateFormat.includes("H");
  const [first, last] = [constants[0], constants.at(-1)];
  switch (name) {
    case "extract":
    case "date-truncate":
      return PERIOD_PATTERN.test(`${first}`) || (hasTimeOfDay && /^(?:year-month-day|day|hour)$/i.test(`${first}`));
    case "to-date":
      return hasTimeOfDay || constants.some((constant) => PERIOD_PATTERN.test(`${constant}`));
    case "cast":
      return hasTimeOfDay && /^date$/i.test(`${first}`);
    case "prefix":
    case "substring": {
      const isPrefix = name === "prefix" || (first === 1 && constants.length === 2);
      return isPrefix && dateFormat.startsWith("YYYY") && Number(last) > 0 && Number(last) <= MAX_PERIOD_PREFIX_LENGTH;
    }
    default:
      return false;
  }
}
