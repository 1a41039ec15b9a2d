import type { Engine } from "../engine/api.js";
import type { UtteranceSummary, UtteranceView } from "../engine/views.js";
import { renderPrompt } from "../proposer/prompts.js";

interface FineTuningMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

/** Less probable programs would multiply the file's size and add little training signal. */
const MIN_PROGRAM_PROBABILITY = 0.01;

export async function* generateHardLabelExamples(
  engine: Engine,
  utterances: UtteranceSummary[],
): AsyncIterable<object> {
  const buildPrompt = createPromptBuilder(engine);
  for (const utterance of utterances) {
    const prompt = utterance.program !== null && (await buildPrompt(utterance));
    if (prompt) yield { messages: [...prompt, buildAssistantMessage(utterance.program ?? "")] };
  }
}

/** Soft labels (eq. 8): each likely program, weighted by its posterior probability. */
export async function* generateSoftLabelExamples(
  engine: Engine,
  views: Iterable<UtteranceView>,
): AsyncIterable<object> {
  const buildPrompt = createPromptBuilder(engine);
  for (const view of views) {
    // The posterior ignores an owner's approval, and may favor a program that the owner rejected.
    const likelyPrograms =
      view.approvedBy !== undefined && view.program !== null
        ? [{ program: view.program, probability: 1 }]
        : view.posterior.filter(({ probability }) => probability >= MIN_PROGRAM_PROBABILITY);
    const prompt = likelyPrograms.length > 0 && (await buildPrompt(view));
    if (!prompt) continue;
    for (const { program, probability } of likelyPrograms)
      yield { messages: [...prompt, buildAssistantMessage(program)], weight: probability };
  }
}

/**
 * Builds the proposer's own prompt, so that a fine-tuned model can replace its model. A removed source has no prompt.
 */
function createPromptBuilder(
  engine: Engine,
): (utterance: UtteranceSummary) => Promise<FineTuningMessage[] | undefined> {
  const notesBySource = new Map(engine.sources.list().map(({ name, notes }) => [name, notes]));
  return async ({ source, text }) => {
    const notes = notesBySource.get(source);
    if (notes === undefined) return undefined;
    const promptContext = await engine.sources.domain(source).brief(text);
    const { system, user } = renderPrompt(promptContext.template, { ...promptContext, notes, request: text });
    return [
      { role: "system", content: system },
      { role: "user", content: user },
    ];
  };
}

function buildAssistantMessage(program: string): FineTuningMessage {
  return { role: "assistant", content: `\`\`\`\n${program}\n\`\`\`` };
}
