import { availableParallelism } from "node:os";
import { UserError } from "../errors.js";
import { getToday } from "../today.js";
import { ProcessPool } from "./process-pool.js";
import { ERROR_CLASSES, type ProgramBan, type SandboxCall } from "./protocol.js";
import { DEFAULT_MEMORY_MB, SandboxProcess } from "./sandbox-process.js";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_BANS_PER_CALL = 40;
const MAX_BANS_PER_OBJECT = 200;

/** A process for objects that need more memory or some environment variables. Equal names share one process. */
export interface DedicatedProcess {
  name: string;
  memoryMb: number;
  /** Matches the names of the environment variables that the process inherits. */
  inheritedEnvPattern?: RegExp;
}

/** Describes an object in a child process. `module` (a path under src/) exports `open(setup)`, which creates it. */
export interface HostedObjectOptions {
  module: string;
  /** The object's cache key. A child receives `setup` only once per key, so a new `setup` needs a new key. */
  key: string;
  setup?: unknown;
  dedicatedProcess?: DedicatedProcess;
  affinity?: number;
  /** Nobody is waiting for its calls. See `lowerChildPriority`. */
  isBulk?: boolean;
  /** Its calls can take as long as a database does, so they run in processes that no other object shares. */
  readsRealData?: boolean;
  /** The timeout for one whole call. */
  timeoutMs?: number;
}

/** The child processes in which all candidate programs run, each with a timeout and a memory limit. */
export class Sandbox {
  readonly concurrency: number = Math.min(2, availableParallelism());
  readonly #processes = Array.from({ length: this.concurrency }, () => new SandboxProcess(DEFAULT_MEMORY_MB));
  readonly #dedicatedProcesses = new Map<string, SandboxProcess>();
  /** Keyed like `#dedicatedProcesses`, or by undefined. */
  readonly #realDataPools = new Map<string | undefined, ProcessPool>();
  readonly #bansByKey = new Map<string, ProgramBan[]>();
  #isLowPriority = false;
  #isClosed = false;

  /** Returns a proxy whose methods run in a child process. They must be asynchronous, and take and return JSON data. */
  createProxy<Hosted extends object>(options: HostedObjectOptions): Hosted {
    return new Proxy({} as Hosted, {
      get: (_, method) =>
        typeof method === "string" && method !== "then"
          ? (...args: unknown[]) => this.#callMethod(options, method, args)
          : undefined,
    });
  }

  /** Starts an ordinary process for real data now, and has it import `module`, a path under src/. */
  preloadRealDataProcess(module: string): void {
    this.#getRealDataPool().preload(module);
  }

  /**
   * Lowers the priority of children started from now on, and makes bulk calls wait for all others. Use it when the
   * parent serves interactive requests.
   */
  lowerChildPriority(): void {
    this.#isLowPriority = true;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const children = [...this.#processes, ...this.#dedicatedProcesses.values(), ...this.#realDataPools.values()];
    await Promise.all(children.map((child) => child.close()));
  }

  #getRealDataPool(dedicatedProcess?: DedicatedProcess): ProcessPool {
    const { name, memoryMb = DEFAULT_MEMORY_MB, inheritedEnvPattern } = dedicatedProcess ?? {};
    const createProcess = (): SandboxProcess => new SandboxProcess(memoryMb, inheritedEnvPattern, true);
    return this.#realDataPools.getOrInsertComputed(name, () => new ProcessPool(createProcess));
  }

  #selectProcess({ dedicatedProcess, affinity }: HostedObjectOptions): SandboxProcess {
    if (dedicatedProcess) {
      const { name, memoryMb, inheritedEnvPattern } = dedicatedProcess;
      return this.#dedicatedProcesses.getOrInsertComputed(
        name,
        () => new SandboxProcess(memoryMb, inheritedEnvPattern),
      );
    }
    const preferred = affinity === undefined ? undefined : this.#processes[affinity % this.concurrency];
    return (
      preferred ??
      this.#processes.reduce((best, child) => (child.pendingCallCount < best.pendingCallCount ? child : best))
    );
  }

  #callMethod(options: HostedObjectOptions, method: string, args: unknown[]): Promise<unknown> {
    const { module, key, timeoutMs = DEFAULT_TIMEOUT_MS, dedicatedProcess, readsRealData } = options;
    // The real data changes, so a query that exceeded a limit on it may be tried again.
    const bansByKey = readsRealData ? new Map<string, ProgramBan[]>() : this.#bansByKey;
    const runCall = async (child: SandboxProcess): Promise<unknown> => {
      child.isLowPriority = this.#isLowPriority;
      const call: SandboxCall = { module, key, method, args, bans: bansByKey.get(key) ?? [], today: getToday() };
      let banCount = 0;
      let unattributedExitCount = 0;
      for (;;) {
        if (this.#isClosed) throw new Error("The sandbox is closed.");
        const outcome = await child.send(call, timeoutMs);
        if ("done" in outcome) return outcome.result;
        if ("error" in outcome) throw new (ERROR_CLASSES[outcome.errorClassIndex] ?? Error)(outcome.error);
        if ("needsSetup" in outcome) {
          call.setup = { value: options.setup };
        } else if (outcome.ban?.resource === "memory" && outcome.hadCompletedCalls) {
          // Earlier calls may have allocated that memory, so retry: a program is banned for memory only in a new
          // process.
        } else if (outcome.ban?.programId) {
          if (++banCount > MAX_BANS_PER_CALL) throw new UserError("Too many of the programs ran away.");
          call.bans = [...call.bans, outcome.ban].slice(-MAX_BANS_PER_OBJECT);
          bansByKey.set(key, call.bans);
        } else if (++unattributedExitCount > 2) {
          throw outcome.ban
            ? new UserError("The work needs more memory than the sandbox allows.")
            : new Error("The sandbox process keeps dying.");
        }
      }
    };
    if (readsRealData) return this.#getRealDataPool(dedicatedProcess).run(runCall);
    const child = this.#selectProcess(options);
    const task = (): Promise<unknown> => runCall(child);
    return options.isBulk && this.#isLowPriority ? child.enqueueBulk(task) : child.enqueue(task);
  }
}
