import { unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import { type ColumnLayout, coerceToColumnType } from "../../execution/schema-layout.js";
import { solveCellForTermResult } from "../../solver/constraint-solver.js";
import { type ApplicationTerm, evaluateTerm } from "../../solver/terms.js";
import { toNumber, toText } from "../../solver/values.js";

const NUMBERS = [2, 3, 5, 1, 8, 4, 10, 12];
const DOCUMENTS = NUMBERS.map((n) => JSON.stringify({ n }));
const DATES = ["03-15", "03-16", "04-20", "01-05", "07-01", "11-30"].map((day) => new Date(`2024-${day}`));

/**
 * Returns text that `conversion` accepts, if the invented values of its column would make it fail. Without rows, nothing
 * but the query says that a text column holds numbers, dates or JSON. Those of `readColumns` with the same name get the
 * values too, because the model omits some arms of a union.
 */
export function listConvertibleValues(
  conversion: ApplicationTerm,
  readColumns: ColumnLayout[],
): [ColumnLayout, Cell[]][] {
  return conversion.cells.flatMap((cell): [ColumnLayout, Cell[]][] => {
    const { columnLayout } = cell;
    const isNumeric = conversion.name === "to-number";
    const text = `${columnLayout.column.values[0]}`;
    const isAccepted = isNumeric
      ? Number.isFinite(toNumber(text))
      : evaluateTerm(conversion, new Map([[cell, text]])) !== null;
    if (isAccepted || columnLayout.hasSampleData || columnLayout.column.choices) return [];
    const values = (isNumeric ? NUMBERS : conversion.name === "parse-json" ? DOCUMENTS : DATES).flatMap((result) => [
      ...solveCellForTermResult(conversion, result, cell, new Map()),
    ]);
    const { name, declaredType } = columnLayout.column;
    const namesakes = readColumns.filter(
      ({ column, hasSampleData }) => column.name === name && column.declaredType === declaredType && !hasSampleData,
    );
    return unique([columnLayout, ...namesakes]).map((target) => [
      target,
      values.flatMap((value) => coerceToColumnType(toText(value), target) ?? []),
    ]);
  });
}
