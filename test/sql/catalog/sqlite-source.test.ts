import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SAMPLE_LIMITS } from "../../../src/domains/sql/catalog/catalog.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import {
  quoteSqlIdentifier,
  quoteSqlString,
  tokenizeSql,
  unquoteToken,
} from "../../../src/domains/sql/catalog/sql-tokenizer.js";
import { readCatalog } from "../../../src/domains/sql/dialects/sqlite/connector/catalog-reader.js";
import { openSourceDatabase } from "../../../src/domains/sql/dialects/sqlite/connector/connection.js";
import { loadSqlScript, ScriptSplitter } from "../../../src/domains/sql/dialects/sqlite/connector/script-loader.js";
import { loadDefinition, withTemporaryFiles } from "./fixtures.js";

function withDatabase<Result>(script: string, callback: (path: string, directory: string) => Promise<Result>) {
  return withTemporaryFiles({}, (directory) => {
    const path = join(directory, "data.db");
    new Database(path).unsafeMode().exec(script).close();
    return callback(path, directory);
  });
}

describe("a SQLite schema", () => {
  it("yields keys, collations, generated columns, checks and comments", async () => {
    const { tables } = await loadDefinition(`
      CREATE TABLE "order line" ( -- One product of an order
        shop INT, number INT,
        -- As printed on the box
        code VARCHAR(8) COLLATE NOCASE UNIQUE,
        price REAL NOT NULL CHECK (price > 0), -- In euros
        doubled REAL AS (price * 2),
        PRIMARY KEY (number, shop));
      CREATE TABLE 返品 (a INT, b INT, other INT REFERENCES gone (id), FOREIGN KEY (A, B) REFERENCES "ORDER LINE");
      CREATE UNIQUE INDEX whole ON 返品 (a, b);
      CREATE UNIQUE INDEX partial ON 返品 (a) WHERE b > 1;`);
    expect(tables[0]).toMatchObject({
      description: "One product of an order",
      primaryKey: ["number", "shop"],
      uniques: [["code"]],
      checks: ["price > 0"],
      columns: [
        {},
        {},
        { collation: "nocase", length: 8, description: "As printed on the box" },
        { notNull: true, description: "In euros" },
        { generated: true },
      ],
    });
    expect(tables[1]?.foreignKeys).toEqual([
      { columns: ["a", "b"], parent: "order line", parentColumns: ["number", "shop"] },
    ]);
    expect(tables[1]?.uniques).toEqual([["a", "b"]]);
    expect(tables[1]?.ddl).toHaveLength(3);
  });

  it("reads double-quoted strings in checks, views and rows", async () => {
    const { tables, views } = await loadDefinition(
      `CREATE TABLE t (kind TEXT CHECK (kind IN ("new", "it's old")), name TEXT);
       CREATE VIEW fresh AS SELECT "name" FROM t WHERE kind = "new";
       INSERT INTO "t" ("kind", "name") VALUES ("new", "name");`,
      "all",
    );
    expect(tables[0]?.columns[0]?.choices).toEqual(["new", "it's old"]);
    expect(tables[0]?.rows).toEqual([["new", "name"]]);
    expect(views[0]?.sql).toBe(`SELECT "name" FROM t WHERE kind = 'new'`);
  });

  it("orders views after their dependencies, and warns about skipped objects", async () => {
    const script = `CREATE VIEW outer_view AS SELECT * FROM inner_view; CREATE VIEW inner_view AS SELECT a FROM t;
      CREATE VIEW broken AS SELECT * FROM gone; CREATE TABLE t (a); CREATE VIRTUAL TABLE words USING fts5(body);`;
    const { tables, views, remarks } = await withDatabase(script, (path) => loadDefinition(path));
    expect(tables.map(({ name }) => name)).toEqual(["t"]);
    expect(views.map(({ name, reads }) => [name, reads])).toEqual([
      ["inner_view", ["t"]],
      ["outer_view", ["inner_view"]],
    ]);
    expect(remarks.join()).toMatch(/virtual table words.*view broken/);
  });

  it("is restricted to the allow-list", async () => {
    const script = `CREATE TABLE pay (id INTEGER PRIMARY KEY, amount); CREATE TABLE staff (id, pay REFERENCES pay);
      CREATE VIEW everything AS SELECT * FROM pay;`;
    const { tables, views } = await loadDefinition(script, [], { tables: ["STAFF"] });
    expect(tables).toMatchObject([{ name: "staff", foreignKeys: [] }]);
    expect(views).toEqual([]);
    await expect(loadDefinition(script, [], { tables: ["staff", "everything"] })).rejects.toThrow(/"everything"/);
  });
});

