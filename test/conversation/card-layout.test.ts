import * as fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { formatCardPartsAsText } from "../../src/conversation/messages/card-builders.js";
import { CellFormatter } from "../../src/conversation/scene/cell-formatter.js";
import { describeConstantColumns } from "../../src/conversation/scene/constant-columns.js";
import { layOutColumns, PHONE_WIDTH } from "../../src/conversation/scene/grid-layout.js";
import { createOptionParts } from "../../src/conversation/scene/option-parts.js";
import { assignKeyColors } from "../../src/conversation/scene/scene-image.js";
import { formatScene } from "../../src/conversation/scene/scene-parts.js";
import { buildCardTables, foldParentTables } from "../../src/conversation/scene/table-folding.js";
import { CELL_FORMAT_KINDS, type Cell, type CellFormat, type Scene } from "../../src/domains/scene.js";

const PROPERTY_OPTIONS = { seed: 7, numRuns: 200 };

const createColumn = (name: string, kind: CellFormat["kind"] = "plain") => ({ name, matters: true, format: { kind } });

/** `people` are [id, name] and `orders` are [buyer, total]. */
function createScene(people: Cell[][], orders: Cell[][], keyKind: CellFormat["kind"] = "join-key"): Scene {
  const links = [{ columns: ["buyer"], parent: "people", parentColumns: ["id"] }];
  return {
    tables: [
      { name: "people", columns: [createColumn("id", keyKind), createColumn("name", "name")], rows: people, links: [] },
      { name: "orders", columns: [createColumn("buyer", keyKind), createColumn("total")], rows: orders, links },
    ],
    notes: [],
    madeUp: true,
  };
}

const getLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => line.trim().replace(/ +/g, " "));

describe("a parent table", () => {
  const people = [
    [1, "Ada"],
    [2, "Bo"],
  ];

  test("is folded into its child if every row is referenced", () => {
    expect(
      getLines(
        formatScene(
          createScene(people, [
            [1, 5],
            [2, 7],
            [1, 9],
          ]),
        ),
      ),
    ).toEqual(["Orders", "Total | Buyer name", "5 | Ada", "7 | Bo", "9 | Ada"]);
  });

  test("keeps the key that tells namesakes apart", () => {
    const scene = createScene(
      [
        [1, "Ada"],
        [2, "Ada"],
      ],
      [
        [1, 5],
        [2, 7],
        [1, 9],
      ],
    );
    expect(getLines(formatScene(scene)).slice(1, 4)).toEqual([
      "Buyer | Total | Buyer name",
      "1 | 5 | Ada",
      "2 | 7 | Ada",
    ]);
  });

  test("keeps the key of namesakes that have one child each, and says that they share a name", () => {
    const namesakes = people.map(([id]) => [id, "Ada"]);
    const orders = people.map(([id]) => [id, 5]);
    expect(formatScene(createScene(namesakes, orders))).toMatch(/Buyer \|[\s\S]*Some people share a name/);
  });

  test("has its constant columns in one sentence", () => {
    const scene = createScene(
      [[1, "Ada", 0, null]],
      [
        [1, 5],
        [1, 7],
      ],
    );
    scene.tables[0].columns.push(createColumn("is_internal", "flag"), createColumn("deleted_at", "day"));
    const [{ columns }] = foldParentTables(buildCardTables(scene, new CellFormatter(scene)));
    expect(describeConstantColumns(columns.slice(1))).toBe(
      "In every row: buyer (name is Ada, not internal, not deleted).",
    );
  });

  test("stays if a row is unreferenced, and is referred to by name", () => {
    expect(
      getLines(
        formatScene(
          createScene(people, [
            [1, 5],
            [null, 7],
          ]),
        ),
      ),
    ).toEqual(["People", "Name", "----", "Ada", "Bo", "Orders", "Buyer | Total", "Ada | 5", "(none) | 7"]);
  });

  test("keeps its keys if a row references a missing one, or a program needs them", () => {
    expect(
      getLines(
        formatScene(
          createScene(people, [
            [1, 5],
            [3, 7],
          ]),
        ),
      ),
    ).toContain("3 | 7");
    expect(
      getLines(
        formatScene(
          createScene(
            people,
            [
              [1, 5],
              [2, 7],
            ],
            "key",
          ),
        ),
      ),
    ).toContain("2 | 7 | Bo");
  });

  test("has short labels for long keys, in the tables and in the options", () => {
    const [first, second] = ["9f1c2d3e-0001", "9f1c2d3e-0002"];
    const scene = createScene(
      [
        [first, "Ada"],
        [second, "Bo"],
      ],
      [[second, 5]],
      "key",
    );
    expect(getLines(formatScene(scene))).toEqual(expect.arrayContaining(["#2 | Bo", "#2 | 5"]));
    expect(
      formatCardPartsAsText(createOptionParts([{ key: "A", output: { columns: ["id"], rows: [[second]] } }], scene)),
    ).toBe("A: #2");
  });

  test("is merged on request, with a note about the hidden rows", () => {
    expect(formatScene(createScene(people, [[1, 2]]), { view: "merged" })).toMatch(
      /Buyer name\n +1 \| +2 \| Ada\n[\s\S]*1 row of People/,
    );
  });

  test("shares one color with its references only", () => {
    const scene = createScene(people, [
      [null, 1],
      [1, 2],
    ]);
    const [parentColors, childColors] = assignKeyColors(buildCardTables(scene, new CellFormatter(scene))).values();
    expect(parentColors).toEqual([expect.stringContaining("hsl")]);
    expect([...childColors]).toEqual([undefined, parentColors[0]]);
  });
});

