import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { STORED_SPELLING_KIND } from "../../../src/domains/domain.js";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { composeDecisionVariants } from "../../../src/domains/sql/decisions/composition.js";
import { analyzer as shopAnalyzer } from "../analysis/shop-fixture.js";
import { queryArbitrary } from "../ast/query-arbitrary.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { analyzer, createAnalyzer, privateAnalyzer } from "./billing-fixture.js";

/** Below these odds, a variant alone does not keep its parent from being verified. */
const MIN_LIVE_ODDS = 0.06;

function compose(request: string, programs: string[], { notes = [] as string[], queryAnalyzer = analyzer } = {}) {
  const proposals = programs.map((program, group) => ({ program, group, weight: 1 }));
  return composeDecisionVariants(queryAnalyzer, {
    parents: proposals.slice(0, 1),
    proposals,
    request,
    notes,
    reach: "near",
  }).flat();
}

const listLivePrograms = (...args: Parameters<typeof compose>) =>
  compose(...args).flatMap(({ program, weight }) => (weight >= MIN_LIVE_ODDS ? program : []));

const BILLS_OF_CLIENTS = "SELECT sum(b.amount) FROM bills b JOIN clients c ON c.id = b.client_id";

describe("decisions that no candidate raised", () => {
  it.each([
    ["Clients?", "SELECT name FROM clients", "SELECT name FROM clients WHERE deleted_at IS NULL"],
    ["Clients?", "SELECT name FROM clients", "SELECT name FROM clients WHERE segment <> 'staff' AND NOT is_test"],
    ["Revenue?", "SELECT sum(b.amount) FROM bills b", `${BILLS_OF_CLIENTS} WHERE NOT c.is_test`],
    ["Revenue?", "SELECT sum(amount) FROM bills", "SELECT sum(amount - refunded) FROM bills WHERE status <> 'void'"],
    [
      "Bills?",
      "SELECT id FROM bills WHERE status = 'paid'",
      "SELECT id FROM bills WHERE status IN ('overdue', 'paid')",
    ],
    ["Clients without a contract", "SELECT name FROM clients", "SELECT name FROM clients WHERE NOT has_contract"],
    ["Clients in Norway", "SELECT name FROM clients", "SELECT name FROM clients WHERE country = 'Norway'"],
    [
      "Bills of Ada",
      "SELECT id FROM bills WHERE client_id = 7",
      "SELECT bills.id FROM bills JOIN clients ON bills.client_id = clients.id WHERE clients.name = 'Ada'",
    ],
    [
      "Clients in Norway",
      "SELECT name FROM clients WHERE country = 'NO'",
      "SELECT name FROM clients WHERE country = 'Norway'",
    ],
    [
      "Clients with an overdue and then a paid bill",
      "SELECT a.client_id FROM bills a JOIN bills b ON b.client_id = a.client_id WHERE a.status = 'overdue' AND b.status = 'paid'",
      "SELECT a.client_id FROM bills a JOIN bills b ON b.client_id = a.client_id WHERE a.status = 'overdue' AND b.status = 'paid' AND b.issued_at > a.issued_at",
    ],
    [
      "Overdue bills followed by a paid one",
      "SELECT a.id FROM bills a WHERE a.status = 'overdue' AND EXISTS (SELECT 1 FROM bills b WHERE b.status = 'paid')",
      "SELECT a.id FROM bills a WHERE a.status = 'overdue' AND EXISTS (SELECT 1 FROM bills b WHERE b.status = 'paid' AND b.issued_at > a.issued_at)",
    ],
    [
      "Share of seats",
      "SELECT count(*) * 1.0 / (SELECT count(*) FROM clients) FROM clients WHERE NOT is_test AND country = 'Italy'",
      "SELECT count(*) * 1.0 / (SELECT count(*) FROM clients WHERE NOT is_test) FROM clients WHERE NOT is_test AND country = 'Italy'",
    ],
    ["Total quantity", "SELECT count(*) FROM bill_lines", "SELECT SUM(quantity) FROM bill_lines"],
    ["Items sold", "SELECT count(*) FROM bill_lines", "SELECT SUM(quantity) FROM bill_lines"],
    ["Clients, including test ones", "SELECT name FROM clients WHERE NOT is_test", "SELECT name FROM clients"],
    ["Name and length of each river", "SELECT name FROM rivers", "SELECT name, length FROM rivers"],
    [
      "Clients by country",
      "SELECT name, count(*) FROM clients GROUP BY name",
      "SELECT country, count(*) FROM clients GROUP BY country",
    ],
    [
      "Top 3 rivers",
      "SELECT name FROM rivers ORDER BY length DESC",
      "SELECT name FROM rivers ORDER BY length DESC LIMIT 3",
    ],
    ["Units?", "SELECT sum(quantity) FROM bill_lines", "SELECT sum(quantity) FROM bill_lines WHERE NOT is_gift"],
    ["Gross revenue", "SELECT sum(amount - refunded) FROM bills", "SELECT sum(amount) FROM bills"],
    [
      "The three longest rivers",
      "SELECT name FROM rivers ORDER BY length DESC LIMIT 5",
      "SELECT name FROM rivers ORDER BY length DESC LIMIT 3",
    ],
    [
      "Bills of the last 7 days",
      "SELECT id FROM bills WHERE issued_at > now() - interval '30 days'",
      "SELECT id FROM bills WHERE issued_at > now() - interval '7 days'",
    ],
    [
      "Bills due in February 2024",
      "SELECT id FROM bills WHERE due_at BETWEEN '2023-04-01' AND '2023-04-30'",
      "SELECT id FROM bills WHERE due_at BETWEEN '2024-02-01' AND '2024-02-29'",
    ],
    [
      "Bills due since 2024-03-15",
      "SELECT id FROM bills WHERE due_at >= '2024-05-15'",
      "SELECT id FROM bills WHERE due_at >= '2024-03-15'",
    ],
    [
      "Bills by day, Tokyo time",
      "SELECT date(issued_at) FROM bills",
      "SELECT date(issued_at AT TIME ZONE 'Asia/Tokyo') FROM bills",
    ],
  ])("for %j and %s include %s", (request, parent, expectedProgram) => {
    expect(listLivePrograms(request, [parent])).toContain(expectedProgram);
  });

  it.each([
    ["In UTC. The head office is in Portland, Maine.", "America/New_York"],
    ["Reports use Berlin time", "Europe/Berlin"],
  ])("take a time zone from the comment %j", async (comment, expectedZone) => {
    const queryAnalyzer = await createAnalyzer([], comment);
    const zoned = compose("Bills by day", ["SELECT date(issued_at) FROM bills"], { queryAnalyzer }).find(({ kinds }) =>
      kinds.includes("local-time"),
    );
    expect(zoned?.program.split("'")[1]).toBe(expectedZone);
  });

  it.each([
    ["subtotal", "subtotal + freight"],
    ["total", "total - freight"],
  ])("move a surcharge into or out of %s", async (amount, expectedAmount) => {
    const definition = await loadDefinition(
      "CREATE TABLE carts (id INTEGER PRIMARY KEY, subtotal REAL NOT NULL, freight REAL NOT NULL, total REAL NOT NULL)",
    );
    const queryAnalyzer = new QueryAnalyzer(shopAnalyzer.dialect, definition);
    const variants = compose("Revenue", [`SELECT sum(${amount}) FROM carts`], { queryAnalyzer });
    expect(variants.map(({ program }) => program)).toContain(`SELECT sum(${expectedAmount}) FROM carts`);
  });

  const listZones = (...args: Parameters<typeof compose>) =>
    compose(...args).flatMap(({ kinds, program }) => (`${kinds}` === "local-time" ? program.split("'")[1] : []));

  it("take a time zone from an owner's note", () => {
    const notes = ["Days are in Europe/Oslo."];
    expect(listZones("Bills by day", ["SELECT date(issued_at) FROM bills"], { notes })).toEqual(["Europe/Oslo"]);
  });

  it("guess a zone on each side of UTC if nothing names one", async () => {
    const queryAnalyzer = await createAnalyzer([], "Mobile clients send it in Unix time");
    const zones = listZones("Bills in Oslo by day", ["SELECT date(issued_at) FROM bills"], { queryAnalyzer });
    expect(zones.toSorted()).toEqual(["America/New_York", "Europe/Berlin"]);
  });

  it("ask about the zones near a guess that leads", () => {
    const program = "SELECT date(issued_at AT TIME ZONE 'America/New_York') FROM bills";
    const variants = composeDecisionVariants(analyzer, {
      parents: [{ program, group: 1, weight: 1 }],
      proposals: [{ program: "SELECT date(issued_at) FROM bills", group: 0, weight: 1 }],
      request: "Bills by day",
      notes: [],
      reach: "near",
    });
    expect(variants.flat().map((variant) => variant.program)).toContain(program.replace("New_York", "Los_Angeles"));
  });

  it.each([
    [
      "Rivers longer than 600 km, to 2 decimals",
      "SELECT name, round(length / 1000.0, 2) FROM rivers WHERE length > 600",
    ],
    ["Total length of the rivers", "SELECT sum(length) FROM rivers"],
  ])("are absent for %j on a table without such columns", (request, parent) => {
    expect(compose(request, [parent])).toEqual([]);
  });

  it.each([
    ["in March 2024", "due_at >= '2024-03-01' AND due_at < '2024-04-01'"],
    ["after March 2024", "due_at >= '2024-04-01'"],
    ["in the three months to May 2024", "due_at >= '2024-03-01' AND due_at < '2024-06-01'"],
    ["in 2024", "due_at > '2023-12-31' AND due_at <= '2024-12-31'"],
  ])("keep the dates of a query for bills due %s", (period, condition) => {
    const kinds = compose(`Bills due ${period}`, [`SELECT id FROM bills WHERE ${condition}`]).flatMap(
      ({ kinds }) => kinds,
    );
    expect(kinds).not.toContain("named-literal");
  });

  it("keep a foreign key value that the request names", () => {
    const variants = compose("Bills of Ada, client 7", ["SELECT id FROM bills WHERE client_id = 7"]);
    expect(variants.flatMap(({ kinds }) => kinds)).not.toContain("named-parent");
  });

  it("leave out the rarer types of record, and rows without a name", async () => {
    const definition = await loadDefinition(
      `CREATE TABLE sites (id INTEGER PRIMARY KEY, name TEXT);
      CREATE TABLE readings (site_id INTEGER NOT NULL REFERENCES sites (id), row_type TEXT NOT NULL, kwh INTEGER NOT NULL);
      INSERT INTO sites VALUES (1, 'Mill'), (2, 'Dock'), (3, NULL);
      INSERT INTO readings VALUES (1, 'rollup', 9), (1, 'meter', 4), (1, 'meter', 5), (2, 'meter', 3), (2, 'rollup', 3), (3, 'meter', 1);`,
      "all",
    );
    const queryAnalyzer = new QueryAnalyzer(analyzer.dialect, definition);
    const listPrograms = (parent: string) =>
      compose("Usage", [parent], { queryAnalyzer }).map(({ program }) => program);
    expect(listPrograms("SELECT sum(kwh) FROM readings")).toEqual([
      "SELECT sum(kwh) FROM readings WHERE row_type = 'meter'",
    ]);
    expect(listPrograms("SELECT name FROM sites")).toEqual(["SELECT name FROM sites WHERE name IS NOT NULL"]);
  });

  it("leave out of an average the zeros that stand for a missing measure", async () => {
    const definition = await loadDefinition(
      `CREATE TABLE parcels (id INTEGER PRIMARY KEY, weight INTEGER NOT NULL, height INTEGER NOT NULL, dents INTEGER NOT NULL);
      INSERT INTO parcels VALUES (1, 0, 20, 0), (2, 40, 30, 1), (3, 55, 25, 0);`,
      "all",
    );
    const queryAnalyzer = new QueryAnalyzer(analyzer.dialect, definition);
    const parent = "SELECT avg(weight), avg(height), avg(dents) FROM parcels";
    expect(listLivePrograms("Averages", [parent], { queryAnalyzer })).toEqual([`${parent} WHERE weight > 0`]);
  });

  it("hold no private value, and are marked if they hold a shared one", () => {
    const holdsStoredValue = ({ program }: { program: string }) => /'(void|staff|paid|Norway)'/.test(program);
    const args = ["Revenue in Norway", [BILLS_OF_CLIENTS]] satisfies Parameters<typeof compose>;
    expect(compose(...args, { queryAnalyzer: privateAnalyzer }).filter(holdsStoredValue)).toEqual([]);
    const shared = compose(...args).filter(holdsStoredValue);
    expect(shared.length).toBeGreaterThan(0);
    for (const { kinds } of shared) expect(kinds).toContain(STORED_SPELLING_KIND);
  });
});

