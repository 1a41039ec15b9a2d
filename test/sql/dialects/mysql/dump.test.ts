import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { dialect } from "../../../../src/domains/sql/dialects/mysql/dialect.js";
import { splitMysqlScript } from "../../../../src/domains/sql/dialects/mysql/dump/splitter.js";
import { withTemporaryFiles } from "../../catalog/fixtures.js";

/** In the layout that mysqldump 8 writes. */
const DUMP = String.raw`-- MySQL dump 10.13  Distrib 8.4.0, for Linux (x86_64)
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS ~orders~;
CREATE TABLE ~orders~ (
  ~id~ int unsigned NOT NULL AUTO_INCREMENT,
  ~user_id~ binary(2) DEFAULT NULL,
  ~note~ text COMMENT 'It''s free text; not a key',
  ~is_paid~ tinyint(1) NOT NULL DEFAULT '0',
  ~state~ enum('new','it''s done') COLLATE utf8mb4_bin NOT NULL DEFAULT 'new',
  ~placed~ datetime DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (~id~),
  KEY ~by_user~ (~user_id~),
  CONSTRAINT ~orders_ibfk_1~ FOREIGN KEY (~user_id~) REFERENCES ~users~ (~id~) ON DELETE SET NULL,
  CONSTRAINT ~orders_chk_1~ CHECK ((~note~ <> _utf8mb4'a\'b'))
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci COMMENT='Sales';
LOCK TABLES ~orders~ WRITE;
/*!40000 ALTER TABLE ~orders~ DISABLE KEYS */;
INSERT INTO ~orders~ VALUES (1,_binary 'BLOB1','a;\n\\\'# é',1,'new','2024-01-02 03:04:05'),(2,_binary 'BLOB2',NULL,0,'it\'s done','0000-00-00 00:00:00');
UNLOCK TABLES;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=~root~@~%~*/ /*!50003 TRIGGER ~t~ BEFORE INSERT ON ~orders~ FOR EACH ROW BEGIN DELETE FROM orders; END */;;
CREATE DEFINER=~root~@~%~ PROCEDURE ~p~() BEGIN DROP TABLE orders; END ;;
DELIMITER ;
/*!50001 CREATE VIEW ~paid~ AS SELECT 1 AS ~id~*/;
CREATE TABLE ~users~ (~id~ binary(2) NOT NULL, ~name~ varchar(9), PRIMARY KEY (~id~)) ENGINE=InnoDB DEFAULT CHARSET=latin1;
INSERT INTO ~users~ VALUES (0xFF01,'Ada'),(0xFE01,'Bo');
/*!50001 DROP VIEW IF EXISTS ~paid~*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=~root~@~%~ SQL SECURITY DEFINER */
/*!50001 VIEW ~paid~ AS select ~orders~.~id~ AS ~id~ from ~orders~ where (~orders~.~is_paid~ = 1) */;
`.replaceAll("~", "`");
const LIMITS = { maxRows: 10, timeoutMs: 10_000 };

const readScript = (files: Record<string, string>, queries: string[] = []) =>
  withTemporaryFiles(files, async (directory) => {
    const connector = dialect.createConnector(detectSourceOrigin(directory, "mysql").origin);
    return { ...(await connector.readCatalog([])), results: await connector.runQueries(queries, LIMITS) };
  });

