import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import type { SqlDialect } from "../../../src/domains/sql/dialect.js";

/** What the conformance suite needs from a dialect. `dialects/<name>/conformance-fixture.ts` exports it as `fixture`. */
export interface DialectFixture {
  /** A script that the dialect detection attributes to this dialect. It creates `STANDARD_SCHEMA_SQL`'s objects. */
  script: string;
  /** Whether `payments.amount` holds 20 digits exactly. */
  hasExactDecimals: boolean;
  /** Whether the engine discards the length in `VARCHAR(20)`. */
  ignoresTextLength?: boolean;
  /** The name of the double-precision type, if it is neither DOUBLE PRECISION nor REAL. */
  floatTypeName?: string;
  /** Returns the name that an unquoted identifier in lower case stands for, if that is another. */
  foldIdentifier?(name: string): string;
  /** The parts of standard expressions that its parser refuses or reads otherwise. */
  lackedSyntax?: string[];
  /** Built-in type names, with the type of each. */
  typeNames: Record<string, string>;
  /** Fails when it runs, with a database error that quotes `customers.name`. */
  failingQuery: string;
  /** Queries that reach outside the source's rows, beyond the writes that every dialect refuses. */
  forbiddenQueries: string[];
  /** Runs until it is stopped, if the standard recursive query does not. */
  endlessQuery?: string;
  /** Loads a script on a real server. Undefined if the dialect has none, or none is available. */
  createServerDatabase?(script: string): Promise<{ url: string; drop(): Promise<unknown> }>;
}

export interface ConformanceContext {
  name: string;
  dialect: SqlDialect;
  fixture: DialectFixture;
  scriptPath: string;
  /** Read from `scriptPath`, with no shared values. */
  definition: SqlDefinition;
}

/** 2^53 + 1, the smallest integer that a double rounds. */
export const LONG_ID = "9007199254740993";
export const LONG_AMOUNT = "123456789012345678.91";

export const STANDARD_SCHEMA_SQL = `
  CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name VARCHAR(20) NOT NULL UNIQUE,
    tier VARCHAR(10) NOT NULL CHECK (tier IN ('gold', 'silver')),
    age INTEGER CHECK (age > 0));
  CREATE TABLE payments (
    id BIGINT PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    amount NUMERIC(20, 2) NOT NULL,
    paid DATE NOT NULL);
  CREATE TABLE tasks (depends_on TEXT, created_at TEXT, is_done INTEGER, "case" TEXT);
  CREATE VIEW gold_customers AS SELECT name FROM customers WHERE tier = 'gold';`;

export const STANDARD_ROWS_SQL = `
  INSERT INTO customers VALUES (1, 'Zqmark', 'gold', 30), (2, 'Bo', 'silver', NULL), (3, 'Cy', 'gold', 41);
  INSERT INTO payments VALUES (${LONG_ID}, 1, ${LONG_AMOUNT}, '2024-03-15'), (2, 1, 2.5, '2024-04-20'),
    (3, 2, 3.75, '2024-04-21'), (4, 2, 3.75, '2024-04-22');`;
