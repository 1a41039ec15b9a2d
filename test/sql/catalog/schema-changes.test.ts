import { expect, it } from "vitest";
import { diffSourceDefinitions, unshareColumns } from "../../../src/domains/sql/catalog/schema-changes.js";
import { dialect } from "../../../src/domains/sql/dialects/sqlite/dialect.js";
import { loadDefinition } from "./fixtures.js";

it.each([
  ["CREATE TABLE t (a VARCHAR(9) UNIQUE, b INT NOT NULL, c); CREATE VIEW v AS SELECT a FROM t", []],
  ["CREATE TABLE t (a INT UNIQUE, b INT); CREATE VIEW v AS SELECT a FROM t", ["t.a", "t.b"]],
  ["CREATE TABLE t (a TEXT, b INT NOT NULL); CREATE VIEW v AS SELECT b AS a FROM t", ["t", "v"]],
  ["CREATE TABLE u (a)", ["t", "t.a", "t.b", "v"]],
])("finds what changed in %s", async (script, changed) => {
  const before = await loadDefinition(
    "CREATE TABLE t (a TEXT UNIQUE, b INT NOT NULL); CREATE VIEW v AS SELECT a FROM t",
  );
  expect(diffSourceDefinitions(before, await loadDefinition(script)).changed).toEqual(changed);
});

it("reports a dropped foreign key as a change to its table", async () => {
  const [before, after] = await Promise.all(
    [" REFERENCES a", ""].map((constraint) =>
      loadDefinition(`CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b (x INT${constraint})`),
    ),
  );
  expect(diffSourceDefinitions(before, after).changed).toEqual(["b"]);
});

it("removes an unshared key's values from the columns that reference it", async () => {
  const script = `CREATE TABLE a (code TEXT PRIMARY KEY, name TEXT); CREATE TABLE b (code TEXT REFERENCES a);
    INSERT INTO a VALUES ('hush', 'Ada'); INSERT INTO b VALUES ('hush');`;
  const before = await loadDefinition(script, ["a.*"]);
  const after = unshareColumns(dialect, before, ["A.code"]);
  expect(before.tables[1]?.columns[0]?.values).toContain("hush");
  expect(JSON.stringify(after)).not.toContain("hush");
  expect(after.settings.share).toEqual(["a.name"]);
  expect(after.tables[0]?.columns[1]?.values).toContain("Ada");
  expect(diffSourceDefinitions(before, after)).toEqual({ changed: [], unshared: ["a.code", "b.code"] });
});
