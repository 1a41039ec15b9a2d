import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface, type Interface } from "node:readline";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import type { Card } from "../../src/conversation/platform/card.js";
import type { LinePrompter } from "./form.js";
import { ButtonMenu } from "./menu.js";
import { renderCard, sanitizeAndWrapText } from "./render.js";

const PROMPT = "> ";
const CARD_SEPARATOR = "─".repeat(40);

/** A chat window on standard input and output. The input may be a pipe. */
export class TerminalScreen implements LinePrompter {
  readonly menu = new ButtonMenu();
  /** Resolves on Ctrl-C or a termination signal. */
  readonly interrupted: Promise<undefined>;
  readonly #input: Interface = createInterface({ input: process.stdin, output: process.stdout, prompt: PROMPT });
  readonly #lines = this.#input[Symbol.asyncIterator]();
  readonly #useColor = Boolean(process.stdout.isTTY && process.stdout.hasColors());
  #outputDirectory?: string;
  #closed = false;

  constructor() {
    this.#input.once("close", () => {
      this.#closed = true;
      if (this.#input.terminal) this.writeLine("");
    });
    this.interrupted = new Promise((resolve) => {
      this.#input.once("SIGINT", () => resolve(undefined));
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve(undefined));
    });
  }

  writeLine(line: string): void {
    process.stdout.write(`${sanitizeAndWrapText(line, process.stdout.columns)}\n`);
  }

  showCard(card: Card): void {
    const text = renderCard(card, {
      useColor: this.#useColor,
      columns: process.stdout.columns,
      getButtonKey: (button) => this.menu.add(button),
    });
    process.stdout.write(`${CARD_SEPARATOR}\n${text}`);
    if (!card.file) return;
    this.#outputDirectory ??= mkdtempSync(join(tmpdir(), "apel-files-"));
    const path = join(this.#outputDirectory, basename(card.file.name));
    writeFileSync(path, card.file.bytes);
    this.writeLine(formatPhrase("terminal.saved", { path }));
  }

  async readLine(): Promise<string | undefined> {
    // Prompting after close would resume the input and keep the process alive.
    if (this.#input.terminal && !this.#closed) this.#input.prompt();
    const line: string | undefined = (await Promise.race([this.#lines.next(), this.interrupted]))?.value;
    // A terminal echoes the line itself. Piped input is echoed here, to make the transcript readable.
    if (!this.#input.terminal && line !== undefined) this.writeLine(`${PROMPT}${line}`);
    return line?.trim();
  }

  close(): void {
    this.#input.close();
  }
}
