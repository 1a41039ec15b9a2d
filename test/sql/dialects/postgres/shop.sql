-- A small schema with most of what sets PostgreSQL apart.
CREATE EXTENSION citext;
CREATE SCHEMA sales;
CREATE TYPE tier AS ENUM ('silver', 'gold', 'it''s platinum');
CREATE TYPE address AS (street text, city text);
CREATE DOMAIN price AS numeric(8, 2) CHECK (VALUE >= 0);
CREATE FUNCTION is_code(code text) RETURNS boolean IMMUTABLE LANGUAGE sql AS $$ SELECT length(code) > 1; $$;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN RETURN NEW; END; $body$;
CREATE FUNCTION rate() RETURNS numeric STABLE LANGUAGE sql AS 'SELECT 1.2';

CREATE TABLE "Customer" (
  "CustomerId" int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  "Name" varchar(40) NOT NULL CHECK (is_code("Name")),
  email citext UNIQUE,
  tier tier NOT NULL DEFAULT 'silver',
  tags text[],
  home address,
  active boolean NOT NULL DEFAULT true,
  token uuid DEFAULT gen_random_uuid(),
  profile jsonb,
  photo bytea
);
COMMENT ON TABLE "Customer" IS 'People who buy';
COMMENT ON COLUMN "Customer".tier IS 'Loyalty level';
CREATE TRIGGER touched BEFORE UPDATE ON "Customer" FOR EACH ROW EXECUTE FUNCTION touch();

CREATE TABLE sales.orders (
  id bigserial PRIMARY KEY,
  customer int NOT NULL REFERENCES "Customer",
  placed timestamptz NOT NULL,
  status text NOT NULL CHECK (status IN ('open', 'paid')),
  amount price NOT NULL,
  quantity smallint NOT NULL CHECK (quantity > 0),
  total numeric GENERATED ALWAYS AS (amount * quantity) STORED
);
CREATE INDEX ON sales.orders (placed);

CREATE TABLE visits (day date NOT NULL, customer int REFERENCES "Customer", stay interval, UNIQUE (day, customer))
  PARTITION BY RANGE (day);
CREATE TABLE visits_early PARTITION OF visits FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE visits_late PARTITION OF visits FOR VALUES FROM ('2024-01-01') TO (MAXVALUE);

INSERT INTO "Customer" ("Name", email, tier, tags, home, active, profile, photo) VALUES
  ('Zebulon Quax', 'zq@marked.example', 'gold', '{wholesale,"two; words"}', '(High St,Ely)', true, '{"a": 1}', '\x00ff'),
  ('Ünal O''Marked', NULL, 'silver', '{}', NULL, false, NULL, NULL),
  (E'Tab\there \\.', 'tab@marked.example', 'gold', NULL, NULL, true, '[]', NULL);
INSERT INTO sales.orders (customer, placed, status, amount, quantity) VALUES
  (1, '2024-03-01 10:00+02', 'paid', 19.99, 2),
  (1, '2024-03-05 23:30-05', 'open', 5, 1),
  (2, '2023-12-31 09:15+00', 'paid', 120.50, 3);
INSERT INTO visits VALUES ('2023-05-01', 1, '1 hour'), ('2024-05-01', 2, '2 days');

CREATE MATERIALIZED VIEW sales.spend AS SELECT customer, sum(total) AS spent FROM sales.orders GROUP BY customer;
CREATE VIEW "Big Spenders" AS
  SELECT c."Name", s.spent FROM "Customer" c JOIN sales.spend s ON s.customer = c."CustomerId" WHERE s.spent > 100;
CREATE VIEW taxed AS SELECT id, total * rate() AS gross FROM sales.orders;
