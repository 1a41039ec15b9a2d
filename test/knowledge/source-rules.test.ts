import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { getSettingsPath } from "../../src/application/sources/lookup.js";
import { refreshSource, unshareValues } from "../../src/application/sources/updates.js";
import { findTermsInRequest } from "../../src/knowledge/term-matching.js";
import { ConversationHarness } from "../conversation/conversation-harness.js";
import { ACCOUNT_TASKS, createTask, createTeam } from "./team-fixture.js";

const FILTER = "SELECT * FROM accounts WHERE is_internal = 0";
const METRIC = "SELECT sum(amount - refunded) FROM bills WHERE status = 'settled'";

test("the settings file's filters and metrics are rules for as long as it lists them", async () => {
  const { engine, prepareTask, getView } = await createTeam();
  const session = new Session(engine, { role: "operator", person: "olga" });
  const path = getSettingsPath(session, "office");
  const template = readFileSync(path, "utf8");
  const saveRules = (filter: string, metric: string) => {
    writeFileSync(
      path,
      template.replace("filters: []", `filters: [${filter}]`).replace("metrics: {}", `metrics: {${metric}}`),
    );
    return refreshSource(session, "office");
  };
  const listRules = () => engine.knowledge.list().flatMap(({ status, text }) => (status === "rule" ? text : []));

  await saveRules(FILTER, `revenue: ${METRIC}`);
  const rules = listRules();
  expect(rules).toHaveLength(3);
  const { program } = await prepareTask(createTask("revenue", "Our revenue", "", "SELECT sum(amount) FROM bills"));
  expect(program).toMatch(/^(?=.*refunded)(?=.*'settled')(?=.*is_internal)/s);
  expect(() => engine.knowledge.retract(1)).toThrow("settings file of office");
  await unshareValues(session, "office", ["all"]);
  await expect(saveRules(FILTER, "revenue: SELECT sum(nothing) FROM bills")).rejects.toThrow('metric "revenue"');
  expect(listRules()).toEqual(rules);

  await saveRules("", `revenue: ${METRIC}`);
  await engine.drain();
  expect(listRules()).toEqual(rules.slice(1));
  expect(getView("revenue").program).toMatch(/^(?=.*refunded)(?!.*is_internal)/s);
});

test("a rule that is made while a request's first gather step runs applies to it", async () => {
  const { engine, getView } = await createTeam();
  const [id = 0] = await engine.knowledge.addRule("office", FILTER);
  engine.knowledge.retract(id);
  engine.submit([{ ...ACCOUNT_TASKS[1], candidates: [{ program: "SELECT sum(seats) FROM accounts" }] }]);
  // The step has selected its conventions by the time that it groups the candidates.
  let confirmation: Promise<void> | undefined;
  const createProxy = engine.sandbox.createProxy.bind(engine.sandbox);
  engine.sandbox.createProxy = (options) =>
    new Proxy(createProxy(options), {
      get: (target, method) => {
        if (method === "merge") confirmation ??= engine.knowledge.confirm(id);
        return Reflect.get(target, method);
      },
    });
  await engine.drain();
  await confirmation;
  expect(confirmation).toBeDefined();
  for (const { program } of getView("seats").posterior) expect(program).toContain("is_internal");
});

test.each([
  ["Lost revenue", false],
  ["What was our canceled revenue?", false],
  ["We need revenue for the deck", true],
])("the rule for revenue is enforced on %j: %s", async (text, isEnforced) => {
  const { engine, prepareTask } = await createTeam();
  await engine.knowledge.addRule("office", METRIC, "revenue");
  const program = "SELECT sum(amount) FROM bills WHERE status = 'void'";
  const { posterior } = await prepareTask(createTask("request", text, program, program));
  expect(posterior.some((rival) => rival.program === program)).toBe(!isEnforced);
});

test("a request with two terms that define one amount differently is left to the answers", async () => {
  const { engine, prepareTask } = await createTeam();
  await engine.knowledge.addRule("office", "SELECT sum(amount) FROM bills", "sales");
  await engine.knowledge.addRule("office", "SELECT sum(refunded) FROM bills", "losses");
  const program = "SELECT sum(refunded) FROM bills";
  expect((await prepareTask(createTask("losses", "Losses of the sales team", program, program))).program).toBe(program);
});

test("a term inside a longer one is not used", () => {
  const terms = ["sale", "forecast sale"];
  expect([...findTermsInRequest("Forecast sales by month", terms)]).toEqual(["forecast sale"]);
  expect([...findTermsInRequest("Sales against forecast sales", terms)]).toEqual(["forecast sale", "sale"]);
});

test("a card shows the owner's notes that bear on its request", async () => {
  const chat = await ConversationHarness.open();
  const notes = ["Revenue leaves out refunds", "The warehouse closes on Sundays"];
  await chat.engine.sources.put({ ...chat.engine.sources.get("shop"), notes }, { keepsData: true });
  const candidates = [{ program: "SELECT sum(total) FROM orders" }, { program: "SELECT max(total) FROM orders" }];
  chat.engine.submit([{ source: "shop", text: "What is the revenue?", candidates }]);
  await chat.engine.drain();
  const { text } = await chat.runCommand("ann", "next");
  expect(text).toContain("An owner's note: Revenue leaves out refunds.");
  expect(text).not.toContain("Sundays");
});
