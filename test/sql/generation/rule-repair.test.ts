import { expect, test } from "vitest";
import { getAt } from "../../../src/collections.js";
import { getColumnByName, SchemaLayout } from "../../../src/domains/sql/execution/schema-layout.js";
import { repairRuleViolations } from "../../../src/domains/sql/generation/rule-repair.js";
import { loadDefinition } from "../catalog/fixtures.js";

const definition = await loadDefinition("CREATE TABLE bills (total INT, subtotal INT, tax INT, discount INT)");
getAt(definition.tables, 0).rules = [
  { kind: "sum", total: "total", added: ["subtotal", "tax"], subtracted: ["discount"] },
  ...["subtotal", "tax", "discount"].map((column) => ({ kind: "range" as const, column, min: 0 })),
  { kind: "ordered", low: "discount", high: "total" },
];
const table = getAt(new SchemaLayout(definition).tables, 0);

test.each([
  ["the total, if it is free", [], [5, 80, 30, 10], [100, 80, 30, 10]],
  ["the largest part of a fixed total", ["total"], [200, 80, 30, 10], [200, 180, 30, 10]],
  ["every part of a small fixed total", ["total"], [5, 80, 30, 10], [5, 5, 0, 0]],
  ["the discount, if the total is under its fixed subtotal", ["total", "subtotal"], [60, 80, 0, 0], [60, 80, 0, 20]],
  ["nothing beside a NULL", [], [50, 80, null, 10], [50, 80, null, 10]],
])("a sum rule changes %s", (_, fixedNames, row, expected) => {
  const preferred = fixedNames.map((name) => getColumnByName(table, name));
  repairRuleViolations({ tables: [[]], today: "2030-01-01" }, row, table, { required: [], preferred }, () => true);
  expect(row).toEqual(expected);
});
