// Starting and warming up a child costs more than most tests do, so a worker's tests reuse the children of closed
// sandboxes. Hosted objects have unique keys, so no test sees another's. An idle child exits with its worker.
import { SandboxProcess } from "../../src/sandbox/sandbox-process.js";

const MAX_IDLE_PROCESSES = 7;

interface ReusableProcess {
  child: SandboxProcess;
  /** The memory limit, and the environment variables that the child inherits. */
  key: string;
}

const { send, close } = SandboxProcess.prototype;
const idleProcesses: ReusableProcess[] = [];
const borrowedProcesses = new WeakMap<SandboxProcess, ReusableProcess>();

function borrowProcess({ memoryMb, inheritedEnvPattern }): ReusableProcess {
  const inheritedEnv = Object.entries(process.env).filter(([name]) => inheritedEnvPattern?.test(name));
  const key = JSON.stringify([memoryMb, `${inheritedEnvPattern}`, inheritedEnv]);
  const index = idleProcesses.findLastIndex((idle) => idle.key === key);
  return index >= 0
    ? idleProcesses.splice(index, 1)[0]
    : { child: new SandboxProcess(memoryMb, inheritedEnvPattern), key };
}

SandboxProcess.prototype.send = function (...args) {
  return send.apply(borrowedProcesses.getOrInsertComputed(this, borrowProcess).child, args);
};

SandboxProcess.prototype.close = async function () {
  const borrowed = borrowedProcesses.get(this);
  borrowedProcesses.delete(this);
  if (!borrowed) return;
  if (this.pendingCallCount > 0) return close.call(borrowed.child);
  if (idleProcesses.push(borrowed) > MAX_IDLE_PROCESSES) await close.call(idleProcesses.shift().child);
};
