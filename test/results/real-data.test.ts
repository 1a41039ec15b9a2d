import { appendFileSync, globSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { removeSource } from "../../src/application/sources/replacement.js";
import { addSource, refreshSource, setResultLevel } from "../../src/application/sources/updates.js";
import { openEngine } from "../../src/engine/engine.js";
import { backUpHome } from "../../src/exchange/backup.js";
import { ProcessPool } from "../../src/sandbox/process-pool.js";
import { SandboxProcess } from "../../src/sandbox/sandbox-process.js";

async function addCsvSource(rowCount: number) {
  const directory = mkdtempSync(join(tmpdir(), "apel-real-data-"));
  const [home, path] = [join(directory, "home"), join(directory, "sales.csv")];
  const rows = Array.from({ length: rowCount }, (_, row) => `${row + 1},${"note ".repeat(200)}\n`);
  writeFileSync(path, `id,note\n${rows.join("")}`);
  const engine = openEngine({ home });
  onTestFinished(async () => {
    await engine.close();
    rmSync(directory, { recursive: true });
  });
  const session = new Session(engine, { role: "operator", person: "olga" });
  await addSource(session, "sales", path, {});
  return { directory, home, path, engine, session };
}

test("a large CSV file is loaded once for each version, into a copy that no backup holds", async () => {
  const { directory, home, path, engine, session } = await addCsvSource(1_100);
  const listCopies = (root = home) => globSync(join(root, "cache/*/*"));
  const countRows = async () => {
    const limits = { maxRows: 1, timeoutMs: 10_000 };
    return (await engine.sources.domain("sales").runPrograms(["SELECT count(*) FROM sales"], limits))[0];
  };
  expect(await countRows()).toMatchObject({ rows: [[1_100]] });
  const [copy] = listCopies();
  const { ino, mode } = statSync(copy);
  expect(mode & 0o077).toBe(0);
  expect(await countRows()).toMatchObject({ rows: [[1_100]] });
  expect(statSync(copy).ino).toBe(ino);

  appendFileSync(path, "1101,new\n");
  expect(await countRows()).toMatchObject({ rows: [[1_101]] });
  expect(listCopies()).toEqual([expect.not.stringContaining(copy)]);

  await backUpHome(home, join(directory, "backup"));
  expect(listCopies(join(directory, "backup"))).toEqual([]);
  await removeSource(session, "sales");
  expect(listCopies()).toEqual([]);
});

test("a CSV column of amounts with a currency is money", async () => {
  const { path, engine, session } = await addCsvSource(3);
  writeFileSync(path, "id,total\n1,€5.50\n2,€7\n3,€9\n");
  await refreshSource(session, "sales");
  const limits = { maxRows: 1, timeoutMs: 10_000 };
  expect(await engine.sources.domain("sales").queryResults(["SELECT sum(total) FROM sales"], limits)).toMatchObject([
    { columns: [{ format: { kind: "money", currency: "€" } }], rows: [[21.5]] },
  ]);
});

test("a level is kept in the settings file, which also takes the levels' names", async () => {
  const { home, engine, session } = await addCsvSource(3);
  const settingsPath = join(home, "sources/sales.yaml");
  const refreshLevel = async (text?: string) => {
    if (text) writeFileSync(settingsPath, readFileSync(settingsPath, "utf8").replace(/(?<=^answersInChat: ).*/m, text));
    await refreshSource(session, "sales");
    return engine.sources.get("sales").answersInChat;
  };
  await setResultLevel(session, "sales", "shared");
  expect(await refreshLevel()).toBe("shared");
  expect(await refreshLevel("all")).toBe(true);
  expect(await refreshLevel("off")).toBe(false);
  await expect(refreshLevel("some")).rejects.toThrow("answersInChat: Write off, shared or all");
});

test("a pool reuses one process for quick calls, and adds one when a slow call is in the way", async () => {
  const pool = new ProcessPool(() => new SandboxProcess(100));
  const getProcess = () => pool.run(async (child) => child);
  const [first, second] = await Promise.all([getProcess(), getProcess()]);
  expect(second).toBe(first);
  const slowCall = Promise.withResolvers<void>();
  const slowResult = pool.run(() => slowCall.promise);
  expect(await getProcess()).not.toBe(first);
  slowCall.resolve();
  await slowResult;
});
