import { expect, test } from "vitest";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { describeQuery } from "../../../src/domains/sql/descriptions/query-description.js";
import { dialect } from "../../../src/domains/sql/dialects/postgres/dialect.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { SUBSCRIPTIONS_SQL } from "./subscriptions-fixture.js";

const analyzer = new QueryAnalyzer(dialect, await loadDefinition(SUBSCRIPTIONS_SQL, "all"));
const JOIN = "subscriptions s JOIN accounts a ON a.id = s.account_id";

test.each([
  `SELECT sum(mrr_cents) / 100.0 FROM ${JOIN} WHERE status IN ('active', 'past_due') AND NOT a.is_test`,
  `WITH live AS (SELECT * FROM subscriptions WHERE status IN ('active', 'past_due'))
   SELECT round(sum(mrr_cents) / 100.0, 2) FROM live WHERE account_id IN (SELECT id FROM accounts WHERE is_test = FALSE)`,
  `SELECT sum(mrr_cents) FROM subscriptions s WHERE status IN ('active', 'past_due')
   AND EXISTS (SELECT 1 FROM accounts a WHERE a.id = s.account_id AND is_test IS NOT TRUE)`,
])("a join, a CTE and a semi-join read alike: %#", (sql) => {
  expect(describeQuery(analyzer.analyze(sql))).toBe(
    "Total MRR of active and past-due subscriptions, leaving out test accounts.",
  );
});

test.each([
  [
    `SELECT count(*) FROM subscriptions WHERE started_at >= date_trunc('month', current_date) - interval '1 month'
     AND started_at < date_trunc('month', now())`,
    "Number of subscriptions, where started on or after the start of last month and started before the start of this month.",
  ],
  [
    "SELECT count(*) FROM subscriptions WHERE date_trunc('year', started_at) = date_trunc('year', now() - interval '2 years')",
    "Number of subscriptions, where year started is the year 2 years ago.",
  ],
  [
    "SELECT name::jsonb ->> 'channel', count(*) FROM accounts GROUP BY 1",
    "Number of accounts by channel in account name.",
  ],
  [
    "SELECT seats % 2 AS parity, bit_or(seats) AS seat_bits FROM subscriptions GROUP BY 1",
    "Seat bits, computed from subscriptions by parity.",
  ],
  [
    "SELECT region, count(*) FROM accounts WHERE deleted_at IS NULL AND is_test = 0 GROUP BY 1",
    "Number of accounts by region, leaving out deleted and test accounts.",
  ],
  [
    `SELECT a.name, sum(seats) AS n FROM ${JOIN} WHERE mrr_cents > 5000 GROUP BY a.name ORDER BY n DESC LIMIT 3`,
    "Total seats of subscriptions by account name, where MRR is over 5000 cents, highest total seats first, first 3 only.",
  ],
  [
    "SELECT name FROM accounts a WHERE NOT EXISTS (SELECT 1 FROM subscriptions WHERE account_id = a.id AND status = 'active')",
    "Name of accounts, with no active subscriptions.",
  ],
  [
    "SELECT name FROM accounts a LEFT JOIN subscriptions s ON account_id = a.id AND status = 'active' WHERE s.id IS NULL",
    "Name of accounts, with no active subscriptions.",
  ],
  [
    "SELECT a.name, count(s.id) FROM accounts a LEFT JOIN subscriptions s ON s.account_id = a.id GROUP BY a.name",
    "Number of subscriptions by account name, including accounts with no subscriptions.",
  ],
  [
    `SELECT date_trunc('month', started_at AT TIME ZONE 'America/New_York'), count(DISTINCT account_id)
     FROM subscriptions WHERE started_at >= DATE '2025-01-01' GROUP BY 1`,
    "Number of different accounts of subscriptions by month started, where started on or after 1 Jan 2025, in New York time.",
  ],
  [
    "SELECT count(*) FROM accounts WHERE NOT (deleted_at IS NULL) AND name LIKE 'A%'",
    "Number of deleted accounts, where account name starts with “A”.",
  ],
  ["SELECT count(*) FROM accounts WHERE md5(name) < 'a' OR is_test", "Number of accounts, with further conditions."],
  [
    "SELECT count(*) FROM subscriptions WHERE seats > (SELECT avg(seats) FROM subscriptions WHERE status = 'active')",
    "Number of subscriptions, with further conditions.",
  ],
  [
    "SELECT region FROM accounts EXCEPT SELECT region FROM accounts WHERE is_test",
    "Region of accounts, except region of test accounts.",
  ],
])("describes %s", (sql, expected) => {
  expect(describeQuery(analyzer.analyze(sql))).toBe(expected);
});
