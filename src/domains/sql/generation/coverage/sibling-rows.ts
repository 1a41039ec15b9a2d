import type { QueryAnalysis } from "../../analysis/query-analysis.js";
import type { SelectScope } from "../../analysis/scope.js";
import type { CallNode } from "../../ast/nodes.js";
import type { TableLayout } from "../../execution/schema-layout.js";
import {
  getTermRowVariables,
  type OptionalTerm,
  type RowVariable,
  replaceRowVariable,
  type Term,
  tryCreateApplicationTerm,
} from "../../solver/terms.js";

/** A further member of the group or partition of some row. */
export interface SiblingRow {
  /** What the query reads from it, as a term on the original row. */
  value: OptionalTerm;
  /** The keys of the group or partition. */
  keys: OptionalTerm[];
  /** What sets it apart. `toSibling` turns a term on the original row into one on the sibling. */
  buildCondition(toSibling: (term: OptionalTerm) => OptionalTerm): OptionalTerm;
}

/** Adds rows to a query's model where one row per group cannot give a result, as for `lag` or a funnel's steps. */
export class SiblingRows {
  /** Keyed by the condition, so that calls that read the same sibling share it. */
  readonly #rows = new Map<string, RowVariable | undefined>();

  constructor(private readonly addRow: (table: TableLayout) => RowVariable | undefined) {}

  /**
   * Returns the sibling's value, and the conditions that it adds to `filters`, all of which it must pass too. Returns
   * undefined unless the value and the condition read one row.
   */
  add(
    { value, keys, buildCondition }: SiblingRow,
    filters: Term[],
  ): { value: Term; filters: OptionalTerm[] } | undefined {
    const [row, ...otherRows] = value ? getTermRowVariables(value) : [];
    const readsRow = (term: OptionalTerm): term is Term => !!term?.cells.some((cell) => cell.row === row);
    const condition = buildCondition((term) => term);
    if (!value || !row || otherRows.length > 0 || !readsRow(condition)) return undefined;
    const siblings = new Set(this.#rows.values());
    const sibling = this.#rows.getOrInsertComputed(condition.key, () => this.addRow(row.table));
    if (!sibling) return undefined;
    const toSibling = (term: OptionalTerm): OptionalTerm => term && replaceRowVariable(term, row, sibling);
    return {
      value: replaceRowVariable(value, row, sibling),
      filters: [
        ...filters.filter(({ cells }) => !cells.some((cell) => siblings.has(cell.row))).map(toSibling),
        ...keys.filter(readsRow).map((key) => tryCreateApplicationTerm("=", toSibling(key), key)),
        buildCondition(toSibling),
      ],
    };
  }
}

/** Returns the SELECT of `call`, unless `call` is a whole column of the final output. */
export function findScopeOfComputedCall({ names }: QueryAnalysis, call: CallNode): SelectScope | undefined {
  const scope = names.scopes.find(({ expressions }) => expressions.includes(call));
  return scope?.role === "output" && scope.select.items.some(({ expression }) => expression === call)
    ? undefined
    : scope;
}

/** Whether `scope` also has the `max` of what `minCall` takes the minimum of. */
export function hasMatchingMaxCall(analysis: QueryAnalysis, scope: SelectScope, minCall: CallNode): boolean {
  const getOperandForm = ({ operands }: CallNode): string =>
    operands.map((node) => analysis.getExpressionForm(node)).join();
  return scope.expressions.some(
    (node) =>
      node.kind === "call" &&
      analysis.functions.hasMeaning(node, "max") &&
      getOperandForm(node) === getOperandForm(minCall),
  );
}
