import { expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { askRequest } from "../../src/application/requests.js";
import { rebindQueryToNewRequest } from "../../src/domains/sql/knowledge/template-binding.js";
import { createQuery } from "../sql/decisions/billing-fixture.js";
import { createTask, createTeam, SCHEMA } from "./team-fixture.js";

const select = (condition: string) => `SELECT sum(amount) FROM bills WHERE ${condition}`;
const MARCH = "issued_at >= '2024-03-01' AND issued_at < '2024-04-01'";
const TOP_FIVE = "amount > 0 LIMIT 5";

test.each([
  ["What is our MRR?", TOP_FIVE, "what is our  mrr", TOP_FIVE],
  ["In March 2024", MARCH, "in December 2023", "issued_at >= '2023-12-01' AND issued_at < '2024-01-01'"],
  [
    "In Q1 2024",
    "due_at BETWEEN '2024-01-01' AND '2024-03-31'",
    "In Q2 2025",
    "due_at BETWEEN '2025-04-01' AND '2025-06-30'",
  ],
  ["In 2024", "extract(year FROM due_at) = 2024", "In 2021", "extract(year FROM due_at) = 2021"],
  ["Top 5", TOP_FIVE, "Top 1,000", "amount > 0 LIMIT 1000"],
  ["Top 2", "round(amount, 2) > 0 LIMIT 2", "Top 3", "round(amount, 2) > 0 LIMIT 3"],
  ["To 2 decimals", "round(amount / 2, 2) > 0", "To 3 decimals", undefined],
  ["Last 30 days", "due_at > now() - interval '30 days'", "Last 9 days", "due_at > now() - interval '9 days'"],
  ["Paid in March 2024", `status = 'paid' AND ${MARCH}`, "VOID in March 2024", `status = 'void' AND ${MARCH}`],
  ["Paid bills", "status = 'paid'", "paid bills?", "status = 'paid'"],
  ["Status 'paid'", "status = 'paid'", "status 'void'", "status = 'void'"],
  ["What's over $5.25?", "amount > 5.25", "what's over $0.125", "amount > 0.125"],
  ["In March 2024", MARCH, "Gross in March 2024", undefined],
  ["Over > 5", "amount > 5", "Over < 5", undefined],
  ["Last month", MARCH, "Last month", undefined],
  ["In March 2024", "extract(year FROM due_at) = 2024 AND extract(month FROM due_at) = 3", "In May 2024", undefined],
  ["In March 2024", "issued_at >= '2024-03-01 08:00:00'", "In May 2024", undefined],
  ["On 2024-03-01", "due_at::date = '2024-03-01'", "On 2024-02-30", undefined],
  ["Over 5", "amount > 5 LIMIT 5", "Over 6", undefined],
  ["Over 5 dollars", "amount > 500", "Over 6 dollars", undefined],
  ["Last 7 days", "amount / 7 > 1 AND due_at > now() - interval '6 days'", "Last 9 days", undefined],
  ["Paid bills", "status = 'paid'", "Paid including internal bills", undefined],
  ["Paid bills", "status = 'paid'", "x' OR '1'='1 bills", undefined],
])("%j with %s is bound to %j as %s", (request, condition, newRequest, expected) => {
  expect(rebindQueryToNewRequest(createQuery(select(condition)), request, newRequest)?.sql).toBe(
    expected && select(expected),
  );
});

test.each([
  ["Containing '-'", "status LIKE '%-%'", "Containing '_'"],
  ["Containing ' '", "status LIKE '% %'", "Containing '  '"],
  ["Ending in ?", "status LIKE '%?'", "Ending in !"],
  ["Containing “Acme”", "amount > 0", "Containing “ACME”"],
  ["Containing Acme", "status LIKE '%Acme%'", "Containing acme"],
  ["Containing yes", "status LIKE '%yes%'", "Containing yes!"],
  ["Containing a.b", "status LIKE '%a.b%'", "Containing a-b"],
  ["Containing 7", "status LIKE '%7%'", "Containing 007"],
  ["Containing jan", "status LIKE '%jan%'", "Containing january"],
  ["Status 'paid'", "status = 'paid'", "Status 'PAID'"],
  ["Paid bills", "status = 'paid'", "!Paid bills"],
  ["Billed to us", "amount > 0", "Billed to US"],
  ["Over 5", "amount > 5", "Over .5"],
  ["Over 5", "amount > 5", "Over –5"],
  ["Over 5", "amount > 5", "Over 2.000"],
  ["Over 5", "amount > 5", "Over 10²"],
  ["Over 5", "amount > 5", "Over 5‰"],
  ["Over $5", "amount > 5", "Over €5"],
  ["Amount = 5", "amount = 5", "Amount ! = 5"],
  ["(Old or big) and due", "amount > 0", "Old or (big and due)"],
])("%j with %s is inherited by the same text, but not by %j", (request, condition, newRequest) => {
  const query = createQuery(select(condition));
  expect(rebindQueryToNewRequest(query, request, request)?.sql).toBe(query.sql);
  expect(rebindQueryToNewRequest(query, request, newRequest)).toBeUndefined();
});

test("another region needs no answer, until the first request or the dependent is reopened", async () => {
  const { engine, errors, prepareTask, labelTask, getView } = await createTeam();
  const createRegionTask = (id: string, region: string, channel = "board") => {
    const program = `SELECT max(seats) FROM accounts WHERE region = '${region}'`;
    const task = createTask(id, `Most seats in the ${region}?`, program, program, program.replace("max", "sum"));
    return { ...task, origin: { platform: "test", channel } };
  };
  const { confidence } = await labelTask(createRegionTask("east", "East"));
  const west = createRegionTask("west", "West");
  expect(await prepareTask({ ...west, text: "most seats in the west", candidates: [] })).toMatchObject({
    status: "verified",
    program: west.intended,
    confidence: expect.closeTo(confidence),
    questions: [],
    untested: expect.arrayContaining([expect.stringContaining("evidence of request east")]),
  });
  expect((await prepareTask(createRegionTask("elsewhere", "West", "general"))).status).toBe("open");
  expect((await prepareTask({ ...west, id: "audit", audit: west.intended })).status).toBe("open");

  for (const id of ["doubted", "dependent"]) expect((await prepareTask({ ...west, id })).status).toBe("verified");
  const session = new Session(engine, { role: "member", person: "di", channel: west.origin });
  const { id } = askRequest(session, "office", "Most seats in the West!");
  expect(() => askRequest(session, "office", "Fewest seats?")).toThrow("no model is set");
  await engine.drain();
  expect(getView(id).status).toBe("verified");
  engine.review.reopen("doubted");
  await engine.drain();
  expect(getView("doubted").status).toBe("open");
  engine.review.reopen("east");
  await engine.drain();
  expect(getView("dependent")).toMatchObject({ status: "open", reason: expect.stringContaining("inherited") });
  expect(errors).toEqual([]);
});

test.each([
  ["Sales", true],
  ["Support", false],
])("with %s in the real data, inheriting for Sales verifies: %s", async (team, isVerified) => {
  const { engine, readSchema, prepareTask, labelTask } = await createTeam();
  const createSchema = (team: string) => `CREATE TABLE tickets (id INTEGER PRIMARY KEY, team TEXT NOT NULL);
    INSERT INTO tickets VALUES (1, '${team}'), (2, 'Legal'), (3, '${team}'), (4, 'Legal'), (5, 'Legal');`;
  await engine.sources.put(await readSchema(createSchema("Sales"), { share: "all" }));
  const program = "SELECT count(*) FROM tickets WHERE team = 'Legal'";
  const { status: legalStatus } = await labelTask(createTask("legal", "Legal tickets", program, program));
  expect(legalStatus).toBe("verified");
  // This rewrites the file. The stored profile still lists "Sales".
  await readSchema(createSchema(team));
  const { status } = await prepareTask(createTask("sales", "Sales tickets", program));
  expect(status === "verified").toBe(isVerified);
});

test("unsharing erases a stored value from an inherited program that was reworded twice", async () => {
  const { engine, readSchema, prepareTask, labelTask, getView } = await createTeam();
  const program = "SELECT max(seats) FROM accounts WHERE region = 'East'";
  await labelTask(createTask("east", "Most seats in the East", program, program, program.replace("max", "sum")));
  let { id } = await prepareTask(createTask("west", "Most seats in the West", ""));
  for (const text of ["Most seats in Maria's region", "Most seats in her region"]) {
    id = engine.review.reword(id, [text])[0] ?? "";
    await engine.drain();
    expect(getView(id).program).toContain("'West'");
  }
  await engine.sources.put(await readSchema(SCHEMA, { share: [] }));
  await engine.drain();
  expect(JSON.stringify(getView(id))).not.toContain("West");
});

test("an owner's approval of one request verifies no other", async () => {
  const { engine, prepareTask } = await createTeam();
  const createRegionTask = (region: string) => {
    const program = `SELECT max(seats) FROM accounts WHERE region = '${region}'`;
    return createTask(region, `Most seats in the ${region}`, program, program, program.replace("max", "sum"));
  };
  await prepareTask(createRegionTask("East"));
  await engine.review.approve("East", "olga");
  const { status, questions } = await prepareTask(createRegionTask("West"));
  expect(status).toBe("open");
  expect(questions).not.toEqual([]);
});
