// Many candidates differ only by what the source's keys make redundant, such as a join to a parent of which nothing is
// read. Proving that is cheaper than probing it.

import { memoizeByObject } from "../../../collections.js";
import { canReorderJoins, type FormReductions, NormalFormWriter } from "../analysis/normal-form.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { FieldBinding, RangeVariable, SelectScope } from "../analysis/scope.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, getConjuncts } from "../ast/traversal.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../execution/schema-layout.js";
import { allowsOrphans, type RuleRelaxation } from "../generation/row-constraints.js";

/** An inner join from a foreign key to the key that it references. */
interface KeyJoin {
  condition: ExpressionNode;
  /** The operand of `condition` that names the key. */
  keyNode: ExpressionNode;
  key: FieldBinding;
  reference: FieldBinding;
  /** Whether every row of the child has a parent. */
  keepsAllRows: boolean;
}

/**
 * Programs with one reduced form have the same output on every example that is generated under `relaxation`. A form
 * relies on the source's rules, so it must not judge a program on an answer or decide what is private.
 */
export function buildReducedForm(
  { analysis }: CompiledProgram,
  layout: SchemaLayout,
  relaxation: RuleRelaxation,
): string {
  return new NormalFormWriter(analysis, new ReductionFinder(analysis, layout, relaxation)).formatNode(analysis.query);
}

/** Returns the reduced form for probes. */
export const getReducedForm = memoizeByObject((program: CompiledProgram, layout: SchemaLayout): string =>
  buildReducedForm(program, layout, "odd"),
);

class ReductionFinder implements FormReductions {
  readonly omittedNodes: FormReductions["omittedNodes"] = new Set();
  readonly bindings: FormReductions["bindings"] = new Map();
  readonly needlessDistincts: FormReductions["needlessDistincts"] = new Set();
  readonly outputSelect: FormReductions["outputSelect"];
  /** By parent. Following each join to its child never leads back to the parent. */
  readonly #keyJoins = new Map<RangeVariable, KeyJoin>();

  constructor(
    private readonly analysis: QueryAnalysis,
    private readonly layout: SchemaLayout,
    private readonly relaxation: RuleRelaxation,
  ) {
    const { names } = analysis;
    const isOpaque = (node: ExpressionNode): boolean =>
      node.kind === "grouping-set" ||
      (node.kind === "star" ? node.qualifier !== undefined : node.kind === "column" && !names.getBinding(node));
    if (names.expressions.some(isOpaque)) return;
    const [arm, ...otherArms] = analysis.query.arms;
    if (arm?.kind === "select" && otherArms.length === 0) this.outputSelect = arm;
    for (const scope of names.scopes.filter(canReorderJoins)) this.#findKeyJoins(scope);
    for (const node of names.expressions) {
      this.#replaceKeyWithReference(node);
      this.#reduceInSubquery(node);
    }
    for (const scope of names.scopes) {
      this.#reduceCounts(scope);
      this.#reduceGroupKeys(scope);
      this.#reduceDistinctGroups(scope);
    }
    this.#omitUnreadParents();
  }

