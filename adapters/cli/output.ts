import { stripVTControlCharacters } from "node:util";

/** Writes `line` to standard output. Await it: it applies backpressure, and rejects once the pipe is closed. */
export function printLine(line: string): Promise<void> {
  return writeStdout(`${line}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return printLine(JSON.stringify(value));
}

/** Like `printLine`, without the trailing newline. */
export function writeStdout(text: string): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())));
}

/** Writes a status or error message to standard error. */
export function printNotice(line: string): void {
  process.stderr.write(`${stripControlCodes(line)}\n`);
}

/** Removes escape sequences and control characters, except newline and tab, from untrusted `text`. */
export function stripControlCodes(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
