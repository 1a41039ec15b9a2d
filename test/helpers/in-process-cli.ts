import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import PQueue from "p-queue";
import { vi } from "vitest";
import { CliRunner } from "./cli.js";

/** These install signal handlers, set V8 flags or report on their process. */
const SPAWNED_COMMANDS = ["backup", "doctor", "label", "serve", "simulate"];

const queue = new PQueue({ concurrency: 1 });
let runCount = 0;

/**
 * Runs commands in the test's own process, whose modules are loaded and whose sandbox is warm. A command replaces the
 * environment, the working directory and the standard streams while it runs, so no concurrent test may use this.
 */
export class InProcessCliRunner extends CliRunner {
  override run(args: string[], options: { input?: string; env?: Record<string, string> } = {}) {
    if (args.some((argument) => SPAWNED_COMMANDS.includes(argument))) return super.run(args, options);
    return queue.add(async () => {
      const [stdout, stderr] = [new PassThrough(), new PassThrough()];
      const outputs = Promise.all([text(stdout), text(stderr)]);
      const code = await this.#runProgram(args, options, {
        stdin: Readable.from([Buffer.from(options.input ?? "")]),
        stdout,
        stderr,
      });
      for (const stream of [stdout, stderr]) stream.end();
      return outputs.then(([stdout, stderr]) => ({ stdout, stderr, code }));
    });
  }

  async #runProgram(args: string[], options: { env?: Record<string, string> }, streams: object) {
    const { argv, env } = process;
    const directory = process.cwd();
    using cleanup = new DisposableStack();
    cleanup.defer(() => {
      Object.assign(process, { argv, env, exitCode: undefined }).chdir(directory);
    });
    for (const [name, stream] of Object.entries(streams))
      cleanup.use(vi.spyOn(process, name, "get").mockReturnValue(stream));
    // Commander exits after a usage error. The program ends silently on EPIPE.
    cleanup.use(
      vi.spyOn(process, "exit").mockImplementation((exitCode) => {
        process.exitCode = exitCode;
        throw Object.assign(new Error("exit"), { code: "EPIPE" });
      }),
    );
    Object.assign(process, { argv: ["node", "apel", ...args], env: this.getEnvironment(options.env) }).chdir(
      this.directory,
    );
    // The module runs the command when it is evaluated, which a new query causes again.
    await import(
      /* @vite-ignore */ `${new URL("../../adapters/cli/program.ts", import.meta.url).pathname}?run=${runCount++}`
    );
    return Number(process.exitCode ?? 0);
  }
}
