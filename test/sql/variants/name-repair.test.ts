import { expect, it } from "vitest";
import { repairUnresolvedNames } from "../../../src/domains/sql/variants/name-repair.js";
import { analyzer } from "../decisions/billing-fixture.js";

const CLIENT_BILLS = "FROM clients c JOIN bills b ON b.client_id = c.id";

it.each([
  [`SELECT c.amount ${CLIENT_BILLS}`, [`SELECT b.amount ${CLIENT_BILLS}`]],
  [`SELECT id ${CLIENT_BILLS}`, [`SELECT c.id ${CLIENT_BILLS}`, `SELECT b.id ${CLIENT_BILLS}`]],
  ["SELECT name FROM clients c JOIN bills b ON b.customer = c.id", [`SELECT name ${CLIENT_BILLS}`]],
  ["SELECT shipcountry FROM bills", ["SELECT ship_country FROM bills"]],
  [
    "SELECT id FROM bills WHERE country = 'Italy'",
    ["SELECT bills.id FROM bills JOIN clients ON bills.client_id = clients.id WHERE country = 'Italy'"],
  ],
  [
    "SELECT segment FROM bill_lines",
    [
      "SELECT segment FROM bill_lines JOIN bills ON bill_lines.bill_id = bills.id JOIN clients ON bills.client_id = clients.id",
    ],
  ],
  ["SELECT river.name FROM river", ["SELECT river.name FROM rivers AS river"]],
  ["SELECT s.name, s.length FROM streams s", ["SELECT s.name, s.length FROM rivers AS s"]],
  ["WITH river AS (SELECT 1 AS id) SELECT id FROM river", []],
  ["SELECT river_length FROM rivers", ["SELECT length FROM rivers"]],
  ["SELECT depth FROM rivers", []],
  ["SELECT amount FROM rivers", []],
  ["SELECT r.name FROM rivers r JOIN clients c ON r.length = c.length", []],
])("repairs %s", (sql, expected) => {
  expect(repairUnresolvedNames(analyzer, sql).map(({ program }) => program)).toEqual(expected);
});

it("refuses a table that resembles none", () => {
  expect(() => repairUnresolvedNames(analyzer, "SELECT name, salary FROM employees")).toThrow(
    "no such table: employees",
  );
});
