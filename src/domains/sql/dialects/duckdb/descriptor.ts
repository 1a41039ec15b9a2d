import { readdirSync } from "node:fs";
import { containsTokens } from "../../catalog/token-patterns.js";
import { CSV_FILE_PATTERN } from "../../csv/csv-settings.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE, type SourceFile } from "../../dialect-descriptor.js";
import { listParquetFiles } from "./connector/parquet-files.js";

/** A checksum of eight bytes, which may decode to fewer characters, "DUCK" and a 64-bit version. */
const DATABASE_MAGIC = /^.{2,8}DUCK.{1,2}\0\0\0/s;
const EXCLUSIVE_SYNTAX = [
  "^ CREATE OR? REPLACE? MACRO",
  "(|, <name> HUGEINT|UHUGEINT|UBIGINT|UINTEGER|USMALLINT|UTINYINT",
  "(|, <name> STRUCT|MAP (",
];

export const descriptor: DialectDescriptor = {
  displayName: "DuckDB",
  formats: {
    duckdb: { kind: "file", description: "a DuckDB file", matches: ({ head }) => DATABASE_MAGIC.test(head) },
    parquet: { kind: "file", description: "Parquet", matches: isParquetSource },
    duckdb_sql: {
      kind: "script",
      description: "a DuckDB script",
      getConfidence: ({ tokens }) =>
        containsTokens(tokens, ...EXCLUSIVE_SYNTAX) ? SCRIPT_CONFIDENCE.certain : SCRIPT_CONFIDENCE.none,
    },
  },
  dedicatedProcess: { memoryMb: 1_600 },
  load: async () => (await import("./dialect.js")).dialect,
};

/** A directory that also has CSV files or migrations is read as those. */
function isParquetSource({ path, isDirectory, head }: SourceFile): boolean {
  if (!isDirectory) return head.startsWith("PAR1\x15");
  const hasOtherFormat = head !== "" || readdirSync(path).some((name) => CSV_FILE_PATTERN.test(name));
  return !hasOtherFormat && listParquetFiles(path).length > 0;
}
