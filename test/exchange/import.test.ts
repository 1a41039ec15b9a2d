import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import type { Engine } from "../../src/engine/api.js";
import { UserError } from "../../src/errors.js";
import { exportText } from "../../src/exchange/export.js";
import { type ImportOptions, readSubmissions } from "../../src/exchange/import.js";
import { LIMITS } from "../../src/limits.js";
import { toJsonLines } from "./shop-fixture.js";

const importFile = (fileName: string, text: string | Uint8Array, options: Partial<ImportOptions> = {}) =>
  readSubmissions(Buffer.from(text), { fileName, sources: ["regex", "structured-regex", "shop"], ...options });

test.for([
  ["many.jsonl", "{}\n".repeat(200_001)],
  ["many.csv", `question\n${"Who?\n".repeat(200_001)}"`],
  ["many.json", `[${'{"a": ["],", 1]},'.repeat(200_001)} not JSON`],
] as const)("%s is rejected for too many entries before any is parsed", async ([name, content]) => {
  await expect(importFile(name, content)).rejects.toThrow(`${name} has at least 200001 entries; the maximum is 200000`);
});

describe("formats", () => {
  test("JSON lines keep ids, candidates and weights, and gold never becomes a candidate", async () => {
    const line = { id: 7, question: " Who? ", candidates: [{ program: "a", weight: 3 }, "b"], gold: "c" };
    expect(await importFile("a.jsonl", `\ufeff${JSON.stringify(line)}\r\n\r\n`)).toEqual([
      { id: "7", source: "shop", text: "Who?", candidates: [{ program: "a", weight: 3 }, { program: "b" }] },
    ]);
  });

  test("a plain list has only its bullets and numbering removed", async () => {
    const list = "- Who spent the most?\n\n2) # of orders, by month\n2023 sales\n[urgent] 5 best products\n";
    expect((await importFile("a.txt", list)).map(({ text }) => text)).toEqual([
      "Who spent the most?",
      "# of orders, by month",
      "2023 sales",
      "[urgent] 5 best products",
    ]);
  });

  test("spreadsheet rows that repeat a request merge their candidates", async () => {
    const csv = "Our requests\nRequest;SQL;Weight;Source\nWho?;SELECT 1;2;Shop\nWho?;SELECT 2;;Shop\nWhen?;;;\n";
    expect(await importFile("a.CSV", csv)).toEqual([
      { source: "shop", text: "Who?", candidates: [{ program: "SELECT 1", weight: 2 }, { program: "SELECT 2" }] },
      { source: "shop", text: "When?", candidates: [] },
    ]);
  });

  test.each([
    ["standard input", "id\tquestion\nu1\tWho?\n"],
    ["standard input", "User question,SQL Query\nWho?,SELECT 1\n"],
    ["a.csv", "question,notes\nWho?,Select only customers from Leeds"],
    ["a.csv", "Source:,shop\nquestion,team\nWho?,Sales"],
    ["a.csv", "Requests,March 2026\n\nquestion,sql,team\nWho?,SELECT 1,Sales"],
    ["a.csv", "Requests,March 2026\nquestion,sql\nWho?,SELECT 1"],
    ["a.txt", '```json\r\n{"question": "Who?"}\r\n```'],
    ["a.json", '[\n  "Who?"\n]'],
  ])("the format of %s is detected from its content: %j", async (name, text) => {
    expect(await importFile(name, text)).toMatchObject([{ text: "Who?" }]);
  });

  test("a data row is not used as the header just because it contains more field names", async () => {
    expect(await importFile("a.csv", "question,input,output\nWho?,speech,number\nWhen?,text,query")).toHaveLength(2);
  });

  test("a prediction takes precedence over the gold query in the same record", async () => {
    const line = { question: "Who?", query: "gold", predicted_sql: "guess" };
    expect(await importFile("a.jsonl", toJsonLines([line]))).toMatchObject([{ candidates: [{ program: "guess" }] }]);
    expect(await importFile("a.csv", "question,sql,predicted_sql\nWho?,gold,")).toMatchObject([{ candidates: [] }]);
  });

  test("unquoted commas in SQL get advice about quotation marks", async () => {
    const csv = "question,sql\nWhich?,SELECT name, price FROM products\n";
    await expect(importFile("a.csv", csv)).rejects.toThrow(/line 2.*quotation marks/);
  });

  test.each(["SQL Query", "sqlQuery", "SQL statement", "SQL (optional)"])("%s is the program", async (name) => {
    expect(await importFile("a.csv", `Question,${name}\nWho?,SELECT 1`)).toMatchObject([
      { candidates: [{ program: "SELECT 1" }] },
    ]);
  });

  test("without programs, ignored fields are reported, and one that contains SQL is rejected", async () => {
    const onIgnored = vi.fn();
    await importFile("a.csv", "question,owner,gold\nWho?,Al,SELECT a FROM t", { onIgnored });
    expect(onIgnored.mock.calls).toEqual([[["owner"]]]);
    await expect(importFile("a.csv", "question,answer\nWho?,SELECT a FROM t")).rejects.toThrow(
      /line 2: "answer" holds SQL/,
    );
  });

  test("JSON objects may span several lines", async () => {
    const [firstObject, secondObject] = ["Who?", "When?"].map((question) =>
      JSON.stringify({ question, candidates: [{ program: "a" }] }, null, 2),
    );
    expect(await importFile("a.json", `${firstObject}`)).toMatchObject([{ text: "Who?" }]);
    expect(await importFile("a.json", `${firstObject}\r\n${secondObject}\r\n`)).toMatchObject([
      { text: "Who?" },
      { text: "When?" },
    ]);
  });

  test("duplicate programs are merged before the candidate limit applies", async () => {
    const [submission] = await importFile("a.csv", `question,sql,weight\n${"Who?,a,\nWho?,b,2\n".repeat(600)}`);
    expect(submission?.candidates).toEqual([
      { program: "a", weight: 600 },
      { program: "b", weight: 1200 },
    ]);
  });

  test("a spreadsheet may have decimal commas and a closing total", async () => {
    expect(await importFile("a.csv", "question;sql;weight\nWho?;SELECT 1;0,5\nTotal;;0,5")).toEqual([
      { source: "shop", text: "Who?", candidates: [{ program: "SELECT 1", weight: 0.5 }] },
    ]);
    expect(await importFile("a.csv", "question,regex\nTotal,\\d+")).toHaveLength(1);
  });

  test("a SQL file is not read as a list of requests", async () => {
    await expect(importFile("a.sql", "SELECT 1\nFROM t")).rejects.toThrow(/no format that apel reads/);
  });

  test("Spider's query is the program, and its parse tree is ignored", async () => {
    const spider = [{ db_id: "shop", question: "Who?", query: "SELECT 1", sql: { select: [] } }];
    expect(await importFile("dev.json", JSON.stringify(spider, null, 2), { audit: true })).toEqual([
      { source: "shop", text: "Who?", audit: "SELECT 1", candidates: [] },
    ]);
  });

  test("BIRD's evidence is appended to its question", async () => {
    const bird = [{ question_id: 0, db_id: "shop", question: "Who?", evidence: "Net of tax.", SQL: "SELECT 1" }];
    expect(await importFile("dev.json", JSON.stringify(bird))).toEqual([
      { id: "shop-0", source: "shop", text: "Who?\nHint: Net of tax.", candidates: [{ program: "SELECT 1" }] },
    ]);
  });

  test("one request can be audited with two programs", async () => {
    const pairs = toJsonLines(["SELECT 1", "SELECT 2"].map((sql) => ({ question: "Who?", sql })));
    expect((await importFile("a.jsonl", pairs, { audit: true })).map(({ audit }) => audit)).toEqual([
      "SELECT 1",
      "SELECT 2",
    ]);
  });
});

