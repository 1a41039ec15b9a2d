import { buildInserts } from "../assumptions/fixtures.js";

const formatDay = (dayNumber: number) => `${Temporal.PlainDate.from("2023-11-01").add({ days: dayNumber })}`;

/** Its exceptional rows are marked by words that no list has. */
export const GYM_SQL = `
CREATE TABLE members (
  id INTEGER PRIMARY KEY, scheme TEXT NOT NULL, home_city TEXT NOT NULL, female INTEGER NOT NULL, lapsed_on DATE, folded_into INTEGER
);
CREATE TABLE lessons (
  id INTEGER PRIMARY KEY, member_id INTEGER NOT NULL REFERENCES members, verdict TEXT NOT NULL, venue_city TEXT NOT NULL,
  canonical INTEGER NOT NULL, hourly_fee INTEGER NOT NULL, hours INTEGER NOT NULL, goodwill INTEGER NOT NULL, score INTEGER NOT NULL,
  booked_on DATE NOT NULL, held_on DATE NOT NULL
);
CREATE TABLE lesson_refunds (lesson_id INTEGER NOT NULL REFERENCES lessons, amount INTEGER NOT NULL);
CREATE TABLE lockers (id INTEGER PRIMARY KEY, status_code INTEGER NOT NULL, rent INTEGER NOT NULL, fx_rate REAL NOT NULL, valid_from DATE NOT NULL, valid_to DATE);
${buildInserts("lockers", 30, (n) => [n, n % 5 ? 4 : 9, 10 * n, 1 + n / 100, formatDay(5 * n), n % 4 ? formatDay(5 * n + 9) : null])}
${buildInserts("members", 40, (n) => [
  n,
  n % 10 === 0 ? "founder" : n % 3 === 0 ? "student" : "adult",
  n % 13 === 0 ? "Hull" : "York",
  n % 2,
  n % 7 === 0 ? formatDay(n) : null,
  n % 11 === 0 ? n - 1 : null,
])}
${buildInserts("lessons", 60, (n) => [
  n,
  1 + (n % 40),
  n % 10 === 0 ? "rained off" : n % 7 === 0 ? "cancelled" : "held",
  n % 2 ? "York" : "Bath",
  Number(n % 9 !== 0),
  100 + 10 * n,
  1 + (n % 3),
  n % 8,
  n % 6 || -1,
  formatDay(2 * n),
  formatDay(2 * n + 5),
])}`;
