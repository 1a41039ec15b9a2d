import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { withTemporaryFiles } from "../catalog/fixtures.js";

/** Writes `files`, detects the format of `entry`, and reads its catalog and the rows of `query`. */
function readFiles(files: Record<string, string | Buffer>, { entry = ".", query = "SELECT 1", dialect = "" } = {}) {
  return withTemporaryFiles({}, async (directory) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), content);
    }
    const resolved = detectSourceOrigin(join(directory, entry), dialect || undefined);
    const connector = (await loadDialect(resolved.dialect)).createConnector(resolved.origin);
    const catalog = await connector.readCatalog([]);
    const [result] = await connector.runQueries([query], { maxRows: 10, timeoutMs: 10_000 });
    return { ...catalog, dialect: resolved.dialect, result };
  });
}

function readScript(script: string, query?: string) {
  return readFiles({ "s.sql": script }, { entry: "s.sql", query });
}

const CREATE = "CREATE TABLE pets (id integer PRIMARY KEY)";
const ADD = "ALTER TABLE pets ADD COLUMN kind text;";
const RENAME = "ALTER TABLE pets RENAME COLUMN kind TO species;";
const DROP = "DROP TABLE pets;";
const LAYOUTS = {
  numbered: { "10_c.sql": RENAME, "2_b.sql": ADD, "1_a.sql": CREATE, "seed.sql": "UPDATE pets SET species = 'cat'" },
  Flyway: { "V1__a.sql": CREATE, "V1_2__b.sql": ADD, "later/V1.10__c.sql": RENAME, "U1__a.sql": DROP },
  "Flyway with a baseline": {
    "V1__a.sql": CREATE,
    "V2__b.sql": ADD,
    "B2__a.sql": `${CREATE};${ADD}`,
    "R__c.sql": RENAME,
  },
  pairs: {
    "1_a.up.sql": CREATE,
    "1_a.down.sql": DROP,
    "2_b_up.sql": ADD,
    "2_b_down.sql": DROP,
    "3_scale_down.sql": RENAME,
  },
  Diesel: { "2024-01-01_a/up.sql": CREATE, "2024-01-01_a/down.sql": DROP, "2024-02-01_b/up.sql": ADD + RENAME },
  Prisma: { "migrations/0_init/migration.sql": CREATE, "migrations/20240101_b/migration.sql": ADD + RENAME },
  dbmate: {
    "schema.sql": CREATE,
    "migrations/1_a.sql": `-- migrate:up\r\n${CREATE};${ADD}${RENAME}\r\n-- migrate:down\r\n${DROP}`,
  },
  "Play, tern and MyBatis": {
    "1.sql": `# --- !Ups\n${CREATE};\n# --- !Downs\n${DROP}`,
    "2_b.sql": `${ADD}\n---- create above / drop below ----\n${DROP}`,
    "3_c.sql": `-- // rename\n${RENAME}\n-- //@UNDO\n${DROP}`,
  },
  goose: {
    "1_a.sql": `-- Pets\n-- +goose Up\n${CREATE};\n-- +goose Down\n${DROP}`,
    "2_b.sql": `-- +goose Down\n${DROP}\n-- +goose Up\n${ADD}${RENAME}`,
  },
};

describe.each(["sqlite", "postgres"])("a directory of %s migrations", (dialect) => {
  it.each(Object.entries(LAYOUTS))(
    "is applied in order: %s",
    async (_, files) => {
      const { tables } = await readFiles(files, { dialect });
      expect(tables.map(({ columns }) => columns.map(({ name }) => name))).toEqual([["id", "species"]]);
    },
    60_000,
  );

  it("names the file and line of an error", async () => {
    const files = { "1_a.sql": CREATE, "2_b/up.sql": "-- migrate:up\n\nCREATE TABLE (;)" };
    await expect(readFiles(files, { dialect })).rejects.toThrow("2_b/up.sql, line 3");
  });
});

