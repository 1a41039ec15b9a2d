import { getAt, sumBy, unique } from "../../../collections.js";
import { getToday } from "../../../today.js";
import type { Cell } from "../../scene.js";
import { getConstantValue } from "../ast/traversal.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout, TableLayout } from "../execution/schema-layout.js";
import { toStorableCells } from "../solver/cell-values.js";
import { TableConstraints } from "../solver/table-constraints.js";
import type { Term } from "../solver/terms.js";
import { cellToSolverValue } from "../solver/values.js";
import { sortParentsFirst } from "../table-order.js";
import { CoveragePlan } from "./coverage/coverage-plan.js";
import { isJoinCondition } from "./coverage/coverage-targets.js";
import { getQueryModel } from "./coverage/query-model-builder.js";
import { findAcyclicEdges, type RowEdge } from "./row-cycles.js";
import { listConvertibleValues } from "./values/convertible-values.js";
import { listExpressionValues } from "./values/expression-values.js";
import { getPredicateValues, type PredicateValues } from "./values/predicate-values.js";
import { PreferredSpellings } from "./values/spellings.js";

/** How the programs use one column, and the values worth generating for it. */
export interface ColumnUsage {
  columnLayout: ColumnLayout;
  /** A value is listed more often when more probable programs compare with it. */
  passingValues: Cell[];
  boundaryValues: Cell[];
  /** Set if a program converts the column in a way that its own values would fail. These take their place. */
  convertibleValues?: Cell[];
  /**
   * From 0 to 1. Low when only improbable programs filter on the column, so that their constants seldom appear in the
   * example.
   */
  hintWeight: number;
  /** Columns that it is joined or compared with. */
  comparedColumns: ColumnLayout[];
  /** True for a column that is grouped or sorted by. */
  duplicatesMatter: boolean;
  /** Whether it appears in a PARTITION BY. */
  isPartitionKey: boolean;
  /** Whether a reader may have to sum its values. */
  isAggregated: boolean;
  isNullTested: boolean;
}

export interface WeightedProgram {
  program: CompiledProgram;
  weight: number;
}

/** A predicate's values, and the share of the total weight held by the programs that contain it. */
interface WeightedPredicate extends PredicateValues {
  share: number;
}

const MIN_HINT_WEIGHT = 0.15;
const MAX_HINT_COPIES = 6;
const MAX_PREDICATES_PER_COLUMN = 24;

/** The tables, columns and values worth generating to exercise a set of programs. */
export class GenerationHints {
  readonly emptyDatabase: ExampleDatabase;
  /** Parents come before their children. */
  readonly tables: TableLayout[];
  readonly usages = new Map<ColumnLayout, ColumnUsage>();
  /** The row counts at which some count comparison or LIMIT takes effect. */
  readonly thresholds: number[];
  /** Whether some program groups or deduplicates rows. */
  readonly hasGrouping: boolean;
  /** The columns that some program groups by, before it keeps only the top groups. */
  readonly rankedGroupColumns: ColumnLayout[];
  /** If the programs number rows with different functions, such as `rank` and `row_number`: what the rows are ranked by. */
  readonly disputedRankingColumns: ColumnLayout[];
  readonly acyclicEdges: { natural: RowEdge[]; required: RowEdge[] };
  /** Whether the leader counts rows and sums none, so that all rows weigh the same in its output. */
  readonly countsRows: boolean;
  readonly tableConstraints: TableConstraints;
  readonly coverage: CoveragePlan;
  readonly #spellings: PreferredSpellings;
  readonly #usagesByTable = new Map<TableLayout, ColumnUsage[]>();
  readonly #tableWeights = new Map<TableLayout, number>();

