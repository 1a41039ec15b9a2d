import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { formatGoldLine } from "../../src/exchange/benchmark-files.js";
import { InProcessCliRunner } from "../helpers/in-process-cli.js";
import { toJsonLines } from "./shop-fixture.js";

const SCHEMA = `CREATE TABLE owners (id INTEGER PRIMARY KEY, full_name TEXT);
CREATE TABLE pets (id INTEGER PRIMARY KEY, owner_id INTEGER REFERENCES owners (id));`;
const REQUESTS = [
  { id: "../long", question: "no: who\u2028is #1?", program: "SELECT id\nFROM owners\nWHERE full_name = 'A  B'" },
  { id: "short", question: "Which pets are there?", program: "SELECT id FROM pets" },
  { id: "medium", question: "How many pets are there?", program: "SELECT count(*) FROM pets" },
];
const GOLD_FILE = REQUESTS.map(({ program }) => `${program.replaceAll("\n", " ")}\tzoo\n`).join("");

const cli = new InProcessCliRunner();
const readOutput = (...path: string[]) => readFileSync(join(cli.directory, ...path), "utf8");
const exportTo = (format: string) => cli.runOrThrow("export", "--format", format, "--output-directory", format);

beforeAll(async () => {
  await cli.runOrThrow("source", "add", "zoo", cli.writeFile("zoo.sql", SCHEMA));
  await cli.runOrThrow("import", cli.writeFile("requests.jsonl", toJsonLines(REQUESTS)));
  for (const { id, program } of REQUESTS) await cli.runOrThrow("review", "approve", id, program);
});
afterAll(() => cli.removeDirectory());

test("spider has a gold file, and a tables.json with keys as column indexes", async () => {
  await exportTo("spider");
  expect(readOutput("spider", "dev_gold.sql")).toBe(GOLD_FILE);
  expect(readOutput("spider", "dev.json")).toBe(await cli.runOrThrow("export", "--format", "spider"));
  expect(JSON.parse(readOutput("spider", "tables.json"))).toMatchObject([
    {
      db_id: "zoo",
      table_names_original: ["owners", "pets"],
      column_names_original: [
        [-1, "*"],
        [0, "id"],
        [0, "full_name"],
        [1, "id"],
        [1, "owner_id"],
      ],
      column_types: ["text", "number", "text", "number", "number"],
      primary_keys: [1, 3],
      foreign_keys: [[4, 1]],
    },
  ]);
});

test("bird has a gold file, and JSON lines with every difficulty", async () => {
  await exportTo("bird");
  expect(readOutput("bird", "dev_gold.sql")).toBe(GOLD_FILE);
  const lines = readOutput("bird", "dev.jsonl").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).difficulty)).toEqual(["challenging", "simple", "moderate"]);
});

test("a gold file refuses a line break inside a literal, and other formats refuse a directory", async () => {
  expect(() => formatGoldLine({ id: "u1", source: "zoo", text: "", sql: "SELECT 'a\nb'" })).toThrow(/u1 has a tab/);
  await expect(exportTo("csv")).rejects.toThrow(/Only spider, bird, wren/);
});

test("wren has a Markdown file for each pair, and loses only those that are no longer verified", async () => {
  const directory = join(cli.directory, "wren", "knowledge", "sql");
  const readPairs = () =>
    readdirSync(directory).map((name) => {
      const content = readFileSync(join(directory, name), "utf8");
      return parseYaml(/^---\n([\s\S]*)^---\n/m.exec(content)[1], { version: "1.1" });
    });
  await exportTo("wren");
  const pairs = REQUESTS.map(({ question, program }) => ({ nl: question, sql: program }));
  expect(new Set(readPairs())).toEqual(new Set(pairs));

  writeFileSync(join(directory, "own.md"), "---\nnl: Own\nsql: SELECT 1\n---\n");
  await cli.runOrThrow("review", "reopen", "medium");
  await cli.runOrThrow("review", "discard", "short");
  await exportTo("wren");
  expect(new Set(readPairs())).toEqual(new Set([pairs[0], { nl: "Own", sql: "SELECT 1" }]));
});
