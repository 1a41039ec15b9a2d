import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ProposalTask, Proposer } from "../../src/proposer/proposer.js";
import { Random } from "../../src/random.js";
import { ACCOUNT_TASKS, createAccountTask, createTask, createTeam, SCHEMA } from "./team-fixture.js";

const [SPREAD, SEATS, LARGEST] = ACCOUNT_TASKS;
const VERIFIED = { status: "verified", isCorrect: true };
const NET = "SELECT sum(amount - refunded) FROM bills WHERE status = 'settled'";
const GROSS = "SELECT sum(amount) FROM bills WHERE status = 'settled'";
const REVENUE = createTask("revenue", "What is our revenue?", NET, GROSS, NET, "SELECT sum(amount) FROM bills");

test("a filter is asked for two requests, then applied without a question, and retracting it reopens its dependents", async () => {
  const { engine, errors, prepareTask, labelTask, findConvention, getMassWithout, getView } = await createTeam();
  expect(await labelTask(SPREAD)).toMatchObject(VERIFIED);
  expect(findConvention("is_internal")).toMatchObject({ status: "tentative", supports: [{ utterance: "spread" }] });

  expect((await prepareTask(SEATS)).program).toContain("is_internal");
  expect(getMassWithout("seats", "is_internal")).toBeGreaterThan(0.1);
  await labelTask(SEATS);
  expect(findConvention("is_internal")?.status).toBe("established");

  await prepareTask(LARGEST);
  expect(getMassWithout("largest", "is_internal")).toBeLessThan(0.02);
  expect(await labelTask(LARGEST)).toMatchObject({
    ...VERIFIED,
    untested: expect.arrayContaining([expect.stringContaining("without a question")]),
  });

  expect(engine.knowledge.retract(findConvention("is_internal")?.id ?? 0)).toEqual(["seats", "largest"]);
  expect(getView("largest")).toMatchObject({ status: "preparing", reason: expect.stringContaining("retracted") });
  expect(getView("spread").status).toBe("verified");
  await prepareTask(ACCOUNT_TASKS[3]);
  expect(getView("smallest").program).not.toContain("is_internal");
  expect(errors).toEqual([]);
});

test("a convention brings its join, but is not applied to a request that speaks of it", async () => {
  const { prepareTask, labelTask, isEquivalent, getMassWithout } = await createTeam();
  for (const task of [SPREAD, SEATS]) await labelTask(task);
  const joined = "SELECT max(amount) FROM bills b JOIN accounts a ON a.id = b.account_id WHERE a.is_internal = 0";
  const { program } = await prepareTask(
    createTask("bill", "The highest amount", joined, "SELECT max(amount) FROM bills"),
  );
  expect(await isEquivalent(program, joined)).toBe(true);

  for (const text of ["Average seats, including internal accounts", "Average seats, our own accounts too"]) {
    await prepareTask(createAccountTask(text, text, "avg(seats)"));
    expect(getMassWithout(text, "is_internal")).toBeGreaterThan(0.3);
  }
});

test("nothing is learned from an approval, or from a filter that the request states", async () => {
  const { engine, prepareTask, labelTask } = await createTeam();
  await prepareTask(SPREAD);
  await engine.review.approve("spread", "olga", SPREAD.intended);
  const east = "SELECT count(*) FROM accounts WHERE region = 'East'";
  const task = createTask("east", "Accounts in the East", east, east, "SELECT count(*) FROM accounts");
  expect(await labelTask(task)).toMatchObject(VERIFIED);
  expect(engine.knowledge.list()).toEqual([]);
});

test("a confirmed measure is not asked about, except by a request for the gross amount", async () => {
  const { engine, prepareTask, labelTask, findConvention, getMassWithout } = await createTeam();
  expect(await labelTask(REVENUE)).toMatchObject(VERIFIED);
  for (const { id } of engine.knowledge.list()) await engine.knowledge.confirm(id);
  expect(findConvention("bills.amount - bills.refunded")?.status).toBe("rule");

  const byAccount = `${GROSS.replace("sum", "account_id, sum")} GROUP BY account_id`;
  await prepareTask(createTask("by-account", "Revenue by account", "", byAccount));
  expect(getMassWithout("by-account", "refunded")).toBeLessThan(0.05);
  expect(await labelTask(createTask("gross", "What is our gross revenue?", GROSS, GROSS))).toMatchObject(VERIFIED);
  const issued = await prepareTask(createTask("issued", "How many bills are there?", "", "SELECT count(*) FROM bills"));
  expect(issued.program).not.toContain("settled");
});

