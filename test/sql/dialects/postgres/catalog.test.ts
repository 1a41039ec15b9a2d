import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Catalog } from "../../../../src/domains/sql/catalog/catalog.js";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { withReadOnlyTransaction } from "../../../../src/domains/sql/dialects/postgres/connector/connection.js";
import { dialect } from "../../../../src/domains/sql/dialects/postgres/dialect.js";
import { withTemporaryFiles } from "../../catalog/fixtures.js";
import { readDumpCatalog, SHOP_SQL } from "./fixtures.js";
import { createTestDatabase, isServerUnavailable, type TestDatabase } from "./test-database.js";

let database: TestDatabase;
beforeAll(async () => {
  if (!isServerUnavailable) database = await createTestDatabase(SHOP_SQL);
});
afterAll(() => database?.drop());

function readLiveCatalog(url: string, allowList: string[] = []) {
  const { origin, password } = detectSourceOrigin(url);
  return dialect.createConnector(origin, password).readCatalog(allowList);
}

const READERS: [string, boolean, () => Promise<Catalog>][] = [
  ["a script", false, () => readDumpCatalog(SHOP_SQL)],
  ["a live server", isServerUnavailable, () => readLiveCatalog(database.url)],
  ["pg_dump's output", isServerUnavailable, () => readDumpCatalog(database.dump())],
  [
    "pg_dump --clean --create --inserts",
    isServerUnavailable,
    () => readDumpCatalog(database.dump("-c", "-C", "--inserts")),
  ],
];

for (const [name, shouldSkip, readCatalog] of READERS) {
  test.skipIf(shouldSkip)(`the shop catalog is read from ${name}`, async () => {
    const { tables, views, warnings } = await readCatalog();
    expect(tables.map((table) => table.name)).toEqual(["Customer", "visits", "sales.orders"]);
    const [customer, visits, orders] = tables;
    expect(customer).toMatchObject({ description: "People who buy", primaryKey: ["CustomerId"], uniques: [["email"]] });
    expect(customer?.columns.slice(1, 6)).toMatchObject([
      { name: "Name", type: "text", length: 40, notNull: true },
      { name: "email", declaredType: "citext" },
      { name: "tier", choices: ["silver", "gold", "it's platinum"], description: "Loyalty level" },
      { name: "tags", type: "text", array: true },
      { name: "home", type: "other" },
    ]);
    expect(customer?.sample.map((row) => [row[1], row[4], row[6], row[9]])).toEqual([
      ["Zebulon Quax", '{wholesale,"two; words"}', true, ""],
      ["Ünal O'Marked", "{}", false, null],
      ["Tab\there \\.", null, true, null],
    ]);
    expect(visits).toMatchObject({ uniques: [["day", "customer"]], sample: { length: 2 }, complete: true });
    expect(orders?.foreignKeys).toEqual([{ columns: ["customer"], parent: "Customer", parentColumns: ["CustomerId"] }]);
    expect(orders?.checks).toContain('("amount" >= (0)::numeric)');
    expect(orders?.columns.at(-1)).toMatchObject({ name: "total", generated: true });
    expect(orders?.sample[0]).toEqual([1, 1, "2024-03-01 08:00:00+00", "paid", 19.99, 2, 39.98]);
    expect(views.map((view) => [view.name, view.reads.toSorted()])).toEqual([
      ["sales.spend", ["sales.orders"]],
      ["Big Spenders", ["Customer", "sales.spend"]],
    ]);
    expect(warnings.toSorted()).toEqual([
      expect.stringMatching(/Customer.home is plain text/),
      expect.stringMatching(/left out/),
    ]);
  });
}

test.skipIf(isServerUnavailable).each(["custom", "tar", "directory"])(
  "pg_dump's %s format is rejected with conversion instructions",
  (format) =>
    withTemporaryFiles({}, async (directory) => {
      database.dump("--format", format, "--file", join(directory, "shop"));
      expect(() => detectSourceOrigin(join(directory, "shop"))).toThrow(/pg_restore -f/);
    }),
);

describe.skipIf(isServerUnavailable)("a live server", () => {
  test("is read in a read-only transaction", async () => {
    const writeAttempt = withReadOnlyTransaction(
      { format: "postgres", url: database.url },
      { password: database.password },
      (runSql) => runSql("SELECT nextval('sales.orders_id_seq')"),
    );
    await expect(writeAttempt).rejects.toThrow(/read-only transaction/);
  });

  test("returns a bounded sample of a large table with long values", async () => {
    const largeDatabase = await createTestDatabase(
      "CREATE TABLE notes AS SELECT repeat('x', 500) FROM generate_series(1, 5000)",
    );
    const [notes] = (await readLiveCatalog(largeDatabase.url).finally(largeDatabase.drop)).tables;
    expect(notes).toMatchObject({ sample: { length: 1_000, 0: ["x".repeat(200)] }, complete: false });
  });

  test("lists only the tables that the user may read", async () => {
    const url = new URL(database.url);
    [url.username, url.password] = [database.name, encodeURIComponent("p@ss/w#rd")];
    const role = database.name;
    await database.withClient((client) =>
      client.query(`CREATE ROLE ${role} LOGIN PASSWORD 'p@ss/w#rd'; GRANT SELECT ON "Customer" TO ${role}`),
    );
    const { tables, warnings } = await readLiveCatalog(url.href).finally(() =>
      database.withClient((client) => client.query(`DROP OWNED BY ${role}; DROP ROLE ${role}`)),
    );
    expect(tables.map((table) => table.name)).toEqual(["Customer"]);
    expect(warnings).toContain("sales.orders is left out, because this user may not read all of it.");
  });

  test("rejects a wrong password without including it in the error", async () => {
    const message = await readLiveCatalog(database.url.replace(database.password, "hunter2")).catch(
      (error) => error.message,
    );
    expect(message).toMatch(/password authentication failed/);
    expect(message).not.toContain("hunter2");
  });
});
