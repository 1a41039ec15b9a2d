import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";
import { createTestDatabase, isServerUnavailable } from "./test-database.js";

export const fixture: DialectFixture = {
  script: `SET search_path = public; ${STANDARD_SCHEMA_SQL}`,
  hasExactDecimals: true,
  typeNames: { int8: "integer", varchar: "text", numeric: "real", timestamptz: "timestamp" },
  failingQuery: "SELECT name::int FROM customers",
  forbiddenQueries: [
    "SELECT * INTO copied FROM customers",
    "SELECT * FROM customers FOR UPDATE",
    "WITH gone AS (DELETE FROM payments RETURNING id) SELECT * FROM gone",
    "SELECT pg_read_file('postgresql.conf')",
    "SELECT * FROM pg_authid",
  ],
  createServerDatabase: isServerUnavailable ? undefined : createTestDatabase,
};
