import { expect } from "vitest";
import type { Engine } from "../../../src/index.js";

/** Answers as a person who counts the orders of 100 or more, in the source "shop". Two real orders are that large. */
export async function verifyLargeOrderCount(engine: Engine, wrong: string, correct: string) {
  const candidates = [
    { program: wrong, weight: 2 },
    { program: correct, weight: 1 },
  ];
  engine.submit([{ id: "large", source: "shop", text: "How many orders of 100 or more?", candidates }]);
  const getOffer = () => engine.next("ann", { expert: true });
  for (let offer = await getOffer(); offer; offer = await getOffer()) {
    const { id, example, options } = offer.question;
    const orders = Object.entries(example.database).find(([name]) => /orders$/i.test(name))?.[1].rows ?? [];
    const count = orders.filter(([, , total]) => total >= 100).length;
    const choice = options.find(({ output }) => `${output.rows}` === `${count}`)?.key ?? "none";
    engine.answer({ person: "ann", question: id, choice, expert: true });
  }
  expect(engine.utterance("large")?.status).toBe("verified");
  expect(await engine.consensus("large")).toMatchObject({ program: correct, output: { rows: [[2]] } });
}
