import {
  type CompletionFunction,
  type CompletionResponse,
  type ModelOptions,
  type ModelSettings,
  resolveModelSettings,
} from "./model-types.js";
import type { Proposer } from "./proposer.js";

export type { ModelOptions };

/**
 * Creates a proposer that calls a language model. Client libraries are loaded on first use or by `preload`.
 * `onWarning` is called when some samples are lost and the request continues with the others.
 */
export function modelProposer(options: ModelOptions, onWarning: (message: string) => void = () => {}): Proposer {
  const settings = resolveModelSettings(options);
  let client: Promise<CompletionFunction> | undefined;
  const getClient = (): Promise<CompletionFunction> => {
    client ??= loadModelClient(settings);
    return client;
  };
  const complete: CompletionFunction = async (request, signal) => (await getClient())(request, signal);
  return {
    preload: getClient,
    propose: async (task) =>
      (await import("./program-sampling.js")).proposePrograms(task, complete, settings, onWarning),
    interpret: async (task) => (await import("./interpretation.js")).interpretExplanation(task, complete, settings),
    readReply: async (task) => (await import("./reply-reading.js")).readThreadReply(task, complete, settings),
  };
}

async function loadModelClient(settings: ModelSettings): Promise<CompletionFunction> {
  return (await import("./clients/client.js")).createModelClient(settings);
}

/** Makes one minimal call. On failure, throws a `UserError` that says what to fix. */
export async function checkModelConnection(settings: ModelSettings): Promise<CompletionResponse> {
  const complete = await loadModelClient(settings);
  const prompt = { system: "This is a connection test.", user: "Reply with the word OK." };
  return complete(
    { prompt, count: 1, replyTokens: settings.replyTokens, temperature: 0 },
    new AbortController().signal,
  );
}
