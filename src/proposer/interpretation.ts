import { z } from "zod";
import { UserError } from "../errors.js";
import { findLastJsonObject } from "./extraction/reply-blocks.js";
import type { CompletionFunction, ModelSettings } from "./model-types.js";
import { renderPrompt } from "./prompts.js";
import type { Interpretation, InterpretationTask } from "./proposer.js";
import { TokenBudget } from "./token-budget.js";

const keyListSchema = z.union([z.array(z.string()), z.string().transform((key) => [key])]).nullish();
const interpretationSchema = z
  .object({ supports: keyListSchema, opposes: keyListSchema })
  .refine((parsed) => parsed.supports || parsed.opposes);

export async function interpretExplanation(
  task: InterpretationTask,
  complete: CompletionFunction,
  { replyTokens }: ModelSettings,
): Promise<Interpretation> {
  const { scene, options } = task;
  const tables = scene.tables.map(({ name, columns, rows }) => ({
    name,
    columns: columns.map((column) => column.name),
    rows,
  }));
  const prompt = renderPrompt("interpretation", {
    request: JSON.stringify(task.request),
    example: JSON.stringify({ question: scene.prompt, text: scene.text, tables, notes: scene.notes }),
    options: options.map((option) => JSON.stringify(option)),
    remark: JSON.stringify(task.text),
  });
  const budget = new TokenBudget(complete, task.allowance, task.signal);
  const [reply] = await budget.send({ prompt, count: 1, replyTokens, temperature: 0 });
  const interpretation = parseInterpretation(reply?.text ?? "", [...options.map(({ key }) => key), "none"]);
  if (interpretation === undefined)
    throw new UserError("The model's reading of the explanation could not be understood.");
  return interpretation;
}

/** Returns only members of `keys`, so that a prompt injection cannot put anything else into the result. */
export function parseInterpretation(reply: string, keys: string[]): Interpretation | undefined {
  const parsed = findLastJsonObject(reply, interpretationSchema);
  if (parsed === undefined) return undefined;
  const includesKey = (list: string[] | null | undefined, key: string): boolean =>
    list?.some(
      (name) =>
        name
          .trim()
          .toLowerCase()
          .replace(/^option /, "") === key.toLowerCase(),
    ) ?? false;
  return {
    supports: keys.filter((key) => includesKey(parsed.supports, key) && !includesKey(parsed.opposes, key)),
    opposes: keys.filter((key) => includesKey(parsed.opposes, key) && !includesKey(parsed.supports, key)),
  };
}
