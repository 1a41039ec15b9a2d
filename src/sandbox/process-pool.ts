import { setTimeout as sleep } from "node:timers/promises";
import type { SandboxProcess } from "./sandbox-process.js";

const MAX_PROCESSES = 3;
/** Starting a process takes about this long, so a shorter call is waited for instead. */
const SLOW_CALL_MS = 400;
const IDLE_TIMEOUT_MS = 60_000;

interface PoolMember {
  child: SandboxProcess;
  /** Set while a task runs. `finished` never rejects. */
  task?: { startedAt: number; finished: Promise<unknown> };
  idleTimer?: NodeJS.Timeout;
}

/** Processes for calls that may be slow. One serves all calls until a slow one makes the others wait. */
export class ProcessPool {
  readonly #members: PoolMember[] = [];

  constructor(private readonly createProcess: () => SandboxProcess) {}

  /** Starts the first process now, and has it import `module`. */
  preload(module: string): void {
    this.#members[0] ??= { child: this.createProcess() };
    this.#members[0].child.preload(module);
  }

  /** Runs `task` with a process that it does not share. */
  async run<Result>(task: (child: SandboxProcess) => Promise<Result>): Promise<Result> {
    for (;;) {
      const member = this.#members.find(({ task }) => !task);
      if (member) return this.#runOnMember(member, task);
      const tasks = this.#members.flatMap(({ task }) => task ?? []);
      const canGrow = this.#members.length < MAX_PROCESSES;
      const delayMs = Math.max(0, ...tasks.map(({ startedAt }) => startedAt + SLOW_CALL_MS - performance.now()));
      if (canGrow && delayMs === 0) this.#members.push({ child: this.createProcess() });
      else await Promise.race([...tasks.map(({ finished }) => finished), ...(canGrow ? [sleep(delayMs)] : [])]);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#members.map(({ child }) => child.close()));
  }

  #runOnMember<Result>(member: PoolMember, task: (child: SandboxProcess) => Promise<Result>): Promise<Result> {
    const { child } = member;
    clearTimeout(member.idleTimer);
    const result = child
      .enqueue(() => task(child))
      .finally(() => {
        member.task = undefined;
        // The first process stays, with its caches. The others start again when they are next needed.
        if (member !== this.#members[0])
          member.idleTimer = setTimeout(() => child.enqueue(() => child.close()), IDLE_TIMEOUT_MS).unref();
      });
    member.task = { startedAt: performance.now(), finished: result.catch(() => {}) };
    return result;
  }
}
