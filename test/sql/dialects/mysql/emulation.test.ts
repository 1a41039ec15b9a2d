import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../../src/domains/sql/definition-reader.js";
import { dialect } from "../../../../src/domains/sql/dialects/mysql/dialect.js";
import { open } from "../../../../src/domains/sql/open.js";
import { INVALID_QUERIES, QUERIES, SCRIPT } from "./emulation-cases.js";
import { createTestDatabase, isServerUnavailable } from "./test-database.js";

const LIMITS = { maxRows: 100, timeoutMs: 10_000 };
const directory = mkdtempSync(join(tmpdir(), "apel-mysql-"));
afterAll(() => rmSync(directory, { recursive: true }));
const path = join(directory, "people.sql");
writeFileSync(path, SCRIPT);
const domain = await open(await readDefinition(detectSourceOrigin(path), DEFAULT_SOURCE_SETTINGS));

const RESULTS_PATH = join(import.meta.dirname, "emulation-results.txt");
const formatResults = (results) =>
  QUERIES.map((query, index) => `${query}\n  ${JSON.stringify(results[index].rows ?? results[index])}\n`).join("");

describe.skipIf(isServerUnavailable)("a real server", () => {
  test("gives the recorded results, and rejects the invalid queries", async ({ onTestFinished }) => {
    const database = await createTestDatabase(SCRIPT);
    onTestFinished(database.drop);
    const { origin, password } = detectSourceOrigin(database.url);
    const connector = dialect.createConnector(origin, password);
    const results = await connector.runQueries(QUERIES.map(dialect.syntax.normalizeSql), LIMITS);
    await expect(formatResults(results)).toMatchFileSnapshot(RESULTS_PATH);
    expect(await connector.runQueries(INVALID_QUERIES, LIMITS)).toEqual(
      INVALID_QUERIES.map(() => ({ refusal: expect.stringContaining("ER_") })),
    );
  });
});

test("the translation gives the results that were recorded on a real server", async () => {
  const programs = (await domain.admit(QUERIES)).map((admission) => admission.program ?? admission.refusal);
  const results = await dialect.createConnector({ format: "mysqldump", path }).runQueries(programs, LIMITS);
  expect(formatResults(results)).toBe(readFileSync(RESULTS_PATH, "utf8"));
});

test.each(INVALID_QUERIES)("refuses %s", async (query) => {
  expect(await domain.admit([query])).toEqual([{ refusal: expect.any(String) }]);
});

test.each([
  ["SELECT PEOPLE.id FROM People", "SELECT people.id FROM people"],
  ["SELECT P.id FROM people p", "SELECT p.id FROM people p"],
  ["SELECT COUNT (*) FROM (SELECT 1 FROM people)", "SELECT COUNT(*) FROM (SELECT 1 FROM people) AS subquery"],
])("repairs %s", async (query, program) => {
  expect(await domain.admit([query])).toEqual([{ program }]);
});

test("a negative difference of unsigned integers fails, as on a server", async () => {
  const connector = dialect.createConnector({ format: "mysqldump", path });
  expect(await connector.runQueries(["SELECT year(born) - 2024 FROM people"], LIMITS)).toEqual([
    { refusal: expect.stringContaining("out of range") },
  ]);
});

test("which of two equal spellings comes first is a tie, and no difference", async () => {
  const source = "FROM people WHERE name IN ('ada', 'ADA')";
  expect(await domain.diff(`SELECT max(name) ${source}`, `SELECT name ${source} ORDER BY name DESC LIMIT 1`)).toEqual({
    verdict: "not-separated",
  });
});

test("an example tells queries apart only where the column's collation does", async () => {
  const diffOn = async (column: string) =>
    (
      await domain.diff(
        `SELECT id FROM people WHERE ${column} = 'Ada'`,
        `SELECT id FROM people WHERE ${column} = 'ADA'`,
      )
    ).verdict;
  expect([await diffOn("name"), await diffOn("code")]).toEqual(["not-separated", "different"]);
});
