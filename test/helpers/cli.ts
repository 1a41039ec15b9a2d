import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { getPackagePath } from "../../src/package-files.js";

/** Runs the built `apel` command in its own temporary directory, isolated from any real .env, token or home. */
export class CliRunner {
  readonly home: string;

  constructor(
    readonly env: Record<string, string> = {},
    readonly directory = mkdtempSync(join(tmpdir(), "apel-test-")),
  ) {
    this.home = join(directory, ".apel");
  }

  /** Writes a file in the temporary directory and returns its path. */
  writeFile(name: string, content: string | Uint8Array) {
    const path = join(this.directory, name);
    writeFileSync(path, content);
    return path;
  }

  getEnvironment(overrides: Record<string, string> = {}) {
    const { PATH, APEL_TODAY } = process.env;
    // Simulated users click at once.
    return { PATH, APEL_TODAY, APEL_READING_TIME_FACTOR: "0", ...this.env, ...overrides };
  }

  spawn(args: string[], env: Record<string, string> = {}) {
    return spawn(process.execPath, [getPackagePath("dist/adapters/cli/main.js"), ...args], {
      cwd: this.directory,
      env: this.getEnvironment(env),
    });
  }

  async run(args: string[], options: { input?: string; env?: Record<string, string> } = {}) {
    const child = this.spawn(args, options.env);
    child.stdin.on("error", () => {}).end(options.input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { stdout, stderr, code: code as number | null };
  }

  /** Returns the command's standard output. Throws if its exit code is not 0. */
  async runOrThrow(...args: string[]) {
    const { stdout, stderr, code } = await this.run(args);
    if (code !== 0) throw new Error(`apel ${args.join(" ")} exited with ${code}: ${stderr}`);
    return stdout;
  }

  /** Runs the command and parses each line of its standard output as JSON. */
  async runJsonLines(...args: string[]) {
    const lines = (await this.runOrThrow(...args)).split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  /** Starts `label --json` and returns a client for it. */
  startLabelSession(flags: string[] = [], env: Record<string, string> = {}) {
    const child = this.spawn(["label", "--json", ...flags], env);
    child.stdin.on("error", () => {});
    const closed = once(child, "close");
    const stderr = text(child.stderr);
    const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return {
      async send(request: unknown) {
        child.stdin.write(`${typeof request === "string" ? request : JSON.stringify(request)}\n`);
        const reply = await replies.next();
        if (reply.done) throw new Error(`label ended early: ${await stderr}`);
        return JSON.parse(reply.value);
      },
      async end() {
        child.stdin.end();
        return (await closed)[0] as number | null;
      },
    };
  }

  removeDirectory() {
    rmSync(this.directory, { recursive: true, force: true });
  }
}
