import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";

export const fixture: DialectFixture = {
  script: STANDARD_SCHEMA_SQL,
  hasExactDecimals: false,
  typeNames: { "UNSIGNED BIG INT": "integer", NVARCHAR: "text", DECIMAL: "real", DATETIME: "timestamp" },
  failingQuery: "SELECT json_extract('{}', name) FROM customers",
  forbiddenQueries: [
    "ATTACH ':memory:' AS other",
    "PRAGMA query_only = 0",
    "SELECT load_extension('missing')",
    `SELECT "load_extension" /* comment */ ('missing')`,
    "SELECT writefile('missing/file', 'x')",
    "SELECT sql FROM sqlite_master",
    "SELECT rowid FROM customers",
    "SELECT file FROM pragma_database_list()",
    "SELECT name FROM customers WHERE age > ?",
  ],
};
