import { expect, it } from "vitest";
import { dialect } from "../../../src/domains/sql/dialects/sqlite/dialect.js";
import { buildPromptContext } from "../../../src/domains/sql/prompt/prompt-context.js";
import { loadDefinition } from "../catalog/fixtures.js";

it("selects the relevant tables out of 500, including the table that joins them", async () => {
  const unrelatedTables = Array.from(
    { length: 497 },
    (_, n) => `CREATE TABLE log_${n} (id INTEGER PRIMARY KEY, name TEXT, amount INT);`,
  );
  const definition = await loadDefinition(`${unrelatedTables.join("")}
    CREATE TABLE Categories (id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE x17 (a REFERENCES Categories, b REFERENCES people);`);
  const { context } = buildPromptContext(dialect, definition, "The name of each person in a category");
  expect(context.length).toBeLessThan(15_000);
  for (const table of ["Categories", "people", "x17"]) expect(context).toContain(`CREATE TABLE "${table}"`);
});

it("includes descriptions, formats and shared values, with the values in the request first", async () => {
  const towns = Array.from({ length: 40 }, (_, n) => `('Town ${n}', 'hush', '31/01/2020', '5')`);
  const script = `CREATE TABLE t (town TEXT, secret TEXT, seen TEXT, size TEXT);
    INSERT INTO t VALUES ${towns}, ('St. John''s', 'hush', NULL, NULL);`;
  const definition = await loadDefinition(script, ["t.town"], { descriptions: { "t.secret": "Two\nlines" } });
  const { context } = buildPromptContext(dialect, definition, "who lives in st john's?");
  expect(context).toContain("town TEXT, -- values such as 'St. John''s', 'Town 0'");
  expect(context).toContain("secret TEXT, -- Two lines\n");
  expect(context).toMatch(/written as DD\/MM\/YYYY\n.*numbers stored as text/);
  expect(context).not.toMatch(/hush|2020/);
});

it("keeps the primary key and the requested columns of a very wide table", async () => {
  const columns = Array.from({ length: 900 }, (_, n) => `measure_${n} REAL`);
  const definition = await loadDefinition(`CREATE TABLE t (${columns}, rainfall REAL, id INTEGER PRIMARY KEY)`);
  expect(buildPromptContext(dialect, definition, "total rainfall").context).toMatch(
    /842 more columns.*rainfall REAL,\n {2}id INTEGER/s,
  );
});
