import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { DataRule } from "../../../src/domains/sql/catalog/definition.js";
import { SchemaNameResolver } from "../../../src/domains/sql/catalog/name-resolver.js";
import type { SourceSettings } from "../../../src/domains/sql/catalog/settings.js";
import { formatDataRule, parseDataRule } from "../../../src/domains/sql/profiling/rule-text.js";
import { loadDefinition } from "../catalog/fixtures.js";

const buildInsertSql = (table: string, rowCount: number, selectList: string) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rowCount}) INSERT INTO ${table} SELECT ${selectList} FROM n;`;

async function inferRuleTexts(script: string, settings: Partial<SourceSettings> = {}) {
  const { tables } = await loadDefinition(script, [], settings);
  return tables.flatMap((table) => table.rules.map((rule) => formatDataRule(table.name, rule)));
}

const buildPeopleScript = (
  rowCount: number,
) => `CREATE TABLE p (name, city, country, age INT, birth_year INT, start_date, end_date);
  ${buildInsertSql("p", rowCount, `'n' || i, 'city ' || (i % 8), 'land ' || (i % 4), 20 + i, 2000 - i, date(2459000 + i), date(2459009 + i)`)}`;

describe("inferred rules", () => {
  it("include the rules that the sample satisfies", async () => {
    expect(await inferRuleTexts(buildPeopleScript(40))).toEqual(
      expect.arrayContaining([
        "p.name is unique",
        "p.city is never blank",
        "p.city determines p.country",
        "p.start_date is at most p.end_date",
        "p.age is the age in 2020 from p.birth_year",
      ]),
    );
  });

  it("are dropped when one row violates them", async () => {
    const rules = await inferRuleTexts(
      `${buildPeopleScript(40)} INSERT INTO p VALUES ('n1', 'city 1', 'other', NULL, 1, '2030-01-01', '2020-01-01')`,
    );
    expect(rules.join("\n")).not.toMatch(/name is unique|determines|at most|age is never/);
  });

  it("exclude chance patterns in a small sample", async () => {
    expect((await inferRuleTexts(buildPeopleScript(12))).join("\n")).not.toContain("determines");
    expect((await inferRuleTexts(buildPeopleScript(4))).join("\n")).not.toMatch(/city is|blank/);
  });

  it("produce a matching birth year for every age", async () => {
    const [, , , age, birth] = (await loadDefinition(buildPeopleScript(40))).tables[0]?.columns ?? [];
    expect(birth?.values).toEqual(age?.values.map((years) => 2020 - Number(years)));
  });

  it("include undeclared foreign keys matched by name or by value, but not by small numbers alone", async () => {
    const rules = await inferRuleTexts(`
      CREATE TABLE customers (id INTEGER PRIMARY KEY); CREATE TABLE ports (code TEXT PRIMARY KEY);
      CREATE TABLE orders (id INTEGER PRIMARY KEY, bill_to_customer_id INT, customer_id INT, quantity INT, origin TEXT);
      ${buildInsertSql("customers", 9, "i")} ${buildInsertSql("ports", 9, "'P' || i")} ${buildInsertSql("orders", 9, "i, i, 100 + i, i, 'P' || i")}`);
    expect(rules.filter((rule) => rule.includes("refers"))).toEqual([
      "orders.bill_to_customer_id refers to customers.id",
      "orders.origin refers to ports.code",
    ]);
  });

  it("are based only on names in a schema without rows", async () => {
    const script = `CREATE TABLE teams (id INTEGER PRIMARY KEY);
      CREATE TABLE staff (id INTEGER PRIMARY KEY, team_id INT, manager_id INT, min_pay INT, max_pay INT, max_hours INT)`;
    expect(await inferRuleTexts(script)).toEqual([
      "staff.team_id refers to teams.id",
      "staff.manager_id refers to staff.id",
      "staff.min_pay is at most staff.max_pay",
    ]);
  });
});

describe("owner overrides", () => {
  it("drop rules, add rules and set primary keys", async () => {
    const settings = {
      dropRules: ["P.Name is unique", "p.city is never blank"],
      addRules: ["p.city refers to p.name"],
      keys: { P: ["NAME"] },
    };
    const [table] = (await loadDefinition(buildPeopleScript(40), [], settings)).tables;
    expect(table).toMatchObject({
      primaryKey: ["name"],
      foreignKeys: [{ columns: ["city"], parentColumns: ["name"] }],
    });
    expect(table?.columns[1]?.hasNulls).toBe(true);
    expect(await inferRuleTexts(buildPeopleScript(40), { dropRules: settings.dropRules })).not.toContain(
      "p.name is unique",
    );
  });

  it("are rejected with a specific error when invalid", async () => {
    await expect(inferRuleTexts(buildPeopleScript(1), { addRules: ["p.name is nice"] })).rejects.toThrow(/not a rule/);
    await expect(inferRuleTexts(buildPeopleScript(1), { addRules: ["p.nam is unique"] })).rejects.toThrow(
      /columns of p are name, city/,
    );
    await expect(inferRuleTexts("CREATE TABLE t (a PRIMARY KEY, b)", { keys: { t: ["b"] } })).rejects.toThrow(
      /declares its own/,
    );
  });

  it("accept every rule in its printed form", async () => {
    const resolver = new SchemaNameResolver(
      (await loadDefinition('CREATE TABLE "a.b c" ("x y", "Größe", "n.o", "p + q")')).tables,
    );
    const column = fc.constantFrom("x y", "Größe", "n.o", "p + q");
    const rule = fc
      .tuple(column, column)
      .chain(([a, b]) =>
        fc.constantFrom<DataRule>(
          { kind: "unique", column: a },
          { kind: "filled", column: a },
          { kind: "determines", column: a, dependent: b },
          { kind: "ordered", low: a, high: b },
          { kind: "age", age: a, birth: b, year: 2020 },
          { kind: "reference", columns: [a], parent: "a.b c", parentColumns: [b] },
          { kind: "reference", columns: ["x y", "n.o"], parent: "a.b c", parentColumns: ["Größe", "x y"] },
        ),
      );
    await fc.assert(
      fc.property(
        rule,
        (original) => void expect(parseDataRule(formatDataRule("a.b c", original), resolver)[1]).toEqual(original),
      ),
      { seed: 1 },
    );
  });
});
