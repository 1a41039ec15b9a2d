import { existsSync, mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { Session } from "../../src/application/access/session.js";
import { exportRequestFiles, exportRequests } from "../../src/application/exchange/export.js";
import { importSemanticModel } from "../../src/application/exchange/model-import.js";
import { getSqlDefinition } from "../../src/application/sources/lookup.js";
import { addSource, refreshSource } from "../../src/application/sources/updates.js";
import { applyTextEdits } from "../../src/domains/sql/ast/text-edits.js";
import { loadDialect } from "../../src/domains/sql/dialect-registry.js";
import { dialect as postgres } from "../../src/domains/sql/dialects/postgres/dialect.js";
import { readModelFile } from "../../src/domains/sql/semantic-models/model-file.js";
import { formatModelScript } from "../../src/domains/sql/semantic-models/model-script.js";
import { buildTableReplacementEdits } from "../../src/domains/sql/semantic-models/table-references.js";
import type { ExportFormat } from "../../src/exchange/export-formats.js";
import { createTask, createTeam, SCHEMA } from "../knowledge/team-fixture.js";
import { DBT_CATALOG, DBT_MANIFEST, EARLY_OSSIE_MODEL, SNOWFLAKE_MODEL } from "./model-fixtures.js";

async function createOffice() {
  const team = await createTeam();
  const session = new Session(team.engine, { role: "operator", person: "olga" });
  const directory = join(team.home, "target");
  mkdirSync(directory);
  const writeFile = (name: string, content: string | object) => {
    writeFileSync(join(directory, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(directory, name);
  };
  const exportAs = async (format: ExportFormat, exporter = session) =>
    (await Array.fromAsync(exportRequests(exporter, { format, source: "office" }))).join("");
  return { ...team, session, directory, writeFile, exportAs };
}

test("a table is replaced, but not a CTE of its name", () => {
  const sql = "WITH bills AS (SELECT public.bills.id FROM ONLY public.bills, bills b) SELECT * FROM bills, clients c";
  expect(
    applyTextEdits(
      sql,
      buildTableReplacementEdits(postgres.syntax, sql, ({ name }) => `__${name}`),
    ),
  ).toBe("WITH bills AS (SELECT bills.id FROM ONLY __bills AS bills, __bills b) SELECT * FROM bills, __clients c");
});

test("unquoted names of a model take the case of its dialect", async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "apel-model-"));
  const path = join(directory.path, "billing.yaml");
  writeFileSync(path, SNOWFLAKE_MODEL);
  const { model, dialect } = await readModelFile(path);
  expect(formatModelScript(await loadDialect(dialect), model)).toContain("REFERENCES MAIN.ACCOUNTS (ID)");
});

test("a dbt manifest and catalog are a source, or add to one that has rows", async () => {
  const { session, directory, writeFile } = await createOffice();
  writeFile("manifest.json", DBT_MANIFEST);
  const { definition: guessed } = await addSource(session, "corp", directory, {});
  expect(guessed.remarks.join()).toContain("guessed from names");

  writeFile("catalog.json", DBT_CATALOG);
  const { definition } = await refreshSource(session, "corp");
  expect(definition).toMatchObject({ hasData: false, tables: [{ name: "accounts" }, { name: "bills" }] });
  expect(definition.tables[1]).toMatchObject({
    description: "One row for each bill",
    primaryKey: ["id"],
    uniques: [["amount"]],
    foreignKeys: [{ columns: ["account_id"], parent: "accounts", parentColumns: ["id"] }],
    columns: [
      { name: "id", type: "integer" },
      { name: "account_id" },
      { name: "status", description: "Whether it was collected", choices: ["settled", "void", "o'clock"] },
      { name: "amount", type: "real", notNull: false },
    ],
  });

  await importSemanticModel(session, "office", directory);
  expect(getSqlDefinition(session, "office").settings).toMatchObject({
    addRules: ["bills.amount is unique"],
    descriptions: { "bills.status": "Whether it was collected One of: settled, void, o'clock." },
  });
});

