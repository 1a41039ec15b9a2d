// The rules by which a server with default settings rejects a query that SQLite would run.
import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import { type FieldBinding, getSortKeys, type RangeVariable, type SelectScope } from "../../../analysis/scope.js";
import type { ExpressionNode } from "../../../ast/nodes.js";
import { ARITHMETIC_OPERATORS } from "../../../ast/operators.js";
import { asOperationNode, collectExpressions, getChildExpressions, getConjuncts } from "../../../ast/traversal.js";
import { mysqlGrammar } from "../syntax/grammar.js";
import { formatMisspelledTableError, MISSING_ALIAS_ERROR } from "../syntax/syntax.js";
import { getFieldNames } from "./schema-analyzer.js";
import { findOutputReferences, findUnaggregatedColumns } from "./translation/clause-references.js";

/** The shared parser accepts these sequences of words for other dialects. */
const FOREIGN_SYNTAX = ["is distinct", "not distinct", "fetch first", "fetch next", "as materialized"];

export function assertValidByDefault(analysis: QueryAnalysis): void {
  assertNoForeignSyntax(analysis);
  for (const node of analysis.names.expressions) {
    const [leftOperand] = asOperationNode(node, ...ARITHMETIC_OPERATORS)?.operands ?? [];
    if (asOperationNode(leftOperand, "in", "not in")?.start === node.start)
      throw new UserError("Arithmetic on the result of IN needs parentheses around it.");
    const list = node.kind === "quantified" ? node.collection : asOperationNode(node, "in", "not in")?.operands[1];
    if (list?.kind === "subquery" && list.query.limit)
      throw new UserError("MySQL does not support LIMIT in a subquery of IN, ALL or ANY.");
  }
  for (const scope of analysis.names.scopes) {
    assertValidRanges(analysis, scope);
    assertValidReferences(analysis, scope);
    assertFullGrouping(analysis, scope);
  }
}

/** Table names and aliases are case-sensitive on Linux, so only the declared spelling works on every server. */
export function assertDeclaredSpelling({ names }: QueryAnalysis): void {
  const assertSpelling = (written: string | undefined, declared: string | undefined): void => {
    if (written && declared && written !== declared) throw new UserError(formatMisspelledTableError(declared));
  };
  for (const { relation, table, view } of names.scopes.flatMap(({ ranges }) => ranges))
    if (relation.kind === "table") assertSpelling(relation.name, (table ?? view)?.name);
  for (const node of names.expressions)
    if (node.kind === "column") assertSpelling(node.qualifier, names.getBinding(node)?.range?.name);
}

function assertNoForeignSyntax({ sql, names }: QueryAnalysis): void {
  const tokens = mysqlGrammar.lexer.tokenize(sql);
  const aliasEnds = names.scopes
    .flatMap(({ select, ranges }) => [...select.items, ...ranges.map(({ relation }) => relation)])
    .flatMap(({ alias, end }) => (alias === undefined ? [] : end));
  for (const [index, { word, end }] of tokens.entries()) {
    const words = `${word} ${tokens[index + 1]?.word}`;
    if (FOREIGN_SYNTAX.includes(words)) throw new UserError(`MySQL does not have ${words.toUpperCase()}.`);
    if (mysqlGrammar.reservedWords.has(word) && aliasEnds.includes(end))
      throw new UserError(`The alias ${word} is a reserved word. Put it in backticks.`);
  }
}

function assertValidRanges(analysis: QueryAnalysis, { ranges, joins }: SelectScope): void {
  if (ranges.some(({ name }) => name === undefined)) throw new UserError(MISSING_ALIAS_ERROR);
  assertDistinctNames(
    ranges.map(({ name }) => `${name}`),
    "Not unique table/alias",
  );
  for (const { query, fields } of ranges) {
    const names = query && getFieldNames(analysis, query).map((name, index) => fields[index]?.name || name);
    assertDistinctNames(names?.map((name) => name.toLowerCase()) ?? [], "Duplicate column name");
  }
  if (
    joins.some(
      ({ type, on, using, natural }) => (type === "left" || type === "right") && !on && !natural && using.length === 0,
    )
  )
    throw new UserError("An outer join needs ON or USING.");
}

function assertDistinctNames(names: string[], message: string): void {
  const duplicate = names.find((name, index) => names.indexOf(name) < index);
  if (duplicate !== undefined) throw new UserError(`${message}: '${duplicate}'`);
}

