import { z } from "zod";
import type { ModelSettings } from "../model-types.js";

const runningModelsSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number() })),
});

/** Returns the context length in tokens of a loaded model, or undefined if the Ollama server does not report it. */
export async function fetchOllamaContextLength({
  url,
  key,
  model,
  timeoutSeconds,
}: ModelSettings): Promise<number | undefined> {
  const body = await fetch(url.replace(/\/v1\/?$/, "/api/ps"), {
    headers: key === undefined ? {} : { authorization: `Bearer ${key}` },
    signal: AbortSignal.timeout(timeoutSeconds * 1_000),
  })
    .then((response) => response.json())
    // A gateway in front of Ollama may forward only /v1.
    .catch(() => undefined);
  const models = runningModelsSchema.safeParse(body).data?.models;
  return models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
}
