import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { yieldToEventLoop } from "../../src/event-loop.js";
import { GroupCommitter } from "../../src/store/chat/group-commit.js";
import { Store } from "../../src/store/store.js";

function openStores() {
  const home = mkdtempDisposableSync(join(tmpdir(), "apel-commit-"));
  const [store, reader] = [new Store(home.path), new Store(home.path)];
  onTestFinished(() => {
    for (const opened of [store, reader]) opened.close();
    home.remove();
  });
  store.run("CREATE TABLE numbers (value INTEGER UNIQUE)");
  const committer = new GroupCommitter(store);
  const countCommitted = () => reader.all("SELECT * FROM numbers").length;
  /** Resolves to the number of rows that another connection saw just after the insert. */
  const insertNumber = (value: number) =>
    committer.enqueue(() => {
      store.transaction(() => store.run("INSERT INTO numbers VALUES (?)", value));
      return countCommitted();
    });
  return { store, insertNumber, countCommitted };
}

test("tasks that arrive together share a commit, and resolve only after it", async () => {
  const { insertNumber, countCommitted } = openStores();
  const results = Array.from({ length: 20 }, (_, value) => insertNumber(value));
  expect(await results[0]?.then(countCommitted)).toBe(16);
  expect(await Promise.all(results)).toEqual([...Array(16).fill(0), ...Array(4).fill(16)]);
  expect(countCommitted()).toBe(20);
});

test("a task that fails loses no other task of its batch", async () => {
  const { insertNumber, countCommitted } = openStores();
  const results = await Promise.allSettled([1, 1, 2].map(insertNumber));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(countCommitted()).toBe(2);
});

test("a task resolves only after the fsync, and is rejected if that fails", async () => {
  const { store, insertNumber, countCommitted } = openStores();
  const sync = Promise.withResolvers<void>();
  vi.spyOn(store, "syncToDisk").mockReturnValueOnce(sync.promise);
  const onSettled = vi.fn();
  const result = insertNumber(1).finally(onSettled);
  await vi.waitUntil(countCommitted);
  expect(onSettled).not.toHaveBeenCalled();
  sync.reject(new Error("EIO"));
  await expect(result).rejects.toThrow("EIO");
  await expect(insertNumber(2)).resolves.toBe(1);
});

test("background work waits for the batch in progress, but not for the batches behind it", async () => {
  const { insertNumber } = openStores();
  let resolvedCount = 0;
  const backgroundTurn = yieldToEventLoop().then(() => resolvedCount);
  const results = Array.from({ length: 40 }, (_, value) => insertNumber(value).then(() => resolvedCount++));
  expect(await backgroundTurn).toBe(16);
  await Promise.all(results);
});
