export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export interface ModelSettings {
  /** "openai" is any server that implements OpenAI's chat completions API, such as Ollama, vLLM or llama.cpp. */
  provider: "openai" | "anthropic";
  url: string;
  model: string;
  key?: string;
  /** The number of replies to sample for one request. */
  samples: number;
  /** The maximum number of tokens in one reply, including reasoning. */
  replyTokens: number;
  /** The timeout for one call, from sending the request to receiving the last byte. */
  timeoutSeconds: number;
  /** The maximum number of calls in progress. The timeout of a call does not include its time in the queue. */
  concurrency: number;
  /** How much the model reasons before it replies. If undefined, the model's own default applies. */
  effort?: (typeof REASONING_EFFORTS)[number];
}

export type ModelOptions = Pick<ModelSettings, "url" | "model"> & Partial<ModelSettings>;

const OLLAMA_PORT = "11434";

/** Fills in the defaults, some of which depend on the server. */
export function resolveModelSettings(options: ModelOptions): ModelSettings {
  const { provider = "openai", effort = "none" } = options;
  // Reasoning counts toward `replyTokens`, and current Claude models reason by default.
  const isReasoning = provider === "anthropic" || effort !== "none";
  return {
    ...options,
    provider,
    samples: options.samples ?? 16,
    replyTokens: options.replyTokens ?? (isReasoning ? 16_384 : 4_096),
    timeoutSeconds: options.timeoutSeconds ?? (isReasoning ? 300 : 120),
    // By default, Ollama serves one call at a time and queues the others.
    concurrency: options.concurrency ?? (URL.parse(options.url)?.port === OLLAMA_PORT ? 1 : 32),
  };
}

export interface ModelPrompt {
  system: string;
  user: string;
}

export interface CompletionRequest {
  prompt: ModelPrompt;
  /** The number of replies requested. A server may return fewer. */
  count: number;
  replyTokens: number;
  /** Omitted from the call if the model does not support it. */
  temperature: number;
}

export interface ModelReply {
  text: string;
  /** True if a length limit stopped the reply. */
  truncated: boolean;
  /** True if the provider's filters stopped the reply. */
  declined: boolean;
}

export interface CompletionResponse {
  replies: ModelReply[];
  /** The total for the prompt and the replies, if the server reports it. */
  tokens?: number;
  /** True if the server identified itself as Ollama. */
  isOllama?: boolean;
}

/** One call to a provider, with no retries. Errors are the client library's own. */
export type CompletionFunction = (request: CompletionRequest, signal: AbortSignal) => Promise<CompletionResponse>;

/** The fields that both client libraries set on their errors. */
export interface ModelClientError extends Error {
  status?: number;
  code?: string | null;
  type?: string | null;
  /** The response body, or its `error` field. */
  error?: { error?: { details?: { error_code?: string } | null } };
  headers?: Headers;
}