test("a semantic model's metrics become rules or notes, and its queries are audited in the source's names", async () => {
  const { engine, session, writeFile, isEquivalent, getView } = await createOffice();
  const path = writeFile("billing.yaml", SNOWFLAKE_MODEL);
  const { ids, warnings } = await importSemanticModel(session, "office", path);
  const revenue = `SELECT sum(amount - refunded) FROM "bills" WHERE status = 'settled'`;
  expect(getSqlDefinition(session, "office").settings).toMatchObject({
    metrics: { "net revenue": revenue, takings: revenue, "written off": `SELECT * FROM "bills" WHERE status = 'void'` },
    notes: expect.arrayContaining(["Money is in euros.", "typical bill: The mean bill. Computed as AVG(billed)"]),
  });
  expect(warnings).toEqual([expect.stringContaining('"What is missing?" is left out')]);
  expect(engine.list().map(({ status }) => status)).toEqual(["preparing"]);

  const again = await importSemanticModel(session, "office", path, { approve: true });
  expect(again).toMatchObject({ ids, addedCounts: { descriptions: 0, metrics: 0, notes: 0 } });
  const { status, program } = getView(ids[0]);
  expect(status).toBe("verified");
  expect(await isEquivalent(program, "SELECT status, sum(amount - refunded) FROM bills GROUP BY 1")).toBe(true);

  const early = await importSemanticModel(session, "office", writeFile("early.yml", EARLY_OSSIE_MODEL));
  expect(early.warnings).toEqual([expect.stringContaining("recent is left out")]);
  expect(early.definition.settings.metrics["order intake"]).toBe('SELECT sum(amount) FROM "bills"');

  for (const [content, message] of [
    ["a: [", "does not parse"],
    ["a: 1", "is not a dbt manifest"],
    ["datasets: [{name: a}]", "datasets.0.source"],
    ["datasets: [{name: a, source: elsewhere}]", "None of the 1 tables"],
  ] as const)
    await expect(importSemanticModel(session, "office", writeFile("bad.yaml", content))).rejects.toThrow(message);
  await expect(addSource(session, "other", writeFile("early.yml", EARLY_OSSIE_MODEL), {})).rejects.toThrow("--dialect");
});

test("each export holds the verified query, and what a private channel taught stays there", async () => {
  const { engine, session, directory, writeFile, exportAs, labelTask, getView, isEquivalent } = await createOffice();
  const program = "SELECT sum(amount - refunded) FROM bills WHERE status = 'settled'";
  const text = "What is our {{ revenue }}?";
  const task = createTask("revenue", text, program, program, program.replace(" - refunded", ""));
  await labelTask({ ...task, origin: { platform: "test", channel: "board" } });
  await engine.knowledge.addRule("office", "SELECT sum(seats) FROM accounts WHERE is_internal = 0", "licenses");

  const genie = JSON.parse(await exportAs("genie"));
  const id = expect.stringMatching(/^[0-9a-f]{32}$/);
  expect(genie).toMatchObject({
    version: 2,
    data_sources: { tables: [{ identifier: "office.main.accounts" }, { identifier: "office.main.bills" }] },
    instructions: { example_question_sqls: [{ id, question: [text], sql: [program] }] },
    benchmarks: { questions: [{ id, answer: [{ format: "SQL", content: [program] }] }] },
  });

  const ossie = await exportAs("ossie");
  expect(parseYaml(ossie).metrics.map(({ name, expression }) => [name, expression.sql])).toEqual([
    ["revenue", "SUM(CASE WHEN bills.status = 'settled' THEN bills.amount - bills.refunded END)"],
    ["license", "SUM(CASE WHEN accounts.is_internal = 0 THEN accounts.seats END)"],
  ]);
  const snowflake = await exportAs("snowflake");
  expect(parseYaml(snowflake).verified_queries[0].sql).toContain("FROM __bills AS bills WHERE");
  for (const [name, content] of Object.entries({ ossie, snowflake })) {
    const path = writeFile(`${name}.yaml`, content);
    await addSource(session, name, path, { dialect: "sqlite" });
    const { ids, warnings } = await importSemanticModel(session, name, path, { approve: true });
    expect(warnings).toEqual([]);
    expect(await isEquivalent(getView(ids[0]).program, program)).toBe(true);
  }

  const outsider = new Session(engine, {
    role: "owner",
    person: "oz",
    channel: { platform: "test", channel: "general" },
  });
  for (const format of ["knowledge", "ossie", "genie"] as const) {
    expect(await exportAs(format)).toContain("settled");
    expect(await exportAs(format, outsider)).not.toContain("settled");
  }

  await exportRequestFiles(session, { format: "dbt", source: "office" }, directory);
  const modelsDirectory = join(directory, "models", "apel");
  const [sources, model, properties] = readdirSync(modelsDirectory).map((name) => join(modelsDirectory, name));
  expect(parseYaml(readFileSync(sources, "utf8")).sources).toEqual([
    { name: "apel_office_main", schema: "main", tables: [{ name: "bills" }] },
  ]);
  const { models, unit_tests } = parseYaml(readFileSync(properties, "utf8"));
  expect(models[0].description).toBe("What is our {{ '{' }}{ revenue }}?");
  expect(unit_tests.length).toBeGreaterThan(0);
  const sql = readFileSync(model, "utf8").replace("{{ source('apel_office_main', 'bills') }}", "main.bills");
  for (const { given, expect: expected } of unit_tests) {
    const database = new Database(":memory:").exec(`${SCHEMA} DELETE FROM bills; PRAGMA foreign_keys = OFF`);
    const insert = database.prepare(
      "INSERT INTO bills VALUES (@id, @account_id, @status, @amount, @refunded, @issued_on)",
    );
    for (const row of given[0].rows) insert.run(row);
    expect(database.prepare(sql).all()).toEqual(expected.rows);
    database.close();
  }
  engine.review.reopen("revenue");
  await exportRequestFiles(session, { format: "dbt", source: "office" }, directory);
  expect(existsSync(model)).toBe(false);
});
