import { type ChildProcess, fork } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../errors.js";
import { getPackagePath } from "../package-files.js";
import { type ProgramBan, REPORT_FD, type SandboxCall, type SandboxReply } from "./protocol.js";

/** The child process exited during a call. `ban` is the watchdog's report, if the watchdog killed it. */
export interface ProcessExit {
  exited: true;
  ban?: ProgramBan;
  /** Whether the process had completed earlier calls. */
  hadCompletedCalls: boolean;
}

export const DEFAULT_MEMORY_MB = 300;

/** A search runs much code for a short time. Inlining and parallel garbage collection took a third of all CPU time. */
const V8_FLAGS = ["--no-wasm-inlining", "--single-threaded-gc", "--max-semi-space-size=8"];
const SEARCH_V8_FLAGS = [...V8_FLAGS, "--no-turbo-inlining"];
const NICE_INCREMENT = 10;
const LOWEST_PRIORITY = constants.priority.PRIORITY_LOW;
/** A job makes its calls one after another, with less than this between them. */
const MAX_CALL_GAP_MS = 50;

interface RunningProcess {
  child: ChildProcess;
  exitPromise: Promise<ProcessExit>;
}

/**
 * One child process that handles one call at a time. It starts on first use, and again on the first use after an exit.
 */
export class SandboxProcess {
  /** The number of calls that are queued or running. */
  pendingCallCount = 0;
  /** Whether processes started from now on get a lower scheduling priority than the parent. */
  isLowPriority = false;
  #running?: RunningProcess;
  #queue: Promise<unknown> = Promise.resolve();
  /** The time before which no bulk task starts. */
  #reservedUntil = 0;
  #onExit?: (exit: ProcessExit) => void;

  /**
   * `inheritedEnvPattern` matches the names of the environment variables that are passed to the child. With
   * `readsRealData`, V8 is tuned for long loops instead of searches, which reads a large file a third faster.
   */
  constructor(
    private readonly memoryMb: number,
    private readonly inheritedEnvPattern?: RegExp,
    private readonly readsRealData = false,
  ) {}

  /** Runs `task` after all previously enqueued tasks have finished. */
  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#append(() =>
      task().finally(() => {
        this.#reservedUntil = performance.now() + MAX_CALL_GAP_MS;
      }),
    );
  }

  /** Runs `task` once the process is idle, and the job that last called `enqueue` has had time to call it again. */
  async enqueueBulk<Result>(task: () => Promise<Result>): Promise<Result> {
    for (;;) {
      const reservedMs = this.#reservedUntil - performance.now();
      if (this.pendingCallCount > 0) await this.#queue;
      else if (reservedMs > 0) await sleep(reservedMs);
      else return this.#append(task);
    }
  }

  /** Starts the process ahead of its first call, and has it import `module`, a path under src/. */
  preload(module: string): void {
    this.#running ??= this.#start(module);
  }

  send(call: SandboxCall, timeoutMs: number): Promise<SandboxReply | ProcessExit> {
    this.#running ??= this.#start();
    const { child, exitPromise } = this.#running;
    return new Promise((resolve, reject) => {
      const completeCall = (outcome: SandboxReply | ProcessExit): void => {
        clearTimeout(timer);
        child.off("message", completeCall);
        this.#onExit = undefined;
        resolve(outcome);
      };
      const timer = setTimeout(() => {
        this.#onExit = undefined;
        child.kill("SIGKILL");
        exitPromise.then(() => reject(new UserError(`The work took more than ${timeoutMs / 1000} s and was stopped.`)));
      }, timeoutMs);
      this.#onExit = completeCall;
      child.on("message", completeCall);
      // A failed send means that the child is exiting, which `exitPromise` reports.
      child.send(call, () => {});
    });
  }

  async close(): Promise<void> {
    this.#running?.child.kill("SIGKILL");
    await this.#running?.exitPromise;
  }

  #append<Result>(task: () => Promise<Result>): Promise<Result> {
    this.pendingCallCount++;
    const result = this.#queue.then(task).finally(() => this.pendingCallCount--);
    this.#queue = result.catch(() => {});
    return result;
  }

  #start(...preloadedModules: string[]): RunningProcess {
    const inheritedEnv = Object.entries(process.env).filter(([name]) => this.inheritedEnvPattern?.test(name));
    const args = [`${this.memoryMb * 2 ** 20}`, `${process.pid}`, ...preloadedModules];
    const child = fork(getPackagePath("dist/src/sandbox/child.js"), args, {
      stdio: ["ignore", "ignore", "ignore", "ipc", "pipe"],
      // Tokens and keys are not passed on. MALLOC_ARENA_MAX stops glibc from keeping an arena for each V8 thread.
      env: { ...Object.fromEntries(inheritedEnv), TZ: "UTC", MALLOC_ARENA_MAX: "1" },
      execArgv: [...(this.readsRealData ? V8_FLAGS : SEARCH_V8_FLAGS), `--max-old-space-size=${this.memoryMb}`],
    });
    // After a large message Node unrefs the channel, and the parent could then exit before the "close" event.
    child.channel?.ref();
    if (this.isLowPriority && child.pid)
      setPriority(child.pid, Math.min(LOWEST_PRIORITY, getPriority() + NICE_INCREMENT));
    let hadCompletedCalls = false;
    child.on("message", (reply: SandboxReply) => {
      hadCompletedCalls ||= !("needsSetup" in reply);
    });
    let report = "";
    child.stdio[REPORT_FD]?.on("data", (chunk) => {
      report += chunk;
    });
    const exitPromise = new Promise<ProcessExit>((resolve) => {
      const handleExit = (): void => {
        if (this.#running?.child !== child) return;
        const exit: ProcessExit = { exited: true, hadCompletedCalls, ban: report ? JSON.parse(report) : undefined };
        this.#running = undefined;
        this.#onExit?.(exit);
        resolve(exit);
      };
      child.on("close", handleExit).on("error", handleExit);
    });
    return { child, exitPromise };
  }
}
