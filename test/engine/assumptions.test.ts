import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import { readUtteranceStepProgress, updateUtterance } from "../../src/store/utterances/utterances.js";
import { buildInserts } from "../sql/assumptions/fixtures.js";
import { createTestEngine } from "./test-engine.js";

const TICKETS =
  "CREATE TABLE tickets (id INTEGER PRIMARY KEY, assignee TEXT, status TEXT, day TEXT);" +
  buildInserts("tickets", 30, (n) => [n, n <= 10 ? "Ann" : "Bo", ["SHIPPED", "OPEN", "CANCELED"][n % 3], "2024-03-15"]);
const UNASSIGNED_TICKET = "INSERT INTO tickets VALUES (99, NULL, 'OPEN', '2024-03-15');";
const NOT_ANN = "SELECT count(*) FROM tickets WHERE assignee <> 'Ann'";
const NOT_ANN_OR_NULL = "SELECT count(*) FROM tickets WHERE assignee IS NOT 'Ann'";

async function createTicketEngine(script = TICKETS, fileName = "tickets.sql", dialect?: string) {
  const fixture = await createTestEngine();
  const { engine, home } = fixture;
  const path = join(home, fileName);
  const refresh = async (text: string) => {
    writeFileSync(path, text);
    return engine.sources.put(await readSource(engine.sandbox, "tickets", path, { dialect }));
  };
  await refresh(script);
  const submit = (id: string, ...programs: string[]) =>
    engine.submit([
      {
        id,
        source: "tickets",
        text: id,
        candidates: programs.map((program, index) => ({ program, weight: index ? 1 : 9 })),
      },
    ]);
  const answerFor = (program: string) => fixture.answerAllQuestions({ ann: program, bo: program });
  const approve = async (program: string) => {
    submit("u", program);
    await engine.review.approve("u", "owner", program);
    expect(fixture.getView("u").status).toBe("verified");
  };
  const getRealRows = async () => (await engine.consensus("u")).output.rows;
  return { ...fixture, path, refresh, submit, answerFor, approve, getRealRows };
}

test("new NULLs reopen a verified query at refresh, and the skipped question is asked", async () => {
  const { submit, answerFor, refresh, getView, getRealRows } = await createTicketEngine();
  submit("u", NOT_ANN);
  await answerFor(NOT_ANN_OR_NULL);
  expect(getView("u")).toMatchObject({ status: "verified", program: NOT_ANN });
  expect(getView("u").assumptions).toContain("tickets.assignee is never blank");

  expect(await refresh(`${TICKETS}UPDATE tickets SET day = NULL;`)).toEqual({ stale: [], withdrawn: 0 });
  expect(getView("u").status).toBe("verified");

  expect(await refresh(TICKETS + UNASSIGNED_TICKET)).toMatchObject({ reopened: ["u"] });
  expect(getView("u").reason).toMatch(/tickets.assignee is never blank.*More questions will be asked/);
  expect(await answerFor(NOT_ANN_OR_NULL)).toBeGreaterThan(0);
  expect(getView("u")).toMatchObject({ status: "verified", reason: undefined });
  expect(await getRealRows()).toEqual([[21]]);
});

test("NULLs that the profile missed are found before verifying, for every open request", async () => {
  const { submit, answerFor, path, engine, getView, getRealRows } = await createTicketEngine();
  submit("u", NOT_ANN);
  submit("other", NOT_ANN);
  await engine.drain();
  writeFileSync(path, TICKETS + UNASSIGNED_TICKET);
  await answerFor(NOT_ANN_OR_NULL);
  expect([getView("u").status, getView("other").status]).toEqual(["verified", "verified"]);
  expect(getView("other").program).toBe(getView("u").program);
  expect(await getRealRows()).toEqual([[21]]);
});

