import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const MAX_FILES_PER_DIRECTORY = 15;

/** From the top down. A file may import from its own layer, from later ones, and the utilities directly in src/. */
const LAYERS = [
  "adapters/",
  "src/index.ts",
  "src/conversation/",
  "src/simulation/",
  "src/application/",
  "src/exchange/",
  "src/engine/",
  "src/knowledge/",
  "src/store/",
  "src/proposer/",
  "src/domains/",
  "src/sandbox/",
  "src/csv/",
  "src/inference/",
];

const files = ["src", "adapters"].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => join(root, name)),
);

const imports = files.flatMap((file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport\(|^import )"([^"]+)"/gm)].map(([, name = ""]) => ({
    file,
    target: name.startsWith(".") ? join(dirname(file), name).replace(/\.js$/, ".ts") : name,
  })),
);

const localImports = imports.filter(({ target }) => files.includes(target));

function getLayerIndex(file: string) {
  const index = LAYERS.findIndex((layer) => file.startsWith(layer));
  if (index < 0 && dirname(file) !== "src") throw new Error(`${dirname(file)} is in none of LAYERS.`);
  return index < 0 ? LAYERS.length : index;
}

/** Returns one cycle for each back edge of a depth-first search. */
function findImportCycles(edges: typeof imports) {
  const edgesByFile = Map.groupBy(edges, ({ file }) => file);
  const visited = new Set<string>();
  const visitFile = (file: string, path: string[]): string[] => {
    if (path.includes(file)) return [[...path.slice(path.indexOf(file)), file].join(" -> ")];
    if (visited.has(file)) return [];
    visited.add(file);
    return (edgesByFile.get(file) ?? []).flatMap(({ target }) => visitFile(target, [...path, file]));
  };
  return [...edgesByFile.keys()].flatMap((file) => visitFile(file, []));
}

test("no import points to a higher layer", () => {
  expect(localImports.filter(({ file, target }) => getLayerIndex(target) < getLayerIndex(file))).toEqual([]);
});

test("imports have no cycle, type-only and dynamic ones included", () => {
  expect(findImportCycles(localImports)).toEqual([]);
  const backEdge = { file: "src/errors.ts", target: "src/index.ts" };
  expect(findImportCycles([...localImports, backEdge])).not.toEqual([]);
});

test(`no directory has more than ${MAX_FILES_PER_DIRECTORY} source files`, () => {
  const fileCounts = [...Map.groupBy(files, (file) => dirname(file))].map(([directory, { length }]) => ({
    directory,
    length,
  }));
  expect(fileCounts.filter(({ length }) => length > MAX_FILES_PER_DIRECTORY)).toEqual([]);
});

function findForbiddenImports(importer: RegExp, forbidden: RegExp) {
  const matchingImports = imports.filter(({ file }) => importer.test(file));
  expect(matchingImports.length).toBeGreaterThan(0);
  return matchingImports
    .filter(({ target }) => forbidden.test(target))
    .map(({ file, target }) => `${file} -> ${target}`);
}

test.each([
  ["inference imports only itself", /^src\/inference\//, /^(?!src\/inference\/)/],
  [
    "the engine and the chat layers import no specific domain",
    /^(src\/(engine|conversation)|adapters\/(slack|discord))\//,
    /^src\/domains\/(sql|regex)\//,
  ],
  [
    "chat and the commands import only the engine's views, and only the store's chat tables",
    /^(adapters|src\/conversation)\//,
    /^src\/(engine\/(?!views\.|policy\.|verification\/quorum\.)|store\/(?!chat\/|store\.|home-files\.))/,
  ],
  ["the library opens no engine of its own", /^src\/index\.ts/, /^src\/engine\/engine\./],
  ["no SQL parser is used outside its dialect", /^(?!src\/domains\/sql\/dialects\/)/, /^(sqlite3-parser|libpg-query)/],
  ["only the Slack adapter imports Slack's SDK", /^(?!adapters\/slack\/)/, /^@slack\//],
  ["only the Discord adapter imports Discord's SDK", /^(?!adapters\/discord\/)/, /^discord/],
])("%s", (_, importer, forbidden) => {
  expect(findForbiddenImports(importer, forbidden)).toEqual([]);
});

test("only use cases obtain the engine from a session, and only the conversation uses the chat store", () => {
  const findUsers = (pattern: RegExp) => files.filter((file) => pattern.test(readFileSync(file, "utf8")));
  expect(findUsers(/\.authorize\(/).filter((file) => !file.startsWith("src/application/"))).toEqual([]);
  expect(findUsers(/\.chatStore\b/).sort()).toEqual([
    "src/application/application.ts",
    "src/conversation/context/chat-context.ts",
  ]);
});
