import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { sumBy } from "../../src/collections.js";
import { getPackagePath } from "../../src/package-files.js";

/** Returns the resident memory of `pid` and its descendants. It reads /proc, so it returns zero except on Linux. */
function readProcessTreeMemoryMb(pid: number): number {
  try {
    const processMb = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
    return processMb + sumBy(children, (child) => readProcessTreeMemoryMb(Number(child)));
  } catch {
    return 0;
  }
}

/** Returns the CPU time of all descendants that have exited. It reads /proc, so it returns zero except on Linux. */
export function readDescendantCpuMs(): number {
  if (process.platform !== "linux") return 0;
  return 10 * sumBy(readFileSync("/proc/self/stat", "utf8").split(" ").slice(15, 17), Number);
}

/** Runs `apel`, and returns its wall-clock time, and the CPU time and peak memory of its process tree. */
export async function measureApelCommand(
  home: string,
  ...args: string[]
): Promise<{ seconds: number; cpuSeconds: number; megabytes: number }> {
  const [start, startCpuMs] = [performance.now(), readDescendantCpuMs()];
  const command = [getPackagePath("dist/adapters/cli/main.js"), "--home", home, ...args];
  const child = spawn(process.execPath, command, { cwd: home, env: {}, stdio: ["ignore", "ignore", "inherit"] });
  let peakMb = 0;
  const samplingTimer = setInterval(() => {
    peakMb = Math.max(peakMb, readProcessTreeMemoryMb(child.pid ?? 0));
  }, 20);
  const [code] = await once(child, "close");
  clearInterval(samplingTimer);
  if (code !== 0) throw new Error(`apel ${args.join(" ")} failed`);
  return {
    seconds: Number(((performance.now() - start) / 1000).toFixed(2)),
    cpuSeconds: (readDescendantCpuMs() - startCpuMs) / 1000,
    megabytes: Math.round(peakMb),
  };
}
