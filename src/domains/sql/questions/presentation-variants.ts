// Two outputs can give the same answer in different presentations. A card offers only the more probable one.

import { getAt, memoizeByObject } from "../../../collections.js";
import { DECIMAL_TEXT } from "../../cells.js";
import type { Cell } from "../../scene.js";
import { MoneyUnitInferrer } from "../descriptions/money-units.js";
import type { Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";

export interface ProgramOutput {
  program: CompiledProgram;
  rows: readonly Row[];
}

/** Rounding that changes a number by more than this fraction, such as 0.4 to 0, changes the answer. */
const MAX_ROUNDING_ERROR = 0.02;
const MIDNIGHT_SUFFIX = /(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00(?:\+00|Z)?$/;

/** Whether `a` and `b` differ only by rounding, by the unit of money, by a date's midnight, or by a column that labels the same rows. */
export function isPresentationVariant(a: ProgramOutput, b: ProgramOutput): boolean {
  if (a.rows.length === 0 || a.rows.length !== b.rows.length) return false;
  const [narrow, wide] = getAt(a.rows, 0).length <= getAt(b.rows, 0).length ? [a, b] : [b, a];
  const extraColumnCount = getAt(wide.rows, 0).length - getAt(narrow.rows, 0).length;
  const allowsRounding = [a, b].some(({ program }) => program.facts.operations.includes("round"));
  const matchesRows = (rows: readonly Row[]): boolean => {
    const unmatched = [...rows];
    return narrow.rows.every((row) => {
      const index = unmatched.findIndex((other) =>
        row.every((cell, column) => isSameValue(cell, getAt(other, column), allowsRounding)),
      );
      return index >= 0 && unmatched.splice(index, 1);
    });
  };
  if (extraColumnCount === 0) return matchesRows(wide.rows) || isUnitVariant(a, b);
  return (
    extraColumnCount === 1 &&
    listRedundantLabelColumns(wide.program).some((index) =>
      matchesRows(wide.rows.map((row) => row.toSpliced(index, 1))),
    )
  );
}

/** Returns how many of each output column's units make a major unit of money. It is 1 for any other column. */
const listUnitFactors = memoizeByObject(({ analysis }: CompiledProgram): number[] => {
  const inferrer = new MoneyUnitInferrer(analysis);
  const units = analysis.names.getOutputFields(analysis.query).map((field) => inferrer.get(field));
  return units.map((unit) => (typeof unit === "object" ? unit.perMajorUnit : 1));
});

/** Whether one output has in cents what the other has in the major unit. */
function isUnitVariant(a: ProgramOutput, b: ProgramOutput): boolean {
  if (listUnitFactors(a.program).join() === listUnitFactors(b.program).join()) return false;
  const formatInMajorUnits = ({ program, rows }: ProgramOutput): string => {
    const factors = listUnitFactors(program);
    const formatCell = (cell: Cell, index: number): unknown =>
      DECIMAL_TEXT.test(String(cell)) ? (Number(cell) / (factors[index] ?? 1)).toFixed(2) : cell;
    return String(rows.map((row) => JSON.stringify(row.map(formatCell))).sort());
  };
  return formatInMajorUnits(a) === formatInMajorUnits(b);
}

/** Whether `a` and `b` have the same rows, except that one of them lacks some columns. */
export function isProjectionVariant(a: readonly Row[], b: readonly Row[]): boolean {
  if (a.length === 0 || a.length !== b.length || getAt(a, 0).length === getAt(b, 0).length) return false;
  const [narrow, wide] = getAt(a, 0).length < getAt(b, 0).length ? [a, b] : [b, a];
  const listColumns = (rows: readonly Row[]): string[] =>
    getAt(rows, 0).map((_, index) => String(rows.map((row) => row[index]).sort()));
  const wideColumns = listColumns(wide);
  return listColumns(narrow).every((column) => wideColumns.includes(column));
}

/** Returns the indexes of the output columns that name a row which another output column also names. */
function listRedundantLabelColumns({ analysis, columns }: CompiledProgram): number[] {
  const labeledTables = analysis.names.getOutputFields(analysis.query).map((field) => {
    const [origin] = analysis.lineage.get(field).origins;
    const columnLayout = columns.find(
      ({ column, tableLayout }) =>
        column.name === origin?.column.column && tableLayout.table.name === origin.column.table,
    );
    if (!columnLayout || origin?.transforms.length) return undefined;
    const { foreignKey, isKey, column, tableLayout } = columnLayout;
    return foreignKey?.parent ?? (isKey || column.label ? tableLayout : undefined);
  });
  return labeledTables.flatMap((table, index) =>
    table && labeledTables.filter((other) => other === table).length > 1 ? index : [],
  );
}

function isSameValue(a: Cell, b: Cell, allowsRounding: boolean): boolean {
  if (a === b) return true;
  const [textA, textB] = [String(a), String(b)];
  if (!DECIMAL_TEXT.test(textA) || !DECIMAL_TEXT.test(textB))
    return a !== null && b !== null && textA.replace(MIDNIGHT_SUFFIX, "") === textB.replace(MIDNIGHT_SUFFIX, "");
  const decimalCount = Math.min(...[textA, textB].map((text) => text.split(".")[1]?.length ?? 0));
  const maxDifference = Math.min(0.5001 / 10 ** decimalCount, MAX_ROUNDING_ERROR * Math.abs(Number(a)));
  return allowsRounding && Math.abs(Number(a) - Number(b)) <= maxDifference;
}
