import { expect, onTestFinished, test } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../../src/domains/sql/definition-reader.js";
import { open } from "../../../../src/domains/sql/open.js";
import { buildInserts } from "../../assumptions/fixtures.js";
import { createDumpDefinition } from "./fixtures.js";
import { createTestDatabase, isServerUnavailable } from "./test-database.js";

const LEAGUE = `
  CREATE DOMAIN points AS integer;
  CREATE TABLE teams (id integer PRIMARY KEY);
  CREATE TABLE players (id integer PRIMARY KEY, team_id integer NOT NULL, goals integer NOT NULL, score points NOT NULL, name text);
  INSERT INTO teams VALUES (1);
  INSERT INTO players VALUES (1, 1, 2, 2, 'Ann'), (2, 9, -3, -3, NULL);`;
const JOINED = "JOIN teams ON teams.id = team_id";

test.each([
  ["ALTER TABLE players ADD FOREIGN KEY (team_id) REFERENCES teams NOT VALID", JOINED],
  ["ALTER TABLE players ADD FOREIGN KEY (team_id) REFERENCES teams NOT ENFORCED", JOINED],
  ["ALTER TABLE players ADD CHECK (goals > 0) NOT VALID", "WHERE goals > 0"],
  ["ALTER TABLE players ADD CHECK (goals > 0) NOT ENFORCED", "WHERE goals > 0"],
  ["ALTER TABLE players ADD NOT NULL name NOT VALID", "WHERE name IS NOT NULL"],
  ["ALTER DOMAIN points ADD CHECK (VALUE > 0) NOT VALID", "WHERE score > 0"],
])(
  "%s does not bind examples",
  async (statement, clause) => {
    const domain = await open(await createDumpDefinition(`${LEAGUE} ${statement};`));
    const difference = await domain.diff("SELECT count(*) FROM players", `SELECT count(*) FROM players ${clause}`);
    expect(difference.verdict).toBe("different");
  },
  60_000,
);

test("a valid foreign key binds, although the sample lacks parents or it was validated later", async () => {
  const { tables, remarks } = await createDumpDefinition(`
    CREATE TABLE teams (id integer PRIMARY KEY); CREATE TABLE players (team_id integer); CREATE TABLE fans (team_id integer);
    ${buildInserts("teams", 5_000, (n) => [n])} ${buildInserts("players", 100, (n) => [50 * n])}
    ALTER TABLE players ADD FOREIGN KEY (team_id) REFERENCES teams;
    ALTER TABLE fans ADD CONSTRAINT supports FOREIGN KEY (team_id) REFERENCES teams NOT VALID;
    ALTER TABLE fans VALIDATE CONSTRAINT supports;`);
  expect(tables.map(({ foreignKeys }) => foreignKeys.length)).toEqual([1, 1, 0]);
  expect(remarks).toEqual([]);
}, 60_000);

test("row-level security and unenforced constraints are named", async () => {
  const { remarks } = await createDumpDefinition(`${LEAGUE}
    ALTER TABLE players ADD CONSTRAINT scored CHECK (goals > 0) NOT VALID; ALTER TABLE teams ENABLE ROW LEVEL SECURITY;`);
  expect(remarks).toEqual([
    expect.stringMatching(/scored of players.*NOT VALID/),
    expect.stringContaining("Row-level security is on for teams"),
  ]);
}, 60_000);

test("NULLs late in a dump are in the profile", async () => {
  const { tables } = await createDumpDefinition(
    `CREATE TABLE tickets (id integer, assignee text);${buildInserts("tickets", 3_000, (n) => [n, n < 2_000 ? "Ann" : null])}`,
  );
  expect(tables[0]?.columns[1]?.hasNulls).toBe(true);
}, 60_000);

test.skipIf(isServerUnavailable)(
  "assumptions are checked on a live server, as its rows change",
  async () => {
    const database = await createTestDatabase(`
    CREATE TABLE teams (id integer PRIMARY KEY); INSERT INTO teams SELECT generate_series(1, 9);
    CREATE TABLE "Players" (team_id text, "order" text, joined text, start_on date, end_on date, fee numeric, code char(4), fit integer);
    INSERT INTO "Players" SELECT 1 + n % 9, (ARRAY['Keeper', 'Back'])[1 + n % 2], '2024-03-15', '2024-01-01', '2024-02-01', 20 + n, 'AB', n % 2
    FROM generate_series(1, 40) n`);
    onTestFinished(async () => void (await database.drop()));
    process.env.PGPASSWORD = database.password;
    onTestFinished(() => void delete process.env.PGPASSWORD);
    const definition = await readDefinition(detectSourceOrigin(database.url), DEFAULT_SOURCE_SETTINGS);
    const origin = { ...definition.origin, homeServerUrls: [] };
    const domain = await open({ ...definition, origin });
    const program = `SELECT sum(fee), max(joined), max(end_on - start_on) FROM "Players" JOIN teams ON id::text = team_id
    WHERE "order" LIKE 'Keep%' AND code = 'AB' AND fit = 1`;
    const assumptions = (await domain.listAssumptions([program])).flat();
    const check = async () => (await domain.checkAssumptions([{ program, assumptions }], 5_000)).results[0];
    expect(await check()).toEqual({ failures: [] });

    await database.withClient((client) =>
      client.query(`UPDATE "Players" SET "order" = upper("order"), fee = fee * 100;
      INSERT INTO "Players" VALUES ('77', 'BACK', '15/03/2024', '2024-03-01', '2024-02-01', NULL, 'AB', 2)`),
    );
    expect((await check())?.failures.map(({ assumption }) => assumption.description)).toEqual([
      "Players.order spells its values as the query does",
      "Players.team_id refers to teams.id",
      "Players.fee is never blank",
      "Players.start_on is at most Players.end_on",
      "Players.fit is one of 1, 0",
      "Players.joined is written as YYYY-MM-DD",
      "Players.fee keeps its unit (values of about 10)",
    ]);
  },
  60_000,
);
