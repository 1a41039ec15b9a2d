import type { ColumnType } from "../../catalog/catalog.js";
import type { SqlTypes } from "../../dialect.js";

/** SQLite accepts any type name, and classifies it by its substrings. The first match applies. */
const TYPE_PATTERNS: [RegExp, ColumnType][] = [
  [/BOOL|^BIT$/i, "boolean"],
  [/INT/i, "integer"],
  [/CHAR|CLOB|TEXT|STRING/i, "text"],
  [/DATETIME|TIMESTAMP/i, "timestamp"],
  [/DATE/i, "date"],
  [/TIME/i, "time"],
  [/BLOB|BINARY|IMAGE/i, "blob"],
  [/REAL|FLOA|DOUB|DEC|NUM|MONEY/i, "real"],
  [/JSON/i, "json"],
  [/UUID/i, "uuid"],
];

export const sqliteTypes: SqlTypes = {
  getColumnType: (typeName) => TYPE_PATTERNS.find(([pattern]) => pattern.test(typeName))?.[1],
};
