import Database from "better-sqlite3";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dialect as postgres } from "../../../src/domains/sql/dialects/postgres/dialect.js";
import { dialect as sqlite } from "../../../src/domains/sql/dialects/sqlite/dialect.js";
import { parseCheckBounds, satisfiesCheckBounds } from "../../../src/domains/sql/profiling/check-bounds.js";
import { generateMatchingStrings } from "../../../src/domains/sql/synthetic-data/regex-strings.js";
import { DATE_FORMATS, detectDateFormat, formatDate } from "../../../src/domains/sql/types/date-formats.js";
import { loadDefinition } from "../catalog/fixtures.js";

async function getValuePool(declaration: string, stored: string[] = [], share: "all" | [] = []) {
  const rows = stored.map((value) => `INSERT INTO t VALUES (${value});`).join("");
  return (await loadDefinition(`CREATE TABLE t (${declaration}); ${rows}`, share)).tables[0]?.columns[0]?.values ?? [];
}

describe("synthesized values", () => {
  it.each([
    ["email TEXT", [], /^[a-z]+@example\.com$/],
    ["age INT", [], /^\d\d?$/],
    ["birth_date DATE", [], /^(19|20)\d\d-\d\d-\d\d$/],
    ["salary INT", [], /^(\d\d?00)?0$/],
    ["state CHAR(2)", [], /^[A-Z]{2}$/],
    ["品名 TEXT", [], /^品名 [A-Z]$/],
    ["seen TEXT", ["'May 26, 1986'", "'June 3, 1990'"], /^[A-Z][a-z]+ \d\d?, \d{4}$/],
    ["seen TEXT", ["'31/01/2020 9:15'"], /^\d\d\/(0\d|1[012])\/\d{4} \d\d?:\d\d$/],
    ["seen TEXT", ["'2020-01-31T09:15:00.123-05:00'"], /^\d{4}-\d\d-\d\dT\d\d:\d\d:00\.000\+00:00$/],
    ["seen TEXT", ["'2020-01-31 00:00:00'"], /^\d{4}-\d\d-\d\d 00:00:00$/],
    ["created_at INT", ["1600000000"], /^1[67]\d{8}$/],
    ["part TEXT", ["'XK-4471'", "'PL-0932'"], /^[A-Z]{2}-\d{4}$/],
    ["active TEXT", ["'Y'"], /^[YN]$/],
  ])("match the column %s with stored values %j", async (declaration, stored, pattern) => {
    const values = await getValuePool(declaration, stored);
    expect(values.length).toBeGreaterThan(1);
    for (const value of values) expect(String(value)).toMatch(pattern);
  });

  it("keep numbers stored as text as strings, with lengths that expose text ordering", async () => {
    expect(await getValuePool("power TEXT", ["'95'", "'71'", "'130'"])).toEqual(expect.arrayContaining(["20", "100"]));
  });

  it("depend on a private column only through its format and magnitude", async () => {
    expect(await getValuePool("total REAL", ["412.75", "873.1"])).toEqual(
      await getValuePool("total REAL", ["101.5", "999.9"]),
    );
    expect(await getValuePool("name TEXT", ["'Ada'", "'Bo'"])).toEqual(
      await getValuePool("name TEXT", ["'Cyrus'", "'Di'"]),
    );
  });

  it.each([
    "a INT CHECK (a BETWEEN 1 AND 5)",
    "a INT CHECK (a >= 1900 AND a < 2100)",
    "a REAL CHECK (a > 0 AND a < 1)",
    "a INT CHECK (a IS NULL OR a < -10)",
    "a TEXT CHECK (a = 'x' OR a = 'y')",
    "a TEXT CHECK (length(a) = 6)",
    "a TEXT CHECK (a LIKE 'SKU-%')",
    "a TEXT CHECK (a GLOB '[A-C][0-9]*')",
    "email TEXT CHECK (email LIKE '%@corp.test')",
    "id INTEGER CHECK (id >= 1000)",
    "a DATE CHECK (a >= '2006-02-01' AND a < '2006-03-01')",
    "a DATE CHECK (a > '2030-01-01')",
    "city TEXT CHECK (city = upper(city))",
  ])("satisfy %s", async (declaration) => {
    const values = await getValuePool(declaration);
    const insert = new Database(":memory:").exec(`CREATE TABLE t (${declaration})`).prepare("INSERT INTO t VALUES (?)");
    expect(values.length).toBeGreaterThan(1);
    for (const value of values) expect(() => insert.run(value)).not.toThrow();
  });

  it("of a foreign key are its parent's values in its own type, even in a cycle", async () => {
    const { tables } = await loadDefinition(`CREATE TABLE a (id INTEGER PRIMARY KEY REFERENCES b);
      CREATE TABLE b (id INTEGER PRIMARY KEY REFERENCES a); CREATE TABLE c (a TEXT REFERENCES a)`);
    const [a, b, c] = tables.map((table) => table.columns[0]?.values);
    expect(b).toEqual(a);
    expect(c).toEqual(a?.map(String));
  });
});

