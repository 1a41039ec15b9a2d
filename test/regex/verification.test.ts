import { expect, test } from "vitest";
import { createTestEngine } from "../engine/test-engine.js";

test.each([
  ["[0-2]\\d", "[01]\\d|2[0-3]", "29"],
  ["[0-5]\\d", "[0-5]\\d", "59"],
])("%s is verified for %s only if its highest number, %s, is accepted", async (program, intended, highest) => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  engine.submit([{ id: "time", source: "regex", text: "Part of a time", candidates: [{ program }] }]);
  await answerAllQuestions({ eve: intended }, { expert: true });
  const { status, program: bestProgram, questions } = getView("time");
  expect(questions.map(({ example }) => example.string)).toContain(highest);
  expect(status === "verified" && bestProgram === program).toBe(program === intended);
});

test("two people keep getting questions while a pattern is uncertain", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  const [loosePattern, monthPattern] = ["[01]\\d", "0[1-9]|1[0-2]"];
  engine.submit([{ id: "month", source: "regex", text: "A month, 01 to 12", candidates: [{ program: loosePattern }] }]);
  await answerAllQuestions({ ann: monthPattern, bo: monthPattern });
  expect(getView("month").status).not.toBe("open");
});
