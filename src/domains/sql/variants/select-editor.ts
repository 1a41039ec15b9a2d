import { unique } from "../../../collections.js";
import { isGroupedSelect } from "../analysis/nondeterminism.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { getSortKeys, type RangeVariable, type SelectScope } from "../analysis/scope.js";
import type {
  CallNode,
  ExpressionNode,
  JoinNode,
  OperationNode,
  Operator,
  QueryNode,
  SelectNode,
  Span,
} from "../ast/nodes.js";
import { needsParentheses } from "../ast/operators.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import type { TokenList } from "../ast/token-list.js";
import { asOperationNode, getConjuncts } from "../ast/traversal.js";
import type { ColumnDefinition, TableDefinition } from "../catalog/definition.js";
import { type ClauseChanges, ClauseLayout, type SelectClauses } from "./clause-layout.js";

/** New text for some expressions, none of which contains another. */
type Substitutions = ReadonlyMap<ExpressionNode, string>;

/** Lets a variant rule inspect one SELECT of a query and build text edits for it. */
export class SelectEditor {
  readonly select: SelectNode;
  readonly query: QueryNode;
  readonly ranges: RangeVariable[];
  /**
   * The joins that rules may remove or reorder: `joinChain[i]` adds `ranges[i + 1]`, and is `clauses.from[i + 1]`. Empty
   * if FROM has a parenthesized or nested join.
   */
  readonly joinChain: JoinNode[];
  readonly isGrouped: boolean;
  /** Whether the SELECT is not an arm of a compound, so that the query's ORDER BY and LIMIT apply to it. */
  readonly isStandalone: boolean;
  /** Whether the SELECT is standalone and produces the outermost query's output. */
  readonly isOutput: boolean;
  /** The conjuncts of WHERE, at the same indexes as `clauses.where`. */
  readonly whereConditions: ExpressionNode[];
  /** Aliases and positions are expanded, so that no clause depends on the select list. */
  readonly clauses: SelectClauses;
  readonly aggregates: CallNode[];
  /** Every reference to a select item by its alias or position. */
  readonly aliasReferences: ExpressionNode[];
  private readonly layout: ClauseLayout;
  private readonly unqualifiedColumns: ExpressionNode[];
  private readonly referencesByRange = new Map<RangeVariable, ExpressionNode[]>();
  private cachedQualifiedClauses?: SelectClauses;

  constructor(
    readonly analysis: QueryAnalysis,
    readonly scope: SelectScope,
    readonly tokens: TokenList,
    /** The editors of every SELECT in the same statement, including this one. */
    readonly allEditors: SelectEditor[],
  ) {
    ({ select: this.select, query: this.query, ranges: this.ranges } = scope);
    const isNested = (join: JoinNode): boolean =>
      (join.type !== "comma" && join.right.kind === "join") ||
      !!join.alias ||
      tokens.includeParentheses(join).start < join.start;
    this.joinChain = scope.joins.some(isNested) ? [] : scope.joins;
    this.isGrouped = isGroupedSelect(scope, analysis);
    this.isStandalone = this.query.arms.length === 1;
    this.isOutput = this.isStandalone && this.query === analysis.query;
    this.whereConditions = getConjuncts(this.select.where);
    this.aggregates = scope.expressions.filter((node): node is CallNode => analysis.functions.isAggregate(node));
    this.aliasReferences = scope.expressions.filter((node) => analysis.names.getBinding(node)?.item);
    this.unqualifiedColumns = scope.expressions.filter(
      (node) => node.kind === "column" && node.qualifier === undefined && analysis.names.getBinding(node)?.field,
    );
    this.layout = new ClauseLayout(tokens, scope);
    this.clauses = this.readClauses(false);
  }

  /** The clauses with every column qualified, so that another table can be joined. */
  get qualifiedClauses(): SelectClauses {
    this.cachedQualifiedClauses ??= this.readClauses(true);
    return this.cachedQualifiedClauses;
  }

  findOperations(...operators: Operator[]): OperationNode[] {
    return this.scope.expressions.filter((node): node is OperationNode => !!asOperationNode(node, ...operators));
  }

