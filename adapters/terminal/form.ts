import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import type { FormField, ModalForm } from "../../src/conversation/platform/card.js";
import type { FormSubmission, UploadedFile } from "../../src/conversation/platform/events.js";

export type FormValues = Pick<FormSubmission, "texts" | "choices" | "upload">;

export interface LinePrompter {
  writeLine(line: string): void;
  /** Resolves to undefined at the end of input. */
  readLine(): Promise<string | undefined>;
}

/** Prompts for each field in order, repeating after invalid input. Returns undefined if the user cancels. */
export async function promptForForm(form: ModalForm, prompter: LinePrompter): Promise<FormValues | undefined> {
  const values: FormValues = { texts: {}, choices: {} };
  for (const field of form.fields) {
    for (let prompt: string | undefined = formatFieldPrompt(field); prompt !== undefined;) {
      prompter.writeLine(prompt);
      const input = await prompter.readLine();
      if (input === undefined || (input === "" && !field.optional)) return undefined;
      prompt = input === "" ? undefined : await parseFieldInput(field, input, values);
    }
  }
  return values;
}

function formatFieldPrompt(field: FormField): string {
  return [
    `${field.label} ${formatPhrase(field.optional ? "terminal.optional" : "terminal.required")}`,
    field.hint,
    field.kind === "choices" && formatChoices(field),
    field.kind === "text" && field.initial && formatPhrase("terminal.now", { words: field.initial }),
    field.kind === "file" && formatPhrase("terminal.path"),
  ]
    .filter(Boolean)
    .join("\n");
}

function formatChoices({ choices }: FormField & { kind: "choices" }): string {
  return formatPhrase("terminal.choices", { choices: choices.map(({ label }) => label).join(" ") });
}

/** Stores `input` in `values`. Returns an error message if `input` is invalid for `field`. */
async function parseFieldInput(field: FormField, input: string, values: FormValues): Promise<string | undefined> {
  if (field.kind === "text") {
    values.texts[field.name] = input;
  } else if (field.kind === "choices") {
    const words = input
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    const selected = field.choices.filter(({ label }) => words.includes(label.toLowerCase()));
    if (selected.length < new Set(words).size) return formatChoices(field);
    values.choices[field.name] = selected.map(({ value }) => value);
  } else {
    values.upload = await pathToUploadedFile(input);
    if (!values.upload) return formatPhrase("terminal.noFile", { path: input });
  }
  return undefined;
}

async function pathToUploadedFile(path: string): Promise<UploadedFile | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? { name: basename(path), size: stats.size, read: () => readFile(path) } : undefined;
}
