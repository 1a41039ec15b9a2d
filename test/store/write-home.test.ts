import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { getPackagePath } from "../../src/package-files.js";
import { MIGRATIONS } from "../../src/store/migrate.js";
import { setUnreadExplanationFlag } from "../../src/store/utterances/unread-explanations.js";
import { ConversationHarness, DEMO_REQUESTS } from "../conversation/conversation-harness.js";
import { readHomeContents } from "./home-contents.js";

/** Creates utterances at each stage of the lifecycle, with answers, explanations, posts and a fitted model. */
async function createPopulatedTeam() {
  const team = await ConversationHarness.open({
    model: ({ isInterpretation }) =>
      isInterpretation ? '{"supports": ["B"], "opposes": ["A"]}' : DEMO_REQUESTS.buyers.gold,
  });

  await team.askDemoRequest("ann", "dearest-products");
  expect(await team.answerUntilSettled("dearest-products")).toBe("verified");

  const buyers = await team.askDemoRequest("ann", "buyers");
  await team.clickButton("bob", buyers, await team.getChoiceLabelFor(buyers.card));
  await team.sendReply("bob", buyers, "r1", "B, as it counts people");
  await team.runCommand("bob", "mute");
  const reference = await team.askDemoRequest("cy", "order-reference");
  await team.clickButton("ann", reference, await team.getChoiceLabelFor(reference.card));

  const { engine } = team;
  setUnreadExplanationFlag(engine.store, "order-reference");
  engine.submit([
    {
      ...DEMO_REQUESTS["refund-share"],
      audit: DEMO_REQUESTS["refund-share"].gold,
      asker: "test:cy",
      origin: { row: 3 },
    },
  ]);
  engine.submit([DEMO_REQUESTS["cheap-drinks"]]);
  await team.drainAndFlush();
  await engine.review.approve("refund-share", "test:olga");
  engine.review.discard("cheap-drinks");
  await team.runCommand("olga", "show buyers");
  await engine.learn();
  await team.drainAndFlush();

  // The fixture must not contain a path of the machine that wrote it.
  const definition = JSON.stringify(team.engine.sources.get("shop").definition).replaceAll(getPackagePath(), "/apel");
  await team.updateShopSource({ definition: JSON.parse(definition) });
  engine.submit([DEMO_REQUESTS["units-sold"]]);
  return team;
}

// Before releasing a new format, run this with KEEP_HOME=1 to write a fixture of it for formats.test.ts.
test("a home reads the same after a restart", async () => {
  const team = await createPopulatedTeam();
  const contents = readHomeContents(team.engine);
  const copyPath = join(team.home, "copy.db");
  team.engine.store.run("VACUUM INTO ?", copyPath);
  await team.restart();
  expect(readHomeContents(team.engine)).toEqual(contents);

  if (!process.env.KEEP_HOME) return;
  const path = getPackagePath("test/store/homes", String(MIGRATIONS.length));
  writeFileSync(`${path}.db.gz`, gzipSync(readFileSync(copyPath)), { flag: "wx" });
  writeFileSync(`${path}.json.gz`, gzipSync(JSON.stringify(contents, null, 1)), { flag: "wx" });
});
