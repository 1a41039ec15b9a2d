import { buildInserts } from "../assumptions/fixtures.js";

const formatDay = (day: number) => new Date(Date.UTC(2022, 0, day)).toISOString().slice(0, 10);
const getSignupDay = (member: number) => (member * 137) % 400;

/** No name suggests an order or a status, so the rules come from the rows. */
export const STORE_SQL =
  `CREATE TABLE store_members (id INTEGER PRIMARY KEY, name TEXT NOT NULL, since TEXT NOT NULL);
   CREATE TABLE rentals (id INTEGER PRIMARY KEY, member_id INTEGER NOT NULL, status TEXT NOT NULL, pickup TEXT NOT NULL,
     dropoff TEXT, base INTEGER NOT NULL, credit INTEGER NOT NULL, extra INTEGER NOT NULL, charge INTEGER NOT NULL,
     stars INTEGER);` +
  buildInserts("store_members", 30, (n) => [n, `Member ${n}`, formatDay(getSignupDay(n))]) +
  buildInserts("rentals", 120, (n) => {
    const [member, status] = [1 + (n % 30), ["returned", "returned", "overdue", "lost"][n % 4] as string];
    const [day, base, extra] = [getSignupDay(member) + (n % 7), 10 + ((n * 37) % 190), (n * 7) % 23];
    const credit = status === "returned" ? base - (n % 9) : 0;
    const dropoff = status === "returned" ? formatDay(day + (n % 3)) : null;
    return [
      n,
      member,
      status,
      `${formatDay(day)} 09:30:00`,
      dropoff,
      base,
      credit,
      extra,
      base - credit + extra,
      1 + (n % 5),
    ];
  });

/** Each inferred rule, a query for the rows that break it, and a change that makes a real row break it. */
export const STORE_RULES = [
  ["rentals.member_id refers to store_members.id", "member_id NOT IN (SELECT id FROM store_members)", "member_id = 99"],
  ["rentals.pickup is at most rentals.dropoff", "date(pickup) > dropoff", "dropoff = '2021-01-01'"],
  [
    "rentals.pickup is not before store_members.since via rentals.member_id",
    "pickup < (SELECT since FROM store_members m WHERE m.id = member_id)",
    "pickup = '2021-01-01 09:30:00'",
  ],
  ["rentals.dropoff is never in the future", "dropoff > date('now')", "dropoff = '2999-01-01'"],
  ["rentals.credit is at most rentals.base", "credit > base", "credit = 500"],
  ["rentals.extra is at least 0", "extra < 0", "extra = -1"],
  ["rentals.stars is between 1 and 5", "stars NOT BETWEEN 1 AND 5", "stars = 6"],
  ["rentals.stars is never blank", "stars IS NULL", "stars = NULL"],
  [
    "rentals.base equals rentals.credit plus rentals.charge minus rentals.extra",
    "charge <> base - credit + extra",
    "charge = charge + 1",
  ],
  [
    "rentals.credit is zero unless rentals.status is returned",
    "credit <> 0 AND lower(status) <> 'returned'",
    "status = 'lost'",
  ],
  [
    "rentals.dropoff is blank unless rentals.status is returned",
    "dropoff IS NOT NULL AND lower(status) <> 'returned'",
    "status = 'lost'",
  ],
  [
    "rentals.dropoff is filled when rentals.status is returned",
    "dropoff IS NULL AND status = 'returned'",
    "dropoff = NULL",
  ],
] as const;