test("a query that an earlier release verified is checked at refresh", async () => {
  const { engine, approve, refresh } = await createTicketEngine();
  await approve(NOT_ANN);
  updateUtterance(engine.store, 1, {
    progress: { ...readUtteranceStepProgress(engine.store, 1), lastValidation: undefined },
  });
  expect(await refresh(TICKETS + UNASSIGNED_TICKET)).toMatchObject({ reopened: ["u"] });
});

test("a private near spelling goes to an owner, and is neither shown nor stored", async () => {
  const { submit, answerFor, engine, home, getView } = await createTicketEngine();
  const program = "SELECT count(*) FROM tickets WHERE status = 'cancelled'";
  submit("u", program);
  await answerFor(program);
  expect(getView("u")).toMatchObject({ status: "stuck", reason: expect.stringContaining("similar spelling") });
  for (const name of readdirSync(home).filter((file) => file.startsWith("apel.db")))
    expect(readFileSync(join(home, name), "latin1")).not.toContain("CANCELED");

  await engine.review.approve("u", "owner");
  expect(getView("u").status).toBe("verified");
  expect(getView("u").untested).toContainEqual(expect.stringContaining("similar spelling"));
});

test("a literal in other capitals is verified in its case-insensitive form", async () => {
  const { submit, answerFor, getView, getRealRows } = await createTicketEngine();
  submit("u", "SELECT count(*) FROM tickets WHERE status = 'Open'");
  const program = "SELECT count(*) FROM tickets WHERE lower(status) = 'open'";
  await answerFor(program);
  expect(getView("u")).toMatchObject({ status: "verified", program });
  expect(await getRealRows()).toEqual([[10]]);
});

test.each([
  ["trim(status)", 10],
  ["status", 0],
])("people decide whether padded values count: %s", async (operand, count) => {
  const { submit, answerFor, getView, getRealRows } = await createTicketEngine(TICKETS.replaceAll("OPEN", "OPEN "));
  submit("u", "SELECT count(*) FROM tickets WHERE status = 'OPEN'");
  await answerFor(`SELECT count(*) FROM tickets WHERE ${operand} = 'OPEN'`);
  expect(getView("u").status).toBe("verified");
  expect(await getRealRows()).toEqual([[count]]);
});

test("padded values of a shared column are asked about on the first card", async () => {
  const { engine, readSchema, getNextQuestion, getChoiceForProgram } = await createTestEngine();
  await engine.sources.put(await readSchema(TICKETS.replaceAll("OPEN", "OPEN "), { share: "all" }));
  const program = "SELECT count(*) FROM tickets WHERE status = 'OPEN'";
  engine.submit([{ id: "u", source: "office", text: "Open tickets", candidates: [{ program, weight: 1 }] }]);
  const question = await getNextQuestion("ann");
  expect(await getChoiceForProgram(question, program.replace("status", "trim(status)"))).not.toBe(
    await getChoiceForProgram(question, program),
  );
});

test("an unreachable source delays verifying, says so, and is retried", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { submit, answerFor, path, getView, openAnotherEngine } = await createTicketEngine();
  submit("u", NOT_ANN);
  renameSync(path, `${path}.moved`);
  await answerFor(NOT_ANN);
  const delayed = { status: "stuck", reason: expect.stringMatching(/verifying is delayed.*tickets\.sql/) };
  expect(getView("u")).toMatchObject(delayed);

  let time = Date.now();
  const engine = openAnotherEngine({ clock: () => time });
  await engine.drain();
  renameSync(`${path}.moved`, path);
  vi.runOnlyPendingTimers();
  await engine.drain();
  expect(getView("u")).toMatchObject(delayed);

  time += 60_000;
  vi.runOnlyPendingTimers();
  await engine.drain();
  expect(getView("u").status).toBe("verified");
});

