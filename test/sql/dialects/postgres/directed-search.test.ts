import { expect, it } from "vitest";
import { open } from "../../../../src/domains/sql/open.js";
import { createDumpDefinition } from "./fixtures.js";

const domain = await open(
  await createDumpDefinition(`
CREATE TABLE parts (id integer PRIMARY KEY, stock integer NOT NULL, grade char(2) CHECK (upper(grade) IN ('X', 'Y') OR grade IS NULL),
  sku text NOT NULL CHECK (sku ~ '^[A-Z]{2}-\\d+$' OR sku = 'none'));
CREATE TABLE payouts (id integer PRIMARY KEY, is_sent boolean NOT NULL, iban text, wallet text, CHECK (num_nonnulls(iban, wallet) = 1),
  fields jsonb NOT NULL CHECK (jsonb_typeof(fields) = 'array'), codes integer[] NOT NULL CHECK (cardinality(codes) = 3));
CREATE TABLE leases (id integer PRIMARY KEY, term daterange NOT NULL, floors int4range NOT NULL);
CREATE TABLE takings (day date PRIMARY KEY, amount integer NOT NULL);
CREATE TABLE events (id integer PRIMARY KEY, at timestamptz NOT NULL, ended_at timestamptz, sent_ms bigint, body jsonb);
CREATE TABLE visits (id integer PRIMARY KEY, visitor text NOT NULL, step text NOT NULL, at timestamptz NOT NULL, url text,
  wait interval, tz text NOT NULL, day_key integer NOT NULL, code text NOT NULL CHECK (code SIMILAR TO '[A-Z]{3}[0-9]{2}' AND code NOT LIKE 'A%'));`),
);

const withEach = (variants: string[], buildQuery: (variant: string) => string) => variants.map(buildQuery);
const withBounds = (term: string, bound: string) =>
  withEach([">", ">="], (operator) => `SELECT id FROM events WHERE ${term} ${operator} ${bound}`);
/** Puts each of `variants` in place of the `?` in `template`. */
const fillTemplate = (template: string, ...variants: string[]) =>
  withEach(variants, (variant) => template.replace("?", () => variant));
const buildFrameQuery = (days: string) =>
  `SELECT day, sum(amount) OVER (ORDER BY day RANGE BETWEEN INTERVAL '${days} days' PRECEDING AND CURRENT ROW) FROM takings`;

