import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openLibraryEngine as openEngine } from "../../src/application/library.js";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import type { AnswerInput, EngineOptions, Submission } from "../../src/engine/api.js";
import type { QuestionView } from "../../src/engine/views.js";

export const SCHEMA = `
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL, age INTEGER NOT NULL);
INSERT INTO staff VALUES (1, 'Ada', 'Oslo', 30), (2, 'Bo', 'Oslo', 40), (3, 'Cy', 'Rome', 50), (4, 'Ada', 'Rome', 40);`;

export const ONE_OLDEST = "SELECT name FROM staff ORDER BY age DESC LIMIT 1";
export const ALL_OLDEST = "SELECT name FROM staff WHERE age = (SELECT max(age) FROM staff)";
export const YOUNGEST = "SELECT name FROM staff WHERE age = (SELECT min(age) FROM staff)";

export const OLDEST: Submission = {
  id: "oldest",
  source: "office",
  text: "Who is the oldest?",
  candidates: [
    { program: ONE_OLDEST, weight: 3 },
    { program: ALL_OLDEST, weight: 2 },
    { program: YOUNGEST, weight: 1 },
  ],
};

/** Creates a real engine on a temporary home, with helpers that answer questions according to a given program. */
export async function createTestEngine(options: Partial<EngineOptions> = {}) {
  const home = mkdtempSync(join(tmpdir(), "apel-engine-"));
  const errors: unknown[] = [];
  const openAnotherEngine = (overrides: Partial<EngineOptions> = {}) => {
    const opened = openEngine({ home, onError: (error) => errors.push(error), ...options, ...overrides });
    onTestFinished(() => opened.close());
    return opened;
  };
  onTestFinished(() => rmSync(home, { recursive: true }));
  const engine = openAnotherEngine();

  const readSchema = (schema: string, settings = {}) => {
    writeFileSync(join(home, "office.sql"), schema);
    return readSource(engine.sandbox, "office", join(home, "office.sql"), settings);
  };
  await engine.sources.put(await readSchema(SCHEMA));

  const getChoiceForProgram = async (question: QuestionView, program: string) => {
    const fits = await engine.sources.domain(question.source).judge([question], [program]);
    return fits[0]?.[0]?.options[0] ?? "none";
  };
  const answerForProgram = async (
    person: string,
    question: QuestionView,
    program: string,
    overrides: Partial<AnswerInput> = {},
  ) =>
    engine.answer({
      person,
      question: question.id,
      choice: await getChoiceForProgram(question, program),
      ...overrides,
    });
  const getNextQuestion = async (person: string) => {
    const offer = await engine.next(person);
    if (!offer) throw new Error(`Nothing to ask ${person}`);
    return offer.question;
  };

  /**
   * `people` maps each name to their intended program. They answer in turn until nobody is offered a question. Returns
   * the number of answers.
   */
  const answerAllQuestions = async (people: Record<string, string>, { expert = false } = {}) => {
    let answerCount = 0;
    for (let previousCount = -1; previousCount < answerCount;) {
      previousCount = answerCount;
      for (const [person, program] of Object.entries(people)) {
        const offer = await engine.next(person, { expert });
        if (!offer) continue;
        await answerForProgram(person, offer.question, program, { expert });
        answerCount++;
      }
    }
    return answerCount;
  };

  const getView = (id = "oldest") => {
    const utterance = engine.utterance(id);
    if (!utterance) throw new Error(`No utterance ${id}`);
    return utterance;
  };
  return {
    engine,
    home,
    errors,
    openAnotherEngine,
    readSchema,
    getChoiceForProgram,
    answerForProgram,
    getNextQuestion,
    answerAllQuestions,
    getView,
  };
}
