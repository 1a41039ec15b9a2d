// A statistic of a private column may be shown only if it comes from enough rows. A filter can select one row in more
// ways than an analysis can list, so the database counts the rows.

import { getAt, unique } from "../../../collections.js";
import { isRefusedProgram, type RefusedProgram } from "../../domain.js";
import type { Cell } from "../../scene.js";
import { MIN_GROUP_ROWS, type QueryLimits, type SourceData, type SourceOutput } from "../../source-data.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RangeVariable, SelectScope } from "../analysis/scope.js";
import type { CallNode, ExpressionNode } from "../ast/nodes.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit } from "../ast/text-edits.js";
import { collectSqlNodes } from "../ast/traversal.js";
import { isDeclaredUnique } from "../catalog/definition.js";
import { findPrivateOutputs } from "./private-outputs.js";
import { StatisticTracer } from "./statistic-sources.js";

export interface ScreenedOutput extends SourceOutput {
  /** Whether a cell is a statistic of too few private values, or could not be shown to be none. */
  isSmallGroup(row: number, column: number): boolean;
}

/** A guarded query has no LIMIT, since its NULLs change the order. */
const MAX_GUARDED_ROWS = 20_000;
/** Sums of floating-point numbers vary from run to run. */
const COMPARED_DIGITS = 9;

/** Runs one query on the real data, and finds the cells of its output that come from too few rows. */
export class SmallGroupScreen {
  readonly #tracer: StatisticTracer;
  /** For each output column that may be shown, the outermost statistics that it is computed from. */
  readonly #statisticsByColumn: CallNode[][];
  readonly #statistics: CallNode[];

  constructor(
    private readonly analysis: QueryAnalysis,
    private readonly runPrograms: SourceData["runPrograms"],
    private readonly limits: QueryLimits,
  ) {
    this.#tracer = new StatisticTracer(analysis);
    const isPrivate = findPrivateOutputs(analysis);
    this.#statisticsByColumn = analysis.names
      .getOutputFields(analysis.query)
      .map((field, index) => (isPrivate[index] ? [] : this.#tracer.get(field).statistics));
    this.#statistics = unique(this.#statisticsByColumn.flat());
  }

  async run(): Promise<ScreenedOutput | RefusedProgram> {
    const outputScope = this.#findCountableOutputScope();
    if (outputScope) {
      const startTime = performance.now();
      const counted = await this.#runWithCounts(outputScope);
      if (!isRefusedProgram(counted) || performance.now() - startTime >= this.limits.timeoutMs) return counted;
    }
    const output = await this.#runQuery(this.analysis.sql);
    return isRefusedProgram(output) ? output : this.#compareWithGuardedQueries(output);
  }

  async #runQuery(sql: string, maxRows = this.limits.maxRows): Promise<SourceOutput | RefusedProgram> {
    return getAt(await this.runPrograms([sql], { ...this.limits, maxRows }), 0);
  }

  /** Undefined for a view's aggregate, whose text cannot be edited. */
  #findScope(call: CallNode): SelectScope | undefined {
    return this.analysis.names.scopes.find(({ expressions }) => expressions.includes(call));
  }

