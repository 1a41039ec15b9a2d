import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import type { Grid } from "../../src/domains/scene.js";
import type { QuestionView } from "../../src/engine/views.js";
import { getPackagePath } from "../../src/package-files.js";

export interface DemoRequest {
  id: string;
  source: string;
  question: string;
  candidates: { program: string; weight?: number }[];
  gold: string;
}

export const SHOP_FILE: string = getPackagePath("examples/demo/sources/shop.sql");

export const DEMO_REQUESTS: DemoRequest[] = readFileSync(getPackagePath("examples/demo/requests.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter(({ source }) => source === "shop");

/**
 * Runs `program` on a question's example and returns an order-independent key of its rows. It uses SQLite directly, so
 * that it is an oracle independent of the product.
 */
export function computeOutputKey(program: string, { example }: QuestionView, scriptFile = SHOP_FILE): string {
  const database = new Database(":memory:");
  database.pragma("foreign_keys = OFF");
  database.exec(readFileSync(scriptFile, "utf8").split(/^INSERT/m)[0] ?? "");
  for (const [table, { columns, rows }] of Object.entries(example.database as Record<string, Grid>)) {
    const insert = database.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(row);
  }
  const rows = database.prepare(program).raw().all() as Grid["rows"];
  database.close();
  return toMultisetKey(rows);
}

/** Returns the key of the option that matches the output of `gold`, or "none". */
export function getCorrectChoice(gold: string, question: QuestionView, scriptFile = SHOP_FILE): string {
  const expected = computeOutputKey(gold, question, scriptFile);
  const matchingOptions = question.options.filter(({ output }) => toMultisetKey(output?.rows ?? []) === expected);
  return (matchingOptions.find(({ order }) => order === "any") ?? matchingOptions[0])?.key ?? "none";
}

function toMultisetKey(rows: Grid["rows"]): string {
  return JSON.stringify(rows.map((row) => JSON.stringify(row.map(String).sort())).sort());
}