  /** Returns the editor of `node` if it is a subquery with a single SELECT. */
  findSubqueryEditor(node: ExpressionNode | undefined): SelectEditor | undefined {
    return node?.kind === "subquery"
      ? this.allEditors.find((editor) => editor.isStandalone && editor.query === node.query)
      : undefined;
  }

  editClauses(changes: ClauseChanges): TextEdit[] {
    const mayRemoveAliases = changes.items && this.aliasReferences.length > 0;
    return this.layout.buildEdits(mayRemoveAliases ? { ...this.clauses, ...changes } : changes);
  }

  /** Returns the text of this SELECT with `changes` applied, for use elsewhere in the query. */
  formatWithChanges(changes: ClauseChanges): string {
    return applyTextEdits(this.analysis.sql, this.editClauses(changes), this.layout.selectSpan);
  }

  /** Returns the text of `span` with alias references expanded and, if `qualify` is true, columns qualified. */
  getText(span: Span, qualify = false, substitutions?: Substitutions): string {
    const { names, sql } = this.analysis;
    const references = qualify ? [...this.aliasReferences, ...this.unqualifiedColumns] : this.aliasReferences;
    const nodes = filterNodesInSpan(
      span,
      substitutions ? unique([...references, ...substitutions.keys()]) : references,
    );
    const formatNode = (node: ExpressionNode): string => {
      const binding = names.getBinding(node);
      if (binding?.field) return this.formatColumnReference(binding.range, binding.field.name, true);
      const expression = names.resolveAlias(node);
      const text = this.getText(expression, qualify, substitutions);
      return needsParentheses(expression) && node.end - node.start < span.end - span.start ? `(${text})` : text;
    };
    const edits = nodes.map((node) => createReplacementEdit(node, substitutions?.get(node) ?? formatNode(node)));
    return applyTextEdits(sql, edits, span);
  }

  /** Returns an operand's text, including its enclosing parentheses. */
  getOperandText(node: ExpressionNode): string {
    return this.getText(this.tokens.includeParentheses(node));
  }

  /** Returns a condition's text, parenthesized if necessary to be an operand of AND. */
  getConditionText(node: ExpressionNode, qualify = false, substitutions?: Substitutions): string {
    const text = this.getText(node, qualify, substitutions);
    return asOperationNode(node, "or") ? `(${text})` : text;
  }

  /**
   * Formats a reference to `column` of `range`. By default it is qualified if there are several relations or `range`
   * has an alias.
   */
  formatColumnReference(
    range: RangeVariable,
    column: string,
    qualify = this.ranges.length > 1 || !!range.relation.alias,
  ): string {
    const qualifier = qualify ? this.formatRangeName(range) : "";
    return `${qualifier && `${qualifier}.`}${this.analysis.syntax.quoteIdentifier(column)}`;
  }

  /** Empty for a subquery without an alias. */
  formatRangeName({ name }: RangeVariable): string {
    return name === undefined ? "" : this.analysis.syntax.quoteIdentifier(name);
  }

  /** Returns the base table column that `node` refers to, if the table is in this SELECT's FROM clause. */
  resolveColumn(node: ExpressionNode | undefined): (ColumnDefinition & { range: RangeVariable }) | undefined {
    const { names, schema } = this.analysis;
    const binding = node && names.getBinding(names.resolveAlias(node));
    if (!binding?.field?.baseColumn || !this.ranges.includes(binding.range)) return undefined;
    return Object.assign({ range: binding.range }, schema.getColumnDefinition(binding.field.baseColumn));
  }

  /** Returns every reference to a column of `range` in the span `within`, including those in correlated subqueries. */
  findColumnReferences(range: RangeVariable, within: Span = this.layout.selectSpan): ExpressionNode[] {
    const { names } = this.analysis;
    let references = this.referencesByRange.get(range);
    if (!references) {
      references = names.scopes.flatMap(({ expressions }) =>
        expressions.filter((node) => names.getBinding(node)?.range === range),
      );
      this.referencesByRange.set(range, references);
    }
    return filterNodesInSpan(within, references);
  }