it.each(
  Object.entries({
    "CHECKs with functions and patterns": ["SELECT count(*) FROM parts", "SELECT coalesce(sum(stock), 0) FROM parts"],
    "CHECKs on NULLs, JSON and arrays": ["SELECT count(*) FROM payouts", "SELECT count(*) FROM payouts WHERE is_sent"],
    "the ISO year": withEach(
      ["year", "isoyear"],
      (part) => `SELECT extract(${part} FROM day), extract(week FROM day), count(*) FROM takings GROUP BY 1, 2`,
    ),
    "a series of days": [
      buildFrameQuery("6"),
      `SELECT d::date, (SELECT coalesce(sum(amount), 0) FROM takings t WHERE t.day BETWEEN d::date - 6 AND d::date)
       FROM generate_series((SELECT min(day) FROM takings), (SELECT max(day) FROM takings), INTERVAL '1 day') AS d`,
    ],
    "the edge of a frame": withEach(["89", "90"], buildFrameQuery),
    "the time zone of a month": withEach(
      ["UTC", "Europe/Paris"],
      (zone) => `SELECT date_trunc('month', at AT TIME ZONE '${zone}'), count(*) FROM events GROUP BY 1`,
    ),
    "a bound in local time": withBounds("at AT TIME ZONE 'Asia/Kolkata'", "'2021-03-01'"),
    "a bound on milliseconds since the epoch": withBounds("to_timestamp(sent_ms / 1000)", "'2021-03-01'"),
    "a bound on elapsed hours": withBounds("extract(epoch FROM ended_at - at) / 3600", "37"),
    "a bound on an interval": withBounds("ended_at", "at + interval '2 months 3 days'"),
    "a bound on a JSON field": withBounds("(body -> 'cart' ->> 'total')::numeric * 2", "830"),
    "a bound on the time of day": withBounds("at::time", "'17:35'"),
    "a bound on a stored interval": fillTemplate("SELECT id FROM visits WHERE wait ? interval '17 minutes'", ">", ">="),
    "a bound on the gap to the previous row": fillTemplate(
      "SELECT 1 FROM (SELECT at - lag(at) OVER (PARTITION BY visitor ORDER BY at) AS gap FROM visits) v WHERE gap ? interval '35 minutes'",
      ">",
      ">=",
    ),
    "a bound on a group's span": fillTemplate(
      "SELECT 1 FROM takings HAVING max(amount) - min(amount) ? 333",
      ">",
      ">=",
    ),
    "the order of a funnel's steps": fillTemplate(
      `SELECT count(*) FROM (SELECT min(at) FILTER (WHERE step = 'view') AS viewed, min(CASE WHEN step = 'cart' THEN at END) AS added,
       min(at) FILTER (WHERE step = 'buy') AS bought FROM visits GROUP BY visitor) f WHERE added = viewed + interval '7 hours' AND bought > ?`,
      "added",
      "viewed",
    ),
    "the length of a streak": fillTemplate(
      "SELECT 1 FROM (SELECT day - (row_number() OVER (PARTITION BY amount ORDER BY day))::int AS streak FROM takings) s GROUP BY streak HAVING count(*) ? 5",
      ">",
      ">=",
    ),
    "a time zone from a column": fillTemplate("SELECT (at AT TIME ZONE ?)::date FROM visits", "tz", "'UTC'"),
    "a date format": fillTemplate("SELECT to_char(at, '?') FROM events", "IYYY-IW", "YYYY-IW"),
    "the width of a time bucket": fillTemplate(
      "SELECT date_bin('? minutes', at, '2024-01-01') FROM events",
      "15",
      "30",
    ),
    "a date stored as an integer": fillTemplate("SELECT to_date(day_key::text, 'YYYYMMDD') + ? FROM visits", "0", "1"),
    "an extracting pattern": fillTemplate("SELECT substring(url FROM 'utm_?=([^&]+)') FROM visits", "source", "medium"),
    "the anchor of a pattern": fillTemplate("SELECT id FROM visits WHERE url ~ '^/pricing?'", "", "$"),
    "the letter case of a pattern": fillTemplate("SELECT id FROM visits WHERE url ? '^test[0-9]+'", "~", "~*"),
    "a part from the whole": fillTemplate("SELECT id FROM visits WHERE ? = '/cart'", "url", "split_part(url, '#', 1)"),
    "the first match from all": fillTemplate("SELECT regexp_replace(url, '[0-9]+', 'n'?) FROM visits", "", ", 'g'"),
    "an element of a range": fillTemplate("SELECT id FROM leases WHERE term @> DATE '1987-03-0?'", "1", "2"),
    "a range within another": fillTemplate("SELECT id FROM leases WHERE floors ? int4range(70, 90, '[]')", "&&", "<@"),
    "the length of a range": fillTemplate("SELECT id FROM leases WHERE upper(term) - lower(term) ? 45", ">", ">="),
    "a range without an end": fillTemplate("SELECT count(*) FROM leases WHERE upper_inf(term)?", "", " AND id > 1"),
    "a second JSON member": fillTemplate(
      "SELECT sum((body ->> 'amount')::numeric ?) FROM events",
      "",
      "- coalesce((body ->> 'tax')::numeric, 0)",
    ),
    "a bound on an element of a JSON array": fillTemplate(
      "SELECT id FROM events, jsonb_array_elements(body -> 'items') item WHERE (item ->> 'units')::int ? 37",
      ">",
      ">=",
    ),
    "the kind of percentile": withEach(
      ["cont", "disc"],
      (kind) =>
        `SELECT percentile_${kind}(0.9) WITHIN GROUP (ORDER BY amount) FROM takings WHERE extract(week FROM day) = 33`,
    ),
  }),
)("finds a small difference in %s", async (_, [a = "", b = ""]) => {
  const difference = await domain.diff(a, b);
  expect(difference.verdict).toBe("different");
  for (const output of "outputs" in difference ? difference.outputs : [])
    expect(output).toSatisfy(({ rows }) => rows.length <= 8);
});
