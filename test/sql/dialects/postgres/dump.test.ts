import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createConnector } from "../../../../src/domains/sql/dialects/postgres/connector/connector.js";
import { splitDump } from "../../../../src/domains/sql/dialects/postgres/dump/splitter.js";
import { withTemporaryFiles } from "../../catalog/fixtures.js";
import { readDumpCatalog } from "./fixtures.js";

describe("splitting a dump", () => {
  const specialText = fc.string({
    unit: fc.constantFrom(";", "'", '"', "$", "$$", "--", "/*", "*/", "(", "\\", "\n", "\\.", "é", " "),
  });
  const quotedText = fc.oneof(
    specialText.map((text) => `'${text.replaceAll("'", "''")}'`),
    specialText.map((text) => `E'${text.replace(/['\\]/g, "\\$&")}'`),
    specialText.map((text) => `"${text.replaceAll('"', '""')}"`),
    specialText.map((text) => `$tag$${text}$tag$`),
    fc.constantFrom("a$b$", "$1", "(a; b)", "date'\\'"),
  );
  const rows = fc.array(specialText.map((text) => `1\t${text.replaceAll("\n", "")}`));
  const statement = fc.oneof(
    fc.array(quotedText).map((parts) => ({ text: ["SELECT", ...parts].join(" "), rows: undefined })),
    rows.map((lines) => ({ text: "COPY t (a, b) FROM stdin", rows: lines })),
    fc.constant({ text: "CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END;\nEND", rows: undefined }),
  );
  const separator = fc.constantFrom("", "\n", " -- it's; \n", "/* ' /* ; */\n */", ";");

  test("keeps a BEGIN ATOMIC body of 20,000 statements as one statement", () => {
    const text = `CREATE FUNCTION f() BEGIN ATOMIC\n${"SELECT 1;\n".repeat(20_000)}END`;
    expect([...splitDump(`${text};\nSELECT 2;`.split("\n"))]).toEqual([
      { text, line: 1 },
      { text: "SELECT 2", line: 20_003 },
    ]);
  });

  test("recovers the original statements and COPY rows", async () => {
    const property = fc.property(fc.array(fc.tuple(separator, statement)), (entries) => {
      const script = entries
        .map(([prefix, { text, rows }]) => `${prefix}${text};${rows ? `\n${[...rows, "\\."].join("\n")}\n` : ""}`)
        .join("");
      const actual = Array.from(splitDump(script.split("\n")), ({ text, rows }) => ({ text, rows: rows && [...rows] }));
      expect(actual).toEqual(entries.map(([, expected]) => ({ ...expected })));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("reading a dump", () => {
  const buildCopyStatement = (table: string, rowCount: number, buildRow: (index: number) => string) =>
    `COPY ${table} FROM stdin;\n${Array.from({ length: rowCount }, (_, index) => `${buildRow(index)}\n`).join("")}\\.\n`;

  test("restores every row of a large COPY for a query, with a header or without", async () => {
    const copy = buildCopyStatement("t", 50_002, String);
    const script = `CREATE TABLE t (n int);\n${copy}${copy.replace("stdin", "stdin (HEADER)")}`;
    const results = await withTemporaryFiles({ "large.sql": script }, (directory) =>
      createConnector({ format: "pg_dump", path: `${directory}/large.sql` }).runQueries(["SELECT count(*) FROM t"], {
        maxRows: 1,
        timeoutMs: 30_000,
      }),
    );
    expect(results).toMatchObject([{ rows: [[100_003]] }]);
  });

  test("samples the first rows, and keeps a foreign key whose referenced rows are not in the sample", async () => {
    const { tables } = await readDumpCatalog(
      `CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (parent int);\n${buildCopyStatement("parent", 3_000, String)}` +
        `${buildCopyStatement("child", 2, (index) => `${2_998 + index}`)}ALTER TABLE ONLY child ADD FOREIGN KEY (parent) REFERENCES parent;`,
    );
    expect(tables).toMatchObject([
      { name: "child", sample: [[2_998], [2_999]], complete: true, foreignKeys: [{ parent: "parent" }] },
      { name: "parent", sample: { length: 1_000 }, complete: false },
    ]);
  });

  test("skips an unsupported extension, with warnings", async () => {
    const { tables, warnings } = await readDumpCatalog(`
      CREATE EXTENSION IF NOT EXISTS postgis WITH SCHEMA public;
      CREATE TABLE "café" (
        owner uuid DEFAULT auth.uid() NOT NULL, name text COLLATE pg_catalog."sv-SE-x-icu",
        spot public.geometry(Point, 4326) NOT NULL, CONSTRAINT placed CHECK (public.st_isvalid(spot)), seats int);
      ALTER TABLE "café" OWNER TO somebody; GRANT ALL ON "café" TO somebody;`);
    expect(tables[0]?.columns.map((column) => [column.declaredType, column.notNull])).toEqual([
      ["uuid", true],
      ["text", false],
      ["text", true],
      ["integer", false],
    ]);
    expect(warnings).toEqual([expect.stringMatching(/spot is read as text/), expect.stringMatching(/st_isvalid/)]);
  });

  test("reads a file with a byte-order mark and CRLF line endings", async () => {
    const dump = `\ufeff\\restrict key\nCREATE TABLE t (a text);\n${buildCopyStatement("t", 1, () => "x")}`.replaceAll(
      "\n",
      "\r\n",
    );
    expect((await readDumpCatalog(dump)).tables[0]?.sample).toEqual([["x"]]);
  });

  test.each([
    [buildCopyStatement("t", 1, () => "marked"), /line 2: a value does not suit its type/],
    ["INSERT INTO t VALUES ('marked');", /line 2: a value does not suit its type/],
    ["INSERT INTO t VALUES (1 'marked');", /line 2: this statement is not valid/],
    ["INSERT INTO t VALUES ('marked", /ends inside the statement on line 2/],
    ["COPY t FROM stdin;\n1", /ends inside the statement on line 2/],
    ["\\connect other", /second database/],
    ["CREATE TABLE t (b int);", /line 2: relation "t" already exists/],
  ])("reports the error in %j without revealing a value", async (statementSql, expectedMessage) => {
    const message = await readDumpCatalog(`CREATE TABLE t (a int);\n${statementSql}`).catch((error) => error.message);
    expect(message).toMatch(expectedMessage);
    expect(message).not.toContain("marked");
  });

  test("accesses no file and executes no program", async () => {
    await withTemporaryFiles({ "secret.txt": "marked" }, async (directory) => {
      const [secretPath, outputPath] = [join(directory, "secret.txt"), join(directory, "made")];
      const readWithStatement = (statementSql: string) => readDumpCatalog(`CREATE TABLE t (a text);\n${statementSql}`);
      await expect(readWithStatement(`COPY t FROM '${secretPath}';`)).rejects.toThrow(/only read FROM stdin/);
      await expect(readWithStatement(`COPY t TO PROGRAM 'touch ${outputPath}';`)).rejects.toThrow(
        /only read FROM stdin/,
      );
      await expect(readWithStatement(`\\i ${secretPath}`)).rejects.toThrow(/may not read another file/);
      await expect(
        readWithStatement(`RESET ROLE; INSERT INTO t SELECT pg_read_file('${secretPath}');`),
      ).rejects.toThrow(/permission/);
      await expect(readWithStatement("INSERT INTO t SELECT set_config('role', 'postgres', false);")).rejects.toThrow(
        /permission/,
      );
      const { warnings } = await readWithStatement(
        `\\! touch ${outputPath}\nDO $$ BEGIN COPY t TO '${outputPath}'; END $$; LOAD 'file_fdw';`,
      );
      expect(warnings).toEqual(["The DO block on line 3 is not run to its end."]);
      expect(existsSync(outputPath)).toBe(false);
    });
  });
});
