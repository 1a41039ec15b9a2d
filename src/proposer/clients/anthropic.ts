import Anthropic from "@anthropic-ai/sdk";
import type { CompletionFunction, ModelSettings } from "../model-types.js";
import { buildTransportOptions } from "./transport.js";

/** The Messages API returns one reply per call. No temperature is sent, because current models reject it. */
export function createProviderClient(settings: ModelSettings): CompletionFunction {
  const client = new Anthropic(buildTransportOptions(settings));
  const effort = settings.effort as Anthropic.OutputConfig["effort"];
  return async ({ prompt, replyTokens }, signal) => {
    const { content, stop_reason, usage } = await client.messages.create(
      {
        model: settings.model,
        max_tokens: replyTokens,
        // The system prompt holds the schema, and is the same for every sample of a request.
        system: [{ type: "text", text: prompt.system, cache_control: { type: "ephemeral" } }],
        messages: [{ role: "user", content: prompt.user }],
        ...(effort && { output_config: { effort } }),
      },
      { signal },
    );
    const reply = {
      text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
      truncated: stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded",
      declined: stop_reason === "refusal",
    };
    const cachedTokens = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
    return { replies: [reply], tokens: usage.input_tokens + cachedTokens + usage.output_tokens };
  };
}
