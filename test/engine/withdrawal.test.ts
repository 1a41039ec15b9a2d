import { expect, test } from "vitest";
import { statusReasonSchema, withdrawalSchema } from "../../src/store/utterances/reasons.js";
import { readYamlTemplateFile } from "../../src/templates.js";
import { ALL_OLDEST, createTestEngine, OLDEST } from "./test-engine.js";

async function setUpVerifiedUtterance() {
  const team = await createTestEngine();
  team.engine.submit([OLDEST]);
  await team.answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  expect(team.getView().status).toBe("verified");
  const question = team.getView().questions.find(({ answers }) => answers.some(({ person }) => person === "bo"));
  return { ...team, question };
}

test("templates/reasons.yaml has a sentence for each reason code and withdrawal cause", () => {
  const { status, withdrawal } = readYamlTemplateFile("reasons.yaml");
  const codes = statusReasonSchema.options.flatMap(({ shape: { code } }) => code.options ?? code.value);
  expect(Object.keys(status).sort()).toEqual(codes.sort());
  expect(Object.keys(withdrawal).sort()).toEqual(withdrawalSchema.shape.cause.options.toSorted());
});

test("a withdrawal names the answer's author and the next step, until the program is verified again", async () => {
  const { engine, question, getView, answerForProgram } = await setUpVerifiedUtterance();
  engine.answer({ person: "bo", question: question.id, choice: "none" });
  await engine.drain();
  expect(getView()).toMatchObject({ status: "open", doubtedBy: "bo" });
  expect(getView().reason).toMatch(/changed their answer.*More questions will be asked/);
  for (const person of ["bo", "cy", "di"])
    for (const asked of getView().questions) await answerForProgram(person, asked, ALL_OLDEST);
  await engine.drain();
  expect(getView()).toMatchObject({ status: "verified", reason: undefined, doubtedBy: undefined });
});

test("a withdrawal does not name a forgotten person", async () => {
  const { engine, question, getView } = await setUpVerifiedUtterance();
  engine.answer({ person: "eve", question: question.id, choice: "none", expert: true });
  expect(getView()).toMatchObject({ doubtedBy: "eve", reason: expect.stringContaining("A later answer disagrees") });
  engine.forget("eve");
  expect(getView().doubtedBy).toMatch(/^forgotten:/);
});

test("a reopening by an owner is given as the reason", async () => {
  const { engine, getView } = await setUpVerifiedUtterance();
  engine.review.reopen("oldest");
  await engine.drain();
  expect(getView().reason).toMatch(/An owner reopened it\. More questions/);
});

test("slightly under the threshold, a verification survives a refit and an agreeing answer, but no contrary one", async () => {
  const { question, getView, openAnotherEngine, getChoiceForProgram } = await setUpVerifiedUtterance();
  const confidence = 1 - (1 - getView().confidence) / 2;
  const engine = openAnotherEngine({ policy: { confidence } });
  expect((await engine.learn()).reopened).toEqual([]);
  expect(getView().confidence).toBeLessThan(confidence);
  const answer = { question: question.id, choice: await getChoiceForProgram(question, ALL_OLDEST) };
  expect(engine.answer({ ...answer, person: "bo", flag: "confusing" }).status).toBe("verified");
  expect(engine.answer({ ...answer, person: "cy", choice: "none" }).status).toBe("open");
});