  /** Returns the outermost SELECT if each row's statistics are its own, so that more columns can count their rows. */
  #findCountableOutputScope(): SelectScope | undefined {
    const { query, names } = this.analysis;
    const scope = names.scopes.find(({ select }) => query.arms.length === 1 && select === query.arms[0]);
    const isCountable =
      this.#statistics.length > 0 &&
      !scope?.select.distinct &&
      !scope?.expressions.some((node) => node.kind === "call" && node.window) &&
      this.#statistics.every(
        (call) => this.#findScope(call) === scope && this.#tracer.getArgumentSources(call).statistics.length === 0,
      );
    return isCountable ? scope : undefined;
  }

  async #runWithCounts(scope: SelectScope): Promise<ScreenedOutput | RefusedProgram> {
    const { items } = scope.select;
    const flags = this.#statistics.map(
      (call) => `, CASE WHEN ${this.#formatSmallGroupTest(call, scope)} THEN 1 ELSE 0 END`,
    );
    const edit = createInsertionEdit(getAt(items, items.length - 1).end, flags.join(""));
    const output = await this.#runQuery(applyTextEdits(this.analysis.sql, [edit]));
    if (isRefusedProgram(output)) return output;
    const width = output.columns.length - flags.length;
    return {
      columns: output.columns.slice(0, width),
      rows: output.rows.map((row) => row.slice(0, width)),
      cut: output.cut,
      isSmallGroup: (row, column) =>
        (this.#statisticsByColumn[column] ?? []).some(
          (call) => Number(getAt(output.rows, row)[width + this.#statistics.indexOf(call)]) !== 0,
        ),
    };
  }

  /**
   * A cell may be shown if the query also gives it when each statistic of a small group is NULL. With statistics of
   * statistics, either the outermost or the innermost ones must have enough rows.
   */
  async #compareWithGuardedQueries(output: SourceOutput): Promise<ScreenedOutput> {
    const { names, query } = this.analysis;
    const isLabel = names
      .getOutputFields(query)
      .map((field, index) => getAt(this.#statisticsByColumn, index).length === 0 && !this.#tracer.get(field).isRank);
    const formatCellKey = (row: Cell[], column: number): string =>
      JSON.stringify([column, row.filter((_, index) => isLabel[index] || index === column)], (_, value) =>
        typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(COMPARED_DIGITS)) : value,
      );
    const columns = [...this.#statisticsByColumn.keys()].filter((index) => this.#statisticsByColumn[index]?.length);
    const listCellKeys = ({ rows }: SourceOutput): string[] =>
      rows.flatMap((row) => columns.flatMap((column) => (row[column] === null ? [] : formatCellKey(row, column))));
    const unconfirmedKeys = new Set(listCellKeys(output));
    const guardedQueries = [this.#statistics, this.#listInnermostStatistics()].map((calls) => this.#guardQuery(calls));
    for (const sql of unique(guardedQueries)) {
      const guarded = sql && unconfirmedKeys.size > 0 && (await this.#runQuery(sql, MAX_GUARDED_ROWS));
      if (guarded && !isRefusedProgram(guarded)) for (const key of listCellKeys(guarded)) unconfirmedKeys.delete(key);
    }
    return {
      ...output,
      isSmallGroup: (row, column) =>
        columns.includes(column) && unconfirmedKeys.has(formatCellKey(getAt(output.rows, row), column)),
    };
  }

  #listInnermostStatistics(): CallNode[] {
    const calls = new Set(this.#statistics);
    for (const call of calls) for (const inner of this.#tracer.getArgumentSources(call).statistics) calls.add(inner);
    return [...calls].filter((call) => this.#tracer.getArgumentSources(call).hasRowValue);
  }

  #guardQuery(calls: CallNode[]): string | undefined {
    const { sql, query } = this.analysis;
    const edits = query.limit ? [createReplacementEdit(query.limit, "")] : [];
    for (const call of calls) {
      const scope = this.#findScope(call);
      if (!scope) return undefined;
      const prefix = `CASE WHEN NOT (${this.#formatSmallGroupTest(call, scope)}) THEN `;
      edits.push(createInsertionEdit(call.start, prefix), createInsertionEdit(call.end, " END"));
    }
    return applyTextEdits(sql, edits);
  }

  /** Returns a SQL condition that holds if some rows contribute to `call`, but fewer than `MIN_GROUP_ROWS`. */
  #formatSmallGroupTest(call: CallNode, scope: SelectScope): string {
    const { analysis } = this;
    const tests = this.#tracer.listPrivateArguments(call).map((argument) => {
      // `CASE WHEN ... THEN salary ELSE 0 END` filters rows too.
      const isComputedNumber =
        !analysis.names.getBinding(argument)?.field?.baseColumn &&
        ["integer", "real"].includes(analysis.types.get(argument).type);
      const conditions = [`(${analysis.getText(argument)}) ${isComputedNumber ? "<> 0" : "IS NOT NULL"}`];
      if (call.filter) conditions.push(`(${analysis.getText(call.filter)})`);
      const key = this.#findRowIdentity(call, argument, scope);
      const count = `count(${key ? "DISTINCT " : ""}CASE WHEN ${conditions.join(" AND ")} THEN ${key ?? 1} END)`;
      return `${count} BETWEEN 1 AND ${MIN_GROUP_ROWS - 1}`;
    });
    return tests.join(" OR ");
  }

  /** Returns SQL that tells the rows behind `argument` apart, or undefined if no join repeats them. */
  #findRowIdentity(call: CallNode, argument: ExpressionNode, scope: SelectScope): string | undefined {
    const { names, syntax, functions } = this.analysis;
    const range = collectSqlNodes(argument)
      .flatMap((node) => (node.kind === "column" && this.#tracer.get(node).hasRowValue ? node : []))
      .map((node) => names.getBinding(node)?.range)
      .at(0);
    if (
      !range ||
      (range.table ? !this.#canJoinRepeatRows(range, scope) : names.scopes.every(({ joins }) => joins.length === 0))
    )
      return undefined;
    const [key, ...otherKeys] = range.table?.primaryKey ?? [];
    if (key && otherKeys.length === 0 && range.name) return [range.name, key].map(syntax.quoteIdentifier).join(".");
    // Without a key, equal values may be one row's. A sum of them is often many sales at one price.
    return functions.hasMeaning(call, "sum") ? undefined : this.analysis.getText(argument);
  }

  /** False if every other relation of `scope` is joined by a unique column, starting from `range`. */
  #canJoinRepeatRows(range: RangeVariable, scope: SelectScope): boolean {
    const { names } = this.analysis;
    const pairs = this.analysis
      .getColumnEqualities(scope)
      .flatMap((sides) => [sides, sides.toReversed()])
      .map((sides) => sides.map((side) => names.getBinding(side)));
    const reached = new Set([range]);
    for (const current of reached)
      for (const [from, to] of pairs)
        if (from?.range === current && to?.range?.table && isDeclaredUnique(to.range.table, to.field.name))
          reached.add(to.range);
    return scope.ranges.some((other) => !reached.has(other));
  }
}