describe("decisions of other candidates", () => {
  it("can be combined for any two queries", () => {
    fc.assert(
      fc.property(queryArbitrary, queryArbitrary, (parent, donor) => {
        for (const { program, weight } of compose("Top 3 cities in March 2024", [parent, donor], {
          queryAnalyzer: shopAnalyzer,
        })) {
          expect(shopAnalyzer.analyze(program).normalForm).not.toBe(shopAnalyzer.analyze(parent).normalForm);
          expect(weight).toBeLessThanOrEqual(1);
        }
      }),
      { seed: 14, numRuns: 60 },
    );
  });

  it("leave every parent its own open decisions", () => {
    const parents = ["count(*)", "max(b.id)", "sum(b.amount)"].map((item, group) => ({
      program: `SELECT ${item} FROM bills b`,
      group,
      weight: 1,
    }));
    const variants = composeDecisionVariants(analyzer, {
      parents,
      proposals: parents,
      request: "Bills",
      notes: [],
      reach: "near",
    });
    expect(variants[2]?.map(({ program }) => program)).toContain(
      "SELECT sum(b.amount) FROM bills b WHERE b.status = 'paid'",
    );
  });

  it("are combined across aliases and CTEs", () => {
    const programs = listLivePrograms("Long rivers", [
      "SELECT r.name FROM rivers r",
      "WITH long AS (SELECT id FROM rivers x WHERE x.length > 1) SELECT id FROM long",
      "SELECT name, length FROM rivers",
    ]);
    expect(programs).toContain("SELECT r.name, r.length FROM rivers r WHERE r.length > 1");
  });

  it("replace a filter that tests the same constant on another column", () => {
    const programs = listLivePrograms("Revenue", [
      `${BILLS_OF_CLIENTS} WHERE c.country = 'Spain'`,
      "SELECT count(*) FROM bills WHERE ship_country = 'Spain'",
    ]);
    expect(programs).toContain("SELECT sum(b.amount) FROM bills b WHERE b.ship_country = 'Spain'");
    expect(programs.filter((program) => program.split("Spain").length > 2)).toEqual([]);
  });
});

