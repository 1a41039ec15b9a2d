import { PGlite } from "@electric-sql/pglite";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { EditableQuery } from "../../../src/domains/sql/decisions/editable-query.js";
import { dialect } from "../../../src/domains/sql/dialects/postgres/dialect.js";
import { loadDefinition } from "../catalog/fixtures.js";

/** Valid in both dialects. */
const BILLING_SQL = `
CREATE TABLE clients (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT NOT NULL, segment TEXT NOT NULL,
  is_test BOOLEAN NOT NULL, has_contract BOOLEAN NOT NULL, deleted_at TIMESTAMP
);
CREATE TABLE bills (
  id INTEGER PRIMARY KEY, client_id INTEGER NOT NULL REFERENCES clients (id), status TEXT NOT NULL, ship_country TEXT NOT NULL,
  amount INTEGER NOT NULL, refunded INTEGER NOT NULL, issued_at TIMESTAMPTZ NOT NULL, due_at TIMESTAMP NOT NULL
);
CREATE TABLE bill_lines (bill_id INTEGER NOT NULL REFERENCES bills (id), quantity INTEGER NOT NULL, is_gift BOOLEAN NOT NULL);
CREATE TABLE rivers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, length INTEGER NOT NULL);
INSERT INTO clients VALUES
  (1, 'Ada', 'Norway', 'retail', true, true, NULL), (2, 'Bo', 'Italy', 'staff', false, false, '2024-01-05 10:00:00');
INSERT INTO bills VALUES
  (1, 1, 'paid', 'Norway', 100, 10, '2024-03-01 09:30:00', '2024-04-01 09:30:00'),
  (2, 2, 'void', 'Italy', 250, 0, '2024-03-02 09:30:00', '2024-04-02 09:30:00'),
  (3, 2, 'overdue', 'Italy', 400, 25, '2024-03-03 09:30:00', '2024-04-03 09:30:00');
INSERT INTO bill_lines VALUES (1, 2, false), (2, 5, true);
INSERT INTO rivers VALUES (1, 'Po', 652), (2, 'Glomma', 621);`;

export async function createAnalyzer(share: "all" | [], timestampComment?: string) {
  const definition = await loadDefinition(BILLING_SQL, share);
  // SQLite reads the script much faster than PostgreSQL, but has no booleans.
  for (const column of definition.tables.flatMap(({ columns }) => columns))
    if (column.flags) column.flags = [true, false];
  for (const column of definition.tables.flatMap(({ columns }) => columns))
    if (column.name === "due_at") column.description = timestampComment;
  return new QueryAnalyzer(dialect, definition);
}

export const analyzer = await createAnalyzer("all");
export const privateAnalyzer = await createAnalyzer([]);

export const createQuery = (sql: string) => new EditableQuery(analyzer, sql);

export async function createBillingDatabase() {
  const database = new PGlite();
  await database.exec(BILLING_SQL);
  return database;
}
