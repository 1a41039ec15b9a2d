import { parseNumericCell } from "../../../../cells.js";
import type { Cell, Grid } from "../../../../scene.js";

/** The OIDs of built-in types, which are fixed. */
const BOOLEAN_OID = 16;
const MONEY_OID = 790;
export const FLOAT4_OID = 700;
export const NUMERIC_OID = 1700;
const NUMBER_OIDS = new Set([20, 21, 23, 26, FLOAT4_OID, 701, NUMERIC_OID]);

export interface ResultField {
  name: string;
  dataTypeID: number;
  /** Negative unless the type has a declared size. */
  dataTypeModifier: number;
  /** Zero unless the field is a column of a table or view. */
  tableID: number;
}

export interface ResultGrid extends Grid {
  fields: ResultField[];
}

/** Parses a text-format result, from either PGlite or a server, into a grid. */
export function parseResultGrid({ fields, rows }: { fields: ResultField[]; rows: (string | null)[][] }): ResultGrid {
  return {
    fields,
    columns: fields.map((field) => field.name),
    rows: rows.map((row) =>
      row.map((text, index) => (text === null ? null : parsePostgresTextCell(text, fields[index]?.dataTypeID ?? 0))),
    ),
  };
}

function parsePostgresTextCell(text: string, typeOid: number): Cell {
  if (typeOid === BOOLEAN_OID) return text === "t";
  if (typeOid === MONEY_OID && /^-?\$/.test(text)) return parseNumericCell(text.replace(/[$,]/g, ""));
  return NUMBER_OIDS.has(typeOid) ? parseNumericCell(text) : text;
}