  #findKeyJoins({ select, joins, ranges }: SelectScope): void {
    for (const condition of [...joins.map(({ on }) => on), select.where].flatMap(getConjuncts)) {
      const operands = asOperationNode(condition, "=")?.operands ?? [];
      for (const [index, keyNode] of operands.entries()) {
        const [key, reference] = [keyNode, operands[1 - index]].map((node) => this.#getOwnBinding(node, ranges));
        const [keyColumn, column] = [this.#getColumn(key), this.#getColumn(reference)];
        const foreignKey = column?.foreignKey;
        if (!key || !reference || !keyColumn?.isKey || foreignKey?.parentColumns[0] !== keyColumn) continue;
        const isExact = [keyColumn, column].every(
          (other) => other?.column.type === keyColumn.column.type && !other.column.collation,
        );
        if (!isExact || this.#keyJoins.has(key.range) || this.#isDeterminedBy(reference.range, key.range)) continue;
        const keepsAllRows =
          foreignKey.columns.length === 1 && this.#isFilled(column) && !allowsOrphans(foreignKey, this.relaxation);
        this.#keyJoins.set(key.range, { condition, keyNode, key, reference, keepsAllRows });
      }
    }
  }

  #replaceKeyWithReference(node: ExpressionNode): void {
    const binding = this.analysis.names.getBinding(node);
    if (!binding?.range || this.#keyJoins.get(binding.range)?.keyNode === node) return;
    const replacement = this.#followKeyJoins(binding);
    if (replacement !== binding) this.bindings.set(node, replacement);
  }

  #reduceInSubquery(node: ExpressionNode): void {
    const list = asOperationNode(node, "in", "not in")?.operands[1];
    if (list?.kind !== "subquery" || list.query.limit || list.query.arms.length > 1) return;
    for (const arm of list.query.arms) if (arm.kind === "select" && arm.distinct) this.needlessDistincts.add(arm);
  }

  /** A count of a column that is never NULL counts rows. So does a distinct count of a key that no join repeats. */
  #reduceCounts({ expressions, ranges, mergedColumns }: SelectScope): void {
    for (const node of mergedColumns.length === 0 ? expressions : []) {
      if (node.kind !== "call" || node.window || node.operands.length !== 1) continue;
      const [operand] = node.operands;
      const binding = this.analysis.functions.hasMeaning(node, "count") && this.#getOwnBinding(operand, ranges);
      if (!operand || !binding || binding.range.isNullable) continue;
      const counted = this.#followKeyJoins(binding);
      const column = this.#getColumn(counted);
      const isNeverNull = counted !== binding || this.#isFilled(column);
      const isUnique = column?.isKey && ranges.every((range) => this.#isDeterminedBy(range, counted.range));
      if (isNeverNull && (!node.distinct || isUnique)) this.omittedNodes.add(operand);
    }
  }

  /** Grouping by a table's primary key also groups by its other columns. */
  #reduceGroupKeys({ select, ranges }: SelectScope): void {
    const { names } = this.analysis;
    const keys = select.groupBy.flatMap((node) => {
      const binding = this.#getOwnBinding(names.resolveAlias(node), ranges);
      return binding ? { node, binding: this.#followKeyJoins(binding) } : [];
    });
    for (const { node, binding } of keys.length > 1 ? keys : []) {
      const { range } = binding;
      const field = range.fields.find((other) => {
        const column = this.#getColumn({ range, field: other });
        return column?.isKey && range.table?.primaryKey[0] === column.column.name;
      });
      if (!field || field === binding.field) continue;
      const primaryKey = this.#followKeyJoins({ range, field });
      if (keys.some(({ binding: other }) => other.range === primaryKey.range && other.field === primaryKey.field))
        this.omittedNodes.add(node);
    }
  }

  /** Groups differ in their keys, so rows that have all the keys are distinct. */
  #reduceDistinctGroups({ select }: SelectScope): void {
    if (!select.distinct || select.groupBy.length === 0) return;
    const itemForms = select.items.map(({ expression }) => this.analysis.getExpressionForm(expression));
    if (select.groupBy.every((key) => itemForms.includes(this.analysis.getExpressionForm(key))))
      this.needlessDistincts.add(select);
  }

  #omitUnreadParents(): void {
    const { names } = this.analysis;
    const unusedNodes = new Set<ExpressionNode>();
    const isRead = ({ key, keyNode }: KeyJoin): boolean =>
      names.expressions.some(
        (node) =>
          (this.bindings.get(node) ?? names.getBinding(node))?.range === key.range &&
          node !== keyNode &&
          !unusedNodes.has(node),
      );
    const remaining = new Set(this.#keyJoins.values().filter(({ keepsAllRows }) => keepsAllRows));
    // Omitting a parent can leave its child unread.
    for (let join = remaining.values().find((next) => !isRead(next)); join;) {
      remaining.delete(join);
      this.omittedNodes.add(join.condition).add(join.key.range.relation);
      for (const operand of asOperationNode(join.condition, "=")?.operands ?? []) unusedNodes.add(operand);
      join = remaining.values().find((next) => !isRead(next));
    }
  }

  /** Returns the foreign key that `binding` is joined to, or `binding` itself if it is no joined key. */
  #followKeyJoins(binding: FieldBinding): FieldBinding {
    const join = this.#keyJoins.get(binding.range);
    return join?.key.field === binding.field ? this.#followKeyJoins(join.reference) : binding;
  }

  /** Whether `range` is `child` or one of its ancestors, so that each row of `child` is joined to one row of it. */
  #isDeterminedBy(range: RangeVariable, child: RangeVariable): boolean {
    const join = this.#keyJoins.get(range);
    return range === child || (!!join && this.#isDeterminedBy(join.reference.range, child));
  }

  #isFilled(column: ColumnLayout | undefined): boolean {
    return !!column && (!column.nullable || (column.filled && this.relaxation !== "any"));
  }

  /** Undefined unless `node` names a column of one of `ranges`. */
  #getOwnBinding(node: ExpressionNode | undefined, ranges: RangeVariable[]): FieldBinding | undefined {
    const binding = this.analysis.names.getBinding(node);
    return binding?.range && ranges.includes(binding.range) ? binding : undefined;
  }

  /** Undefined unless `binding` is a column of a whole base table. */
  #getColumn(binding: FieldBinding | undefined): ColumnLayout | undefined {
    if (!binding?.range.table || !binding.field.baseColumn) return undefined;
    const { relation } = binding.range;
    return relation.kind === "table" && !relation.only ? this.layout.getColumn(binding.field.baseColumn) : undefined;
  }
}
