import OpenAI from "openai";
import type {
  CompletionFunction,
  CompletionRequest,
  CompletionResponse,
  ModelClientError,
  ModelSettings,
} from "../model-types.js";
import { buildTransportOptions } from "./transport.js";

/** The request parameters that a server has been found to reject. */
interface ServerQuirks {
  oneReply?: boolean;
  noTemperature?: boolean;
  noMaxTokens?: boolean;
}

export function createProviderClient(settings: ModelSettings): CompletionFunction {
  const { model, effort } = settings;
  // The nulls keep the client from sending OPENAI_* variables to another provider's server.
  const client = new OpenAI({ ...buildTransportOptions(settings), organization: null, project: null });
  const knownQuirks: ServerQuirks = {};

  async function sendRequest(
    request: CompletionRequest,
    quirks: ServerQuirks,
    signal: AbortSignal,
  ): Promise<CompletionResponse> {
    const { choices, usage, system_fingerprint } = await client.chat.completions.create(
      {
        model,
        messages: [
          { role: "system", content: request.prompt.system },
          { role: "user", content: request.prompt.user },
        ],
        ...(request.count > 1 && !quirks.oneReply && { n: request.count }),
        ...(!quirks.noTemperature && { temperature: request.temperature }),
        ...(effort && { reasoning_effort: effort }),
        [quirks.noMaxTokens ? "max_completion_tokens" : "max_tokens"]: request.replyTokens,
      },
      { signal },
    );
    const replies = choices.map(({ message, finish_reason }) => ({
      text: getContentText(message.content) || (message.refusal ?? ""),
      truncated: finish_reason === "length",
      declined: finish_reason === "content_filter" || Boolean(message.refusal),
    }));
    return { replies, tokens: usage?.total_tokens, isOllama: system_fingerprint === "fp_ollama" };
  }

  return async (request, signal) => {
    const quirks = { ...knownQuirks };
    for (;;) {
      try {
        const completion = await sendRequest(request, quirks, signal);
        Object.assign(knownQuirks, quirks);
        return completion;
      } catch (error) {
        const quirk = inferServerQuirksFromError(error as ModelClientError, request).find((name) => !quirks[name]);
        if (quirk === undefined) throw error;
        quirks[quirk] = true;
      }
    }
  };
}

/** Error messages that reject `n` vary too much to match, so every rejected request is retried without `n`. */
function inferServerQuirksFromError(
  { status, message }: ModelClientError,
  request: CompletionRequest,
): (keyof ServerQuirks)[] {
  const isRejected = status === 400 || status === 422 || (status === 500 && /\bchoice/i.test(message));
  if (!isRejected) return [];
  return [
    ...(/temperature/i.test(message) ? (["noTemperature"] as const) : []),
    ...(/max_completion_tokens/.test(message) ? (["noMaxTokens"] as const) : []),
    ...(request.count > 1 ? (["oneReply"] as const) : []),
  ];
}

/** Some servers return a list of content parts, with the reasoning in a separate part. */
function getContentText(content: string | null | { type: string; text?: string }[]): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}
