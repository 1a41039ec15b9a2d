import { rmSync } from "node:fs";
import { describe, test } from "vitest";
import { readRequiredScopes } from "../../adapters/slack/setup.js";
import { FORUM_CHANNEL_ID, READ_ONLY_CHANNEL_ID } from "../fakes/discord/guild.js";
import { startFakeDiscord, startFakeSlack } from "../fakes/index.js";
import { CliRunner } from "../helpers/cli.js";
import { startFakeModel } from "../helpers/fake-model.js";

const SCHEMA = "CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);";

describe.concurrent("apel doctor", () => {
  test("passes a valid setup, and posts nothing", async ({ expect, onTestFinished }) => {
    const [slack, discord, model] = await Promise.all([
      startFakeSlack(),
      startFakeDiscord(),
      startFakeModel(() => "OK"),
    ]);
    const roles = { owners: ["olive"] };
    const cli = new CliRunner({ ...slack.getSettings(roles), ...discord.getSettings(roles), ...model.env });
    onTestFinished(() => Promise.all([slack.close(), discord.close(), model.close(), cli.removeDirectory()]));
    await cli.runOrThrow("source", "add", "pets", cli.writeFile("pets.sql", SCHEMA));

    const report = await cli.runOrThrow("doctor");
    expect(report).not.toMatch(/^ {2}(fault|note)/m);
    for (const expectedText of ["scope", "app token", "in the channel", "intent is on", "model mock", "source pets"]) {
      expect(report).toContain(expectedText);
    }
    expect([...slack.messages, ...discord.messages]).toEqual([]);
    expect(slack.connected || discord.connected).toBe(false);
  });

  test("prints remedies for scopes, intents, channels, the model and sources", async ({ expect, onTestFinished }) => {
    const slack = await startFakeSlack({ scopes: readRequiredScopes().filter((scope) => scope !== "files:read") });
    const discord = await startFakeDiscord({ messageContent: false });
    const model = await startFakeModel(() => ({ status: 401 }));
    const cli = new CliRunner({
      ...slack.getSettings(),
      ...discord.getSettings(),
      ...model.env,
      SLACK_CHANNEL: slack.getChannelId("without-the-bot"),
      DISCORD_CHANNEL: READ_ONLY_CHANNEL_ID,
      DISCORD_SERVERS: `${discord.getSettings().DISCORD_SERVERS} 299999999999999999`,
    });
    onTestFinished(() => Promise.all([slack.close(), discord.close(), model.close(), cli.removeDirectory()]));
    await cli.runOrThrow("source", "add", "changed", cli.writeFile("changed.sql", SCHEMA));
    await cli.runOrThrow("source", "add", "moved", cli.writeFile("moved.sql", SCHEMA));
    cli.writeFile("changed.sql", SCHEMA.replace(", age INTEGER", ""));
    rmSync(cli.writeFile("moved.sql", ""));

    const { stdout, code } = await cli.run(["doctor"]);
    expect(code).toBe(1);
    for (const expectedAdvice of [
      /lacks the scopes files:read\.\s+Paste .*slack-manifest\.yaml/,
      /not_in_channel\)\.\s+Type \/invite @apel/,
      /no owner.*\s+Set SLACK_OWNERS/,
      /intent is off.*\s+.*Privileged Gateway Intents/,
      /not in the server 299999999999999999\.\s+.*oauth2\/authorize\?client_id=\d+.*permissions=309237746688/,
      /#channel-3, the bot lacks the permissions SendMessages\./,
      /refused the key.*APEL_MODEL_KEY/,
      /changed has changed: pets\.age\.\s+Run apel source refresh changed/,
      /moved cannot be read.*\s+.*apel source refresh moved PATH/,
    ]) {
      expect(stdout).toMatch(expectedAdvice);
    }
  });

  test("reports a forum as DISCORD_CHANNEL, and a proxy that is not used", async ({ expect, onTestFinished }) => {
    const discord = await startFakeDiscord();
    const cli = new CliRunner({
      ...discord.getSettings(),
      DISCORD_CHANNEL: FORUM_CHANNEL_ID,
      HTTPS_PROXY: discord.url,
    });
    onTestFinished(() => Promise.all([discord.close(), cli.removeDirectory()]));
    expect((await cli.run(["doctor"])).stdout).toMatch(/HTTPS_PROXY is set.*NODE_USE_ENV_PROXY=1.*is a forum/s);
  });

  test("names the setting of a rejected token, and never prints its value", async ({ expect, onTestFinished }) => {
    const [slack, discord] = await Promise.all([startFakeSlack(), startFakeDiscord()]);
    const invalidTokens = { SLACK_APP_TOKEN: "xapp-wrong-token", DISCORD_TOKEN: "another-wrong-token" };
    const cli = new CliRunner({ ...slack.getSettings(), ...discord.getSettings(), ...invalidTokens });
    onTestFinished(() => Promise.all([slack.close(), discord.close(), cli.removeDirectory()]));

    const { stdout, stderr, code } = await cli.run(["doctor"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/Slack refused SLACK_APP_TOKEN.*Discord refused DISCORD_TOKEN.*No model.*no home here/s);
    expect(stdout + stderr).not.toContain("wrong-token");
  });
});