describe("a SQLite source", () => {
  it("keeps the rows after a value that looks like a rollback marker", async () => {
    const script = "CREATE TABLE notes (body TEXT);\nINSERT INTO notes VALUES ('a\n-- migrate:down\nb'), ('c');";
    expect((await readScript(script)).tables[0]?.sample).toHaveLength(2);
  });

  it.each([
    ["CR line endings", `-- Pets\r${CREATE};\rINSERT INTO pets VALUES (1);`],
    ["no-break spaces", `${CREATE}; INSERT INTO pets VALUES (1);`.replaceAll(" ", "\u00a0")],
  ])("reads a script with %s", async (_, script) => {
    expect((await readScript(script, "SELECT id FROM pets")).result).toMatchObject({ rows: [[1]] });
  });

  it("omits a virtual table that a dump writes into the schema table, with its shadow tables", async () => {
    const { tables, warnings } = await readScript(`${CREATE}; PRAGMA writable_schema=ON;
      INSERT INTO sqlite_master VALUES('table','pet_text','pet_text',0,'CREATE VIRTUAL TABLE pet_text USING fts5(bio)');
      INSERT INTO "pet_text" VALUES('calm'); CREATE TABLE 'pet_text_data'(id, block); INSERT INTO pet_text_data VALUES(1, 2);`);
    expect(tables.map(({ name }) => name)).toEqual(["pets"]);
    expect(warnings).toEqual(["The virtual table pet_text is left out."]);
  });

  it("compares a column with an application's collation as BINARY", async () => {
    const database = new Database().unsafeMode();
    database.exec(`CREATE TABLE towns (name TEXT COLLATE NOCASE UNIQUE); INSERT INTO towns VALUES ('York'), ('Bath');
      PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'UNICODE')`);
    const query = "SELECT name FROM towns WHERE name > 'A' ORDER BY name";
    const { result } = await readFiles({ "s.db": database.serialize() }, { entry: "s.db", query });
    expect(result).toMatchObject({ rows: [["Bath"], ["York"]] });
  });
});

describe("a PostgreSQL script", () => {
  it.each([
    "CREATE TABLE a (due date); INSERT INTO a VALUES (CURRENT_DATE - INTERVAL '1 day');",
    "CREATE TABLE a (id integer GENERATED ALWAYS AS IDENTITY);",
    "CREATE TABLE a (seen timestamp DEFAULT now());",
    "CREATE TABLE a (tags text[]);",
    'CREATE TABLE "A" ("at" TIMESTAMP(3) NOT NULL);',
  ])("is detected in %j", async (script) => expect((await readScript(script)).dialect).toBe("postgres"));

  it("keeps foreign keys to later tables, and names those to missing tables", async () => {
    const { tables, warnings } = await readScript(`
      CREATE TABLE pets (id serial PRIMARY KEY, vet integer REFERENCES vets ON DELETE SET NULL DEFERRABLE NOT NULL,
        owner uuid REFERENCES auth.users, shop integer, CONSTRAINT fk FOREIGN KEY (shop) REFERENCES vets (id));
      CREATE TABLE vets (id integer PRIMARY KEY);
      ALTER TABLE vets ADD COLUMN login uuid REFERENCES auth.users (id);`);
    const [pets, vets] = tables;
    expect(pets?.foreignKeys.flatMap(({ columns }) => columns).sort()).toEqual(["shop", "vet"]);
    expect(pets?.columns[1]?.notNull).toBe(true);
    expect(vets?.columns).toHaveLength(2);
    expect(warnings).toEqual([2, 5].map((line) => expect.stringContaining(`line ${line}, a foreign key is left out`)));
  });

  it("reads the placeholders of a schema viewer", async () => {
    const { tables } = await readScript(`CREATE TABLE public.pets (id integer DEFAULT nextval('pets_id_seq'::regclass),
      tags ARRAY NOT NULL, mood USER-DEFINED DEFAULT 'calm'::mood, sizes integer ARRAY);`);
    expect(tables[0]?.columns.map(({ declaredType }) => declaredType)).toEqual([
      "integer",
      "text[]",
      "text",
      "integer[]",
    ]);
  });

  it("follows the branches of DO blocks, and runs only allowed statements in them", async () => {
    const createType =
      "DO $$ BEGIN CREATE TYPE size AS ENUM ('s', 'l'); EXCEPTION WHEN duplicate_object THEN DROP TYPE size; END $$;";
    const { tables, warnings } = await readScript(`${createType} ${createType} ${CREATE};
      DO $body$ BEGIN
        IF NOT EXISTS (SELECT 1 FROM pg_type WHERE typname = 'size') THEN IF true THEN ${DROP} END IF;
        ELSIF true THEN CREATE ROLE vet; ALTER TABLE pets ADD COLUMN size size;
        ELSE ${DROP} END IF;
      END $body$;
      DO $$ BEGIN EXECUTE 'DROP TABLE pets'; END $$;`);
    expect(tables[0]?.columns[1]).toMatchObject({ name: "size", choices: ["s", "l"] });
    expect(warnings).toEqual(["The DO block on line 7 is not run."]);
  });
});
