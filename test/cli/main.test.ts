import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseEnv } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createLogger } from "../../adapters/cli/logger.js";
import { CHAT_SETTINGS } from "../../adapters/cli/settings/chat.js";
import { GENERAL_SETTINGS } from "../../adapters/cli/settings/general.js";
import { MODEL_SETTINGS } from "../../adapters/cli/settings/model.js";
import { parseEnvironmentSettings } from "../../adapters/cli/settings/parser.js";
import { CliRunner } from "../helpers/cli.js";

describe("the apel command", () => {
  let cli: CliRunner;
  afterEach(() => cli.removeDirectory());

  test("--help loads no library except commander, and creates no home", async () => {
    cli = new CliRunner({ NODE_DEBUG: "esm" });
    const { stdout, stderr } = await cli.run(["--help"]);
    expect(stdout).toContain("import");
    expect(new Set(stderr.match(/(?<=file:\S*node_modules\/)[\w@-]+(?=\/)/g))).toEqual(new Set(["commander"]));
    expect(existsSync(cli.home)).toBe(false);
  });

  test("--home overrides the environment, which overrides .env", async () => {
    cli = new CliRunner();
    cli.writeFile(".env", "\ufeffAPEL_HOME=from-file\r\n");
    const listHomes = () =>
      ["from-file", "from-env", "from-flag"].filter((name) => existsSync(join(cli.directory, name)));
    await cli.run(["--home", "from-flag", "export"], { env: { APEL_HOME: "from-env" } });
    expect(listHomes()).toEqual(["from-flag"]);
    await cli.run(["export"], { env: { APEL_HOME: "from-env" } });
    expect(listHomes()).toEqual(["from-env", "from-flag"]);
    await cli.run(["export"]);
    expect(listHomes()).toHaveLength(3);
  });

  test.each([
    [["import", "nowhere.txt"], {}, /nowhere.txt does not exist/],
    [["import", "."], {}, /is a folder/],
    [["--home", "", "status"], {}, /--home is empty/],
    [["export", "--source", "shed"], {}, /no source/i],
    [["forget", "slack:U1"], {}, /is not a home/],
    [["learn"], {}, /is not a home/],
    [["report"], {}, /is not a home/],
    [["status"], {}, /is not a home/],
    [["export", "--format", "csv"], {}, /is not a home/],
    [["label"], {}, /apel chat/],
    [["export"], { APEL_CONFIDENCE: "95%" }, /APEL_CONFIDENCE: expected a number above 0.5/],
    [["export"], { APEL_MODEL: "some-model" }, /Set APEL_MODEL_URL/],
  ])("%j with %j fails with a one-line error", async (args, env, message) => {
    cli = new CliRunner(env);
    const { stdout, stderr, code } = await cli.run(args);
    expect([stdout, code]).toEqual(["", 1]);
    expect(stderr).toMatch(/^apel: .*\n$/);
    expect(stderr).toMatch(message);
  });

  test("a JSONL export reports a new home, and then an empty home", async () => {
    cli = new CliRunner();
    for (const state of [/typo is new/, /typo holds no requests/]) {
      const result = await cli.run(["--home", "typo", "export", "--format", "jsonl"]);
      expect(result).toEqual({ code: 0, stdout: "", stderr: expect.stringMatching(state) });
    }
  });

  test("a tilde in APEL_HOME expands to the user's home directory", async () => {
    cli = new CliRunner();
    cli.writeFile(".env", "APEL_HOME=~/state");
    await cli.run(["export"], { env: { HOME: join(cli.directory, "ann") } });
    expect(existsSync(join(cli.directory, "ann", "state", "apel.db"))).toBe(true);
  });

  test("a report never overwrites the home's database", async () => {
    cli = new CliRunner();
    await cli.runOrThrow("import", "--source", "regex", cli.writeFile("one.txt", "three digits"));
    expect((await cli.run(["report", "--out", join(cli.home, "apel.db")])).stderr).toContain("only an .html file");
    expect(await cli.runOrThrow("list")).toContain("three digits");
  });

  test("doctor continues after incomplete model settings, and creates no home", async () => {
    cli = new CliRunner({ APEL_MODEL: "some-model" });
    expect((await cli.run(["doctor"])).stdout).toMatch(/Set APEL_MODEL_URL.*no home here/s);
    expect(existsSync(cli.home)).toBe(false);
  });

  test("a closed output pipe is not an error", async () => {
    cli = new CliRunner();
    await cli.runOrThrow(
      "import",
      "--source",
      "regex",
      cli.writeFile("many.txt", Array.from({ length: 3_000 }, (_, index) => `${index} digits`).join("\n")),
    );
    const child = cli.spawn(["export", "--all"]);
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});

test("logs contain no token, password or request body", () => {
  vi.stubEnv("SLACK_BOT_TOKEN", "xoxb-made-up-token");
  const writeSpy = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const error = new Error("xoxb-made-up-token was refused by postgres://ann:hunter2@db/shop");
  createLogger().error({ err: Object.assign(error, { request: { body: "private words" } }) }, "failed");
  const line = String(writeSpy.mock.calls[0][0]);
  writeSpy.mockRestore();
  vi.unstubAllEnvs();
  expect(JSON.parse(line).err.message).toBe("[secret] was refused by postgres://ann:[secret]@db/shop");
  expect(line).not.toMatch(/made-up|hunter2|private words/);
});

describe(".env.example and docs/reference/settings.md", () => {
  const schema = GENERAL_SETTINGS.extend(MODEL_SETTINGS.shape).extend(CHAT_SETTINGS.shape);
  const proxyNames = ["NODE_USE_ENV_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];
  const credentialNames = [
    "PGPASSWORD",
    "PGPASSFILE",
    "MYSQL_PWD",
    "SNOWFLAKE_TOKEN",
    "GOOGLE_APPLICATION_CREDENTIALS",
  ];
  const names = [...Object.keys(schema.shape), ...proxyNames, ...credentialNames].sort();
  const envExample = readFileSync(".env.example", "utf8");
  const settingsDoc = readFileSync("docs/reference/settings.md", "utf8");

  test("list exactly the supported settings", () => {
    expect(Object.keys(parseEnv(envExample)).sort()).toEqual(names);
    expect(settingsDoc.match(/(?<=^\| `)[A-Z_]+/gm)?.sort()).toEqual(names);
  });

  test("state the actual defaults", () => {
    const defaults = Object.entries(parseEnvironmentSettings(schema, parseEnv(envExample)));
    for (const [name, value] of defaults.filter(([, setting]) => ["string", "number"].includes(typeof setting))) {
      expect(envExample).toContain(`Default: ${value}\n${name}=`);
      expect(settingsDoc).toContain(`| \`${name}\` | \`${value}\` |`);
    }
  });
});