  /** `programs` is not empty, and starts with the leader. */
  constructor(
    readonly layout: SchemaLayout,
    programs: readonly WeightedProgram[],
    /** `natural` omits values that would confuse a reader, such as one word in two spellings. */
    readonly mode: "natural" | "thorough" = "thorough",
  ) {
    this.emptyDatabase = { tables: layout.tables.map(() => []), today: getToday() };
    const totalWeight = sumBy(programs, ({ weight }) => weight);
    for (const { program, weight } of programs) this.#recordUsages(program, weight / totalWeight);
    this.#spellings = new PreferredSpellings(layout, mode === "natural" ? programs : []);
    this.#addValueHints(programs, totalWeight);
    this.#propagateHintsToParents();
    const compiledPrograms = programs.map(({ program }) => program);
    this.acyclicEdges = {
      natural: findAcyclicEdges(layout, compiledPrograms, false),
      required: findAcyclicEdges(layout, compiledPrograms, true),
    };
    this.hasGrouping = compiledPrograms.some(({ facts }) => facts.groupedColumns.length > 0);
    this.rankedGroupColumns = compiledPrograms.flatMap(({ returnsTopGroups, facts }) =>
      returnsTopGroups ? facts.groupedColumns.map((column) => layout.getColumn(column)) : [],
    );
    this.disputedRankingColumns = listDisputedRankingColumns(layout, compiledPrograms);
    this.tables = sortParentsFirst([...this.#tableWeights.keys()]);
    this.thresholds = unique(
      programs.flatMap(({ program }) => program.facts.thresholds.map(({ minRowCount }) => minRowCount)),
    );
    const { analysis, facts } = getAt(compiledPrograms, 0);
    this.countsRows = facts.operations.includes("count") && facts.aggregatedColumns.length === 0;
    this.tableConstraints = new TableConstraints(analysis.dialect, this.emptyDatabase.today);
    this.coverage = new CoveragePlan(
      layout,
      programs,
      this.emptyDatabase.today,
      (term) => !this.#isMismatchedJoin(term),
    );
  }

  /** Returns `value`, or the spelling that examples use for it if programs spell it in several ways. */
  getPreferredSpelling(columnLayout: ColumnLayout, value: Cell): Cell {
    return this.#spellings.respell(columnLayout, value);
  }

  getUsages(table: TableLayout): ColumnUsage[] {
    return this.#usagesByTable.get(table) ?? [];
  }

  /** The share of the programs' weight that reads a table. */
  getTableWeight(table: TableLayout): number {
    return this.#tableWeights.get(table) ?? 0;
  }

  /** Whether no other table with at least half of its weight references `table`. */
  isLeaf(table: TableLayout): boolean {
    return !table.incomingForeignKeys.some(
      ({ child }) => child !== table && this.getTableWeight(child) >= this.getTableWeight(table) / 2,
    );
  }

  #isMismatchedJoin(term: Term): boolean {
    const [a, b] = term.cells.map(({ columnLayout }) => columnLayout);
    return !!a && !!b && isJoinCondition(term) && this.#isTypeMismatch(a, b);
  }

  /** A number in a column of names would confuse a reader. */
  #isTypeMismatch(a: ColumnLayout, b: ColumnLayout): boolean {
    return this.mode === "natural" && hasNumericValues(a) !== hasNumericValues(b);
  }