describe("shared values", () => {
  it("are rounded when they are amounts, and exact when they are years", async () => {
    expect((await getValuePool("total REAL", ["412.75", "873.1"], "all")).slice(0, 2)).toEqual([400, 900]);
    expect((await getValuePool("year INT", ["1973", "1981"], "all")).slice(0, 2)).toEqual([1973, 1981]);
  });

  it("never include a truncated cell", async () => {
    const script = `CREATE TABLE t (id INT, extra JSON); INSERT INTO t VALUES (7, '["${"x".repeat(300)}"]')`;
    expect((await loadDefinition(script, "all")).tables[0]?.rows).toEqual([[7, '{"n":1}']]);
  });

  it("include whole rows and their parent rows only from fully shared tables", async () => {
    const script = `CREATE TABLE a (id INTEGER PRIMARY KEY, name); CREATE TABLE b (a REFERENCES a, secret);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 99) INSERT INTO a SELECT i, 'n' || i FROM n;
      INSERT INTO b VALUES (90, 'hush');`;
    expect((await loadDefinition(script, "all")).tables[0]?.rows).toContainEqual([90, "n90"]);
    expect(JSON.stringify(await loadDefinition(script, ["a.*", "B.A"]))).not.toContain("hush");
  });
});

describe("CHECK parsing", () => {
  it("supports PostgreSQL's syntax", () => {
    const bounds = parseCheckBounds(postgres, [
      "((status)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[]))",
      '(("Price" >= (5)::numeric) AND ("Price" <= (9)::numeric))',
    ]);
    expect(bounds.get("status")?.choices).toEqual(["a", "b"]);
    expect(bounds.get("price")).toMatchObject({ min: 5, max: 9 });
  });

  it.each([
    ["(a = ANY (ARRAY['-1'::integer, 2]))", { choices: [-1, 2] }],
    ["(a <> ALL (ARRAY['x'::text]))", { excluded: ["x"] }],
    ["0 < a", { min: 0, excluded: [0] }],
    ["((a IS NULL) OR (char_length((a)::text) < 4))", { maxLength: 3 }],
    ["a BETWEEN DATE '2020-01-01' AND '2021-06-30 12:00'", { earliest: "2020-01-01", latest: "2021-06-30" }],
    ["(a = upper(a))", { letterCase: "upper" }],
    ["a = 1 OR b = 2", undefined],
    ["a - 1 > 5", undefined],
    ["a IS JSON", undefined],
  ])("reads %s", (check, expectedBounds) => {
    expect(parseCheckBounds(postgres, [check]).get("a")).toEqual(expectedBounds);
  });

  it("generates strings that match a regular expression", () => {
    const { regExp = /^$/ } =
      parseCheckBounds(postgres, ["((code)::text ~ '^[[:upper:]]{2}-(x|y)\\d+$'::text)"]).get("code") ?? {};
    const strings = generateMatchingStrings(regExp, 8);
    expect(new Set(strings).size).toBe(8);
    for (const text of strings) expect(text).toMatch(/^[A-Z]{2}-[xy]\d+$/);
  });

  it("agrees with SQLite on conjunctions, and excludes no value that other conditions allow", async () => {
    const database = new Database(":memory:");
    const number = fc.integer({ min: -4, max: 4 });
    const comparison = fc.oneof(
      fc.tuple(fc.constantFrom("<", "<=", ">", ">=", "<>"), number).map(([operator, n]) => `a ${operator} ${n}`),
      fc.tuple(number, number).map(([low, high]) => `(a BETWEEN ${low} AND ${high})`),
    );
    const property = fc.property(
      comparison,
      fc.constantFrom("AND", "OR", "AND NOT"),
      comparison,
      number,
      (left, connective, right, a) => {
        const check = `${left} ${connective} ${right}`;
        const isSatisfied = database.prepare(`SELECT ${check} FROM (SELECT ${a} AS a)`).pluck().get() === 1;
        if (isSatisfied || connective === "AND")
          expect(satisfiesCheckBounds(a, parseCheckBounds(sqlite, [check]).get("a") ?? {})).toBe(isSatisfied);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

it("detects a date format that reproduces the input text", async () => {
  const date = fc.date({ min: new Date("1970-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
  const property = fc.property(fc.array(date), fc.constantFrom(...DATE_FORMATS), (extraDates, format) => {
    const dates = [new Date("2001-02-03"), new Date("2001-01-31"), ...extraDates];
    const texts = dates.map((day) => formatDate(day, format));
    expect(dates.map((day) => formatDate(day, detectDateFormat(texts, 0.7) ?? ""))).toEqual(texts);
  });
  await fc.assert(property, { seed: 1 });
});