/** HAVING, and ORDER BY after DISTINCT, see only what is selected. */
function assertValidReferences(analysis: QueryAnalysis, scope: SelectScope): void {
  const { select } = scope;
  const references = findOutputReferences(analysis, scope);
  if (select.items.some(({ expression }) => expression.kind === "star")) return;
  const assertSelected = (nodes: ExpressionNode[], selected: ExpressionNode[], clause: string): void => {
    const forms = new Set(selected.map((node) => analysis.getExpressionForm(node)));
    const isSelected = (node: ExpressionNode): boolean =>
      references.has(node) || forms.has(analysis.getExpressionForm(node));
    const missing = nodes
      .filter((node) => !isSelected(node))
      .flatMap((node) => findUnaggregatedColumns(analysis, node))
      .find((column) => !isSelected(column) && isOwnColumn(analysis, scope, column));
    if (missing) throw new UserError(`${clause} reads ${analysis.getText(missing)}, which is not in the select list.`);
  };
  const items = select.items.map(({ expression }) => expression);
  assertSelected(select.having ? [select.having] : [], [...items, ...select.groupBy], "HAVING");
  if (select.distinct)
    assertSelected(
      getSortKeys(scope).map(({ expression }) => expression),
      items,
      "ORDER BY after DISTINCT",
    );
}

/** Applies ONLY_FULL_GROUP_BY. It accepts a column whenever MySQL might find it functionally dependent. */
function assertFullGrouping(analysis: QueryAnalysis, scope: SelectScope): void {
  const { select, fields } = scope;
  const isAggregated = (nodes: (ExpressionNode | undefined)[]): boolean =>
    collectExpressions(nodes).some((node) => analysis.functions.isAggregate(node));
  const items = select.items.map(({ expression }) => expression);
  const sortKeys = getSortKeys(scope).map(({ expression }) => expression);
  if (select.groupBy.length === 0 && !isAggregated([...items, select.having])) {
    if (isAggregated(sortKeys)) throw new UserError("ORDER BY has an aggregate, but the query is not grouped.");
    return;
  }
  const references = findOutputReferences(analysis, scope);
  const keys = select.groupBy.map((key) => {
    const source = fields[references.get(key) ?? -1]?.sources[0];
    return source && "kind" in source ? source : key;
  });
  const forms = findDeterminedForms(analysis, scope, keys);
  const findBareColumn = (node: ExpressionNode): ExpressionNode | undefined => {
    if (references.has(node) || forms.has(analysis.getExpressionForm(node))) return undefined;
    if (!findUnaggregatedColumns(analysis, node).some((column) => isOwnColumn(analysis, scope, column)))
      return undefined;
    return node.kind === "column" ? node : getChildExpressions(node).map(findBareColumn).find(Boolean);
  };
  // MySQL ignores the ORDER BY of a query with a single group.
  const bareColumn = [...items, ...(keys.length > 0 ? sortKeys : [])].map(findBareColumn).find(Boolean);
  if (bareColumn)
    throw new UserError(
      `${analysis.getText(bareColumn)} is neither aggregated nor determined by GROUP BY, which ONLY_FULL_GROUP_BY requires.`,
    );
}

/** Returns the normal forms of `keys` and of the columns that they determine, through equalities and unique keys. */
function findDeterminedForms(analysis: QueryAnalysis, scope: SelectScope, keys: ExpressionNode[]): Set<string> {
  const forms = new Set(keys.map((key) => analysis.getExpressionForm(key)));
  const equalities = [scope.select.where, ...scope.joins.map(({ on }) => on)]
    .flatMap(getConjuncts)
    .flatMap((condition) => asOperationNode(condition, "=") ?? [])
    .flatMap(({ operands }) => [operands, operands.toReversed()]);
  const getForm = ({ range, field }: FieldBinding): string => analysis.getColumnForm(range, field.name);
  const isConstant = (node: ExpressionNode): boolean =>
    !collectExpressions([node]).some((inner) => isOwnColumn(analysis, scope, inner));
  for (let count = -1; count < forms.size;) {
    count = forms.size;
    for (const [left, right] of equalities)
      if (left?.kind === "column" && right && (isConstant(right) || forms.has(analysis.getExpressionForm(right))))
        forms.add(analysis.getExpressionForm(left));
    for (const pair of scope.mergedColumns)
      if (pair.some((side) => forms.has(getForm(side)))) for (const side of pair) forms.add(getForm(side));
    for (const range of scope.ranges)
      if (getUniqueKeys(range).some((key) => key.every((name) => forms.has(analysis.getColumnForm(range, name)))))
        for (const field of range.fields) forms.add(getForm({ range, field }));
  }
  return forms;
}

/** Any column of a subquery or a view may be its key. */
function getUniqueKeys({ table, fields }: RangeVariable): string[][] {
  return table
    ? [table.primaryKey, ...table.uniques].filter((key) => key.length > 0)
    : fields.map(({ name }) => [name]);
}

function isOwnColumn({ names }: QueryAnalysis, { ranges }: SelectScope, node: ExpressionNode): boolean {
  const range = names.getBinding(node)?.range;
  return range !== undefined && ranges.includes(range);
}
