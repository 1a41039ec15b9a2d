import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { DIALECT_NAMES } from "../../../src/domains/sql/dialect-registry.js";

const DIALECTS_DIRECTORY = "src/domains/sql/dialects";

test("every dialect directory is registered", () => {
  expect(readdirSync(DIALECTS_DIRECTORY).sort()).toEqual([...DIALECT_NAMES, "index.ts"].sort());
});

test("no source file outside the dialects imports one or tests its name", () => {
  const names = DIALECT_NAMES.join("|");
  const reference = new RegExp(`"(${names})"|dialects/(${names})/`);
  const files = ["src", "adapters"]
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => join(root, name)))
    .filter((file) => file.endsWith(".ts") && !file.startsWith(DIALECTS_DIRECTORY));
  expect(files.filter((file) => reference.test(readFileSync(file, "utf8")))).toEqual([]);
});

test("importing the registry loads no package", () => {
  const modules = new Set(["dist/src/domains/sql/dialect-registry.js"]);
  for (const module of modules) {
    const source = module.startsWith("dist/") ? readFileSync(module, "utf8") : "";
    for (const [, name] of source.matchAll(/^(?:import|export) .* from "(.*)";$/gm))
      modules.add(name.startsWith(".") ? join(dirname(module), name) : name);
  }
  expect(modules).toContain(`dist/${DIALECTS_DIRECTORY}/${DIALECT_NAMES[0]}/descriptor.js`);
  expect([...modules].filter((name) => !/^(dist\/|node:)/.test(name))).toEqual([]);
});
