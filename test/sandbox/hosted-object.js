// Runs inside a sandbox process as a fake domain whose programs exceed resource limits.
import { spawn } from "node:child_process";
import { UserError } from "../../dist/src/errors.js";
import { beginWatchedRun, computeProgramId, endWatchedRun } from "../../dist/src/sandbox/resource-limits.js";

const retainedBuffers = [];
const PROGRAMS = {
  noop: () => {},
  infiniteLoop: () => {
    for (;;);
  },
  allocate40Mb: () => {
    retainedBuffers.push(Buffer.alloc(40 * 2 ** 20, 1));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1_000);
  },
  allocateForever: () => {
    for (;;) retainedBuffers.push(Buffer.alloc(2 ** 22, 1));
  },
};

export const open = (setup) => ({
  getProcessInfo: () => ({ setup, pid: process.pid, variables: Object.keys(process.env) }),
  runPrograms: (programs) =>
    programs.map((program) => {
      try {
        beginWatchedRun(computeProgramId(program), program === "allocateForever" ? 60_000 : 200);
        PROGRAMS[program]();
        return "ran";
      } catch (error) {
        return error.message;
      } finally {
        endWatchedRun();
      }
    }),
  /** Allocates until the process uses `megabytes`, as the caches of many sources might. */
  fillMemory: (megabytes) => {
    while (process.memoryUsage.rss() < megabytes * 2 ** 20) retainedBuffers.push(Buffer.alloc(2 ** 20, 1));
  },
  /** Keeps the IPC channel open briefly after this process exits, as the kernel sometimes does. */
  holdChannelOpen: () => {
    spawn(process.execPath, ["-e", "setTimeout(() => {}, 500)"], { stdio: ["ignore", "ignore", "ignore", 3] });
  },
  loopUnwatched: PROGRAMS.infiniteLoop,
  throwUserError: () => {
    throw new UserError("Fix this.");
  },
});
