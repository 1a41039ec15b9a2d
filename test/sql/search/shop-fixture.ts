import Database from "better-sqlite3";
import {
  type Domain,
  type Example,
  type FoundQuestion,
  isRefusedProgram,
  type SearchRequest,
} from "../../../src/domains/domain.js";
import type { Grid } from "../../../src/domains/scene.js";
import { open } from "../../../src/domains/sql/open.js";
import { DEFAULT_EFFORT } from "../../../src/inference/effort.js";
import { loadDefinition } from "../catalog/fixtures.js";

export const SHOP_SQL = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, age INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customers, total INTEGER, day DATE);
INSERT INTO customers VALUES (1,'Ada','Oslo',31),(2,'Bo','Lima',44),(3,'Cy','Oslo',27),(4,'Di','Kyiv',52),(5,'Ed','Lima',38),
  (6,'Flo','Oslo',61),(7,'Gus','Kyiv',23),(8,'Hal','Lima',47);
INSERT INTO orders VALUES (1,1,20,'2024-01-05'),(2,1,35,'2024-02-11'),(3,2,20,'2023-07-19'),(4,3,80,'2024-03-02'),
  (5,5,15,'2023-11-30'),(6,5,50,'2024-05-21');`;

export async function openSqliteDomain(script: string, share: "all" | string[] = "all") {
  return open(await loadDefinition(script, share));
}

/** Merges `programs` and searches as the engine would. The first program is the leader. */
export async function searchQuestions(domain: Domain, programs: string[], overrides: Partial<SearchRequest> = {}) {
  const contenders = (await domain.merge(programs, overrides.text)).map((behavior, index) => {
    if (isRefusedProgram(behavior)) throw new Error(behavior.refusal);
    return {
      program: programs[index] as string,
      weight: (index === 0 ? 2 : 1) / (programs.length + 1),
      group: behavior.group,
    };
  });
  const request = {
    text: "",
    purpose: "ask" as const,
    asked: [],
    reusable: [],
    uncovered: [],
    effort: DEFAULT_EFFORT,
    seed: 1,
  };
  return domain.search({ ...request, contenders, ...overrides });
}

export async function findQuestion(domain: Domain, programs: string[], overrides: Partial<SearchRequest> = {}) {
  const [found] = await searchQuestions(domain, programs, overrides);
  if (!found) throw new Error("No question was found.");
  return found;
}

export function getExampleTables(example: Example) {
  return example.database as Record<string, Grid>;
}

export function getFittedRows({ question, fits }: FoundQuestion, contenderIndex: number) {
  return question.options.find(({ key }) => key === fits[contenderIndex]?.options[0])?.output?.rows;
}

/**
 * Loads `example` into the real schema without using the product's code, and returns a function that runs SQL on it.
 * Throws if it violates a constraint.
 */
export function loadExample(script: string, example: Example) {
  const database = new Database(":memory:");
  database.exec(`PRAGMA foreign_keys = OFF; ${script.split("INSERT")[0]}`);
  for (const [table, { columns, rows }] of Object.entries(getExampleTables(example))) {
    const storedColumns = database.prepare("SELECT name FROM pragma_table_info(?)").pluck().all(table) as string[];
    const insert = database.prepare(
      `INSERT INTO "${table}" (${storedColumns.map((name) => `"${name}"`)}) VALUES (${storedColumns.map(() => "?")})`,
    );
    for (const row of rows) insert.run(storedColumns.map((name) => row[columns.indexOf(name)]));
  }
  const orphans = database.pragma("foreign_key_check") as unknown[];
  if (orphans.length > 0) throw new Error(`Rows without parents: ${JSON.stringify(orphans)}`);
  return (sql: string) => database.prepare(sql).raw().all() as unknown[][];
}