test.each([
  ["{oops", /line 3: this is not JSON/],
  ["[1]", /line 3: expected an object/],
  ['{"question": " "}', /line 3: the "question" is empty/],
  ['{"title": "Who?"}', /line 3: there is no "question".*title/],
  ['{"question": "Who?", "source": "shed"}', /line 3: there is no source "shed".*shop/],
  ['{"question": "Who?", "candidates": "SELECT 1"}', /line 3: "candidates" must be a list/],
  ['{"question": "Who?", "candidates": [{"program": "a", "weight": -1}]}', /line 3: the weight of candidate 1/],
  ['{"id": "u1", "question": "Other words"}', /line 3: the id "u1" already belongs to a.jsonl, line 1/],
  [
    JSON.stringify({ question: "x".repeat(LIMITS.requestCharacters + 1) }),
    /line 3: .*has 4001 characters, and the limit is 4000/,
  ],
  [
    JSON.stringify({ question: "Who?", candidates: Array.from({ length: 501 }, (_, index) => `a${index}`) }),
    /line 3: .*has 501 candidates, and the limit is 500/,
  ],
])("the error for an invalid line gives its number and cause (%#)", async (line, message) => {
  await expect(importFile("a.jsonl", `{"id": "u1", "question": "Who?"}\n\n${line}`)).rejects.toThrow(message);
});

