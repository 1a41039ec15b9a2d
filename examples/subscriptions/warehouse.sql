-- The billing warehouse of a company that sells booking software by subscription. Every row is made up.

CREATE TABLE accounts (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  billing_email TEXT NOT NULL UNIQUE,
  region TEXT NOT NULL CHECK (region IN ('Americas', 'Europe', 'Asia', 'Oceania')),
  is_test INTEGER NOT NULL CHECK (is_test IN (0, 1)),
  signed_up_on DATE NOT NULL
);

CREATE TABLE subscriptions (
  id INTEGER PRIMARY KEY,
  account_id INTEGER NOT NULL REFERENCES accounts (id),
  plan TEXT NOT NULL CHECK (plan IN ('Starter', 'Team', 'Business')),
  status TEXT NOT NULL CHECK (status IN ('trialing', 'active', 'past_due', 'canceled')),
  seats INTEGER NOT NULL CHECK (seats > 0),
  mrr_cents INTEGER NOT NULL CHECK (mrr_cents > 0), -- Monthly recurring revenue, in US cents
  started_on DATE NOT NULL,
  canceled_on DATE
);

CREATE TABLE invoices (
  id INTEGER PRIMARY KEY,
  subscription_id INTEGER NOT NULL REFERENCES subscriptions (id),
  issued_on DATE NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('paid', 'open', 'refunded')),
  amount_cents INTEGER NOT NULL CHECK (amount_cents > 0) -- In US cents
);

-- 240 accounts sign up from January 2024 to November 2025. One in seventeen is the company's own test account.
INSERT INTO accounts
WITH
  places AS (SELECT key, value FROM json_each('["Alder", "Birch", "Cedar", "Dune", "Elm", "Fjord", "Glen", "Harbor",
    "Isle", "Juniper", "Kelp", "Lark", "Mesa", "North", "Orchard", "Pine", "Quarry", "Reef", "Summit", "Tide"]')),
  trades AS (SELECT key, value FROM json_each('["Dental", "Yoga", "Vets", "Salon", "Physio", "Tutors", "Garage",
    "Studio", "Clinic", "Tennis", "Optics", "Spa"]')),
  names AS (SELECT 1 + (places.key * 12 + trades.key) * 77 % 240 AS id, places.value AS place, trades.value AS trade
    FROM places, trades)
SELECT id, place || ' ' || trade, lower('billing@' || place || '-' || trade || '.example'),
  CASE WHEN id * 7 % 19 < 8 THEN 'Americas' WHEN id * 7 % 19 < 14 THEN 'Europe' WHEN id * 7 % 19 < 17 THEN 'Asia'
    ELSE 'Oceania' END,
  id % 17 = 0, date('2024-01-02', '+' || (id * 29 / 10) || ' days')
FROM names ORDER BY id;

-- The first 60 accounts later take a second subscription, for another branch.
INSERT INTO subscriptions
WITH
  starts AS (
    SELECT id, id AS account_id, signed_up_on AS started_on FROM accounts
    UNION ALL
    SELECT 240 + id, id, date(signed_up_on, '+' || (200 + id * 37 % 250) || ' days') FROM accounts WHERE id <= 60),
  terms AS (
    SELECT *, CASE WHEN id * 5 % 11 < 4 THEN 'Starter' WHEN id * 5 % 11 < 9 THEN 'Team' ELSE 'Business' END AS plan,
      CASE WHEN started_on >= '2025-11-01' THEN 'trialing'
        WHEN id % 7 = 3 AND started_on < '2025-06-01' THEN 'canceled'
        WHEN id % 13 = 5 THEN 'past_due' ELSE 'active' END AS status,
      2 + id * 11 % 9 AS seats
    FROM starts)
SELECT id, account_id, plan, status, seats,
  seats * CASE plan WHEN 'Starter' THEN 1000 WHEN 'Team' THEN 2500 ELSE 6000 END, started_on,
  CASE status WHEN 'canceled' THEN date(started_on, '+' || (2 + id % 5) || ' months') END
FROM terms;

-- Each subscription is billed monthly until the end of 2025. One that is past due has not paid since October.
INSERT INTO invoices (subscription_id, issued_on, status, amount_cents)
WITH RECURSIVE
  months (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM months WHERE n < 23),
  bills AS (SELECT subscriptions.*, n, date(started_on, '+' || n || ' months', 'floor') AS issued_on FROM subscriptions, months)
SELECT id, issued_on,
  CASE WHEN status = 'past_due' AND issued_on >= '2025-11-01' THEN 'open'
    WHEN (id * 31 + n * 17) % 41 = 0 THEN 'refunded' ELSE 'paid' END,
  mrr_cents
FROM bills
WHERE status <> 'trialing' AND issued_on < coalesce(canceled_on, '2026-01-01')
ORDER BY issued_on, id;
