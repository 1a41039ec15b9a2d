import type { SelectStmt } from "libpg-query";
import type { Cell } from "../../../../scene.js";
import { NUMERIC_OID, type ResultField } from "../execution/cells.js";
import { getFunctionName } from "../execution/query-guard.js";
import { findParseNodesByType, getStringNodeValues } from "../syntax/parser.js";

const INEXACT_OPERATION = /^([/^]|avg|stddev.*|var.*|sqrt|exp|ln|log|log10|pow|power)$/;
/** Above this, a double would lose cents. */
const MAX_QUOTIENT = 1e13;

/**
 * PostgreSQL truncates a numeric quotient at about 16 digits, so it is no more exact than a double. Returns `rows` with
 * such cells as numbers, so that an ordinary average does not become a long number.
 */
export function convertQuotientsToNumbers(select: SelectStmt, fields: ResultField[], rows: Cell[][]): Cell[][] {
  const { targetList = [], fromClause, withClause, larg, rarg } = select;
  const isQuotient = fields.map(({ dataTypeID, dataTypeModifier, tableID }, index) => {
    const item = targetList.length === fields.length ? targetList[index] : targetList;
    const isComputed = dataTypeID === NUMERIC_OID && dataTypeModifier < 0 && tableID === 0;
    return isComputed && hasInexactOperation([item, fromClause, withClause, larg, rarg]);
  });
  return rows.map((row) =>
    row.map((cell, index) =>
      isQuotient[index] && typeof cell === "string" && Math.abs(Number(cell)) < MAX_QUOTIENT ? Number(cell) : cell,
    ),
  );
}

function hasInexactOperation(root: object): boolean {
  const operators = findParseNodesByType(root, "A_Expr").flatMap(({ name }) => getStringNodeValues(name));
  const functions = findParseNodesByType(root, "FuncCall").map(getFunctionName);
  return [...operators, ...functions].some((name) => INEXACT_OPERATION.test(name ?? ""));
}
