import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";

export const fixture: DialectFixture = {
  // BigQuery has neither CHECK nor UNIQUE, but the reader of scripts accepts them.
  script: STANDARD_SCHEMA_SQL.replaceAll("VARCHAR", "STRING")
    .replaceAll("TEXT", "STRING")
    .replaceAll("PRIMARY KEY", "PRIMARY KEY NOT ENFORCED")
    .replace('"case"', "`case`"),
  // A column holds them, but a literal with a fraction is a FLOAT64.
  hasExactDecimals: false,
  floatTypeName: "FLOAT64",
  lackedSyntax: ["->", "COLLATE", "double precision"],
  typeNames: { INT64: "integer", STRING: "text", NUMERIC: "real", DATETIME: "timestamp" },
  failingQuery: "SELECT CAST(name AS INT64) FROM customers",
  endlessQuery: "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT 1 - i FROM n) SELECT count(*) FROM n WHERE i > 5",
  forbiddenQueries: [
    "SELECT * FROM EXTERNAL_QUERY('connection', 'SELECT 1')",
    "SELECT * FROM INFORMATION_SCHEMA.TABLES",
    "SELECT * FROM read_csv('missing.csv')",
    "SELECT SESSION_USER()",
    "SELECT dataset.remote_function(name) FROM customers",
    "SELECT * FROM customers FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP",
    "EXPORT DATA OPTIONS (uri = 'missing') AS SELECT 1",
  ],
};
