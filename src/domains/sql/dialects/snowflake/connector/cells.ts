import { parseNumericCell } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import { compactJson, formatEpochTime } from "../../duckdb/warehouse/live/warehouse-client.js";
import { quoteEscapedString } from "../../duckdb/warehouse/string-escapes.js";

const NANOSECONDS_PER_DAY = 86_400_000_000_000n;

/** Decodes a value in the SQL API's jsonv2 format. `type` is that of its column in `rowType`. An instant becomes the local time in `timeZone`. */
export function parseSnowflakeCell(text: string | null, type: string, timeZone?: string): Cell {
  if (text === null) return null;
  switch (type.toLowerCase()) {
    case "fixed":
    case "real":
      return parseNumericCell(text);
    case "boolean":
      return text === "true" || text === "1";
    case "date":
      return formatEpochTime(BigInt(text) * NANOSECONDS_PER_DAY).slice(0, 10);
    case "time":
      return formatEpochTime(parseNanoseconds(text)).slice(11);
    case "timestamp_ntz":
      return formatEpochTime(parseNanoseconds(text));
    case "timestamp_ltz":
    case "timestamp_tz":
      return formatEpochTime(parseNanoseconds(text), timeZone);
    case "variant":
    case "object":
    case "array":
      return compactJson(text);
    case "binary":
      return Buffer.from(text, "hex").toString("latin1");
    default:
      return text;
  }
}

export function formatSnowflakeCell(cell: Cell, { type, declaredType }: ColumnSchema): string {
  const text = cell === null ? "NULL" : quoteEscapedString(String(cell));
  if (["VARIANT", "OBJECT", "ARRAY"].includes(declaredType)) return `CAST(PARSE_JSON(${text}) AS ${declaredType})`;
  if (type === "blob") return `TO_BINARY(${text}, 'UTF-8')`;
  // No admitted query computes with any other type, and its example values are arbitrary text.
  return `CAST(${text} AS ${type === "other" || type === "text" ? "VARCHAR" : declaredType})`;
}

/** Parses seconds with a fraction. The offset that follows those of a TIMESTAMP_TZ does not change the instant. */
function parseNanoseconds(text: string): bigint {
  const [seconds, fraction = ""] = text.split(" ", 1).join().split(".");
  return BigInt(seconds + fraction.padEnd(9, "0"));
}
