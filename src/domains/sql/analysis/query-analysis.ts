import { sumBy, unique } from "../../../collections.js";
import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode, QueryNode, Span } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { asOperationNode, getConjuncts } from "../ast/traversal.js";
import type { ViewSchema } from "../catalog/catalog.js";
import type { SqlLanguage } from "../dialect.js";
import { type CollectedFacts, FactCollector } from "./fact-collector.js";
import type { QueryFacts } from "./facts.js";
import { LineageTracer } from "./lineage.js";
import { NameResolver, type ResolutionContext } from "./name-resolver.js";
import { buildRandomTieBreakQuery, buildTieBreakQueries, findBareColumns, isOrderSensitive } from "./nondeterminism.js";
import { NormalFormWriter } from "./normal-form.js";
import { buildComputationSignature, computeQueryComplexity, getQueryShapeTags } from "./query-features.js";
import type { SchemaIndex } from "./schema-index.js";
import type { RangeVariable, SelectScope } from "./scope.js";
import { TypeInferrer } from "./type-inference.js";

export interface AnalysisContext extends ResolutionContext {
  analyzeView(view: ViewSchema): QueryAnalysis;
}

/** The static analysis of one query. Names are resolved at once; every other pass runs on first access. */
export class QueryAnalysis {
  readonly syntax: SqlSyntax;
  readonly functions: SqlFunctions;
  readonly schema: SchemaIndex;
  readonly query: QueryNode;
  readonly names: NameResolver;
  private readonly cache: {
    lineage?: LineageTracer;
    types?: TypeInferrer;
    facts?: QueryFacts;
    normalFormWriter?: NormalFormWriter;
    tieBreakQueries?: string[];
    complexity?: number;
    computationSignature?: string;
    bareColumnCount?: number;
  } = {};

  constructor(
    readonly sql: string,
    private readonly context: AnalysisContext,
  ) {
    ({ syntax: this.syntax, functions: this.functions } = context.dialect);
    this.schema = context.schema;
    this.query = this.syntax.parseQuery(sql);
    this.names = new NameResolver(this.query, context);
  }

  get dialect(): SqlLanguage {
    return this.context.dialect;
  }

  /** The query's scopes, and those of the views that it reads. */
  get scopesWithViews(): SelectScope[] {
    return unique([...this.names.scopes, ...this.viewAnalyses.flatMap((view) => view.scopesWithViews)]);
  }

  get lineage(): LineageTracer {
    this.cache.lineage ??= new LineageTracer(this.names, this.functions);
    return this.cache.lineage;
  }

  get types(): TypeInferrer {
    this.cache.types ??= new TypeInferrer(
      this.names,
      this.functions,
      this.schema,
      this.dialect.capabilities.truncatesIntegerDivision,
    );
    return this.cache.types;
  }

  get facts(): QueryFacts {
    if (!this.cache.facts) {
      const outputColumns = this.names.getOutputFields(this.query).flatMap((field) => this.lineage.get(field).inputs);
      const collectedFacts = this.collectFacts();
      this.cache.facts = Object.assign(collectedFacts, {
        columns: unique([...outputColumns, ...collectedFacts.columns]),
        ordered: this.query.orderBy.length > 0,
        orderSensitive:
          isOrderSensitive(this) ||
          this.viewAnalyses.some((view) => view.facts.orderSensitive || view.tieBreakQueries.length > 0),
      });
    }
    return this.cache.facts;
  }

  /** Two queries that both prepare and have the same normal form are equivalent. The normal form is not SQL. */
  get normalForm(): string {
    return this.normalFormWriter.formatNode(this.query);
  }

  get tieBreakQueries(): string[] {
    this.cache.tieBreakQueries ??= buildTieBreakQueries(this);
    return this.cache.tieBreakQueries;
  }

  get complexity(): number {
    this.cache.complexity ??= computeQueryComplexity(this);
    return this.cache.complexity;
  }

  get computationSignature(): string {
    this.cache.computationSignature ??= buildComputationSignature(this);
    return this.cache.computationSignature;
  }

  /** The number of non-aggregated columns in grouped SELECTs that GROUP BY does not determine. */
  get bareColumnCount(): number {
    this.cache.bareColumnCount ??= sumBy(this.names.scopes, (scope) => findBareColumns(scope, this).length);
    return this.cache.bareColumnCount;
  }

  get shapeTags(): string[] {
    return getQueryShapeTags(this);
  }

  /** The views that the query reads, directly or through other views. */
  get viewNames(): string[] {
    return unique([
      ...[...this.names.views].map(({ name }) => name),
      ...this.viewAnalyses.flatMap((view) => view.viewNames),
    ]);
  }

  buildRandomTieBreakQuery(randomExpression: string): string | undefined {
    return buildRandomTieBreakQuery(this, randomExpression);
  }

  getText({ start, end }: Span): string {
    return this.sql.slice(start, end);
  }

  /** Returns the normal form of `node`. Expressions of this query with equal forms are equivalent. */
  getExpressionForm(node: ExpressionNode): string {
    return this.normalFormWriter.formatNode(node);
  }

  /** Returns the normal form that a reference to `column` of `range` would have. */
  getColumnForm(range: RangeVariable, column: string): string {
    return this.normalFormWriter.formatField(
      range,
      range.fields.findIndex((field) => field.name === column),
    );
  }

  /** Whether `condition` equates columns of two relations. */
  isJoinCondition(condition: ExpressionNode): boolean {
    const [left, right] =
      asOperationNode(condition, "=")?.operands.map((node) => this.names.getBinding(node)?.range) ?? [];
    return !!left && !!right && left !== right;
  }

  /** Pairs of columns that a SELECT's ON and WHERE clauses require to be equal. */
  getColumnEqualities({ select, joins }: SelectScope): [ExpressionNode, ExpressionNode][] {
    const conditions = [...joins.map(({ on }) => on), select.where].flatMap(getConjuncts);
    return conditions.flatMap((condition): [ExpressionNode, ExpressionNode][] => {
      const [left, right] = asOperationNode(condition, "=")?.operands ?? [];
      return left?.kind === "column" && right?.kind === "column" ? [[left, right]] : [];
    });
  }

  private collectFacts(): CollectedFacts {
    return new FactCollector(
      this,
      this.viewAnalyses.map((view) => view.collectFacts()),
    ).collect();
  }

  private get viewAnalyses(): QueryAnalysis[] {
    return [...this.names.views].map((view) => this.context.analyzeView(view));
  }

  private get normalFormWriter(): NormalFormWriter {
    this.cache.normalFormWriter ??= new NormalFormWriter(this);
    return this.cache.normalFormWriter;
  }
}
