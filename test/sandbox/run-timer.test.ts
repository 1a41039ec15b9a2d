import { afterEach, expect, test, vi } from "vitest";
import { RunTimer } from "../../src/domains/sql/execution/run-timer.js";

afterEach(() => vi.restoreAllMocks());

/** Simulates ten runs that each take one second of wall time and `cpuMsPerRun` of CPU time. */
function runTenTimes(cpuMsPerRun: number) {
  const elapsed = { wallMs: 0, cpuMs: 0 };
  vi.spyOn(performance, "now").mockImplementation(() => elapsed.wallMs);
  vi.spyOn(process, "cpuUsage").mockImplementation(() => ({ user: elapsed.cpuMs * 1000, system: 0 }));
  const timer = new RunTimer("SELECT 1", { timeoutMs: 2_000, slowThresholdMs: 20, slowTotalMs: 3_000 });
  for (let runIndex = 0; runIndex < 10; runIndex++) {
    timer.run(() => {
      elapsed.wallMs += 1_000;
      elapsed.cpuMs += cpuMsPerRun;
    });
  }
}

test("a query that is slow every time is stopped", () => {
  expect(() => runTenTimes(1_000)).toThrow("it ran past the deadline");
});

test("a query that is slow only in wall time is not stopped", () => {
  expect(() => runTenTimes(1)).not.toThrow();
});
