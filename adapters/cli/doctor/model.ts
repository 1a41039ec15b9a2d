import { fetchOllamaContextLength } from "../../../src/proposer/clients/ollama.js";
import { checkModelConnection } from "../../../src/proposer/model-proposer.js";
import type { ModelSettings } from "../../../src/proposer/model-types.js";
import type { DoctorFinding } from "../../platform.js";
import { readModelSettings } from "../settings/model.js";

/** An estimate for a prompt with the largest schema excerpt and four verified pairs. */
const LARGE_PROMPT_TOKENS = 8_000;

export async function* diagnoseLanguageModel(): AsyncGenerator<DoctorFinding> {
  const settings = readModelSettings();
  if (!settings) {
    const remedy = "Set APEL_MODEL and APEL_MODEL_URL in .env: see docs/reference/model.md.";
    yield { level: "note", text: "No model is set, so requests need candidates from a file.", remedy };
    return;
  }
  const { isOllama } = await checkModelConnection(settings);
  const { model, concurrency, replyTokens, timeoutSeconds, effort = "default" } = settings;
  yield { level: "ok", text: `The model ${model} replies.` };
  yield {
    level: "ok",
    text: `Calls: ${concurrency} at once, ${effort} effort, at most ${replyTokens} reply tokens and ${timeoutSeconds} s.`,
  };
  if (isOllama) yield* checkOllamaContext(settings);
}

async function* checkOllamaContext(settings: ModelSettings): AsyncGenerator<DoctorFinding> {
  const contextLength = await fetchOllamaContextLength(settings);
  if (contextLength === undefined) return;
  const text = `Ollama gives the model a context of ${contextLength} tokens.`;
  const requiredLength = LARGE_PROMPT_TOKENS + settings.replyTokens;
  yield contextLength >= requiredLength
    ? { level: "ok", text }
    : {
        level: "fault",
        text: `${text} A large prompt and its reply need ${requiredLength}, and Ollama cuts what does not fit.`,
        remedy: `Restart Ollama with OLLAMA_CONTEXT_LENGTH=${2 ** Math.ceil(Math.log2(requiredLength))}.`,
      };
}
