import { describe, expect, onTestFinished, test } from "vitest";
import { createPrivateValueFinder } from "../../../src/domains/sql/catalog/private-values.js";
import { diffSourceDefinitions, unshareColumns } from "../../../src/domains/sql/catalog/schema-changes.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { open } from "../../../src/domains/sql/open.js";
import {
  removePrivateConstraints,
  removeRevealingChecks,
} from "../../../src/domains/sql/synthetic-data/constraint-literals.js";
import { maskPrivateLiterals } from "../../../src/domains/sql/synthetic-data/private-literals.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { readScriptDefinition } from "../dialects/duckdb/fixtures.js";
import { findQuestion } from "../search/shop-fixture.js";

const STAFF = `CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT 'Zq Default',
  salary INTEGER DEFAULT (987654 + 1), status TEXT, hired_on DATE, notes TEXT);`;
const SECRET = /zq|987654|4711|05-1120/i;
const createSchema = (condition: string) => `${STAFF} CREATE VIEW listed AS SELECT * FROM staff WHERE ${condition};`;

test.each([
  "name IN ('Zq Smith', 'Zq Jones')",
  "lower(name) LIKE '%zq%' -- Zq asked for this\n AND salary > 987654",
  "'Zq' = name OR id = 4711",
  "CASE status WHEN 'Zq' THEN 'Zq tier' END IS NOT NULL",
  "notes = '000-05-1120'",
  "name IN (SELECT column1 FROM (VALUES ('Zq')))",
])("the literals of a view with %j are not stored", async (condition) => {
  const definition = await loadDefinition(createSchema(condition), []);
  expect(JSON.stringify([definition.tables, definition.views.map(({ sql, ddl }) => [sql, ddl])])).not.toMatch(SECRET);
  expect(maskPrivateLiterals(definition)).toEqual(definition);
});

test("formats, bounds, paths and common states are kept", async () => {
  const condition = `status = 'active' AND salary > 5000 AND strftime('%Y-%m', hired_on) >= '2020-01'
    AND hired_on > date('now', '-30 days') AND notes ->> 'team' IS NOT NULL AND json_extract(notes, '$.desk') > 2`;
  expect((await loadDefinition(createSchema(condition), [])).views[0].sql).toContain(condition);
});

test("a masked view gives cards with rows, and the model its definition", async () => {
  const domain = await open(await loadDefinition(createSchema("name IN ('Zq Smith', 'Zq Jones')"), []));
  const { question, fits } = await findQuestion(domain, ["SELECT name FROM listed", "SELECT name FROM staff"]);
  const { context } = await domain.brief("Who is listed?");
  expect(fits[0].covers).not.toEqual([]);
  expect(context).toMatch(/CREATE VIEW listed .* AS SELECT \* FROM staff WHERE name IN/);
  expect(JSON.stringify(question) + context).not.toMatch(SECRET);

  const sharedDomain = await open(await loadDefinition(createSchema("name IN ('Zq Smith', 'Zq Jones')"), "all"));
  expect((await sharedDomain.judge([question], ["SELECT name FROM listed"]))[0][0].possibleOptions).toBeDefined();
});

test("a literal is kept while its column is shared, and masking it is no change of the view", async () => {
  const shared = await loadDefinition(createSchema("name = 'Zq Smith'"), ["staff.name"]);
  const unshared = unshareColumns(await loadDialect("sqlite"), shared, "all");
  expect(shared.views[0].ddl).toContain("Zq Smith");
  expect(unshared.views[0].ddl).not.toMatch(SECRET);
  expect(diffSourceDefinitions(shared, unshared).changed).toEqual([]);
  const redefined = await loadDefinition(createSchema("name = 'Zq Jones'"), []);
  expect(diffSourceDefinitions(unshared, redefined).changed).toEqual(["listed"]);
});

test.each([
  ["note TEXT NOT NULL, CHECK (salary = 0 OR note = 'Zq Smith')", "note"],
  ["note TEXT NOT NULL, CHECK (salary = 0 OR note LIKE 'Zq Smith%')", "note"],
  ["last_name TEXT NOT NULL CHECK (last_name IN ('Zq Smith', 'Zq Jones'))", "last_name"],
])("the value that %s requires reaches no card or prompt unless it is shared", async (columns, column) => {
  const script = `CREATE TABLE staff (id INTEGER PRIMARY KEY, salary INTEGER NOT NULL, ${columns});
    INSERT INTO staff VALUES (1, 10, 'Zq Smith'), (2, 20, 'Zq Smith');`;
  const showCard = async (share: string[]) => {
    const domain = await open(await loadDefinition(script, share));
    const programs = [5, 15].map((bound) => `SELECT ${column} FROM staff WHERE salary > ${bound}`);
    return JSON.stringify([(await findQuestion(domain, programs)).question, await domain.brief("Who earns?")]);
  };
  expect(await showCard([])).not.toMatch(SECRET);
  expect(await showCard([`staff.${column}`])).toMatch(SECRET);
});

