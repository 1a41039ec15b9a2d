// A worker thread that enforces the child's limits. The main thread cannot, because it may be blocked inside SQLite,
// which cannot be interrupted.
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { getCpuTimeMs } from "./cpu-time.js";
import { type LimitedResource, type ProgramBan, REPORT_FD, SHARED_SLOT } from "./protocol.js";

const BUSY_POLL_MS = 20;
const IDLE_POLL_MS = 250;

const { sharedState, memoryBytes, parentPid } = workerData as {
  sharedState: Int32Array;
  memoryBytes: number;
  parentPid: number;
};

function reportAndKillProcess(resource: LimitedResource, programId: number): void {
  try {
    writeSync(REPORT_FD, JSON.stringify({ programId, resource } satisfies ProgramBan));
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

let lastRunCount = -1;
let runStartCpuMs = 0;
for (;;) {
  Atomics.wait(sharedState, SHARED_SLOT.busy, 0, IDLE_POLL_MS);
  Atomics.wait(sharedState, SHARED_SLOT.busy, 1, BUSY_POLL_MS);
  if (process.ppid !== parentPid) process.kill(process.pid, "SIGKILL");
  const programId = Atomics.load(sharedState, SHARED_SLOT.programId);
  if (process.memoryUsage.rss() > memoryBytes) reportAndKillProcess("memory", programId);
  if (programId === 0 || lastRunCount !== Atomics.load(sharedState, SHARED_SLOT.runCount)) {
    lastRunCount = Atomics.load(sharedState, SHARED_SLOT.runCount);
    runStartCpuMs = getCpuTimeMs();
  } else if (getCpuTimeMs() - runStartCpuMs > Atomics.load(sharedState, SHARED_SLOT.timeoutMs)) {
    reportAndKillProcess("time", programId);
  }
}
