import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode, OperationNode, ValueType } from "../ast/nodes.js";
import type { ColumnType } from "../catalog/catalog.js";
import type { NameResolver } from "./name-resolver.js";
import type { SchemaIndex } from "./schema-index.js";
import type { RelationField } from "./scope.js";
import { ValuePass } from "./value-pass.js";

const UNKNOWN: ValueType = { type: "other" };
/** A value of the first type converts implicitly to the second. */
const WIDENINGS: [ColumnType, ColumnType][] = [
  ["integer", "real"],
  ["date", "timestamp"],
];
/** The results of arithmetic on dates and intervals, keyed by the left type, the operator and the right type. */
const TEMPORAL_RESULTS: Record<string, ColumnType> = {
  "date + integer": "date",
  "date - integer": "date",
  "date - date": "integer",
  "date + interval": "timestamp",
  "date - interval": "timestamp",
  "date + time": "timestamp",
  "date - timestamp": "interval",
  "timestamp - date": "interval",
  "timestamp - timestamp": "interval",
  "timestamp + interval": "timestamp",
  "timestamp - interval": "timestamp",
  "time - time": "interval",
  "time + interval": "time",
  "time - interval": "time",
};

/** The type inference pass. It starts from the catalog's column types, and gives "other" where it cannot tell. */
export class TypeInferrer extends ValuePass<ValueType> {
  constructor(
    names: NameResolver,
    private readonly functions: SqlFunctions,
    private readonly schema: SchemaIndex,
    private readonly truncatesIntegerDivision: boolean,
  ) {
    super(names);
    this.evaluateOutputs();
  }

  protected override evaluateField({ baseColumn, functionOutput, sources }: RelationField): ValueType {
    if (baseColumn) return this.schema.getColumnDefinition(baseColumn);
    if (!functionOutput) return this.findCommonType(sources);
    const { relation, index } = functionOutput;
    const columnCount = relation.columnTypes?.length ?? this.functions.getSemantics(relation.call).columns?.length ?? 1;
    if (index === columnCount) return { type: "integer" };
    return relation.columnTypes?.[index] ?? (columnCount === 1 ? this.get(relation.call) : UNKNOWN);
  }

  protected override evaluateExpression(node: ExpressionNode): ValueType {
    switch (node.kind) {
      case "literal":
        return node.type === "null" ? UNKNOWN : { type: node.type };
      case "cast":
        return node.type;
      case "call":
      case "extract": {
        const { returns = "other" } = this.functions.getSemantics(node);
        const operands = node.kind === "call" ? node.operands : [];
        if (returns === "common") return this.findCommonType(operands);
        return returns === "first-argument" ? this.findCommonType(operands.slice(0, 1)) : { type: returns };
      }
      case "operation":
        return this.inferOperationType(node);
      case "quantified":
        return { type: "boolean" };
      case "case":
        return this.findCommonType([
          ...node.arms.map((arm) => arm.result),
          ...(node.defaultResult ? [node.defaultResult] : []),
        ]);
      case "interval":
        return { type: "interval" };
      case "at-time-zone":
        return { type: this.get(node.operand).type === "time" ? "time" : "timestamp" };
      case "named-argument":
      case "collate":
      case "slice":
        return this.get(node.operand);
      case "subscript":
        return { type: this.get(node.operand).type };
      case "json-access":
        return node.result === "scalar" ? UNKNOWN : { type: node.result };
      default:
        return UNKNOWN;
    }
  }

  private inferOperationType({ operator, operands }: OperationNode): ValueType {
    const types = operands.map((operand) => this.get(operand));
    const [left = UNKNOWN, right = UNKNOWN] = types;
    switch (operator) {
      case "unary -":
      case "unary +":
        return left;
      case "+":
      case "-":
      case "*":
      case "/":
      case "%": {
        const type = inferArithmeticType(left.type, operator, right.type);
        return { type: type === "integer" && operator === "/" && !this.truncatesIntegerDivision ? "real" : type };
      }
      case "||":
        return types.find(({ array, type }) => array || type === "json") ?? { type: "text" };
      case "array":
      case "array from query":
        return { type: this.findCommonType(operands).type, array: true };
      default:
        return operator === "row" || operator.startsWith("operator(") ? UNKNOWN : { type: "boolean" };
    }
  }

  /** NULL and string literals take the type of the other values. */
  private findCommonType(values: (ExpressionNode | RelationField)[]): ValueType {
    const hasLiteralType = (value: ExpressionNode | RelationField, type: string): boolean =>
      "kind" in value && value.kind === "literal" && value.type === type;
    const nonNullValues = values.filter((value) => !hasLiteralType(value, "null"));
    const typedValues = nonNullValues.filter((value) => !hasLiteralType(value, "text"));
    const [firstType = UNKNOWN, ...otherTypes] = (typedValues.length > 0 ? typedValues : nonNullValues).map((value) =>
      this.get(value),
    );
    return otherTypes.reduce(widenTypes, firstType);
  }
}

function widenTypes(a: ValueType, b: ValueType): ValueType {
  if (a.type === b.type) return a;
  const widening = WIDENINGS.find((pair) => pair.includes(a.type) && pair.includes(b.type));
  return widening ? { type: widening[1], array: a.array } : UNKNOWN;
}

function inferArithmeticType(left: ColumnType, operator: string, right: ColumnType): ColumnType {
  const temporalType =
    TEMPORAL_RESULTS[`${left} ${operator} ${right}`] ??
    (operator === "+" ? TEMPORAL_RESULTS[`${right} + ${left}`] : undefined);
  if (temporalType) return temporalType;
  if (left === "interval" || right === "interval")
    return left === right || operator === "*" || operator === "/" ? "interval" : "other";
  if (left === "real" || right === "real") return "real";
  return left === "integer" && right === "integer" ? "integer" : "other";
}