describe.each(["sqlite", "postgres"])("a CHECK with private values in %s", (dialectName) => {
  const openPlans = async () => {
    const script = `CREATE TABLE plans (id INTEGER PRIMARY KEY, tier TEXT NOT NULL, fee INTEGER NOT NULL,
      CHECK (tier = 'Zq Gold' AND fee > 50 OR tier = 'Zq Iron' AND fee <= 50));
      INSERT INTO plans VALUES (1, 'Zq Gold', 60), (2, 'Zq Iron', 20);`;
    const domain = await open(await readScriptDefinition(script, dialectName));
    onTestFinished(() => domain.close());
    return domain;
  };
  const selectWhere = (condition: string) => `SELECT id, tier FROM plans WHERE ${condition}`;

  test("binds examples, so queries that it makes equivalent are not separated", async () => {
    const domain = await openPlans();
    const gold = selectWhere("tier = 'Zq Gold'");
    expect(await domain.diff(gold, selectWhere("fee > 50"))).toEqual({ verdict: "not-separated" });
    const difference = await domain.diff(gold, selectWhere("fee > 0"));
    expect(difference.verdict).toBe("different");
    expect(JSON.stringify(difference)).not.toContain("Iron");
  });

  test("does not refute a later query with an example that has an invented value in place of the query's", async () => {
    const domain = await openPlans();
    const { question } = await findQuestion(domain, ["fee > 50", "fee > 30"].map(selectWhere));
    const [[earlier, later]] = await domain.judge([question], ["fee > 50", "tier = 'Zq Gold'"].map(selectWhere));
    expect(JSON.stringify(question)).not.toMatch(SECRET);
    expect(earlier.possibleOptions).toBeUndefined();
    expect(later.possibleOptions ?? later.options).toContain(earlier.options[0]);
  });
});

test("a CHECK that lists states, or gives a range or a format, binds examples", async () => {
  const definition = await loadDefinition(
    `CREATE TABLE parts (state TEXT CHECK (state IN ('boxed', 'scrapped')), code TEXT CHECK (code LIKE 'ZQX-%'),
      zip INTEGER CHECK (zip BETWEEN 10001 AND 99998), http INTEGER CHECK (http IN (200, 404)),
      CHECK (state <> 'scrapped' OR zip IS NULL));
    INSERT INTO parts VALUES ('boxed', 'ZQX-1', 10002, 200);`,
    [],
  );
  expect(removeRevealingChecks(definition)).toEqual(definition);
});

test("a suite has no function with a private literal, nor anything that calls one", async () => {
  const createFunction = (name: string, body: string) =>
    `CREATE OR REPLACE FUNCTION public.${name}(n text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $function$${body}$function$`;
  const definition = await loadDefinition("CREATE TABLE staff (name TEXT);", []);
  definition.tables[0].ddl = ["CREATE TABLE staff (name TEXT CHECK (public.is_other(name)))"];
  definition.preamble = [
    createFunction("is_other", "SELECT NOT public.is_boss(n)"),
    createFunction("is_boss", "SELECT n = 'Zq Smith'"),
    createFunction("is_deputy", "SELECT n = $$Zq Jones$$"),
    createFunction("is_short", "SELECT length(n) < 3 /* as Zq Brown asked */"),
  ];
  const { preamble, tables } = removePrivateConstraints(definition);
  expect(preamble).toEqual([createFunction("is_short", "SELECT length(n) < 3  ")]);
  expect(tables[0].ddl).toEqual(["CREATE TABLE staff (name TEXT CHECK (1 = 1))"]);
});

test("a suite's schema has no constraint with a private literal, and still judges its examples", async () => {
  const definition = await loadDefinition(
    `CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL CHECK (name <> 'Zq Smith'), salary INTEGER NOT NULL,
      grade TEXT GENERATED ALWAYS AS (CASE WHEN name = 'Zq Jones' OR salary > 987654 THEN 'a' ELSE 'b' END) STORED,
      CHECK (salary >= 0));
    CREATE UNIQUE INDEX one_salary ON staff (salary) WHERE name <> 'Zq Brown';`,
    [],
  );
  const exported = removePrivateConstraints(definition);
  expect(JSON.stringify(exported.tables)).not.toMatch(SECRET);
  expect(exported.tables[0].checks).toEqual(["salary >= 0"]);

  const programs = ["SELECT grade FROM staff", "SELECT DISTINCT grade FROM staff"];
  const { question, fits } = await findQuestion(await open(definition), programs);
  const [exportedFits] = await (await open(exported)).judge([question], programs);
  expect(exportedFits.map(({ options }) => options)).toEqual(fits.map(({ options }) => options));
});

test.each([
  ["salary = 987654", ["987654"]],
  ["hired_on >= '2021-03-17' AND notes = '000-05-1120'", ["2021-03-17", "000-05-1120"]],
  ["salary > 52000 AND hired_on >= '2024-01-01'", []],
  ["id = 987654", []],
])("unsharing finds the copied numbers and dates in %j", async (condition, expectedValues) => {
  const rows = "(1, 'Al', 987654, 'x', '2021-03-17', '000-05-1120'), (2, 'Bo', 52000, 'x', '2024-01-01', NULL)";
  const shared = await loadDefinition(`${STAFF} INSERT INTO staff VALUES ${rows};`, "all");
  const findValues = createPrivateValueFinder(shared, unshareColumns(await loadDialect("sqlite"), shared, "all"));
  expect(findValues(`SELECT name FROM staff WHERE ${condition}`)).toEqual(expectedValues);
});
