import type { ExpressionNode } from "../ast/nodes.js";
import type { NameResolver } from "./name-resolver.js";
import type { RelationField } from "./scope.js";

/** A pass that computes one `Result` for each expression and field. A reference has the result of its target. */
export abstract class ValuePass<Result> {
  private readonly results = new Map<ExpressionNode | RelationField, Result>();

  constructor(protected readonly names: NameResolver) {}

  get(value: ExpressionNode | RelationField): Result {
    let result = this.results.get(value);
    if (result === undefined) {
      const target = this.findTarget(value);
      result = target ? this.get(target) : "kind" in value ? this.evaluateExpression(value) : this.evaluateField(value);
      this.results.set(value, result);
    }
    return result;
  }

  /** Call this first. Evaluating in dependency order keeps the recursion shallow on a long chain of CTEs. */
  protected evaluateOutputs(): void {
    for (const fields of this.names.outputs.values()) for (const field of fields) this.get(field);
  }

  protected abstract evaluateField(field: RelationField): Result;

  /** Takes any expression except a resolved reference. */
  protected abstract evaluateExpression(node: ExpressionNode): Result;

  private findTarget(value: ExpressionNode | RelationField): ExpressionNode | RelationField | undefined {
    if (!("kind" in value)) return value.sources.length === 1 ? value.sources[0] : undefined;
    if (value.kind === "subquery") return this.names.getOutputFields(value.query)[0];
    const binding = this.names.getBinding(value);
    return binding?.field ?? binding?.item?.expression;
  }
}
