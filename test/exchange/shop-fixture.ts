import Database from "better-sqlite3";
import { InProcessCliRunner } from "../helpers/in-process-cli.js";

export const SHOP_SCHEMA = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, price INTEGER NOT NULL);`;

/** Every stored text value contains this marker, so that tests can detect a leak. */
export const LEAK_MARKER = "Zqx";
export const SHOP_SQL = `${SHOP_SCHEMA}
INSERT INTO customers VALUES (1, 'Ann ${LEAK_MARKER}', '${LEAK_MARKER}ton'), (2, 'Bo ${LEAK_MARKER}', '${LEAK_MARKER}ton'), (3, 'Cy ${LEAK_MARKER}', '${LEAK_MARKER}by');
INSERT INTO products VALUES (1, '${LEAK_MARKER} kettle', 40), (2, '${LEAK_MARKER} grinder', 40), (3, '${LEAK_MARKER} filters', 4);`;

export const TOP_PRICE_LIMIT_ONE_SQL = "SELECT name FROM products ORDER BY price DESC LIMIT 1";
export const TOP_PRICE_WITH_TIES_SQL = "SELECT name FROM products WHERE price = (SELECT max(price) FROM products)";
export const COUNT_CUSTOMERS_SQL = "SELECT count(*) FROM customers";

export const SHOP_TASKS = [
  {
    id: "dearest",
    source: "shop",
    question: "Which products cost the most?",
    candidates: [{ program: TOP_PRICE_LIMIT_ONE_SQL, weight: 3 }, { program: TOP_PRICE_WITH_TIES_SQL }],
    gold: TOP_PRICE_WITH_TIES_SQL,
  },
  {
    id: "count",
    source: "shop",
    question: "How many customers are there?",
    candidates: [{ program: COUNT_CUSTOMERS_SQL }],
    gold: COUNT_CUSTOMERS_SQL,
  },
];

export const toJsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Creates a home with the private source "shop". */
export async function createShopCli(env: Record<string, string> = {}) {
  const cli = new InProcessCliRunner(env);
  await cli.runOrThrow("source", "add", "shop", cli.writeFile("shop.sql", SHOP_SQL));
  return cli;
}

const toMultisetKey = (rows: unknown[][]) => JSON.stringify(rows.map((row) => row.map(String).sort().join()).sort());

/** Returns the choice of a person who intends `gold`. It runs `gold` directly, independently of apel. */
export function getCorrectChoice(question, gold: string): string {
  if ("string" in question) return new RegExp(`^(?:${gold})$`).test(question.string) ? "yes" : "no";
  const database = new Database(":memory:").exec(SHOP_SCHEMA);
  for (const [table, { columns, rows }] of Object.entries<{ columns: string[]; rows: unknown[][] }>(
    question.database,
  )) {
    const insert = database.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`);
    for (const row of rows) insert.run(row);
  }
  const output = toMultisetKey(database.prepare(gold).raw().all() as unknown[][]);
  return question.options.find(({ rows }) => toMultisetKey(rows) === output)?.key ?? "none";
}

/** Answers as an expert until no question is left, and returns the questions. */
export async function answerAllQuestions(
  cli: InProcessCliRunner,
  tasks: { question: string; gold: string }[],
  person = "ann-private",
) {
  const label = cli.startLabelSession(["--expert"]);
  const askedQuestions = [];
  for (;;) {
    const { question, error } = await label.send({ op: "next", person });
    if (error) throw new Error(error);
    if (!question) break;
    askedQuestions.push(question);
    const choice = getCorrectChoice(question, tasks.find((task) => task.question === question.text)?.gold ?? "");
    await label.send({ op: "answer", person, question: question.id, choice, seconds: 20 });
  }
  await label.end();
  return askedQuestions;
}
