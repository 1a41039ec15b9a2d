import { expect, test } from "vitest";
import { getHypothesisKey } from "../../src/engine/posterior/posterior-state.js";
import { refineCandidateGroups } from "../../src/engine/steps/group-refinement.js";
import { createTestEngine, ONE_OLDEST } from "./test-engine.js";

test("candidates that an earlier grouping distinguished stay apart, and a new one joins the heavier", () => {
  const candidates = [
    { group: 0, weight: 1 },
    { group: 1, weight: 3 },
    { group: 1, weight: 1 },
    { group: -1, weight: 1 },
  ];
  const [first, second, third, added] = refineCandidateGroups(candidates, [5, 5, 6, 5]);
  expect(new Set([first, second, third]).size).toBe(3);
  expect(added).toBe(second);
});

test("members of a group are one hypothesis unless they differ on a chosen option, or fit none that was chosen", () => {
  const [A, B, C, NONE] = [1, 2, 4, 8];
  const snapshot = { questions: [{ content: { options: ["A", "B", "C"] } }] };
  const getKey = (fit: number, group = 0) =>
    getHypothesisKey(snapshot, { group, fits: [fit] }, [{ questionIndex: 0, acceptedChoices: A }]);
  expect(getKey(A | B)).toBe(getKey(A | C));
  expect(new Set([getKey(A), getKey(A, 1), getKey(A | NONE), getKey(B), getKey(C)]).size).toBe(5);
});

test("a rival that could return any row does not keep the leader from being verified", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  const candidates = [
    { program: ONE_OLDEST, weight: 5 },
    { program: "SELECT name FROM staff GROUP BY id ORDER BY count(*) DESC LIMIT 1", weight: 1 },
  ];
  engine.submit([{ id: "oldest", source: "office", text: "Who is the oldest?", candidates }]);
  await answerAllQuestions({ ann: ONE_OLDEST }, { expert: true });
  expect(getView()).toMatchObject({ status: "verified", program: ONE_OLDEST });
});

const KENNEL_SCHEMA = `
CREATE TABLE owners (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE dogs (id INTEGER PRIMARY KEY, owner_id INTEGER NOT NULL REFERENCES owners, weight INTEGER NOT NULL);
CREATE TABLE meals (id INTEGER PRIMARY KEY, dog_id INTEGER NOT NULL REFERENCES dogs, cost REAL NOT NULL);`;
const OWNER_GROUPS = "FROM owners o JOIN dogs d ON d.owner_id = o.id JOIN meals m ON m.dog_id = d.id GROUP BY o.id";
const buildTopQuery = (item: string) => `SELECT ${item} ${OWNER_GROUPS} ORDER BY sum(m.cost) DESC LIMIT 1`;

test("probes distinguish a ranking by totals from one with all ties, and from one by count", async () => {
  const { engine, readSchema } = await createTestEngine();
  await engine.sources.put(await readSchema(KENNEL_SCHEMA));
  const allTies = `SELECT o.name ${OWNER_GROUPS} HAVING sum(m.cost) = (${buildTopQuery("sum(m.cost)")})`;
  const byCount = buildTopQuery("o.name").replace("sum(m.cost)", "count(*)");
  const behaviors = await engine.sources.domain("office").merge([buildTopQuery("o.name"), allTies, byCount]);
  expect(new Set(behaviors.map((behavior) => "group" in behavior && behavior.group)).size).toBe(3);
});

test("a ranking by count is found when the candidates rank by a total", async () => {
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine();
  await engine.sources.put(await readSchema(KENNEL_SCHEMA));
  const program = buildTopQuery("o.name");
  const expected = program.replace("sum(m.cost)", "COUNT(*)");
  const candidates = [{ program }, { program: buildTopQuery("o.name AS owner") }];
  engine.submit([{ id: "top", source: "office", text: "Our best customer", candidates }]);
  await answerAllQuestions({ ann: expected }, { expert: true });
  expect(getView("top")).toMatchObject({ status: "verified", program: expected });
});

test("a rival that differs only in which of several matches it may take is merged with the leader", async () => {
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine();
  await engine.sources.put(await readSchema(KENNEL_SCHEMA));
  const program =
    "SELECT d.id FROM dogs d JOIN owners o ON o.id = d.owner_id WHERE o.name = 'Ann' ORDER BY d.weight DESC LIMIT 1";
  const rival =
    "SELECT id FROM dogs WHERE owner_id = (SELECT id FROM owners WHERE name = 'Ann') ORDER BY weight DESC LIMIT 1";
  const candidates = [
    { program, weight: 7 },
    { program: rival, weight: 2 },
    { program: program.replace("d.weight", "d.id"), weight: 2 },
  ];
  engine.submit([{ id: "top", source: "office", text: "Ann's heaviest dog", candidates }]);
  await answerAllQuestions({ ann: program }, { expert: true });
  expect(getView("top")).toMatchObject({ status: "verified", program });
});

test("a ranking by totals is not verified before a card has added amounts up", async () => {
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine();
  await engine.sources.put(await readSchema(KENNEL_SCHEMA));
  const program = buildTopQuery("o.name");
  engine.submit([{ id: "top", source: "office", text: "Who spent the most?", candidates: [{ program }] }]);
  await answerAllQuestions({ ann: program }, { expert: true });
  const { status, questions } = getView("top");
  const rowCounts = questions.flatMap(({ scene }) => scene.tables.map(({ rows }) => rows.length));
  expect(status).toBe("verified");
  expect(Math.max(...rowCounts)).toBeGreaterThan(2);
});

test.each(["DESC", "ASC"])("probes distinguish rank from row_number on totals in %s order", async (direction) => {
  const { engine, readSchema } = await createTestEngine();
  await engine.sources.put(
    await readSchema(`
      CREATE TABLE dishes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, course TEXT NOT NULL);
      CREATE TABLE tabs (id INTEGER PRIMARY KEY, status TEXT NOT NULL CHECK (status IN ('paid', 'void', 'lost')), is_test INTEGER NOT NULL);
      CREATE TABLE servings (tab_id INTEGER NOT NULL REFERENCES tabs, dish_id INTEGER NOT NULL REFERENCES dishes, price REAL NOT NULL);`),
  );
  const programs = ["rank", "row_number"].map(
    (name) => `WITH totals AS (
      SELECT dish_id, sum(price) AS total FROM servings JOIN tabs ON tabs.id = tab_id
      WHERE status NOT IN ('void', 'lost') AND NOT is_test GROUP BY dish_id)
    SELECT name FROM (
      SELECT name, ${name}() OVER (PARTITION BY course ORDER BY total ${direction}) AS place FROM totals JOIN dishes ON id = dish_id)
    WHERE place <= 2`,
  );
  const behaviors = await engine.sources.domain("office").merge(programs);
  expect(new Set(behaviors.map((behavior) => "group" in behavior && behavior.group)).size).toBe(2);
});
