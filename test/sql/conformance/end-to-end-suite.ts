import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Engine, openEngine, readSource } from "../../../src/index.js";
import { ENDLESS_QUERY } from "./connector-suite.js";
import { type ConformanceContext, LONG_ID } from "./dialect-fixture.js";

/** Uses the library as a program does, so every value crosses the sandbox channel and the store. */
export function defineEndToEndTests({ scriptPath, fixture }: ConformanceContext) {
  let engine: Engine;
  beforeAll(async () => {
    engine = openEngine({ home: join(dirname(scriptPath), "home") });
    await engine.sources.put(await readSource(engine.sandbox, "shop", scriptPath));
  });
  afterAll(() => engine.close());

  test("verifies the less likely candidate, and runs it on the real data", async () => {
    const [wrong, correct] = [">", ">="].map((operator) => `SELECT id FROM payments WHERE id ${operator} ${LONG_ID}`);
    const candidates = [
      { program: wrong, weight: 2 },
      { program: correct, weight: 1 },
    ];
    engine.submit([{ id: "late", source: "shop", text: "The latest payments", candidates }]);
    const shownIds = [];
    for (
      let offer = await engine.next("ann", { expert: true });
      offer;
      offer = await engine.next("ann", { expert: true })
    ) {
      const { id, example, options } = offer.question;
      const ids = (example.database[fixture.foldIdentifier?.("payments") ?? "payments"]?.rows ?? []).map(
        ([paymentId]) => paymentId,
      );
      const expectedIds = ids.filter((paymentId) => BigInt(paymentId) >= BigInt(LONG_ID)).sort();
      const option = options.find(({ output }) => `${output.rows.flat().sort()}` === `${expectedIds}`);
      engine.answer({ person: "ann", question: id, choice: option?.key ?? "none", expert: true });
      shownIds.push(...ids);
    }
    expect(shownIds).toContain(LONG_ID);
    expect(engine.utterance("late")?.status).toBe("verified");
    expect(await engine.consensus("late")).toMatchObject({ program: correct, output: { rows: [[LONG_ID]] } });
  });

  test("results on the real data agree if whole columns are swapped, but not if cells are", async () => {
    const candidates = [
      "id, 4 - id",
      "4 - id, id",
      "CASE id WHEN 1 THEN 3 ELSE id END, CASE id WHEN 1 THEN 1 ELSE 4 - id END",
    ].map((columns) => ({ program: `SELECT ${columns} FROM customers`, weight: 1 }));
    engine.submit([{ id: "swap", source: "shop", text: "Two numbers", candidates }]);
    await engine.next("bo", { utterance: "swap" });
    const { share } = await engine.consensus("swap");
    expect(share).toBeGreaterThan(0.45);
    expect(share).toBeLessThan(0.7);
  });

  test("a query on the real data is stopped at the timeout, and the others still run", async () => {
    const queries = [fixture.endlessQuery ?? ENDLESS_QUERY, "SELECT count(*) FROM payments"];
    expect(await engine.sources.domain("shop").runOnSource(queries, 5, 500)).toMatchObject([
      { refusal: expect.stringContaining("deadline") },
      { rows: [[4]] },
    ]);
  });
}