test("the source must be named when there are several", async () => {
  await expect(importFile("a.txt", "Who?", { sources: ["shop", "shed"] })).rejects.toThrow(/no source is named/);
});

test("a database column names the source, unless it is something else and there is a default", async () => {
  const sources = ["shop", "shed"];
  expect(await importFile("a.csv", "db_name,question\nshed,Who?\nShop,When?", { sources })).toMatchObject([
    { source: "shed" },
    { source: "shop" },
  ]);
  expect(await importFile("a.csv", "database,question\npostgres,Who?")).toMatchObject([{ source: "shop" }]);
  await expect(importFile("a.csv", "database,question\nbarn,Who?", { sources })).rejects.toThrow(/no source "barn"/);
});

test("a CSV file without a header is refused without quoting its first row", async () => {
  const errorMessage = await importFile("a.csv", "Who is hush?,SELECT 1\nWhen?,SELECT 2").catch(String);
  expect(errorMessage).toMatch(/line 1: there is no header/);
  expect(errorMessage).not.toContain("hush");
});

test("two columns for one field are refused", async () => {
  await expect(importFile("a.csv", "question,sql,SQL\nWho?,a,b")).rejects.toThrow(/two columns are named "sql"/);
});

describe("properties", () => {
  const textArbitrary = fc.string({ unit: "grapheme", minLength: 1 }).map((text) => `Q${text}?`);
  const pairsArbitrary = fc.array(fc.record({ question: textArbitrary, sql: textArbitrary }), {
    minLength: 1,
    maxLength: 6,
  });

  test("the same pairs parse identically from JSON lines, a JSON array and CSV", async () => {
    const property = fc.asyncProperty(pairsArbitrary, async (generatedPairs) => {
      const rows = generatedPairs.map((pair, index) => ({ id: `u${index}`, ...pair }));
      const expected = rows.map(({ id, question, sql }) => ({
        id,
        source: "shop",
        text: question,
        candidates: [{ program: sql }],
      }));
      expect(await importFile("a.jsonl", toJsonLines(rows))).toEqual(expected);
      expect(await importFile("a.json", JSON.stringify(rows, null, 1))).toEqual(expected);
      expect(await importFile("a.csv", stringify(rows, { header: true }))).toEqual(expected);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("a CSV export imports back unchanged, and no cell starts a formula", async () => {
    const cell = fc
      .string({ unit: fc.constantFrom(..."a1 '=+-@＝,;|#\"\t\r\n", "Total") })
      .filter((text) => text.trim() !== "");
    const utterance = fc.record({ text: cell.map((text) => text.trim()), program: cell });
    const property = fc.asyncProperty(fc.array(utterance, { minLength: 1, maxLength: 4 }), async (generated) => {
      const utterances = generated.map((fields, index) => ({ id: `-${index}`, source: "shop", ...fields }));
      const engine = { list: () => utterances, knowledge: { listHeldIds: () => new Set() } } as unknown as Engine;
      const csv = (await Array.fromAsync(exportText(engine, { format: "csv" }))).join("");
      expect(parse(csv).flat().join("\0")).not.toMatch(/\0\s*[-=+@＝]/);
      expect(await importFile("a.csv", csv)).toEqual(
        utterances.map(({ program, ...fields }) => ({ ...fields, candidates: [{ program }] })),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("any file is either parsed or rejected with a UserError", async () => {
    const entryArbitrary = fc.dictionary(
      fc.constantFrom("id", "question", "source", "candidates", "sql", "weight"),
      fc.jsonValue(),
    );
    const contentArbitrary = fc.oneof(
      fc.uint8Array(),
      fc.string(),
      fc.json(),
      entryArbitrary.map((fields) => JSON.stringify({ question: "Who?", ...fields })),
    );
    const property = fc.asyncProperty(
      fc.constantFrom("a.txt", "a.json", "a.csv"),
      contentArbitrary,
      async (name, bytes) => {
        await importFile(name, bytes).catch((error) => expect(error).toBeInstanceOf(UserError));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
