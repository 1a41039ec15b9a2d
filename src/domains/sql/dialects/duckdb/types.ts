import type { ColumnType } from "../../catalog/catalog.js";
import type { SqlTypes } from "../../dialect.js";
import { type DataType, parseDataType, synthesizeTypedLiteral } from "./engine/data-types.js";

/** A list or a struct is "other", and its cells are JSON text. */
const TYPE_PATTERNS: [ColumnType, RegExp][] = [
  ["integer", /^(u?(tiny|small|big|huge)int|u?integer|u?int(1|2|4|8|16|32|64|128)?|long|short|signed|bignum)$/],
  ["real", /^(decimal|numeric|float[48]?|real|double( precision)?)$/],
  ["text", /^(varchar|text|string|char|bpchar|character( varying)?|enum)$/],
  ["boolean", /^(bool|boolean|logical)$/],
  ["date", /^date$/],
  ["time", /^time(tz|_ns| with(out)? time zone)?$/],
  ["timestamp", /^(datetime|timestamp(tz|_[mnu]?s| with(out)? time zone)?)$/],
  ["interval", /^interval$/],
  ["uuid", /^uuid$/],
  ["json", /^json$/],
  ["blob", /^(blob|bytea|binary|varbinary)$/],
];

export const duckdbTypes: SqlTypes = {
  getColumnType: (typeName) => getScalarColumnType(typeName),
  synthesizeLiteral: (declaredType, n) => synthesizeTypedLiteral(parseDuckDbType(declaredType), n),
};

export function parseDuckDbType(declaredType: string): DataType {
  return parseDataType(declaredType, (name) => name);
}

function getScalarColumnType(typeName: string): ColumnType | undefined {
  const name = typeName.toLowerCase().replace(/\(.*\)$/s, "");
  return TYPE_PATTERNS.find(([, pattern]) => pattern.test(name))?.[0];
}
