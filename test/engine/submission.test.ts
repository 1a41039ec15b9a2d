import { expect, onTestFinished, test, vi } from "vitest";
import { createTestEngine, OLDEST } from "./test-engine.js";

const createSubmissions = (length: number) =>
  Array.from({ length }, (_, index) => ({ id: `u${index}`, source: "office", text: `Request ${index}` }));

test("a slow import yields the write lock, and an invalid last request still rejects all of it", async () => {
  const { engine, openAnotherEngine } = await createTestEngine();
  const otherEngine = openAnotherEngine();
  engine.submit([OLDEST]);
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 100));
  onTestFinished(() => void vi.restoreAllMocks());
  const yieldSpy = vi.spyOn(engine.store, "yieldWriteLock").mockImplementation(() => otherEngine.release("ann"));

  for (const invalidFields of [{ id: "oldest" }, { id: "u0" }, { source: "nowhere" }])
    expect(() =>
      engine.submit([...createSubmissions(10), { source: "office", text: "Other words", ...invalidFields }]),
    ).toThrow();
  expect(otherEngine.list()).toHaveLength(1);

  expect(engine.submit(createSubmissions(10)).map(({ id }) => id)).toEqual(createSubmissions(10).map(({ id }) => id));
  expect(yieldSpy).toHaveBeenCalled();
  expect(otherEngine.list()).toHaveLength(11);
});

test("whitespace makes another request only inside quotes", async () => {
  const { engine } = await createTestEngine();
  const texts = ['Who is "Al  B"?', 'Who  is\n"Al  B"?', 'Who is "Al B"?', 'Who is "Al B"?'];
  const results = engine.submit(texts.map((text) => ({ source: "regex", text, candidates: [{ program: "a" }] })));
  expect(results.map(({ added }) => added)).toEqual([true, false, true, false]);
});