describe("the steps of a funnel", async () => {
  const SCRIPT = "CREATE TABLE events (id INTEGER PRIMARY KEY, user_id INTEGER, name TEXT, happened_at TIMESTAMP);";
  const queryAnalyzer = new QueryAnalyzer(analyzer.dialect, await loadDefinition(SCRIPT));
  const counts = ["view", "cart", "buy"].map((name) => `count(DISTINCT CASE WHEN name = '${name}' THEN user_id END)`);
  const listOrdered = (request: string, tail = "") =>
    compose(request, [`SELECT ${counts} FROM events${tail}`], { queryAnalyzer }).filter(
      ({ kinds }) => kinds.join() === "ordered-steps",
    );

  it("are put in time order if the request has one", () => {
    const [{ program, weight }] = listOrdered("How many viewed, then added to cart, then bought?");
    using database = new DatabaseSync(":memory:");
    database.exec(`${SCRIPT} INSERT INTO events (user_id, name, happened_at) VALUES
      (1, 'view', 1), (1, 'cart', 2), (1, 'buy', 3), (2, 'cart', 1), (2, 'view', 2), (2, 'buy', 3), (3, 'view', 1), (3, 'buy', 2), (3, 'cart', 3)`);
    expect(Object.values(database.prepare(program).get())).toEqual([3, 2, 1]);
    expect(weight).toBeGreaterThan(MIN_LIVE_ODDS);
  });

  it("are put in order in HAVING too", () => {
    const query = "SELECT user_id FROM events GROUP BY 1 HAVING max(name = 'view') AND max(name = 'buy')";
    const variant = compose("Who converted from viewing to buying?", [query], { queryAnalyzer }).find(
      ({ kinds }) => kinds.join() === "ordered-steps",
    );
    using database = new DatabaseSync(":memory:");
    database.exec(`${SCRIPT} INSERT INTO events (user_id, name, happened_at) VALUES
      (1, 'view', 1), (1, 'buy', 2), (2, 'buy', 1), (2, 'view', 2)`);
    expect(database.prepare(variant.program).all()).toEqual([{ user_id: 1 }]);
  });

  it("are left alone otherwise", () => {
    expect(listOrdered("How many viewed, added to cart or bought?")).toEqual([]);
  });
});
