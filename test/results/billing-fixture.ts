import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import type { QueryResult } from "../../src/domains/source-data.js";
import { open } from "../../src/domains/sql/real-data/source-data.js";
import { buildInserts } from "../sql/assumptions/fixtures.js";
import { loadDefinition } from "../sql/catalog/fixtures.js";

const SCRIPT =
  `CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT, email TEXT UNIQUE, region TEXT, salary INTEGER,
     tier TEXT CHECK (tier IN ('gold', 'tin')), born_on DATE, is_internal INTEGER);
   CREATE TABLE invoices (id INTEGER PRIMARY KEY, account_id INTEGER REFERENCES accounts, issued_at TEXT,
     amount_usd_cents INTEGER, is_refunded INTEGER);
   CREATE VIEW contacts AS SELECT region AS area, email AS address FROM accounts;` +
  buildInserts("accounts", 30, (n) => [
    n,
    n === 1 ? "=HYPERLINK(A1)" : `Company ${n}`,
    `secret${n}@example.com`,
    ["Americas", "Europe", "Asia"][n % 3],
    50_000 + n,
    ["gold", "tin"][n % 2],
    `19${50 + n}-03-17`,
    Number(n % 10 === 0),
  ]) +
  buildInserts("invoices", 72, (n) => [
    n,
    1 + (n % 30),
    `${2023 + (n % 24 < 12 ? 0 : 1)}-${String(1 + (n % 12)).padStart(2, "0")}-15 09:30:00`,
    100_050 + 100 * n,
    Number(n % 8 === 0),
  ]);

/** Opens a billing source in this process, in which only the accounts' names and regions are shared. */
export async function openBillingSource() {
  const directory = mkdtempSync(join(tmpdir(), "apel-results-"));
  afterAll(() => rmSync(directory, { recursive: true }));
  const path = join(directory, "billing.sql");
  writeFileSync(path, SCRIPT);
  const data = await open(await loadDefinition(path, ["accounts.name", "accounts.region"]));
  return async (sql: string, maxRows = 1_000) => {
    const [result] = await data.queryResults([sql], { maxRows, timeoutMs: 5_000 });
    if ("refusal" in result) throw new Error(result.refusal);
    return result as QueryResult;
  };
}
