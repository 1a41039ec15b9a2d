export const SUBSCRIPTIONS_SQL = `
CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT NOT NULL, is_test BOOLEAN NOT NULL,
  deleted_at TIMESTAMP);
CREATE TABLE subscriptions (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, status TEXT NOT NULL,
  mrr_cents INTEGER NOT NULL, seats INTEGER NOT NULL, started_at TIMESTAMP NOT NULL);
INSERT INTO accounts VALUES (1, 'Acme', 'East', 0, NULL), (2, 'Birch', 'West', 0, NULL), (3, 'Cobalt', 'East', 1, NULL),
  (4, 'Dune', 'West', 0, '2025-02-01 09:15:00'), (5, 'Elm', 'East', 0, NULL);
INSERT INTO subscriptions VALUES (1, 1, 'active', 120000, 3, '2025-01-05 10:30:00'),
  (2, 2, 'past_due', 250000, 7, '2025-02-11 16:45:00'), (3, 3, 'active', 400000, 2, '2025-03-02 08:05:00'),
  (4, 4, 'cancelled', 150000, 5, '2024-11-20 13:20:00'), (5, 1, 'active', 300000, 4, '2025-04-09 21:10:00');`;
