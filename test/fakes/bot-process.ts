import { type ChildProcessWithoutNullStreams, execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import type { CliRunner } from "../helpers/cli.js";

export interface LogEntry {
  level: string;
  msg: string;
  health?: { port: number };
  invite?: string;
  err?: { message: string };
}

/** A running `apel serve` process. */
export class BotProcess {
  readonly process: ChildProcessWithoutNullStreams;
  readonly stderrLines: string[] = [];
  /** Resolves to the exit code, or to null if a signal terminated the process. */
  readonly exited: Promise<number | null>;
  readonly #events = new EventEmitter();

  constructor(cli: CliRunner, env: Record<string, string> = {}) {
    this.process = cli.spawn(["serve"], env);
    this.exited = once(this.process, "close").then(([code]) => code);
    createInterface({ input: this.process.stderr }).on("line", (line) => {
      this.stderrLines.push(line);
      this.#events.emit("line");
    });
  }

  get logEntries(): LogEntry[] {
    return this.stderrLines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  }

  /** Waits for a log entry that satisfies `predicate`. Throws if the process exits first. */
  async waitForLogEntry(predicate: (line: LogEntry) => unknown): Promise<LogEntry> {
    for (;;) {
      const entry = this.logEntries.find(predicate);
      if (entry) return entry;
      const hasExited = await Promise.race([
        once(this.#events, "line").then(() => false),
        this.exited.then(() => true),
      ]);
      if (hasExited && !this.logEntries.some(predicate))
        throw new Error(`The bot exited:\n${this.stderrLines.join("\n")}`);
    }
  }

  waitUntilServing(): Promise<LogEntry> {
    return this.waitForLogEntry(({ msg }) => msg === "Serving");
  }

  /** Returns the IDs of the sandbox processes. */
  getChildPids(): number[] {
    const processTable = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" });
    const rows = processTable.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
    return rows.flatMap(([pid = 0, parentPid]) => (parentPid === this.process.pid ? pid : []));
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.process.kill(signal);
    return this.exited;
  }
}