test.each([
  ["an enum", "postgres", "CREATE TYPE state AS ENUM ('open', 'closed'); CREATE TABLE tickets (status state);"],
  ["a CHECK", "sqlite", "CREATE TABLE tickets (status TEXT CHECK (status IN ('open', 'closed')));"],
])(
  "a new value in %s ends an approval",
  async (_, dialect, schema) => {
    const { approve, refresh } = await createTicketEngine(schema, "tickets.sql", dialect);
    await approve("SELECT count(*) FROM tickets WHERE status = 'open'");
    expect(await refresh(schema.replace("'closed'", "'closed', 'reopened'"))).toMatchObject({ reopened: ["u"] });
  },
  60_000,
);

test.each([
  ["2024-03-15", "15/03/2024"],
  ["15/03/2024", "03/15/2024"],
])("dates that change from %s to %s make a query stale", async (before, after) => {
  const { approve, refresh, getView } = await createTicketEngine(TICKETS.replaceAll("2024-03-15", before));
  await approve("SELECT count(*) FROM tickets WHERE substr(day, 1, 2) = '15'");
  expect(await refresh(TICKETS.replaceAll("2024-03-15", after))).toMatchObject({ stale: ["u"] });
  expect(getView("u").reason).toContain("tickets.day is written as");
});

test("another currency in a CSV file makes a query stale", async () => {
  const sales = "id,amount\n1,$5\n2,$90\n3,$200\n";
  const { approve, refresh } = await createTicketEngine(sales, "sales.csv");
  await approve("SELECT sum(amount) FROM sales");
  expect(await refresh(sales.replaceAll("$", "€"))).toMatchObject({ stale: ["u"] });
});

test("orphans under a declared key go to an owner if the proposed queries differ on them", async () => {
  const { submit, answerFor, getView } = await createTicketEngine(`
    CREATE TABLE teams (id INTEGER PRIMARY KEY); INSERT INTO teams VALUES (1);
    CREATE TABLE players (id INTEGER PRIMARY KEY, team_id INTEGER NOT NULL REFERENCES teams);
    INSERT INTO players VALUES (1, 1), (2, 9);`);
  submit("u", "SELECT count(*) FROM players JOIN teams ON teams.id = team_id", "SELECT count(*) FROM players");
  await answerFor("SELECT count(*) FROM players");
  expect(getView("u")).toMatchObject({ status: "stuck", reason: expect.stringContaining("not in teams") });
});

const PLAYERS = `
  CREATE TABLE teams (team_id INTEGER PRIMARY KEY, rank INTEGER NOT NULL); INSERT INTO teams VALUES (1, 3);
  CREATE TABLE players (id INTEGER PRIMARY KEY, team_id INTEGER NOT NULL REFERENCES teams, goals INTEGER NOT NULL);
  INSERT INTO players VALUES (1, 1, 4), (2, 9, 7);`;

test.each([
  ["SELECT sum(goals) FROM players p JOIN teams t ON t.team_id = p.team_id", "stuck"],
  ["SELECT goals FROM teams t INNER JOIN players p ON t.team_id = p.team_id", "stuck"],
  ["SELECT team_id, goals FROM players JOIN teams USING (team_id)", "stuck"],
  ["SELECT goals FROM players p JOIN teams t ON t.team_id = p.team_id WHERE rank = 3", "verified"],
])("with orphans under a declared key, the only proposal %s is %s", async (program, status) => {
  const { submit, answerFor, getView } = await createTicketEngine(PLAYERS);
  submit("u", program);
  await answerFor(program);
  expect(getView("u")).toMatchObject({
    status,
    ...(status === "stuck" && { reason: expect.stringContaining("not in teams") }),
  });
});

test.each([
  ["SELECT name FROM stations ORDER BY name", "stuck"],
  ["SELECT name FROM stations", "verified"],
])("with an application's own collation, %s is %s", async (program, status) => {
  const { submit, answerFor, getView } = await createTicketEngine(
    "CREATE TABLE stations (name TEXT NOT NULL COLLATE LOCALIZED); INSERT INTO stations VALUES ('north'), ('East');",
  );
  submit("u", program);
  await answerFor(program);
  expect(getView("u")).toMatchObject({
    status,
    ...(status === "stuck" && { reason: expect.stringContaining("collation") }),
  });
});
