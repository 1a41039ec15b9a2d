import { describe, test } from "vitest";
import { BotFixture } from "../fakes/bot-fixture.js";
import { BotProcess } from "../fakes/bot-process.js";
import { getCorrectChoice } from "../fakes/demo-shop.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS, startFakeDiscord, startFakeSlack } from "../fakes/index.js";
import { CliRunner } from "../helpers/cli.js";
import { answerCard, getDemoRequest } from "../scenarios/scenario.js";

const DRINKS_REQUEST = getDemoRequest("cheap-drinks");
const LIST_MODULES_SCRIPT = `process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));`;

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.concurrent("apel serve", () => {
  test("serves both platforms with one engine, reports its health, and drains on SIGTERM", async ({
    expect,
    onTestFinished,
  }) => {
    const [slack, discord] = await Promise.all([startFakeSlack(), startFakeDiscord()]);
    const env = { ...discord.getSettings(), APEL_HEALTH_PORT: "0", APEL_LOG_LEVEL: "debug" };
    const fixture = await BotFixture.open(slack, env);
    onTestFinished(() => Promise.all([fixture.close(), discord.close()]));
    fixture.importRequests(DRINKS_REQUEST);
    const bot = await fixture.startBot();
    const healthUrl = `http://127.0.0.1:${(await bot.waitUntilServing()).health.port}/health`;
    const healthResponse = await fetch(healthUrl);
    expect([healthResponse.status, await healthResponse.json()]).toEqual([
      200,
      { ok: true, slack: true, discord: true },
    ]);
    expect([...discord.commands.keys()]).toEqual([env.DISCORD_SERVERS]);
    expect((await bot.waitForLogEntry(({ invite }) => invite)).invite).toContain("permissions=309237746688");

    const card = await fixture.waitForCard(DRINKS_REQUEST.id);
    const question = fixture.getCardQuestion(card);
    const discordCard = await discord.waitUntil(() => discord.posts[0]);
    await answerCard(fixture, "ann", card, DRINKS_REQUEST.gold);
    await discord.waitUntil(() => discordCard.text.includes("1 answer so far"));

    slack.faults.push({ call: /apps\.connections\.open/, status: 500, times: Number.POSITIVE_INFINITY });
    slack.dropSockets();
    await expect.poll(async () => (await fetch(healthUrl)).status, { timeout: 60_000 }).toBe(503);

    const childPids = bot.getChildPids();
    discord.on("call", (call) => discord.routes.receipt.test(call) && bot.process.kill("SIGTERM"));
    const correctButton = discordCard.buttons.find(
      ({ label }) => label === getCorrectChoice(DRINKS_REQUEST.gold, question),
    );
    const click = discord.click("bo", discordCard, correctButton.id);
    expect(await bot.exited).toBe(0);
    expect(click.replies[0].text).toContain("Saved");
    expect(fixture.engine.question(question.id).answers).toHaveLength(2);
    expect(childPids.filter(isRunning)).toEqual([]);

    expect(bot.logEntries).toHaveLength(bot.stderrLines.length);
    expect(bot.logEntries.at(-1).msg).toBe("Stopped");
    expect(bot.stderrLines.join()).not.toMatch(/stand-in[.-]|token-\d|\/response\/|coffees/);
  });

  test("rejects a second bot on the same home, unless the first was killed", async ({ expect, onTestFinished }) => {
    const fixture = await BotFixture.open(await startFakeSlack());
    onTestFinished(() => fixture.close());
    const first = await fixture.startBot();
    expect((await first.waitUntilServing()).health).toBeUndefined();
    const second = await fixture.cli.run(["serve"]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/^apel: Another apel serve is running/) });
    await fixture.waitForReply(fixture.chat.sendCommand("ann", "help"));

    await first.stop("SIGKILL");
    const third = await fixture.startBot({
      NODE_OPTIONS: `--require=${fixture.cli.writeFile("list.cjs", LIST_MODULES_SCRIPT)}`,
    });
    await third.stop();
    expect(third.stderrLines.join()).toContain("@slack");
    expect(third.stderrLines.join()).not.toContain("discord");
  });

  test.for(PLATFORMS)(
    "exits with the reason when %s revokes its token",
    async (platform, { expect, onTestFinished }) => {
      const chat = await FAKE_SERVER_FACTORIES[platform]();
      const cli = new CliRunner(chat.getSettings());
      const bot = new BotProcess(cli);
      onTestFinished(() => Promise.all([bot.stop("SIGKILL"), chat.close(), cli.removeDirectory()]));
      await bot.waitUntilServing();
      chat.revokeTokens();
      expect(await bot.exited).toBe(1);
      expect(bot.stderrLines.at(-1)).toMatch(/^apel: .* for good .* Run apel doctor/);
    },
  );

  test("reports missing or invalid settings", async ({ expect, onTestFinished }) => {
    const [slack, discord] = await Promise.all([startFakeSlack(), startFakeDiscord()]);
    const cli = new CliRunner({
      SLACK_API_URL: slack.getSettings().SLACK_API_URL,
      DISCORD_API_URL: discord.getSettings().DISCORD_API_URL,
    });
    onTestFinished(() => Promise.all([slack.close(), discord.close(), cli.removeDirectory()]));
    for (const [env, expectedAdvice] of [
      [{}, /No chat platform has a token/],
      [{ ...slack.getSettings(), SLACK_OWNERS: "@olive" }, /SLACK_OWNERS: expected member IDs/],
      [{ ...slack.getSettings(), SLACK_BOT_TOKEN: "xoxb-revoked" }, /Slack refused SLACK_BOT_TOKEN \(invalid_auth\)/],
      [{ ...discord.getSettings(), DISCORD_SERVERS: "" }, /DISCORD_SERVERS is not set.*oauth2\/authorize/],
    ] as const) {
      const bot = new BotProcess(cli, env);
      expect(await bot.exited).toBe(1);
      expect(bot.stderrLines).toEqual([expect.stringMatching(expectedAdvice)]);
    }
  });
});
