import { expect, test } from "vitest";
import { sumBy } from "../../src/collections.js";
import { createTestEngine } from "./test-engine.js";

const TOTAL = "SELECT sum(age) FROM staff";
const BY_CITY = "SELECT city, sum(age) FROM staff GROUP BY city";

async function getPriorOfOutputEdits(parent?: string) {
  const { engine, getView, answerAllQuestions } = await createTestEngine();
  engine.submit([{ id: "total", source: "office", text: "Staff years", candidates: [{ program: TOTAL }] }]);
  await answerAllQuestions({ eve: TOTAL }, { expert: true });
  engine.submit([
    { id: "split", parent, source: "office", text: "Staff years by city", candidates: [{ program: BY_CITY }] },
  ]);
  await engine.drain();
  const variants = getView("split").posterior.filter(
    ({ kinds, program }) => kinds.length > 0 && !program.includes("sum(age)"),
  );
  return sumBy(variants, ({ prior }) => prior);
}

test("a follow-up doubts an output that its parent verified less than a new request does", async () => {
  expect(await getPriorOfOutputEdits("total")).toBeLessThan((await getPriorOfOutputEdits()) / 5);
});
