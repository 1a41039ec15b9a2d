import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode, QueryNode, Span } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import type { QueryFacts } from "./facts.js";
import type { LineageTracer } from "./lineage.js";
import type { NameResolver } from "./name-resolver.js";
import type { SchemaIndex } from "./schema-index.js";
import type { RangeVariable, SelectScope } from "./scope.js";
import type { TypeInferrer } from "./type-inference.js";

/** The part of `QueryAnalysis` that its own passes read. Its members are documented there. */
export interface ResolvedQuery {
  readonly sql: string;
  readonly syntax: SqlSyntax;
  readonly functions: SqlFunctions;
  readonly schema: SchemaIndex;
  readonly query: QueryNode;
  readonly names: NameResolver;
  readonly lineage: LineageTracer;
  readonly types: TypeInferrer;
  readonly facts: QueryFacts;
  readonly bareColumnCount: number;
  getText(span: Span): string;
  getExpressionForm(node: ExpressionNode): string;
  getColumnForm(range: RangeVariable, column: string): string;
  getColumnEqualities(scope: SelectScope): [ExpressionNode, ExpressionNode][];
}
