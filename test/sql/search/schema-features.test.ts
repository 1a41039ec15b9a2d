import * as fc from "fast-check";
import { expect, it } from "vitest";
import { findQuestion, getFittedRows, loadExample, openSqliteDomain } from "./shop-fixture.js";

const CASES: [string, string, string, string][] = [
  [
    "CHECKs and a generated column",
    `CREATE TABLE lines (id INTEGER PRIMARY KEY, price INTEGER NOT NULL CHECK (price > 0), units INTEGER NOT NULL,
       state TEXT NOT NULL CHECK (state IN ('open', 'paid')), cost INTEGER AS (price * units), CHECK (units % 2 = 0 OR state = 'paid'));`,
    "SELECT sum(cost) FROM lines WHERE state = 'open'",
    "SELECT sum(price) FROM lines WHERE state = 'open'",
  ],
  [
    "composite keys",
    `CREATE TABLE rooms (site TEXT, number INTEGER, seats INTEGER, PRIMARY KEY (site, number));
     CREATE TABLE talks (title TEXT PRIMARY KEY, site TEXT NOT NULL, room INTEGER NOT NULL, FOREIGN KEY (site, room) REFERENCES rooms);`,
    "SELECT title, seats FROM talks t JOIN rooms r ON r.site = t.site AND r.number = t.room",
    "SELECT title, seats FROM talks t JOIN rooms r ON r.number = t.room",
  ],
  [
    "circular and self-referring keys",
    `CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT, head INTEGER NOT NULL REFERENCES staff);
     CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, team INTEGER NOT NULL REFERENCES teams, boss INTEGER REFERENCES staff);`,
    "SELECT s.name FROM staff s JOIN teams t ON t.head = s.id",
    "SELECT name FROM staff WHERE id IN (SELECT boss FROM staff)",
  ],
  [
    "a recursive query that would not terminate on cyclic rows",
    `CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
     CREATE TABLE uses (whole INTEGER NOT NULL REFERENCES parts, part INTEGER NOT NULL REFERENCES parts, PRIMARY KEY (whole, part));`,
    `WITH RECURSIVE under AS (SELECT part FROM uses WHERE whole = 1 UNION ALL SELECT u.part FROM uses u JOIN under ON u.whole = under.part)
     SELECT part FROM under`,
    "SELECT part FROM uses WHERE whole = 1",
  ],
  [
    "a view, a window and names in other scripts",
    `CREATE TABLE "売上 表" ("番号" INTEGER PRIMARY KEY, "store name" TEXT NOT NULL, "сумма" INTEGER NOT NULL);
     CREATE VIEW ranked AS SELECT "store name", "сумма", rank() OVER (PARTITION BY "store name" ORDER BY "сумма" DESC) AS place FROM "売上 表";`,
    `SELECT "store name", "сумма" FROM ranked WHERE place = 1`,
    `WITH best AS (SELECT max("сумма") AS most FROM "売上 表") SELECT "store name", "сумма" FROM "売上 表", best WHERE "сумма" = most`,
  ],
  [
    "a partial index and a collation",
    `CREATE TABLE logins (id INTEGER PRIMARY KEY, email TEXT COLLATE NOCASE NOT NULL, live INTEGER NOT NULL);
     CREATE UNIQUE INDEX one_live ON logins (email) WHERE live = 1;`,
    "SELECT count(*) FROM logins",
    "SELECT count(DISTINCT email) FROM logins",
  ],
  [
    "LIKE, CASE and date functions",
    "CREATE TABLE posts (id INTEGER PRIMARY KEY, title TEXT NOT NULL, posted DATETIME NOT NULL);",
    "SELECT sum(CASE WHEN strftime('%Y', posted) = '2011' THEN 1 ELSE 0 END) FROM posts WHERE title LIKE '%garden%'",
    "SELECT count(*) FROM posts WHERE strftime('%Y', posted) = '2011' AND title LIKE 'garden%'",
  ],
];

it.each(CASES)("satisfies every constraint and reports correct outputs, with %s", async (_, schema, a, b) => {
  const domain = await openSqliteDomain(schema);
  await fc.assert(
    fc.asyncProperty(fc.nat(), async (seed) => {
      const found = await findQuestion(domain, [a, b], { seed });
      const runQuery = loadExample(schema, found.question.example);
      const [rowsA, rowsB] = [runQuery(a).sort(), runQuery(b).sort()];
      expect(rowsA).not.toEqual(rowsB);
      expect(rowsA).not.toEqual([]);
      expect(getFittedRows(found, 0)?.toSorted()).toEqual(rowsA);
    }),
    { seed: 7, numRuns: 6, endOnFailure: true },
  );
  const difference = await domain.diff(a, b);
  if (difference.verdict !== "different") throw new Error(difference.verdict);
  const runQuery = loadExample(schema, difference.example);
  expect(runQuery(a).sort()).not.toEqual(runQuery(b).sort());
});
