import { unique } from "../../../collections.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField } from "../analysis/scope.js";
import { ValuePass } from "../analysis/value-pass.js";
import type { CallNode, ExpressionNode } from "../ast/nodes.js";
import { isComparisonOperator, stripOperatorNegation } from "../ast/operators.js";
import { getChildExpressions } from "../ast/traversal.js";

/** The private values that a value is computed from. Counts and conditions carry none. */
export interface StatisticSources {
  /** The nearest aggregates of private values. */
  statistics: CallNode[];
  /** Whether a private value also reaches it through no aggregate. */
  hasRowValue: boolean;
  isRank?: boolean;
}

const NO_SOURCES: StatisticSources = { statistics: [], hasRowValue: false };
const CONDITION_OPERATOR = /^(and|or|not|exists|in|between|i?like|is( .*)?)$/;

function mergeSources(sources: StatisticSources[]): StatisticSources {
  return {
    statistics: unique(sources.flatMap(({ statistics }) => statistics)),
    hasRowValue: sources.some(({ hasRowValue }) => hasRowValue),
    isRank: sources.some(({ isRank }) => isRank),
  };
}

/** The pass that finds the aggregates through which private values reach each value of a query. */
export class StatisticTracer extends ValuePass<StatisticSources> {
  constructor(private readonly analysis: QueryAnalysis) {
    super(analysis.names);
    this.evaluateOutputs();
  }

  /** Returns the arguments of `call` that carry private values. */
  listPrivateArguments(call: CallNode): ExpressionNode[] {
    return getChildExpressions(call).filter((child) => {
      const { statistics, hasRowValue } = this.get(child);
      return child !== call.filter && (hasRowValue || statistics.length > 0);
    });
  }

  getArgumentSources(call: CallNode): StatisticSources {
    return mergeSources(this.listPrivateArguments(call).map((argument) => this.get(argument)));
  }

  protected override evaluateField({ baseColumn, functionOutput, sources }: RelationField): StatisticSources {
    if (functionOutput) return this.get(functionOutput.relation.call);
    if (!baseColumn) return mergeSources(sources.map((source) => this.get(source)));
    const { shared, holds } = this.analysis.schema.getColumnDefinition(baseColumn);
    return { statistics: [], hasRowValue: !shared && holds !== "flag" };
  }

  protected override evaluateExpression(node: ExpressionNode): StatisticSources {
    const { functions } = this.analysis;
    if (functions.hasMeaning(node, "count")) return NO_SOURCES;
    if (functions.hasMeaning(node, "rank", "ntile")) return { ...NO_SOURCES, isRank: true };
    if (node.kind === "operation") {
      const operator = stripOperatorNegation(node.operator);
      if (isComparisonOperator(operator) || CONDITION_OPERATOR.test(operator)) return NO_SOURCES;
    }
    if (node.kind === "call" && !node.window && functions.getSemantics(node).kind === "aggregate")
      return this.listPrivateArguments(node).length > 0 ? { statistics: [node], hasRowValue: false } : NO_SOURCES;
    const children =
      node.kind === "case"
        ? node.arms.map(({ result }) => result).concat(node.defaultResult ?? [])
        : getChildExpressions(node);
    return mergeSources(children.map((child) => this.get(child)));
  }
}
