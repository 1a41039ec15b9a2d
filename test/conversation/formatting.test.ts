import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { formatCardPartsAsText } from "../../src/conversation/messages/card-builders.js";
import { splitCard } from "../../src/conversation/messages/card-splitting.js";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import type { CardPart } from "../../src/conversation/platform/card.js";
import { formatCell, humanizeName } from "../../src/conversation/scene/display-text.js";
import { formatGrid, PHONE_WIDTH } from "../../src/conversation/scene/grid-layout.js";
import { readYamlTemplateFile } from "../../src/templates.js";
import { findCardViolations, fitsBothPlatforms } from "./platform-limits.js";

const PROPERTY_OPTIONS = { seed: 7, numRuns: 100 };

test.each([
  ["customer_id", "Customer ID"],
  ["CustomerID", "Customer ID"],
  ["FIRST_NAME", "First name"],
  ["ShipPostalCode", "Ship postal code"],
  ["GNPOld", "GNP old"],
  ["MPG", "MPG"],
  ["mrr_cents", "MRR cents"],
  ["名前", "名前"],
  ["_", '"_"'],
])("humanizes %s as %s", (name, expected) => {
  expect(humanizeName(name)).toBe(expected);
});

describe("formatGrid", () => {
  test("wraps headers to fit the width", () => {
    expect(
      formatGrid({ columns: ["number_of_products", "average_list_price"], rows: [[3, 12.5]] }).split("\n"),
    ).toEqual([
      "Number of | Average list",
      " products |        price",
      "----------+-------------",
      "        3 |         12.5",
    ]);
  });

  test("distinguishes no rows, NULL and empty text", () => {
    const texts = [[], [[null]], [[""]], [[" "]], [["a\nb"]]].map((rows) => formatGrid({ columns: ["x"], rows }));
    expect(texts.map((text) => text.split("\n").at(-1))).toEqual(["No results", "(blank)", '""', '" "', "a\\nb"]);
  });

  test("fits a phone's width and includes every cell", async () => {
    const word = fc.string({ unit: fc.constantFrom(..."abW|`日😀"), minLength: 1, maxLength: 12 });
    const cell = fc.oneof(word, fc.integer(), fc.constant(null));
    const grid = fc.array(word, { minLength: 1, maxLength: 7 }).chain((columns) => {
      const row = fc.array(cell, { minLength: columns.length, maxLength: columns.length });
      return fc.record({ columns: fc.constant(columns), rows: fc.array(row, { minLength: 1, maxLength: 5 }) });
    });
    await fc.assert(
      fc.property(grid, (input) => {
        const text = formatGrid(input);
        for (const line of text.split("\n")) expect(stringWidth(line)).toBeLessThanOrEqual(PHONE_WIDTH);
        for (const value of input.rows.flat()) expect(text).toContain(formatCell(value));
      }),
      PROPERTY_OPTIONS,
    );
  });
});

test("splits any card into messages that both platforms accept, without losing content", async () => {
  const fragment = fc.string({ unit: fc.constantFrom(..."ab *`<@&\n日😀"), minLength: 1, maxLength: 30 });
  const longText = fc
    .tuple(fragment, fc.integer({ min: 1, max: 400 }))
    .map(([text, repeatCount]) => `x${text.repeat(repeatCount)}x`);
  const part = fc.oneof(
    longText.map((text): CardPart => ({ kind: "text", spans: [text] })),
    fc.record({ kind: fc.constantFrom("heading", "note", "code"), text: longText }),
  );
  const getContentCharacters = (parts: CardPart[]) => formatCardPartsAsText(parts).replace(/\s|\(continued\)/g, "");
  await fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const pages = splitCard({ summary: "A card", parts }, fitsBothPlatforms);
      expect(pages.flatMap(findCardViolations)).toEqual([]);
      expect(getContentCharacters(pages.flatMap((page) => page.parts))).toBe(getContentCharacters(parts));
    }),
    { ...PROPERTY_OPTIONS, numRuns: 25 },
  );
});

describe("wording.yaml", () => {
  const wording = readYamlTemplateFile("wording.yaml") as Record<string, Record<string, unknown>>;
  const sourceCode = ["src/conversation", "adapters/terminal", "adapters/cli/commands"]
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`))
    .flatMap((path) => (path.endsWith(".ts") ? readFileSync(path, "utf8") : []))
    .join("\n");

  test("defines every phrase that the code references", () => {
    const referencedKeys = [
      ...[...sourceCode.matchAll(/"([a-z]+)\.([a-zA-Z]+)"/g)].map(([, section, name]) => [section, name]),
      ...[...sourceCode.matchAll(/\b(?:createButton|createViewButton)\("(\w+)"/g)].map(([, name]) => ["button", name]),
    ]
      .filter(([section]) => section in wording)
      .filter(([, name]) => !["yaml", "csv"].includes(name));
    expect(referencedKeys.length).toBeGreaterThan(100);
    expect(referencedKeys.filter(([section, name]) => !(name in wording[section]))).toEqual([]);
  });

  test("does not expand placeholders in user text", () => {
    expect(formatPhrase("receipt.saved", { choice: "A", request: "{choice} $&" })).toContain("“{choice} $&”");
  });
});
