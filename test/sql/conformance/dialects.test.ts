import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe } from "vitest";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../src/domains/sql/definition-reader.js";
import { DIALECT_NAMES, loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { defineConnectorTests } from "./connector-suite.js";
import { STANDARD_ROWS_SQL } from "./dialect-fixture.js";
import { defineDomainTests } from "./domain-suite.js";
import { defineEndToEndTests } from "./end-to-end-suite.js";
import { defineExecutorTests } from "./executor-suite.js";

describe.each(DIALECT_NAMES)("%s", async (name) => {
  const { fixture } = await import(`../dialects/${name}/conformance-fixture.ts`);
  const directory = mkdtempSync(join(tmpdir(), "apel-conformance-"));
  afterAll(() => rmSync(directory, { recursive: true }));
  const scriptPath = join(directory, "shop.sql");
  writeFileSync(scriptPath, fixture.script + STANDARD_ROWS_SQL);
  const definition = await readDefinition(detectSourceOrigin(scriptPath, name), DEFAULT_SOURCE_SETTINGS);
  const context = { name, dialect: await loadDialect(name), fixture, scriptPath, definition };

  describe("connector", () => defineConnectorTests(context));
  describe("executor", () => defineExecutorTests(context));
  describe("domain", () => defineDomainTests(context));
  describe("end to end", () => defineEndToEndTests(context));
});