test("reads a dump with raw blobs, routines and views", () =>
  withTemporaryFiles({}, async (directory) => {
    const bytes = Buffer.from(DUMP).toString("latin1").replace("BLOB1", "\xff\x01").replace("BLOB2", "\xfe\x01");
    writeFileSync(`${directory}/dump.sql`, bytes, "latin1");
    const { dialect: name, origin } = detectSourceOrigin(`${directory}/dump.sql`);
    expect(name).toBe("mysql");
    const connector = dialect.createConnector(origin);
    const { tables, views, warnings } = await connector.readCatalog([]);
    expect(tables[0]).toMatchObject({
      description: "Sales",
      columns: [
        { declaredType: "int unsigned", notNull: true },
        { type: "blob" },
        { collation: "utf8mb4_unicode_ci", description: "It's free text; not a key" },
        { type: "boolean" },
        { collation: "utf8mb4_bin", choices: ["new", "it's done"] },
        { type: "timestamp" },
      ],
      foreignKeys: [{ columns: ["user_id"], parent: "users", parentColumns: ["id"] }],
      checks: ["(`note` <> 'a''b')"],
    });
    expect(tables[1]?.columns[1]?.collation).toBe("latin1_swedish_ci");
    expect([views, warnings]).toMatchObject([[{ name: "paid", columns: ["id"], reads: ["orders"] }], []]);
    const query = "SELECT name, note, year(placed) FROM orders o JOIN users u ON u.id = user_id ORDER BY o.id";
    expect(await connector.runQueries([query, "SELECT * FROM paid"], LIMITS)).toMatchObject([
      {
        rows: [
          ["Ada", "a;\n\\'# é", 2024],
          ["Bo", null, null],
        ],
      },
      { rows: [[1]] },
    ]);
  }));

test("splits a script the same way wherever its chunks end", () => {
  const expected = [...splitMysqlScript([DUMP])];
  for (const size of [1, 7, 100])
    expect([...splitMysqlScript(DUMP.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [])]).toEqual(expected);
});

test("truncates a delimiter that is too long for a regular expression", () => {
  const statements = splitMysqlScript([`DELIMITER ${"$(".repeat(20_000)}\nDO 1${"$(".repeat(7)}$DO 2`]);
  expect([...statements].map(({ sql }) => sql.trim())).toEqual(["DO 1", "DO 2"]);
});

test("applies migrations to the schema and to earlier rows", async () => {
  const { tables, results } = await readScript(
    {
      "1_create.sql": `CREATE TABLE user (id SERIAL, nick VARCHAR(9), old INT CHECK (old > 0));
        CREATE TABLE posts (id INT, author BIGINT UNSIGNED,
        delimiter CHAR(1), FOREIGN KEY (author) REFERENCES user (id));
        INSERT INTO user (nick) VALUES ("ada"), ('bo'); UPDATE posts SET id = 1;`,
      "2_alter.sql": `ALTER TABLE user CHANGE nick name VARCHAR(20) NOT NULL, DROP old, RENAME COLUMN id TO user_id,
        ADD level INT DEFAULT -1 AFTER user_id; RENAME TABLE user TO users;
        ALTER TABLE posts ADD PRIMARY KEY (id); CREATE UNIQUE INDEX by_name ON users (name);`,
    },
    ["SELECT * FROM users"],
  );
  expect(tables).toMatchObject([
    { name: "users", uniques: [["user_id"], ["name"]], checks: [] },
    { primaryKey: ["id"], foreignKeys: [{ parent: "users", parentColumns: ["user_id"] }] },
  ]);
  expect(results).toEqual([
    {
      columns: ["user_id", "level", "name"],
      rows: [
        [1, -1, "ada"],
        [2, -1, "bo"],
      ],
      cut: false,
    },
  ]);
});

describe("names the line of a statement that it cannot apply", () => {
  test.each([
    ["INSERT INTO t VALUES (1); DELETE FROM t", "DELETE cannot be applied"],
    ["INSERT INTO t VALUES (1 + 1)", "A value of the column a is an expression"],
    ["INSERT INTO t VALUES (1, 2)", "A row of t has 2 values; expected 1"],
    ["INSERT INTO t VALUES (1), (2", "A row is incomplete"],
    ["INSERT INTO u VALUES (1)", "The table u has not been created"],
    ["CREATE TABLE t (b INT)", "The table t is created twice"],
    ["CREATE TABLE u (b UUID4)", "The column b has the type uuid4"],
  ])("%s", (statement, message) =>
    expect(readScript({ "1.sql": `CREATE TABLE t (a INT);\n# comment\n${statement}` })).rejects.toThrow(
      `1.sql, line 3: ${message}`,
    ),
  );
});
