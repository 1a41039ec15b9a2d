import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";
import { createTestDatabase, isServerUnavailable } from "./test-database.js";

export const fixture: DialectFixture = {
  script: `SET foreign_key_checks = 1; ${STANDARD_SCHEMA_SQL.replace('"case"', "`case`")}`,
  hasExactDecimals: false,
  typeNames: { mediumint: "integer", enum: "text", decimal: "real", datetime: "timestamp" },
  failingQuery: "SELECT (SELECT name FROM customers) FROM customers",
  forbiddenQueries: [
    "SELECT * FROM customers INTO OUTFILE 'copy.txt'",
    "SELECT * FROM customers FOR UPDATE",
    "SELECT load_file('my.cnf')",
    "SELECT sleep(1)",
    "SELECT @@datadir",
    "SELECT * FROM mysql.user",
    "SELECT 1 /*! , sleep(1) */",
    "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1",
  ],
  // A recursive CTE stops with an error after 1,000 iterations.
  endlessQuery: `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)
    SELECT count(*) FROM n a, n b, n c, n d WHERE a.i + b.i + c.i + d.i < 0`,
  createServerDatabase: isServerUnavailable ? undefined : createTestDatabase,
};
