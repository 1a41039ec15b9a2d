import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { UserError } from "../../src/errors.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";

interface TestHostedObject {
  getProcessInfo(): Promise<{ setup: unknown; pid: number; variables: string[] }>;
  runPrograms(programs: string[]): Promise<string[]>;
  fillMemory(megabytes: number): Promise<void>;
  loopUnwatched(): Promise<void>;
  throwUserError(): Promise<void>;
}

const hostedOptions = { module: "../../test/sandbox/hosted-object.js", key: "test", setup: { a: 1 }, affinity: 0 };
let sandbox = new Sandbox();
afterEach(async () => {
  await sandbox.close();
  sandbox = new Sandbox();
});

function isProcessRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // An orphan that is not reaped stays in the process table as a zombie.
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

test("programs that exceed a resource limit are reported, and the others still run", async () => {
  expect(
    await sandbox
      .createProxy<TestHostedObject>(hostedOptions)
      .runPrograms(["noop", "infiniteLoop", "allocateForever", "noop"]),
  ).toEqual(["ran", "it ran past the deadline", "it used too much memory", "ran"]);
});

test("a program is not banned for memory that earlier calls allocated", async () => {
  const hosted = sandbox.createProxy<TestHostedObject>(hostedOptions);
  await hosted.fillMemory(280);
  expect(await hosted.runPrograms(["allocate40Mb"])).toEqual(["ran"]);
});

test("a call that hangs outside any program is stopped, and the next one works", async () => {
  await expect(
    sandbox.createProxy<TestHostedObject>({ ...hostedOptions, timeoutMs: 500 }).loopUnwatched(),
  ).rejects.toThrow("more than 0.5 s");
  expect(await sandbox.createProxy<TestHostedObject>(hostedOptions).runPrograms(["noop"])).toEqual(["ran"]);
});

test("a child that exits is replaced, and receives its setup again", async () => {
  const hosted = sandbox.createProxy<TestHostedObject>(hostedOptions);
  const first = await hosted.getProcessInfo();
  process.kill(first.pid, "SIGKILL");
  const second = await hosted.getProcessInfo();
  expect(second.pid).not.toBe(first.pid);
  expect(second.setup).toEqual({ a: 1 });
});

test("a UserError keeps its class across processes, and the child inherits no secrets", async () => {
  vi.stubEnv("APEL_MODEL_KEY", "secret");
  const hosted = sandbox.createProxy<TestHostedObject>(hostedOptions);
  await expect(hosted.throwUserError()).rejects.toThrow(new UserError("Fix this."));
  expect((await hosted.getProcessInfo()).variables).not.toContain("APEL_MODEL_KEY");
});

test("closing waits for the children", async () => {
  const { pid } = await sandbox.createProxy<TestHostedObject>(hostedOptions).getProcessInfo();
  await sandbox.close();
  expect(isProcessRunning(pid)).toBe(false);
});

test("closing resolves after a large message, even if the channel closes after the child exits", async () => {
  const script = `
    const { Sandbox } = await import("./dist/src/sandbox/sandbox.js");
    const sandbox = new Sandbox();
    await sandbox.createProxy({ ...${JSON.stringify(hostedOptions)}, setup: "x".repeat(2 ** 22) }).holdChannelOpen();
    await sandbox.close();`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
  expect(await once(parent, "exit")).toEqual([0, null]);
});

test("a busy child does not outlive a killed parent", async () => {
  const script = `
    const { Sandbox } = await import("./dist/src/sandbox/sandbox.js");
    const hosted = new Sandbox().createProxy(${JSON.stringify(hostedOptions)});
    const { pid } = await hosted.getProcessInfo();
    hosted.loopUnwatched();
    setTimeout(() => console.log(String(pid)), 100);`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const childPid = Number(await once(parent.stdout, "data"));
  expect(isProcessRunning(childPid)).toBe(true);
  parent.kill("SIGKILL");
  await vi.waitFor(() => expect(isProcessRunning(childPid)).toBe(false), { timeout: 30_000 });
});

test("in an interactive parent, a bulk call does not run between another job's calls", async () => {
  sandbox.lowerChildPriority();
  const completed: string[] = [];
  const runJob = async (name: string, isBulk: boolean) => {
    const hosted = sandbox.createProxy<TestHostedObject>({ ...hostedOptions, isBulk });
    for (let call = 0; call < 3; call++) completed.push(await hosted.getProcessInfo().then(() => name));
  };
  await Promise.all([runJob("bulk", true), runJob("interactive", false)]);
  expect(completed).toEqual(["bulk", "interactive", "interactive", "interactive", "bulk", "bulk"]);
});
