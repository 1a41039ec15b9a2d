import { expect, test } from "vitest";
import { QueryTextCache } from "../../src/domains/sql/query-text-cache.js";

test("partitions keep equal texts apart and share one limit", () => {
  const cache = new QueryTextCache({ maxEntries: 2, maxCharacters: 1_000 });
  const evicted = [];
  const [first, second] = [cache.createPartition((value) => evicted.push(value)), cache.createPartition()];
  first.set("SELECT 1", "first");
  second.set("SELECT 1", "second");
  expect([first.get("SELECT 1"), second.get("SELECT 1")]).toEqual(["first", "second"]);

  second.set("SELECT 2", "third");
  expect(first.get("SELECT 1")).toBeUndefined();
  expect(evicted).toEqual(["first"]);
});