  #getOrCreateUsage(columnLayout: ColumnLayout): ColumnUsage {
    let usage = this.usages.get(columnLayout);
    if (!usage) {
      usage = {
        columnLayout,
        passingValues: [],
        boundaryValues: [],
        hintWeight: this.mode === "natural" ? MIN_HINT_WEIGHT : 1,
        comparedColumns: [],
        duplicatesMatter: false,
        isPartitionKey: false,
        isAggregated: false,
        isNullTested: false,
      };
      this.usages.set(columnLayout, usage);
      if (!columnLayout.column.generated)
        this.#usagesByTable.set(columnLayout.tableLayout, [...this.getUsages(columnLayout.tableLayout), usage]);
    }
    return usage;
  }

  #recordUsages({ tables, inputColumns, facts }: CompiledProgram, share: number): void {
    const { layout } = this;
    for (const table of tables) this.#tableWeights.set(table, this.getTableWeight(table) + share);
    for (const columnLayout of inputColumns) this.#getOrCreateUsage(columnLayout);
    for (const column of [...facts.groupedColumns, ...facts.sortedColumns])
      this.#getOrCreateUsage(layout.getColumn(column)).duplicatesMatter = true;
    for (const column of facts.partitionColumns) this.#getOrCreateUsage(layout.getColumn(column)).isPartitionKey = true;
    for (const column of facts.aggregatedColumns) this.#getOrCreateUsage(layout.getColumn(column)).isAggregated = true;
    for (const column of facts.nullSensitiveColumns)
      this.#getOrCreateUsage(layout.getColumn(column)).isNullTested = true;
    for (const column of facts.nullRequiredColumns) {
      const usage = this.#getOrCreateUsage(layout.getColumn(column));
      const { nullable, filled, foreignKey, isKey } = usage.columnLayout;
      if (!nullable || filled || foreignKey || isKey) continue;
      usage.passingValues.push(null);
      usage.hintWeight = Math.min(1, usage.hintWeight + share * MAX_HINT_COPIES);
    }
    for (const pair of [...facts.joins, ...facts.comparedColumns]) {
      const [a, b] = [
        this.#getOrCreateUsage(layout.getColumn(pair[0])),
        this.#getOrCreateUsage(layout.getColumn(pair[1])),
      ];
      if (a === b || this.#isTypeMismatch(a.columnLayout, b.columnLayout) || a.comparedColumns.includes(b.columnLayout))
        continue;
      a.comparedColumns.push(b.columnLayout);
      b.comparedColumns.push(a.columnLayout);
    }
  }

  #addValueHints(programs: readonly WeightedProgram[], totalWeight: number): void {
    const { layout } = this;
    const predicates = new Map<string, WeightedPredicate>();
    const expressionValues = new Map<ColumnLayout, Cell[]>();
    for (const { program, weight } of programs) {
      const model = getQueryModel(program, layout, this.emptyDatabase.today);
      for (const [key, values] of getPredicateValues(program, model, layout))
        predicates.getOrInsert(key, { ...values, share: 0 }).share += weight / totalWeight;
      for (const [columnLayout, values] of model.conversions.flatMap((conversion) =>
        listConvertibleValues(conversion, program.inputColumns),
      ))
        this.#getOrCreateUsage(columnLayout).convertibleValues ??= values;
      for (const [columnLayout, values] of listExpressionValues(model, program, layout))
        if (values.length > 0) expressionValues.getOrInsert(columnLayout, []).push(...values);
    }
    for (const { columnLayout, passingValues, boundaryValues, share } of sampleLongPredicateLists([
      ...predicates.values(),
    ])) {
      const usage = this.#getOrCreateUsage(columnLayout);
      const respell = (value: Cell): Cell => this.getPreferredSpelling(columnLayout, value);
      usage.hintWeight = Math.min(1, usage.hintWeight + share * MAX_HINT_COPIES);
      for (let copy = 0; copy < share * MAX_HINT_COPIES; copy++) {
        usage.passingValues.push(...passingValues.map(respell));
        usage.boundaryValues.push(...boundaryValues.map(respell));
      }
    }
    for (const [columnLayout, values] of expressionValues) {
      const usage = this.#getOrCreateUsage(columnLayout);
      if (usage.boundaryValues.length + usage.passingValues.length === 0)
        usage.hintWeight = columnLayout.column.holds === "number" ? Math.max(0.5, usage.hintWeight) : 1;
      usage.boundaryValues.push(...unique(values));
    }
  }

  /** A filter on `orders.customer` can only pass if some customer has that key. */
  #propagateHintsToParents(): void {
    for (const { columnLayout, passingValues, hintWeight } of [...this.usages.values()]) {
      const parent = columnLayout.foreignKey?.parentColumns[columnLayout.foreignKey.columns.indexOf(columnLayout)];
      const usage = parent && this.usages.get(parent);
      if (!usage || passingValues.length === 0) continue;
      usage.passingValues.push(...toStorableCells(passingValues.map(cellToSolverValue), parent));
      usage.hintWeight = Math.max(usage.hintWeight, hintWeight);
    }
  }
}

/**
 * For a long IN list, keeps only some of the most and some of the least shared predicates. Programs differ on the
 * latter.
 */
function sampleLongPredicateLists(predicates: WeightedPredicate[]): WeightedPredicate[] {
  if (predicates.length <= MAX_PREDICATES_PER_COLUMN) return predicates;
  return [...Map.groupBy(predicates, ({ columnLayout }) => columnLayout).values()].flatMap((columnPredicates) => {
    if (columnPredicates.length <= MAX_PREDICATES_PER_COLUMN) return columnPredicates;
    const byShare = columnPredicates.toSorted((a, b) => a.share - b.share);
    return [...byShare.slice(0, MAX_PREDICATES_PER_COLUMN / 4), ...byShare.slice(-MAX_PREDICATES_PER_COLUMN / 4)];
  });
}

/** Names the ways in which `program` cuts a ranking below its top row. A plain LIMIT treats ties as `row_number` does. */
function listTieTreatments({ facts, analysis: { query, names, functions } }: CompiledProgram): string[] {
  if (facts.operations.includes("rank"))
    return names.expressions.flatMap((node) =>
      node.kind === "call" && functions.hasMeaning(node, "rank") ? node.name : [],
    );
  return Number(getConstantValue(query.limit?.count)) > 1 ? [query.limit?.withTies ? "rank" : "row_number"] : [];
}

function listDisputedRankingColumns(layout: SchemaLayout, programs: CompiledProgram[]): ColumnLayout[] {
  const rankings = programs.flatMap((program) =>
    listTieTreatments(program).map((name) => ({ name, facts: program.facts })),
  );
  if (unique(rankings.map(({ name }) => name)).length < 2) return [];
  return unique(rankings.flatMap(({ facts }) => facts.sortedColumns.map((column) => layout.getColumn(column))));
}

function hasNumericValues({ column }: ColumnLayout): boolean {
  return !Number.isNaN(Number(column.values[0]));
}