describe("a SQLite file", () => {
  it("is sampled from the first row to the last, and is not modified", async () => {
    const script = `CREATE TABLE t (id INTEGER PRIMARY KEY, shipped);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
      INSERT INTO t SELECT i, iif(i > 19990, NULL, i) FROM n`;
    await withDatabase(script, async (path, directory) => {
      const bytes = readFileSync(path);
      const [table] = (await readCatalog(detectSourceOrigin(path).origin, [])).tables;
      expect(new Set(table?.sample.map(([id]) => id)).size).toBe(SAMPLE_LIMITS.maxRows);
      expect([table?.complete, table?.sample[0], table?.sample.at(-1)]).toEqual([false, [1, 1], [20000, null]]);
      expect(readFileSync(path).equals(bytes)).toBe(true);
      expect(readdirSync(directory)).toEqual(["data.db"]);
    });
  });

  it("is read despite invalid UTF-8, blobs, 64-bit integers and a custom collation", async () => {
    const script = `CREATE TABLE t (name TEXT, picture BLOB, big INT);
      INSERT INTO t VALUES (CAST(x'41ff42' AS TEXT), zeroblob(100000), 9223372036854775807), ('Ada', NULL, 5);
      PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'TEXT', 'TEXT COLLATE LOCALIZED');`;
    const [name, , big] = (await withDatabase(script, (path) => loadDefinition(path, "all"))).tables[0]?.columns ?? [];
    expect(name?.values[0]).toBe("Ada");
    expect(name?.values.join()).not.toContain("\uFFFD");
    expect(big?.values.every(Number.isSafeInteger)).toBe(true);
  });
});

