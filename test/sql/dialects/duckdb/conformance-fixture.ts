import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";

export const fixture: DialectFixture = {
  script: `CREATE MACRO twice(n) AS 2 * n; ${STANDARD_SCHEMA_SQL}`,
  hasExactDecimals: true,
  ignoresTextLength: true,
  typeNames: { HUGEINT: "integer", VARCHAR: "text", "DECIMAL(6,2)": "real", TIMESTAMP_NS: "timestamp" },
  failingQuery: "SELECT name::int FROM customers",
  forbiddenQueries: [
    "SELECT * FROM read_csv('missing.csv')",
    "SELECT * FROM 'missing.parquet'",
    'SELECT * FROM "missing.parquet"',
    "SELECT * FROM glob('*')",
    "SELECT * FROM duckdb_settings()",
    "SELECT * FROM query('SELECT 1')",
    "SELECT * FROM information_schema.tables",
    "SELECT current_setting('home_directory')",
    `SELECT "sleep_ms" /* comment */ (1)`,
    "SELECT current_user",
    "SELECT rowid FROM customers",
    "SELECT customers FROM customers",
    "SELECT COLUMNS('a.*') FROM customers",
    "SELECT name FROM customers WHERE age > $1",
    "ATTACH ':memory:' AS other",
    "SET threads = 2",
    "COPY customers TO 'missing/file.csv'",
  ],
};
