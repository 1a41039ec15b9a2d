import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  answerAllQuestions,
  createShopCli,
  SHOP_SQL,
  SHOP_TASKS,
  TOP_PRICE_WITH_TIES_SQL,
  toJsonLines,
} from "../../exchange/shop-fixture.js";
import { InProcessCliRunner } from "../../helpers/in-process-cli.js";

async function getStatuses(cli: InProcessCliRunner) {
  return (await cli.runJsonLines("export", "--all")).map(({ status }) => status);
}

test("an approved request is restored after a missing file returns, but stays stale while a column's type differs", async () => {
  const cli = new InProcessCliRunner();
  onTestFinished(() => cli.removeDirectory());
  mkdirSync(join(cli.directory, "data"));
  cli.writeFile("data/other.csv", "id,x\n1,2\n");
  const sales = "id,amount\n1,10\n2,20\n3,10\n";
  const path = cli.writeFile("data/sales.csv", sales);
  await cli.runOrThrow("source", "add", "shop", "data");
  await cli.runOrThrow("import", cli.writeFile("sum.jsonl", toJsonLines([{ id: "sum", question: "Total?" }])));
  await cli.runOrThrow("review", "approve", "sum", "SELECT sum(amount) FROM sales");

  rmSync(path);
  await cli.runOrThrow("source", "refresh", "shop");
  cli.writeFile("data/sales.csv", sales.replace(/\d0/g, "many"));
  await cli.runOrThrow("source", "refresh", "shop");
  expect(await getStatuses(cli)).toEqual(["stale"]);

  const owner = `terminal:${userInfo().username}`;
  await cli.runOrThrow("forget", owner);
  expect(readFileSync(join(cli.home, "apel.db"), "latin1")).not.toContain(owner);
  cli.writeFile("data/sales.csv", `${sales}4,35\n`);
  expect((await cli.run(["source", "refresh", "shop"])).stderr).toContain("1 stale request came back");
  expect(await cli.runJsonLines("export")).toMatchObject([{ id: "sum", approved: true }]);
}, 60_000);

test("re-adding a source restores the requests whose schema guarantees still hold", async () => {
  const cli = await createShopCli();
  onTestFinished(() => cli.removeDirectory());
  await cli.runOrThrow("import", cli.writeFile("tasks.jsonl", toJsonLines(SHOP_TASKS)));
  await answerAllQuestions(cli, SHOP_TASKS);
  await cli.runOrThrow("import", cli.writeFile("later.txt", "Which cities are there?"));
  await cli.runOrThrow("source", "remove", "shop");
  expect(await getStatuses(cli)).toEqual(["stale", "stale", "stale"]);

  await cli.runOrThrow(
    "source",
    "add",
    "shop",
    cli.writeFile("again.sql", SHOP_SQL.replace("price INTEGER NOT NULL", "price INTEGER")),
  );
  expect(await getStatuses(cli)).toEqual(["stale", "verified", "preparing"]);
  await cli.runOrThrow("source", "refresh", "shop", cli.writeFile("again.sql", SHOP_SQL));
  expect(await cli.runJsonLines("export")).toMatchObject([{ program: TOP_PRICE_WITH_TIES_SQL }, { id: "count" }]);
}, 60_000);