describe("a script", () => {
  it("loads from a sqlite3 shell dump into a read-only database", async () => {
    const dump = `PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n.headers on
      CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, note TEXT);
      INSERT INTO t VALUES(1,'a; b -- c');
      CREATE VIRTUAL TABLE words USING fts5(note); INSERT INTO words SELECT note FROM t;
      DELETE FROM sqlite_sequence; INSERT INTO sqlite_sequence VALUES('t',1);
      CREATE TRIGGER g AFTER DELETE ON t BEGIN SELECT CASE WHEN 1 THEN 2 END; SELECT 3; END;
      COMMIT;`;
    const database = await withTemporaryFiles({ "d.sql": dump }, (directory) =>
      openSourceDatabase(detectSourceOrigin(join(directory, "d.sql")).origin),
    );
    expect(database.prepare("SELECT * FROM t").all()).toEqual([{ id: 1, note: "a; b -- c" }]);
    expect(() => database.exec("DELETE FROM t")).toThrow(/readonly/);
  });

  it.each([
    "ATTACH 'FILE' AS other",
    "/* first */ attach DATABASE 'FILE' AS other",
    "VACUUM INTO 'FILE'",
    "CREATE TABLE u AS SELECT load_extension('FILE')",
    "INSERT INTO t SELECT writefile('FILE', 'x')",
    "INSERT INTO t SELECT readfile('FILE')",
    "EXPLAIN PRAGMA temp_store_directory = 'FILE'",
  ])("cannot run %s", (statement) =>
    withTemporaryFiles({}, async (directory) => {
      const file = join(directory, "made");
      await expect(loadDefinition(`CREATE TABLE t (a);\n${statement.replace("FILE", file)};`)).rejects.toThrow(
        /line 2/,
      );
      expect(existsSync(file)).toBe(false);
    }),
  );

  it("is sampled however a table is spelled or filled, and keeps its statements in order", async () => {
    const inserts = ["INSERT INTO t", 'INSERT OR IGNORE INTO "T"', "REPLACE INTO main.[t]", "INSERT /* c */ INTO `t`"];
    const script = `CREATE TABLE t (a); CREATE TABLE u (a); ${inserts.map((insert) => `${insert} VALUES (1), (2);`.repeat(500)).join("")}
      INSERT INTO u VALUES (1); INSERT INTO u VALUES (2); DELETE FROM u; INSERT INTO u VALUES (3);`;
    const database = new Database(":memory:");
    await withTemporaryFiles({ "d.sql": script }, (directory) => loadSqlScript(database, join(directory, "d.sql"), 50));
    expect(database.prepare("SELECT count(*) BETWEEN 50 AND 500 FROM t").pluck().get()).toBe(1);
    expect(database.prepare("SELECT a FROM u").pluck().all()).toEqual([3]);
  });

  it("reports the line of an error without quoting its values", async () => {
    const errorMessage = await loadDefinition("CREATE TABLE t (a);\n\nINSERT INTO t VALUES ('x' 'hush');").catch(
      String,
    );
    expect(errorMessage).toContain("line 3");
    expect(errorMessage).not.toContain("hush");
  });

  it("is split into the same statements for any chunk size", async () => {
    const statement = fc.tuple(
      fc.string({ unit: fc.constantFrom(..."a;'\"-/*\n[") }),
      fc.constantFrom("", "-- ;'\n", "/* ; */"),
    );
    const property = fc.property(fc.array(statement), fc.integer({ min: 1, max: 9 }), (parts, chunkSize) => {
      const statements = parts.map(
        ([text, comment]) => `SELECT ${quoteSqlString(text)} ${comment}AS ${quoteSqlIdentifier(text)}`,
      );
      const script = statements.join(";\n-- ;\n");
      const splitter = new ScriptSplitter();
      const chunks = script.match(new RegExp(`.{1,${chunkSize}}`, "gs")) ?? [];
      const parsed = [...chunks.flatMap((chunk) => [...splitter.push(chunk)]), ...splitter.push("", true)];
      expect(parsed.map(({ sql }) => sql)).toEqual(statements);
    });
    await fc.assert(property, { seed: 1 });
  });

  it("round-trips quoted names and strings through the tokenizer", async () => {
    const property = fc.property(fc.string({ unit: "binary" }), fc.string(), (name, text) => {
      expect([...tokenizeSql(`${quoteSqlIdentifier(name)} = ${quoteSqlString(text)}`)].map(unquoteToken)).toEqual([
        name,
        "=",
        text,
      ]);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("a location", () => {
  const detectFormat = (name: string, content: string) =>
    withTemporaryFiles(
      { [name]: content },
      async (directory) => detectSourceOrigin(join(directory, name)).origin.format,
    );

  it("has its format detected from its content", async () => {
    expect(await detectFormat("a.sql", "--\n-- PostgreSQL database dump\n--\nCREATE TABLE t (a int);")).toBe("pg_dump");
    expect(await detectFormat("a.sql", "CREATE TABLE t (id SERIAL PRIMARY KEY);")).toBe("pg_dump");
    expect(await detectFormat("a.sql", "CREATE TABLE t (id INT, serial TEXT); -- the serial number")).toBe("sql");
    expect(await detectFormat("A.CSV", "a,b")).toBe("csv");
  });

  it.each([
    ["CREATE TABLE t (id SERIAL PRIMARY KEY, -- was IDENTITY(1,1)\n a int);", "pg_dump"],
    ["CREATE TABLE t (a int); /*\nCREATE SCHEMA old;\nGO\n*/", "sql"],
    ["CREATE TABLE t (a text); INSERT INTO t VALUES (') ENGINE=InnoDB\nSET search_path = x');", "sql"],
    ["CREATE TABLE t (a text);\nCOPY t FROM stdin;\nGO\nUSE\n\\.\n", "pg_dump"],
  ])("is not detected by a comment or a value: %j", async (script, expectedFormat) => {
    expect(await detectFormat("a.sql", script)).toBe(expectedFormat);
  });

  it("of an unsupported dialect is rejected with the dialect's name", async () => {
    await expect(detectFormat("a.sql", "CREATE TABLE t (a VARCHAR2(9 BYTE));")).rejects.toThrow(/Oracle/);
    await expect(detectFormat("a.sql", "CREATE TABLE [dbo].[t] (a int)\nGO\n")).rejects.toThrow(/SQL Server/);
    expect(() => detectSourceOrigin("mssql://me:hush@127.0.0.1/shop")).toThrow(/^mssql URLs are not supported[^@]*$/);
    expect(() => detectSourceOrigin("a.sql", "db2")).toThrow(/"db2"/);
  });

  it("has its password removed from the stored URL", () => {
    expect(detectSourceOrigin("postgresql://me:hu%40sh@127.0.0.1/shop?sslmode=require")).toEqual({
      dialect: "postgres",
      origin: { format: "postgres", url: "postgres://me@127.0.0.1/shop?sslmode=require" },
      password: "hu@sh",
    });
    expect(detectSourceOrigin("postgres://127.0.0.1/shop?password=hush").origin).toEqual({
      format: "postgres",
      url: "postgres://127.0.0.1/shop",
    });
    expect(() => detectSourceOrigin("postgres://me:12/hush@127.0.0.1/shop")).toThrow(/Percent-encode/);
  });
});
