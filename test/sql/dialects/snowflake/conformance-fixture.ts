import { type DialectFixture, STANDARD_SCHEMA_SQL } from "../../conformance/dialect-fixture.js";

export const fixture: DialectFixture = {
  script: `USE WAREHOUSE small; ${STANDARD_SCHEMA_SQL}`,
  hasExactDecimals: true,
  foldIdentifier: (name) => name.toUpperCase(),
  lackedSyntax: ["->"],
  typeNames: { "NUMBER(38,0)": "integer", VARCHAR: "text", "NUMBER(6,2)": "real", TIMESTAMP_LTZ: "timestamp" },
  failingQuery: "SELECT name::int FROM customers",
  forbiddenQueries: [
    "SELECT $1 FROM @stage",
    "SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))",
    "SELECT * FROM TABLE('customers')",
    "SELECT * FROM IDENTIFIER('customers')",
    "SELECT * FROM information_schema.tables",
    "SELECT SYSTEM$WAIT(10)",
    "SELECT CURRENT_USER()",
    "SELECT numbers.NEXTVAL",
    "SELECT * FROM customers AT(OFFSET => -60)",
  ],
};
