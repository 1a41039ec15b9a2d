import { z } from "zod";
import { UserError } from "../../../src/errors.js";
import { type ModelSettings, REASONING_EFFORTS, resolveModelSettings } from "../../../src/proposer/model-types.js";
import { createEnumSchema, createIntegerSchema, parseEnvironmentSettings } from "./parser.js";

const ANTHROPIC_URL = "https://api.anthropic.com";

export const MODEL_SETTINGS = z.object({
  APEL_MODEL: z.string().optional(),
  APEL_MODEL_PROVIDER: createEnumSchema(["openai", "anthropic"]).default("openai"),
  APEL_MODEL_URL: z
    .url({ protocol: /^https?$/, error: "expected an address such as http://127.0.0.1:11434/v1" })
    .optional(),
  APEL_MODEL_KEY: z.string().optional(),
  APEL_MODEL_SAMPLES: createIntegerSchema(1, 128).optional(),
  APEL_MODEL_REPLY_TOKENS: createIntegerSchema(1).optional(),
  APEL_MODEL_TIMEOUT_SECONDS: createIntegerSchema(1, 3_600).optional(),
  APEL_MODEL_CONCURRENCY: createIntegerSchema(1).optional(),
  APEL_MODEL_EFFORT: createEnumSchema(REASONING_EFFORTS).optional(),
  APEL_TOKENS_PER_UTTERANCE: createIntegerSchema(1).default(200_000),
  APEL_TOKENS_PER_PERSON_PER_DAY: createIntegerSchema(1).default(2_000_000),
});

/** Returns undefined if APEL_MODEL is not set. */
export function readModelSettings(): ModelSettings | undefined {
  const settings = parseEnvironmentSettings(MODEL_SETTINGS);
  const { APEL_MODEL: model, APEL_MODEL_PROVIDER: provider, APEL_MODEL_EFFORT: effort } = settings;
  if (model === undefined) return undefined;
  // Many providers implement OpenAI's API, so a default URL could send the key and the schema to the wrong provider.
  const url = settings.APEL_MODEL_URL ?? (provider === "anthropic" ? ANTHROPIC_URL : undefined);
  if (url === undefined) {
    throw new UserError(
      "APEL_MODEL is set, but not where it runs. Set APEL_MODEL_URL, such as https://api.openai.com/v1 or " +
        "http://127.0.0.1:11434/v1, or set APEL_MODEL_PROVIDER=anthropic.",
    );
  }
  if (provider === "anthropic" && (effort === "none" || effort === "minimal"))
    throw new UserError(`APEL_MODEL_EFFORT is ${effort}; Anthropic's lowest effort is low.`);
  return resolveModelSettings({
    provider,
    url,
    model,
    key: settings.APEL_MODEL_KEY,
    samples: settings.APEL_MODEL_SAMPLES,
    replyTokens: settings.APEL_MODEL_REPLY_TOKENS,
    timeoutSeconds: settings.APEL_MODEL_TIMEOUT_SECONDS,
    concurrency: settings.APEL_MODEL_CONCURRENCY,
    effort,
  });
}
