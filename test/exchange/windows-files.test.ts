// Every input format, as Windows programs and spreadsheets save it, reads like the clean file or is refused with the cause.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { loadDotEnvFile } from "../../adapters/cli/settings/environment.js";
import { detectSourceOrigin } from "../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../src/domains/sql/catalog/settings.js";
import { readSettingsFile, updateSettingsFile } from "../../src/domains/sql/catalog/settings-file.js";
import { readDefinition } from "../../src/domains/sql/definition-reader.js";
import { DIALECT_NAMES } from "../../src/domains/sql/dialect-registry.js";
import { readModelFile } from "../../src/domains/sql/semantic-models/model-file.js";
import { readProgramPairs } from "../../src/exchange/batch-diff.js";
import { readSubmissions } from "../../src/exchange/import.js";
import { readPredictions } from "../../src/exchange/prediction-check.js";
import { readYamlFile } from "../../src/templates.js";
import { withTemporaryFiles } from "../sql/catalog/fixtures.js";
import { DBT_MANIFEST, EARLY_OSSIE_MODEL, SNOWFLAKE_MODEL } from "./model-fixtures.js";

const toCrlf = (text: string) => `${text}\n\n`.replaceAll("\n", "\r\n");
const UNREADABLE_ENCODINGS = {
  "UTF-16, as PowerShell writes": (text: string) => Buffer.from(`\ufeff${toCrlf(text)}`, "utf16le"),
  "Windows-1252": (text: string) => Buffer.from(toCrlf(text), "latin1"),
};
const SCRIPT = `-- Orders
CREATE TABLE orders (
  id INT, -- The key
  city VARCHAR(20)
);
INSERT INTO orders VALUES (1, 'Orléans'),
  (2, 'Rome');`;

async function readSourceTables(path: string, dialect?: string) {
  const { tables, ...definition } = await readDefinition(detectSourceOrigin(path, dialect), {
    ...DEFAULT_SOURCE_SETTINGS,
    share: "all",
  });
  return [definition.dialect, tables.map(({ ddl, ...table }) => table)];
}
const readRequests = (path: string) => readSubmissions(readFileSync(path), { fileName: path, sources: ["shop"] });
const withoutLocations = (records) => records.map(({ location, ...record }) => record);

function readDotEnv(path: string) {
  using _directorySpy = vi.spyOn(process, "cwd").mockReturnValue(join(path, ".."));
  vi.stubEnv("APEL_TEST_CITY", undefined);
  loadDotEnvFile();
  const value = process.env.APEL_TEST_CITY;
  vi.unstubAllEnvs();
  return value;
}

function readEditedSettings(path: string) {
  updateSettingsFile(path, "share", ["orders.city"]);
  return readSettingsFile(path);
}

/** Each text has a character outside ASCII. `read` takes the file's path, or else that of its directory. */
const FORMATS: Record<string, [fileName: string, text: string, read: (path: string) => unknown]> = {
  "a CSV source": ["orders.csv", "id,city,total\n1,Orléans,5\n2,Rome,7", readSourceTables],
  ...Object.fromEntries(
    DIALECT_NAMES.map((name) => [`a ${name} script`, ["shop.sql", SCRIPT, (path) => readSourceTables(path, name)]]),
  ),
  "a dump whose dialect is detected": [
    "shop.sql",
    `-- MySQL dump 10.13\n${SCRIPT}\nDELIMITER ;;\nDO 1 ;;\nDELIMITER ;`,
    readSourceTables,
  ],
  "a migration": [
    "001_orders.sql",
    `-- +goose Up\n${SCRIPT}\n-- +goose Down\nDROP TABLE orders;`,
    (path) => readSourceTables(join(path, "..")),
  ],
  "a list of requests": ["a.txt", "- Orders in Orléans\n- Who spent most?", readRequests],
  "requests as CSV": ["a.csv", "question,sql\nOrders in Orléans,SELECT 1", readRequests],
  "requests as JSON lines": ["a.jsonl", '{"question": "Orléans?"}\n{"question": "Rome?"}', readRequests],
  "requests as indented JSON": ["a.json", '{\n  "question": "Orléans?"\n}\n{\n  "question": "Rome?"\n}', readRequests],
  "requests as a JSON array": ["a.json", '[\n  {"question": "Orléans?"}\n]', readRequests],
  predictions: [
    "a.jsonl",
    `{"id": "a", "sql": "SELECT 'é'"}`,
    (path) => readPredictions(readFileSync(path), path).then(withoutLocations),
  ],
  "pairs to compare": [
    "a.csv",
    "id,source,a,b\n1,shop,SELECT 'é',SELECT 2",
    (path) => readProgramPairs(readFileSync(path), path),
  ],
  "a settings file": [
    "shop.yaml",
    "description: |\n  In Orléans\n  and Rome\nnotes:\n  - Prices are in euros",
    readEditedSettings,
  ],
  "a wording file": ["wording.yaml", "greeting: >-\n  Welcome to\n  Orléans\nbutton: Next", readYamlFile],
  ".env": [".env", "APEL_TEST_CITY=Orléans\n# A comment", readDotEnv],
  "a dbt manifest": [
    "manifest.json",
    JSON.stringify({ ...DBT_MANIFEST, city: "Orléans" }, null, 2),
    (path) => readModelFile(path, "sqlite"),
  ],
  "a Snowflake semantic model": ["model.yaml", `# Orléans${SNOWFLAKE_MODEL}`, (path) => readModelFile(path, "sqlite")],
  "an Ossie model": ["model.yaml", `# Orléans${EARLY_OSSIE_MODEL}`, (path) => readModelFile(path, "sqlite")],
};

describe.each(Object.entries(FORMATS))("%s", (_, [fileName, text, read]) => {
  const readContent = (content: string | Uint8Array) =>
    withTemporaryFiles({ [fileName]: content }, async (directory) => read(join(directory, fileName)));

  test("reads the same with a byte-order mark, CRLF and trailing empty lines", async () => {
    const expected = await readContent(text);
    expect(expected).toBeTruthy();
    expect(await readContent(`\ufeff${toCrlf(text)}`)).toEqual(expected);
  });

  test.each(Object.entries(UNREADABLE_ENCODINGS))("is refused in %s", async (_, encode) => {
    await expect(readContent(encode(text))).rejects.toThrow(new RegExp(`${fileName}.* not UTF-8`));
  });
});

test.each(["a CSV source", "requests as CSV", "pairs to compare"])(
  "%s reads the same with a title, semicolons and empty rows",
  async (name) => {
    const [fileName, text, read] = FORMATS[name];
    const spreadsheet = `\ufeff${toCrlf(`Export of March;;\n;;\n${text.replaceAll(",", ";")}\n;;\n;;`)}`;
    const [expected, actual] = await Promise.all(
      [text, spreadsheet].map((content) =>
        withTemporaryFiles({ [fileName]: content }, async (directory) => read(join(directory, fileName))),
      ),
    );
    expect(actual).toEqual(expected);
  },
);
