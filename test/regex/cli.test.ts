import { afterEach, expect, test } from "vitest";
import { CliRunner } from "../helpers/cli.js";

const cli = new CliRunner();
afterEach(() => cli.removeDirectory());

test("a pattern that is not among the candidates is found and verified, despite a catastrophic candidate", async () => {
  const candidates = [{ program: "[A-Z]{2}\\d{4,}", weight: 3 }, { program: "[A-Z]+\\d+" }, { program: "(\\w*)*\\1!" }];
  const question = 'Two capitals and then four or five digits. It must not match "AB123456".';
  const request = {
    source: "regex",
    question,
    candidates: [{ program: "[A-Z]{2}\\d{4,6}", weight: 4 }, ...candidates],
  };
  await cli.runOrThrow("import", cli.writeFile("requests.jsonl", JSON.stringify(request)));

  const label = cli.startLabelSession(["--expert", "--max-questions", "20"]);
  const choices = [];
  for (;;) {
    const { question: nextQuestion } = await label.send({ op: "next", person: "ann" });
    if (!nextQuestion) break;
    choices.push(/^[A-Z]{2}\d{4,5}$/.test(nextQuestion.string) ? "yes" : "no");
    await label.send({ op: "answer", person: "ann", question: nextQuestion.id, choice: choices.at(-1) });
  }
  await label.end();

  expect(new Set(choices)).toEqual(new Set(["yes", "no"]));
  expect(await cli.runJsonLines("export")).toMatchObject([{ status: "verified", program: "[A-Z]{2}\\d{4,5}" }]);
});
