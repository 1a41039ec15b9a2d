import { expect, test } from "vitest";
import { ConversationHarness, getButtonLabels } from "../conversation/conversation-harness.js";
import { InProcessCliRunner } from "../helpers/in-process-cli.js";

const EVERY_ORDER = "SELECT max(total) FROM orders";
const KEPT_ORDERS = `${EVERY_ORDER} WHERE status <> 'refunded'`;
const CONVENTION = "Count only rows where orders.status <> 'refunded'.";

test("members read a convention, and owners confirm and retract it, in chat and by command", async () => {
  const chat = await ConversationHarness.open();
  expect((await chat.runCommand("ann", "knowledge")).text).toContain("no conventions yet");
  chat.port.privateChannels.add("general");
  const candidates = [{ program: EVERY_ORDER }, { program: KEPT_ORDERS }];
  const origin = { platform: "test", channel: "general" };
  chat.engine.submit([{ id: "largest", source: "shop", text: "The largest order", candidates, origin }]);
  for (let offer = await chat.engine.next("eve"); offer; offer = await chat.engine.next("eve")) {
    const fits = await chat.engine.sources.domain("shop").judge([offer.question], [KEPT_ORDERS]);
    const choice = fits[0]?.[0]?.options[0] ?? "none";
    chat.engine.answer({ person: "eve", question: offer.question.id, choice, expert: true });
  }
  await chat.engine.drain();

  const list = await chat.runCommand("ann", "knowledge");
  expect(list.text).toContain(`1. ${CONVENTION} (shop, tentative)`);
  const explanation = await chat.runCommand("ann", "knowledge 1");
  expect(explanation.text).toContain("The largest order (largest)");
  expect(getButtonLabels(...explanation.cards)).toEqual(["See the example"]);
  expect((await chat.clickButton("ann", explanation, "See the example")).text).toContain("refunded");

  const ownerCard = await chat.runCommand("olga", "knowledge 1");
  expect((await chat.clickButton("ann", ownerCard, "Retract")).text).toContain("Only an owner");
  expect((await chat.clickButton("olga", ownerCard, "Retract", { channel: "other" })).text).toContain("no such");
  expect((await chat.clickButton("olga", ownerCard, "Make it a rule")).text).toContain("made this a rule");

  expect((await chat.runCommand("olga", "export knowledge shop")).text).toContain("as knowledge");

  const cli = new InProcessCliRunner();
  const runCommand = (...args: string[]) => cli.run(["--home", chat.home, "knowledge", ...args]);
  expect((await runCommand()).stdout).toMatch(/1 {2}shop {2}rule +Count only/);
  expect((await runCommand("explain", "1")).stdout).toContain("On this example of largest, people chose");
  expect(await runCommand("retract", "x")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('convention "x"'),
  });
  expect((await runCommand("retract", "1")).stderr).toContain("1 is retracted");
  expect((await chat.runCommand("ann", "knowledge")).text).toContain("retracted");
  cli.removeDirectory();
});

test("an owner writes a metric and a filter, and candidates obey them", async () => {
  const chat = await ConversationHarness.open();
  const metric = "SELECT sum(total) FROM orders WHERE status = 'delivered'";
  expect((await chat.runCommand("ann", `rule shop: revenue = ${metric}`)).text).toContain("Only an owner");
  expect((await chat.runCommand("olga", `rule shop: Revenues = ${metric}`)).text).toContain(
    `For "revenue": Count only rows where orders.status = 'delivered'.`,
  );
  for (const [text, error] of [
    [metric, "Start with the source"],
    [`shop: ${metric}`, "needs a term"],
    [`shop: revenue = ${metric.replace("delivered", "placed")}`, "Retract it first"],
    ["shop: SELECT * FROM orders WHERE total > 0 AND id IN (SELECT order_id FROM order_items)", "one table"],
    ["shop: SELECT * FROM nowhere", "does not run"],
  ])
    expect((await chat.runCommand("olga", `rule ${text}`)).text).toContain(error);
  const cli = new InProcessCliRunner();
  const filter = "SELECT * FROM customers WHERE email IS NOT NULL";
  expect((await cli.run(["--home", chat.home, "knowledge", "add", "shop", filter])).stdout).toContain(
    "customers.email",
  );
  cli.removeDirectory();

  const candidates = [{ program: "SELECT sum(total) FROM orders" }];
  chat.engine.submit(["Our revenue", "Our bookings"].map((text) => ({ id: text, source: "shop", text, candidates })));
  await chat.engine.drain();
  const listPrograms = (id: string) => chat.engine.utterance(id)?.posterior.map(({ program }) => program) ?? [];
  expect(listPrograms("Our revenue").length).toBeGreaterThan(1);
  for (const program of listPrograms("Our revenue")) expect(program).toMatch(/^(?=.*'delivered')(?=.*email)/s);
  expect(listPrograms("Our bookings")[0]).toMatch(/^(?!.*'delivered').*email IS NOT NULL/s);
});
