import { afterAll, expect, test } from "vitest";
import { applyTextEdits, createInsertionEdit } from "../../../../src/domains/sql/ast/text-edits.js";
import { collectExpressions } from "../../../../src/domains/sql/ast/traversal.js";
import { dialect } from "../../../../src/domains/sql/dialects/duckdb/dialect.js";
import { openLockedDatabase } from "../../../../src/domains/sql/dialects/duckdb/engine/database.js";
import { FORBIDDEN_FUNCTION_PATTERN } from "../../../../src/domains/sql/dialects/duckdb/execution/native-translator.js";
import { open } from "../../../../src/domains/sql/open.js";
import { Random } from "../../../../src/random.js";
import { readScriptDefinition } from "./fixtures.js";

const definition = await readScriptDefinition(
  `CREATE TABLE items (id UBIGINT, name VARCHAR COLLATE nocase, price DECIMAL(4, 1), doubled AS (price * 2),
     details STRUCT(color VARCHAR, sizes INTEGER[]));
   CREATE VIEW cheap (label) AS SELECT name FROM items WHERE price < 3;`,
);
const executor = await dialect.createExecutor(definition);
afterAll(() => executor.close());
const createExample = (rows) => ({ tables: [rows], today: "2025-06-15" });

test.each([
  "SELECT id, price FROM items ORDER BY price DESC, id",
  "SELECT id FROM items ORDER BY price, id DESC LIMIT 2",
  "SELECT count(*), sum(doubled) FROM items WHERE price > 4",
  "SELECT id FROM items QUALIFY rank() OVER (PARTITION BY name ORDER BY price) = 1 ORDER BY 1",
  "WITH a AS (SELECT * FROM items) SELECT a.id, b.id FROM a FULL JOIN a b ON a.price = b.id ORDER BY 1, 2",
  "SELECT upper(label), (SELECT max(id) FROM items) FROM cheap ORDER BY 1",
  "SELECT id FROM items WHERE 12 // CAST(price AS INTEGER) > 2 ORDER BY 1",
])("a batch gives the outputs of single runs: %s", async (sql) => {
  const random = new Random(1);
  const queries = await executor.compile([sql]);
  const evaluations = Array.from({ length: 16 }, () => {
    const ids = random.shuffle([1, 2, 3, 4, 5]).slice(random.nextInt(6));
    return {
      queries,
      database: createExample(ids.map((id) => [id, "aAb"[random.nextInt(3)], random.nextInt(7), null, null])),
    };
  });
  const singleOutputs = [];
  for (const evaluation of evaluations) singleOutputs.push(...(await executor.evaluate([evaluation])));
  expect(await executor.evaluate(evaluations)).toEqual(singleOutputs);
  expect(queries[0].isBatchable).toBe(true);
});

test("an example is stored with its generated column, and must fit the types", async () => {
  const example = createExample([[1, "a", 2.5, null, '{"COLOR":"red","sizes":3}']]);
  expect((await executor.materializeDatabase(example))?.tables).toEqual([
    [[1, "a", 2.5, 5, '{"color":"red","sizes":[3]}']],
  ]);
  expect(await executor.materializeDatabase(createExample([[-1, "a", 2.5, null, null]]))).toBeNull();
  expect(await executor.materializeDatabase(createExample([[1, "a", 1000, null, null]]))).toBeNull();
});

test("every function that reads the clock sees the example's date", async () => {
  const clocks = [
    "today()",
    "now()",
    "current_timestamp",
    "localtimestamp",
    "transaction_timestamp()",
    "ago(INTERVAL 1 HOUR)",
  ];
  const queries = await executor.compile([
    `SELECT ${clocks.map((clock) => `CAST(${clock} AS DATE)`)}, localtime, current_time`,
  ]);
  expect(await executor.evaluate([{ database: createExample([]), queries }])).toEqual([
    [[[...clocks.map(() => "2025-06-15"), "12:00:00", "12:00:00+00"]]],
  ]);
});

test("the tables of functions agree with the engine's catalog", async () => {
  using database = await openLockedDatabase();
  const functions = (
    await database.connection.runAndReadAll(
      "SELECT DISTINCT function_name, function_type, stability FROM duckdb_functions()",
    )
  ).getRows();
  const getSemantics = (name) => dialect.functions.getSemantics({ kind: "call", name, operands: [], orderBy: [] });
  const isUnknown = ([name, type, stability]) =>
    type === "aggregate" || type === "window"
      ? getSemantics(name).kind !== type
      : stability === "VOLATILE" && !FORBIDDEN_FUNCTION_PATTERN.test(name) && !getSemantics(name).nondeterministic;
  expect(functions.filter(isUnknown)).toEqual([]);
});

test.each([
  [
    "SELECT name, count(*) AS n FROM items GROUP BY ALL ORDER BY ALL DESC;",
    "SELECT name, count(*) AS n FROM items GROUP BY 1 ORDER BY 1 DESC, 2 DESC",
  ],
  ["SELECT 'a', count(*) FROM items /* all */ GROUP BY ALL", "SELECT 'a', count(*) FROM items"],
  ["SELECT * EXCLUDE (id), {a: 1}.a, details.color, FROM items", undefined],
])("admits %s", async (sql, expectedSql = sql) => {
  expect(await (await open(definition)).admit([sql])).toEqual([{ program: expectedSql }]);
});

test.each([
  ["SELECT * FROM items PIVOT (sum(price) FOR name IN ('a'))", "PIVOT"],
  ["SELECT a.id FROM items a ASOF JOIN items b ON a.id >= b.id", "ASOF"],
  ["SELECT name.upper() FROM items", "name.upper"],
  ["SELECT details.* FROM items", "star"],
  ["WITH a AS (SELECT id FROM items) SELECT a FROM a", "whole row"],
  ["FROM items", "starts with FROM"],
])("refuses %s by name", async (sql, expectedText) => {
  expect(await (await open(definition)).admit([sql])).toEqual([{ refusal: expect.stringContaining(expectedText) }]);
});

test.each([
  ["details.color = 'red'", "details.color = 'red' AND details.sizes[1] <> 42"],
  ["price > 1 QUALIFY rank() OVER (ORDER BY price) = 1", "price > 1 QUALIFY rank() OVER (ORDER BY price) <= 2"],
])("tells %s from %s", async (a, b) => {
  const queries = [a, b].map((condition) => `SELECT id FROM items WHERE ${condition}`);
  expect((await (await open(definition)).diff(...queries)).verdict).toBe("different");
});

test.each([
  "1 + 2 * 3 - 8 // 3 % 2 - 1",
  "2 ^ 3 * 2 + -2 ** 2",
  "'a' || 1 + 2 = 'a3'",
  "1 + 2 & 6 << 1",
  "NOT 1 = 2 AND false OR 2 BETWEEN 1 AND 3 AND NOT NULL IS NULL",
  "1 = 2 IS NULL",
  "'ab' LIKE 'a' || '%' = true",
  "-'2'::INT + [1, 2][2]",
])("the parser groups %s as the engine does", async (text) => {
  const operations = collectExpressions([dialect.syntax.parseExpression(text)]).filter(
    ({ kind }) => kind === "operation",
  );
  const edits = operations.flatMap(({ start, end }) => [
    createInsertionEdit(start, "("),
    createInsertionEdit(end, ")"),
  ]);
  const queries = await executor.compile([`SELECT ${text}, ${applyTextEdits(text, edits)}`]);
  const [[[[expected, actual]]]] = await executor.evaluate([{ database: createExample([]), queries }]);
  expect(actual).toBe(expected);
});