  findReferencedRanges(span: Span): RangeVariable[] {
    return this.ranges.filter((range) => this.findColumnReferences(range, span).length > 0);
  }

  /** Formats the name of a table that is to be added to FROM. */
  formatTableName(table: TableDefinition): string {
    return formatTableName(this.analysis.syntax, table);
  }

  /** Formats the name by which columns refer to a table that `formatTableName` adds. */
  formatTableQualifier(table: TableDefinition): string {
    const { quoteIdentifier, omitsSchemaInColumns } = this.analysis.syntax;
    return omitsSchemaInColumns
      ? quoteIdentifier(table.name.slice(table.name.indexOf(".") + 1))
      : this.formatTableName(table);
  }

  formatTableColumn(table: TableDefinition, column: string): string {
    return `${this.formatTableQualifier(table)}.${this.analysis.syntax.quoteIdentifier(column)}`;
  }

  /** `keywords` are those of standard SQL, such as UNION or UNION ALL. */
  formatSetOperator(keywords: string): string {
    return this.analysis.syntax.requiresSetQuantifier && !keywords.endsWith("ALL") ? `${keywords} DISTINCT` : keywords;
  }

  getKeyColumns({ table }: RangeVariable): string[] {
    return table ? this.analysis.schema.getKeyColumns(table) : [];
  }

  selectsKeyColumns(range: RangeVariable): boolean {
    const selectedColumns = this.select.items
      .map((item) => this.resolveColumn(item.expression))
      .filter((column) => column?.range === range);
    const keyColumns = this.getKeyColumns(range);
    return keyColumns.length > 0 && keyColumns.every((name) => selectedColumns.some((column) => column?.name === name));
  }

  /** Returns the text of each clause, as `getText` gives it. */
  readClauses(qualify: boolean, substitutions?: Substitutions): SelectClauses {
    const { select, query, analysis, tokens } = this;
    const getText = (span: Span): string => this.getText(span, qualify, substitutions);
    const getConditionText = (node: ExpressionNode): string => this.getConditionText(node, qualify, substitutions);
    const from = select.from && tokens.includeParentheses(select.from);
    const starts = from ? [from.start, ...this.joinChain.map(({ left }) => tokens.includeParentheses(left).end)] : [];
    return {
      items: select.items.map((item) =>
        qualify &&
        item.expression.kind === "star" &&
        item.expression.qualifier === undefined &&
        !item.expression.excluded
          ? this.ranges.map((range) => `${this.formatRangeName(range)}.*`).join(", ")
          : getText(item),
      ),
      from: starts.map((start, index) =>
        getText({ start, end: starts[index + 1] ?? this.layout.spans.from.end }).trim(),
      ),
      where: this.whereConditions.map(getConditionText),
      groupBy: select.groupBy.map(getText),
      having: getConjuncts(select.having).map(getConditionText),
      windows: select.windows.map(getText),
      qualify: getConjuncts(select.qualify).map(getConditionText),
      orderBy: getSortKeys(this.scope).map(getText),
      limit: this.isStandalone && query.limit ? [analysis.getText(query.limit)] : [],
    };
  }
}

export function formatTableName(syntax: SqlSyntax, { name, sqlName }: TableDefinition): string {
  return name.includes(".") ? sqlName : syntax.quoteIdentifier(name);
}

/** Creates an editor for each SELECT that has a select list. */
export function createSelectEditors(analysis: QueryAnalysis): SelectEditor[] {
  const tokens = analysis.syntax.tokenize(analysis.sql);
  const editors: SelectEditor[] = [];
  for (const scope of analysis.names.scopes)
    if (scope.select.items.length > 0) editors.push(new SelectEditor(analysis, scope, tokens, editors));
  return editors;
}

function filterNodesInSpan({ start, end }: Span, nodes: ExpressionNode[]): ExpressionNode[] {
  return nodes.filter((node) => node.start >= start && node.end <= end);
}