test("a wrong convention is asked again among five fallible people, and what it settled is reopened", async () => {
  const { engine, labelTask, findConvention, getView, getChoiceForProgram, isEquivalent } = await createTeam();
  // Three people agree on a filter, twice, that the rest of the team does not want.
  for (const task of [SPREAD, SEATS]) await labelTask(task);
  expect(findConvention("is_internal")?.status).toBe("established");

  const random = new Random(7);
  const slipRates = { hal: 0.02, di: 0.05, ed: 0.1, flo: 0.15, gus: 0.3 };
  const tasks = ACCOUNT_TASKS.slice(2).map((task) => ({ ...task, intended: task.candidates?.[0]?.program ?? "" }));
  for (const task of tasks) {
    engine.submit([task]);
    for (let isAsking = true; isAsking;) {
      isAsking = false;
      for (const [person, slipRate] of Object.entries(slipRates)) {
        const { question } = (await engine.next(person)) ?? {};
        if (!question) continue;
        const { intended } = [...tasks, SPREAD, SEATS].find(({ id }) => id === question.utterance) ?? task;
        const choice = random.nextBoolean(slipRate)
          ? random.pick(question.options).key
          : await getChoiceForProgram(question, intended);
        engine.answer({ person, question: question.id, choice });
        isAsking = true;
      }
    }
  }
  await engine.drain();
  expect(findConvention("is_internal")?.status).toBe("contested");
  for (const { id, intended } of tasks) {
    const { status, program } = getView(id);
    expect([id, status, await isEquivalent(program, intended)]).toEqual([id, "verified", true]);
  }
});

test("withdrawing the requests that established a convention reopens those that it settled", async () => {
  const { engine, labelTask, getView } = await createTeam();
  for (const task of [SPREAD, SEATS, LARGEST]) await labelTask(task);
  engine.review.discard("spread");
  engine.review.reopen("seats");
  expect(getView("largest")).toMatchObject({ status: "preparing", reason: expect.stringContaining("in doubt") });
});

test("conventions reach the prompt, except in another channel than the private one that taught them", async () => {
  const tasks: ProposalTask[] = [];
  const proposer: Proposer = {
    interpret: async () => ({ supports: [], opposes: [] }),
    propose: async (task) => {
      tasks.push(task);
      return [{ program: "SELECT sum(seats) FROM accounts", weight: 1 }];
    },
  };
  const { engine, prepareTask, labelTask } = await createTeam({ proposer });
  const inChannel = (channel: string) => ({ origin: { platform: "test", channel } });
  await labelTask({ ...SPREAD, ...inChannel("board") });
  tasks.length = 0;
  const views = [];
  for (const channel of ["board", "general"])
    views.push(await prepareTask({ ...SEATS, id: channel, candidates: [], ...inChannel(channel) }));
  expect(tasks.map(({ conventions }) => conventions)).toEqual([
    ["Count only rows where accounts.is_internal = 0."],
    [],
  ]);
  expect(views.map(({ program }) => program?.includes("is_internal"))).toEqual([true, false]);
  expect(["test:board", "test:general"].map((visibleIn) => engine.knowledge.list({ visibleIn }).length)).toEqual([
    1, 0,
  ]);
});

test("unsharing erases a convention that spells a value, and a changed column makes a rule stale", async () => {
  const { engine, home, readSchema, labelTask, findConvention } = await createTeam();
  const unfiltered = "SELECT count(*) FROM bills";
  await labelTask(createTask("bills", "How many bills count?", `${unfiltered} WHERE status <> 'void'`, unfiltered));
  await labelTask(SPREAD);
  expect(findConvention("bills.status")).toBeDefined();
  await engine.knowledge.confirm(findConvention("is_internal")?.id ?? 0);

  await engine.sources.put(await readSchema(SCHEMA.replace("is_internal INTEGER", "is_internal TEXT"), { share: [] }));
  expect(engine.knowledge.list()).toMatchObject([{ status: "stale", text: expect.stringContaining("is_internal") }]);
  for (const file of readdirSync(home).filter((name) => name.startsWith("apel.db")))
    expect(readFileSync(join(home, file), "latin1")).not.toMatch(/'void'|'settled'/);
});

test.each(["written", "confirmed"])("a %s rule reopens only the verified requests that break it", async (origin) => {
  const { engine, errors, prepareTask, labelTask, findConvention, getView } = await createTeam();
  const unfiltered = "SELECT max(seats) FROM accounts";
  await labelTask(createTask("breaks", "Most seats", unfiltered, unfiltered));
  await prepareTask(createTask("inherits", "most seats?", ""));
  await prepareTask(createTask("approved", "Peak seats", "", unfiltered));
  await engine.review.approve("approved", "olga");
  await labelTask(createTask("exception", "Most seats, including internal accounts", unfiltered, unfiltered));
  await labelTask(SPREAD);
  const [reopenedIds, keptIds] = [
    ["breaks", "inherits"],
    ["approved", "exception", "spread"],
  ];
  for (const id of reopenedIds) expect(getView(id).status).toBe("verified");

  if (origin === "written") await engine.knowledge.addRule("office", "SELECT * FROM accounts WHERE is_internal = 0");
  else await engine.knowledge.confirm(findConvention("is_internal")?.id ?? 0);
  for (const id of reopenedIds)
    expect(getView(id)).toMatchObject({ status: "preparing", reason: expect.stringContaining("made a rule") });
  for (const id of keptIds) expect(getView(id).status).toBe("verified");
  await engine.drain();
  expect(getView("breaks").program).toContain("is_internal");
  expect(errors).toEqual([]);
});
