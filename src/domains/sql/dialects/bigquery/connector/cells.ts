import { parseNumericCell } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import { conformValue, type DataType, parseDataType } from "../../duckdb/engine/data-types.js";
import { compactJson, formatEpochTime } from "../../duckdb/warehouse/live/warehouse-client.js";
import { quoteEscapedString } from "../../duckdb/warehouse/string-escapes.js";
import { bigquerySyntax } from "../syntax.js";
import { bigqueryWarehouse } from "../translation/warehouse.js";

/** The API's TableFieldSchema. */
export interface FieldSchema {
  name: string;
  type: string;
  mode?: "NULLABLE" | "REQUIRED" | "REPEATED";
  fields?: FieldSchema[];
  description?: string;
  maxLength?: string;
  precision?: string;
  scale?: string;
  collation?: string;
}

/** The API's TableRow. */
export interface TableRow {
  f: { v: unknown }[];
}

/** The API names some types as legacy SQL does. */
const STANDARD_TYPE_NAMES: Record<string, string> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

export function formatFieldType({ type, mode, fields, maxLength, precision, scale }: FieldSchema): string {
  const modifiers = [maxLength, precision, scale].filter(Boolean);
  const elementType = fields
    ? `STRUCT<${fields.map((field) => `${bigquerySyntax.quoteIdentifier(field.name)} ${formatFieldType(field)}`).join(", ")}>`
    : (STANDARD_TYPE_NAMES[type] ?? type) + (modifiers.length > 0 ? `(${modifiers.join(", ")})` : "");
  return mode === "REPEATED" ? `ARRAY<${elementType}>` : elementType;
}

/** Takes timestamps in microseconds, as `useInt64Timestamp` gives them. An array or a struct becomes JSON text. */
export function parseTableRow({ f }: TableRow, fields: FieldSchema[]): Cell[] {
  return fields.map((field, index) => {
    const value = parseValue(f[index]?.v, field);
    return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
  });
}

function parseValue(value: unknown, field: FieldSchema): Cell | object {
  if (value === null || value === undefined) return null;
  if (Array.isArray(value)) return value.map(({ v }) => parseValue(v, field));
  if (field.fields) {
    const members = field.fields.map((member, index) => [
      member.name,
      parseValue((value as TableRow).f[index]?.v, member),
    ]);
    return Object.fromEntries(members.filter(([, member]) => member !== null));
  }
  const text = String(value);
  switch (STANDARD_TYPE_NAMES[field.type] ?? field.type) {
    case "INT64":
    case "FLOAT64":
    case "NUMERIC":
    case "BIGNUMERIC":
      return parseNumericCell(text);
    case "BOOL":
      return text === "true";
    case "TIMESTAMP":
      return formatEpochTime(BigInt(text) * 1000n);
    case "DATETIME":
    case "TIME":
      return text.includes(".") ? text.replace("T", " ").replace(/\.?0*$/, "") : text.replace("T", " ");
    case "BYTES":
      return Buffer.from(text, "base64").toString("latin1");
    case "JSON":
      return compactJson(text);
    default:
      return text;
  }
}

export function formatBigqueryCell(cell: Cell, { declaredType }: ColumnSchema): string {
  // A cast cannot have a length or a precision. No admitted query computes with a type that has no translation.
  const type = parseDataType(declaredType, (name) =>
    bigqueryWarehouse.parseScalarType(name) ? name.replace(/\(.*/, "") : "STRING",
  );
  return formatValue(type.kind === "scalar" || cell === null ? cell : conformValue(JSON.parse(`${cell}`), type), type);
}

function formatValue(value: unknown, type: DataType): string {
  // A table stores a NULL array as an empty one.
  if (type.kind === "list")
    return `${formatType(type)}[${((value ?? []) as unknown[]).map((element) => formatValue(element, type.element)).join(", ")}]`;
  if (value === null || value === undefined) return `CAST(NULL AS ${formatType(type)})`;
  if (type.kind === "struct")
    return `${formatType(type)}(${type.fields.map((field) => formatValue((value as Record<string, unknown>)[field.name], field.type)).join(", ")})`;
  const literal = quoteEscapedString(typeof value === "object" ? JSON.stringify(value) : String(value));
  return type.name === "JSON" ? `PARSE_JSON(${literal})` : `CAST(${literal} AS ${type.name})`;
}

function formatType(type: DataType): string {
  if (type.kind === "scalar") return type.name;
  if (type.kind === "list") return `ARRAY<${formatType(type.element)}>`;
  return `STRUCT<${type.fields.map((field) => `${bigquerySyntax.quoteIdentifier(field.name)} ${formatType(field.type)}`).join(", ")}>`;
}
