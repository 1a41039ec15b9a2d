import { unique } from "../../../collections.js";
import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { ARITHMETIC_OPERATORS } from "../ast/operators.js";
import { asOperationNode, getChildExpressions, getConstantValue } from "../ast/traversal.js";
import type { BaseColumn, ColumnOrigin, Transform } from "./facts.js";
import type { NameResolver } from "./name-resolver.js";
import type { RelationField } from "./scope.js";
import { ValuePass } from "./value-pass.js";

/** The base columns from which a value is computed. */
export interface Lineage {
  /** The source column, if the value derives from exactly one. A compound's column has one for each arm. */
  origins: ColumnOrigin[];
  /** Every base column that it depends on. */
  inputs: BaseColumn[];
  /** Whether the value is a row count or a rank. */
  isCount: boolean;
}

/** Without a limit, nested compounds could double the number of origins at each level. */
const MAX_ORIGINS = 16;

/** The lineage pass: traces each value to base columns, through aliases, subqueries, CTEs and views. */
export class LineageTracer extends ValuePass<Lineage> {
  constructor(
    names: NameResolver,
    private readonly functions: SqlFunctions,
  ) {
    super(names);
    this.evaluateOutputs();
  }

  /** Whether the value of `node` depends on `column` of the base table `table`. */
  readsColumn(node: ExpressionNode, table: string, column: string): boolean {
    return this.get(node).inputs.some((input) => input.table === table && input.column === column);
  }

  /** Returns the origins of `operand`, with the function or operator of `node` as their last transform. */
  private getTransformedOrigins(node: ExpressionNode, operand: ExpressionNode): ColumnOrigin[] {
    const transform = this.describeTransform(node);
    if (!transform) return [];
    return this.get(operand).origins.map(({ column, transforms }) => ({
      column,
      transforms: [...transforms, transform],
    }));
  }

  protected override evaluateField({ baseColumn, functionOutput, sources }: RelationField): Lineage {
    if (baseColumn) return { origins: [{ column: baseColumn, transforms: [] }], inputs: [baseColumn], isCount: false };
    if (functionOutput) return { origins: [], inputs: this.get(functionOutput.relation.call).inputs, isCount: false };
    const lineages = sources.map((source) => this.get(source));
    return {
      origins: unique(lineages.flatMap(({ origins }) => origins)).slice(0, MAX_ORIGINS),
      inputs: unique(lineages.flatMap(({ inputs }) => inputs)),
      isCount: lineages.some(({ isCount }) => isCount),
    };
  }

  protected override evaluateExpression(node: ExpressionNode): Lineage {
    // EXISTS does not read the values of its subquery.
    const children = asOperationNode(node, "exists") ? [] : getChildExpressions(node);
    const window = this.names.getWindow(node);
    const windowKeys = window ? [...window.partitionBy, ...window.orderBy.map((key) => key.expression)] : [];
    const inputs = unique([...children, ...windowKeys].flatMap((child) => this.get(child).inputs));
    if (this.functions.hasMeaning(node, "count", "rank")) return { origins: [], inputs, isCount: true };
    const [source, ...otherSources] = (node.kind === "call" ? node.operands : children).filter(
      (operand) => this.get(operand).inputs.length > 0 || this.get(operand).isCount,
    );
    if (!source || otherSources.length > 0) return { origins: [], inputs, isCount: false };
    const isCount = this.get(source).isCount && this.functions.hasMeaning(node, "min", "max");
    return { origins: this.getTransformedOrigins(node, source), inputs, isCount };
  }

  /** Returns undefined for a condition, or any other expression whose result is not a transformed value. */
  private describeTransform(node: ExpressionNode): Transform | undefined {
    const { kind, meaning, datePart } = this.functions.getSemantics(node);
    if (datePart) return { name: "extract", constants: [datePart] };
    const operands = node.kind === "call" ? node.operands : getChildExpressions(node);
    const constants = operands.flatMap((operand) => getConstantValue(operand) ?? []);
    switch (node.kind) {
      case "call":
        return { name: meaning ?? `function(${node.name})`, constants, isAggregate: kind === "aggregate" };
      case "operation":
        return asOperationNode(node, "||", ...ARITHMETIC_OPERATORS) && { name: node.operator, constants };
      case "json-access":
        return { name: node.result === "json" ? "json-document" : "json-scalar", constants };
      case "cast":
        return { name: node.kind, constants: [node.type.name] };
      case "extract":
        return { name: node.kind, constants: [node.field] };
      case "at-time-zone":
      case "collate":
      case "subscript":
      case "slice":
      case "field-access":
        return { name: node.kind, constants };
      default:
        return undefined;
    }
  }
}
