import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { dialect as postgres } from "../../../src/domains/sql/dialects/postgres/dialect.js";
import { dialect } from "../../../src/domains/sql/dialects/sqlite/dialect.js";
import { loadDefinition } from "../catalog/fixtures.js";

const readDemoFile = (name: string) => readFileSync(new URL(`../../../examples/demo/${name}`, import.meta.url), "utf8");

/** The demo's shop database, plus tables and a view for edge cases. Valid in both dialects. */
export const SHOP_SQL = `${readDemoFile("sources/shop.sql")}
CREATE TABLE referrals (
  referrer_id INTEGER NOT NULL REFERENCES customers (id),
  referred_id INTEGER REFERENCES customers (id),
  "reward points" TEXT,
  sent_at TIMESTAMP
);
INSERT INTO referrals VALUES
  (1, 2, '9', '2024-03-01 09:30:00'), (1, 3, '10', '2024-12-31 17:00:00'), (4, NULL, '25', NULL), (8, 11, '40', NULL);
CREATE TABLE coupons (code TEXT PRIMARY KEY, is_active BOOLEAN NOT NULL, deleted_at TIMESTAMP);
CREATE VIEW sales (buyer, day, amount) AS
  SELECT c.name, o.placed_on, o.total FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'delivered';
`;

export const DEMO_REQUESTS: { id: string; source: string; gold: string; candidates: { program: string }[] }[] =
  readDemoFile("requests.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const definition = await loadDefinition(SHOP_SQL, "all");
export const analyzer = new QueryAnalyzer(dialect, definition);
export const postgresAnalyzer = new QueryAnalyzer(postgres, definition);

const database = new Database(":memory:").exec(SHOP_SQL);

export function runQuery(sql: string) {
  return database.prepare(sql).raw().all() as unknown[][];
}