test("an empty table is one line", () => {
  expect(getLines(formatScene(createScene([[1, "Ada"]], []))).at(-1)).toBe("Orders: there are none.");
});

test.each<[CellFormat, Cell[], string[]]>([
  [{ kind: "converted-cents", currency: "$" }, [123456700, -50], ["MRR", "$1,234,567.00", "-$0.50"]],
  [{ kind: "converted-cents" }, ["900719925474099312"], ["MRR", "9,007,199,254,740,993.12"]],
  [{ kind: "cents" }, [120000], ["MRR cents", "120,000"]],
  [{ kind: "plain" }, [2025, null, "(none)"], ["MRR cents", "2025", "(none)", '"(none)"']],
  [{ kind: "day" }, ["2025-03-01 12:00:00+00", null], ["MRR cents", "2025", "1 Mar", "(none)"]],
  [
    { kind: "timestamp" },
    ["2024-12-31 23:00:00+00", "2025-01-01 00:00:05+00"],
    ["MRR cents", "UTC", "31 Dec 2024 23:00", "1 Jan 2025 00:00:05"],
  ],
  [{ kind: "quantity" }, [2, 0.99], ["MRR cents", "2.00", "0.99"]],
  [{ kind: "flag" }, [1, "0"], ["MRR cents", "yes", "no"]],
  [
    { kind: "json" },
    ['{"n": 8, "channel": "paid search"}', '{"n": "8", "a": "b, c: d", "x": "null", "y": null}', "{}", "{oops"],
    ["MRR cents", "n: 8, channel: paid search", 'n: "8", a: "b, c: d", x: "null", y: null', "{}", "{oops"],
  ],
  [
    { kind: "json" },
    ['["new", {"id": 9007199254740993, "rate": 1.50}]', '{"a": {"b": "\\u202e"}}', 8],
    ["MRR cents", "[new, {id: 9007199254740993, rate: 1.50}]", 'a: {b: "\\u202e"}', "8"],
  ],
])("formats a table's column as %j", (format, values, expected) => {
  const { header, datePeriod, cells } = new CellFormatter({ tables: [] }).formatTableColumn(
    "MRR cents",
    values,
    format,
  );
  expect([header, datePeriod ?? [], ...cells].flat()).toEqual(expected);
});

test("options with different values never read the same", async () => {
  const value = fc.constantFrom(
    1200,
    12,
    12.5,
    1,
    "yes",
    "1,200",
    "2025-03-01",
    "2025-03-01 00:00:00",
    "2025-03-01 12:00:00",
    null,
    "",
  );
  const kinds = fc.array(fc.constantFrom(...CELL_FORMAT_KINDS), { minLength: 3, maxLength: 3 });
  await fc.assert(
    fc.property(fc.uniqueArray(value, { minLength: 2, maxLength: 3 }), kinds, (values, formatKinds) => {
      const options = values.map((cell, index) => ({
        key: "A",
        output: { columns: ["x"], rows: [[cell]] },
        formats: [{ kind: formatKinds[index] }],
      }));
      expect(new Set(getLines(formatCardPartsAsText(createOptionParts(options)))).size).toBe(values.length);
    }),
    PROPERTY_OPTIONS,
  );
});

test("options state shared headers once, and mark differing cells unless they have labels", () => {
  const createOption = (key: string, ...rows: Cell[][]) => ({ key, output: { columns: ["name", "total"], rows } });
  const options = [
    createOption("A", ["Ada", 5], ["Bo", 7]),
    createOption("B", ["Ada", 5], ["Bo", 8]),
    createOption("C", ["Cy", 1]),
  ];
  expect(formatCardPartsAsText(createOptionParts(options)).match(/\* \w+|Total/g)).toEqual([
    "Total",
    "* 7",
    "* 8",
    "* marks",
  ]);
  const labeled = options.slice(0, 1).map((option) => ({ ...option, description: "only paid orders" }));
  expect(getLines(formatCardPartsAsText(createOptionParts(labeled)))).toEqual([
    "Columns: Name, Total",
    "A: only paid orders",
    "Ada | 5",
    "Bo | 7",
  ]);
});

test("a compact table fits a phone's width and includes every cell", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."abW日😀"), minLength: 1, maxLength: 12 });
  const columns = fc.integer({ min: 1, max: 5 }).chain((rowCount) => {
    const cells = fc.array(word, { minLength: rowCount, maxLength: rowCount });
    return fc.array(fc.record({ header: word, cells, numeric: fc.boolean() }), { minLength: 1, maxLength: 7 });
  });
  await fc.assert(
    fc.property(columns, (input) => {
      const text = layOutColumns(input, { compact: true });
      for (const line of text.split("\n")) expect(stringWidth(line)).toBeLessThanOrEqual(PHONE_WIDTH);
      for (const cell of input.flatMap(({ cells }) => cells)) expect(text).toContain(cell);
    }),
    PROPERTY_OPTIONS,
  );
});
