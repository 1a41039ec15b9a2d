import { getAt, sumBy } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import type { QueryResult, ResultColumn } from "../../source-data.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { buildOutputHeaders } from "../descriptions/output-headers.js";
import { findPrivateOutputs } from "./private-outputs.js";
import { ResultFormats } from "./result-formats.js";
import type { ScreenedOutput } from "./small-groups.js";

/** Keeps a result's CSV file under the platforms' limit of 10 MB, at three bytes a character. */
const MAX_RESULT_CHARACTERS = 2_500_000;
/** A spreadsheet's limit. */
const MAX_CELL_CHARACTERS = 32_000;

/** Describes the columns of `output`, which the query of `analysis` returned, and bounds its size. */
export function buildQueryResult(analysis: QueryAnalysis, output: ScreenedOutput): QueryResult {
  const rows: Cell[][] = [];
  let characterCount = 0;
  for (const row of output.rows) {
    const cells = row.map(truncateCell);
    characterCount += sumBy(cells, (cell) => String(cell).length + 1);
    if (characterCount > MAX_RESULT_CHARACTERS) break;
    rows.push(cells);
  }
  const fields = analysis.names.getOutputFields(analysis.query);
  // The real table has gained or lost a column since it was read, so a star's cells cannot be attributed.
  const matchesSchema = fields.length === output.columns.length;
  const isPrivate = findPrivateOutputs(analysis);
  const formats = new ResultFormats(analysis);
  const columns = buildOutputHeaders(analysis, output.columns).map((header, index): ResultColumn => {
    if (!matchesSchema) return { header, format: { kind: "plain" }, isPrivate: true };
    const field = getAt(fields, index);
    const name = getAt(output.columns, index);
    const isRenamed = field.name !== "" && field.name.toLowerCase() !== name.toLowerCase().replace(/:\d+$/, "");
    const cells = rows.map((row) => row[index] ?? null);
    const smallGroupRows = [...rows.keys()].filter((row) => output.isSmallGroup(row, index));
    return {
      header,
      format: formats.getFormat(field, cells),
      isPrivate: isRenamed || getAt(isPrivate, index),
      ...(smallGroupRows.length > 0 && { smallGroupRows }),
    };
  });
  return { columns, rows, cut: output.cut || rows.length < output.rows.length };
}

function truncateCell(cell: Cell): Cell {
  return typeof cell === "string" && cell.length > MAX_CELL_CHARACTERS
    ? `${cell.slice(0, MAX_CELL_CHARACTERS).toWellFormed()}…`
    : cell;
}
