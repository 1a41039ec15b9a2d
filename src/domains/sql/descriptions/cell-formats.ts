import { isStateColumnName } from "../../display-names.js";
import type { CellFormat } from "../../scene.js";
import type { BaseColumn, ColumnOrigin } from "../analysis/facts.js";
import type { RelationField } from "../analysis/scope.js";
import { asOperationNode, getChildExpressions } from "../ast/traversal.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../execution/schema-layout.js";
import { isNumericCodeColumnName, toNamePhrase } from "../profiling/name-heuristics.js";
import { CENTS_PER_MAJOR_UNIT, getColumnUnit, MoneyUnitInferrer, type ValueUnit } from "./money-units.js";
import { findBaseColumn } from "./row-sources.js";

const PLAIN: CellFormat = { kind: "plain" };
/** Numbers that identify or date something take no thousands separator. */
const ORDINAL_NAME = /\b(id|year|number|no|num)\b/;

/** Decides how one card displays the cells of its tables and of the outputs of `programs`, which are its options. */
export class CellFormats {
  /** The columns whose exact text the reader needs, because a program measures, cuts or searches it. */
  readonly #spelledColumns: Set<ColumnLayout>;
  /** The columns whose stored values the reader needs, because a program tests or computes with them. */
  readonly #inspectedColumns: Set<ColumnLayout>;
  /** The columns that a program uses for more than following a foreign key. */
  readonly #identifyingColumns: Set<ColumnLayout>;
  readonly #outputUnits: Map<CompiledProgram, ValueUnit[]>;
  readonly #convertsCents: boolean;

  /** `showsTimeOfDay` is false if no output depends on the times of the example's timestamps. */
  constructor(
    private readonly layout: SchemaLayout,
    programs: CompiledProgram[],
    private readonly showsTimeOfDay: boolean,
  ) {
    const toColumnSet = (getColumns: (program: CompiledProgram) => BaseColumn[]): Set<ColumnLayout> =>
      new Set(programs.flatMap(getColumns).map((column) => layout.getColumn(column)));
    this.#spelledColumns = toColumnSet(({ analysis: { names, functions, lineage } }) =>
      names.expressions
        .filter((node) => functions.hasMeaning(node, "length", "substring", "prefix", "text-search"))
        .flatMap((node) => lineage.get(node).inputs),
    );
    this.#inspectedColumns = toColumnSet(({ facts }) => [
      ...facts.predicates.map(({ column }) => column),
      ...facts.aggregatedColumns,
    ]).union(this.#spelledColumns);
    this.#identifyingColumns = toColumnSet((program) => [
      ...getOutputFields(program).flatMap((field) => {
        const { inputs, isCount } = program.analysis.lineage.get(field);
        return isCount ? [] : inputs;
      }),
      ...program.facts.groupedColumns.filter((column) => !layout.getColumn(column).isKey),
      ...listComputationInputColumns(program),
      ...program.facts.sortedColumns,
      ...program.facts.comparedColumns.flat(),
      ...program.facts.joins.filter((pair) => !this.#isForeignKey(pair)).flat(),
    ]);
    this.#outputUnits = new Map(
      programs.map((program) => {
        const units = new MoneyUnitInferrer(program.analysis);
        return [program, getOutputFields(program).map((field) => units.get(field))];
      }),
    );
    // An output is never converted, because its unit is part of the answer. So the tables follow the outputs.
    const kinds = [...this.#outputUnits.values()]
      .flat()
      .map((unit) => unit !== "not-money" && toMoneyFormat(unit).kind);
    this.#convertsCents = !kinds.includes("quantity") && (kinds.includes("money") || !kinds.includes("cents"));
  }

  getColumnFormat(columnLayout: ColumnLayout): CellFormat {
    const { column, isKey, foreignKey } = columnLayout;
    const unit = getColumnUnit(columnLayout.tableLayout.table, column);
    if (unit !== "not-money") {
      const format = toMoneyFormat(unit);
      return format.kind === "cents" && this.#convertsCents ? { ...format, kind: "converted-cents" } : format;
    }
    if (column.holds === "date") return { kind: this.showsTimeOfDay ? "timestamp" : "day" };
    if (column.type === "json" || column.documents)
      return this.#spelledColumns.has(columnLayout) ? PLAIN : { kind: "json" };
    if (column.label) return { kind: "name" };
    if (isKey || foreignKey || column.holds === "key" || column.type === "uuid") {
      if (this.#inspectedColumns.has(columnLayout)) return PLAIN;
      // A unique column that is not the primary key, such as an email address, is data.
      const isLink = foreignKey || columnLayout.tableLayout.table.primaryKey.includes(column.name);
      return { kind: isLink && !this.#identifyingColumns.has(columnLayout) ? "join-key" : "key" };
    }
    const isYesOrNo = /^(is|has) /.test(toNamePhrase(column.name)) || isStateColumnName(column.name);
    if (isYesOrNo && String(column.flags) === "1,0") return { kind: "flag" };
    const isQuantity =
      column.holds === "number" &&
      !column.years &&
      !isNumericCodeColumnName(column.name) &&
      !ORDINAL_NAME.test(toNamePhrase(column.name));
    return isQuantity ? { kind: "quantity" } : PLAIN;
  }

  getOutputFormats(program: CompiledProgram): CellFormat[] {
    return getOutputFields(program).map((field, index) => {
      const unit = this.#outputUnits.get(program)?.[index] ?? "not-money";
      if (unit !== "not-money") return toMoneyFormat(unit);
      const { origins, inputs } = program.analysis.lineage.get(field);
      const [origin] = origins;
      const format = origin ? this.getColumnFormat(this.layout.getColumn(origin.column)) : PLAIN;
      if (format.kind === "day" || format.kind === "timestamp") return { kind: "computed-date" };
      if (origin && preservesColumnValue(origin)) return format;
      const isQuantity = (column: BaseColumn): boolean =>
        this.getColumnFormat(this.layout.getColumn(column)).kind === "quantity";
      return inputs.length > 0 && inputs.every(isQuantity) ? { kind: "quantity" } : PLAIN;
    });
  }

  #isForeignKey(pair: [BaseColumn, BaseColumn]): boolean {
    const columns = pair.map((column) => this.layout.getColumn(column));
    return columns.some(({ foreignKey }, index) =>
      foreignKey?.parentColumns.some((parent) => parent === columns[1 - index]),
    );
  }
}

function getOutputFields({ analysis }: CompiledProgram): RelationField[] {
  return analysis.names.getOutputFields(analysis.query);
}

/** Returns the columns that are direct operands of anything but a count or a test of equality or of NULL. */
function listComputationInputColumns({ analysis }: CompiledProgram): BaseColumn[] {
  return analysis.names.expressions
    .filter((node) => !asOperationNode(node, "=", "in", "not in", "is null", "is not null"))
    .filter((node) => !analysis.functions.hasMeaning(node, "count"))
    .flatMap(getChildExpressions)
    .flatMap((operand) => findBaseColumn(analysis, operand) ?? []);
}

function preservesColumnValue({ transforms }: ColumnOrigin): boolean {
  return transforms.every(({ name }) => name === "min" || name === "max");
}

/** Money in a unit that a card cannot name is displayed as a bare quantity. */
function toMoneyFormat(unit: Exclude<ValueUnit, "not-money">): CellFormat {
  if (unit === "unknown") return { kind: "quantity" };
  const { perMajorUnit, ...currency } = unit;
  if (perMajorUnit === CENTS_PER_MAJOR_UNIT) return { kind: "cents", ...currency };
  return perMajorUnit === 1 ? { kind: "money", ...currency } : { kind: "quantity" };
}
