import { once } from "node:events";
import { readdirSync, readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { answerAllQuestions, createShopCli, SHOP_TASKS, toJsonLines } from "../exchange/shop-fixture.js";

async function createTestCli() {
  const cli = await createShopCli();
  onTestFinished(() => cli.removeDirectory());
  return cli;
}

test("forget fails while an open read transaction keeps the name on disk, and succeeds when rerun", async () => {
  const cli = await createTestCli();
  await cli.runOrThrow("import", cli.writeFile("tasks.jsonl", toJsonLines([SHOP_TASKS[1]])));
  await answerAllQuestions(cli, SHOP_TASKS, "ann-private");
  const reader = new Database(join(cli.home, "apel.db"));
  onTestFinished(() => void reader.close());
  reader.exec("BEGIN; SELECT count(*) FROM answers");
  expect(await cli.run(["forget", "ann-private"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/incomplete.*"apel forget" again/),
  });

  reader.exec("COMMIT");
  await cli.runOrThrow("forget", "ann-private");
  for (const file of readdirSync(cli.home).filter((name) => name.startsWith("apel.db")))
    expect(readFileSync(join(cli.home, file), "latin1")).not.toContain("ann-private");
});

test("doctor reports a misspelled setting, a corrupt store and an invalid settings file", async () => {
  const cli = await createTestCli();
  const path = join(cli.home, "apel.db");
  const database = new Database(path);
  const rootPage = Number(database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'answers'").pluck().get());
  const pageSize = Number(database.pragma("page_size", { simple: true }));
  database.close();
  writeFileSync(path, readFileSync(path).fill(0xff, (rootPage - 1) * pageSize, rootPage * pageSize));
  writeFileSync(join(cli.home, "sources", "shop.yaml"), "notes: [unclosed");
  cli.writeFile(".env", "APEL_CONFIDNCE=0.99");

  const { code, stdout } = await cli.run(["doctor"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/fault +APEL_CONFIDNCE is not.*fault .*is damaged.*backup.*fault .*shop\.yaml/s);
});

test.each(["SIGINT", "SIGTERM"] as const)("%s during a backup leaves no partial copy", async (signal) => {
  const cli = await createTestCli();
  const database = new Database(join(cli.home, "apel.db"));
  database.exec("CREATE TABLE ballast AS SELECT zeroblob(30000000)").close();
  const watcher = watch(cli.directory);
  const child = cli.spawn(["backup", "copy"]);
  watcher.once("change", () => child.kill(signal));
  await once(child, "close");
  watcher.close();
  expect(readdirSync(cli.directory).filter((name) => name.includes("partial"))).toEqual([]);
});
