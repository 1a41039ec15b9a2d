import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface FakeModelCall {
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  /** The system and user messages, concatenated. */
  prompt: string;
  /** True if the prompt asks the model to interpret an explanation instead of writing a program. */
  isInterpretation: boolean;
}

/** A string is repeated `n` times, as the request specifies. `texts` is returned unchanged. */
export type FakeModelResponse =
  | string
  | { texts: string[]; finish?: string }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { hang: "before headers" | "after headers" };

/**
 * Starts a fake model server on loopback that implements OpenAI's chat completions API and Anthropic's messages API.
 * With `ollama`, it identifies itself as Ollama.
 */
export async function startFakeModel(
  getResponse: (call: FakeModelCall) => FakeModelResponse | Promise<FakeModelResponse>,
  ollama?: { contextLength: number },
) {
  const calls: FakeModelCall[] = [];
  const server = createServer(async (request, response) => {
    if (ollama && request.url === "/api/ps")
      return response.end(JSON.stringify({ models: [{ name: "mock:latest", context_length: ollama.contextLength }] }));
    const body = JSON.parse(await text(request));
    const prompt = [...(body.system ?? []), ...body.messages].map((part) => part.text ?? part.content).join("\n");
    const call = {
      path: request.url ?? "",
      headers: request.headers,
      body,
      prompt,
      isInterpretation: prompt.includes('"supports"'),
    };
    calls.push(call);
    const configured = await getResponse(call);
    const reply = typeof configured === "string" ? { texts: Array(body.n ?? 1).fill(configured) } : configured;
    response.setHeader("content-type", "application/json");
    if ("hang" in reply) {
      if (reply.hang === "after headers") response.write("{");
    } else if ("status" in reply) {
      response.writeHead(reply.status, reply.headers).end(JSON.stringify(reply.body ?? {}));
    } else {
      const buildReply = call.path.endsWith("/messages") ? buildAnthropicReply : buildOpenAiReply;
      response.end(
        JSON.stringify({
          ...buildReply(reply, estimateTokenCount(prompt)),
          ...(ollama && { system_fingerprint: "fp_ollama" }),
        }),
      );
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    calls,
    /** The base URL for an Anthropic client. */
    origin,
    /** Options for creating a model proposer. */
    options: { url: `${origin}/v1`, model: "mock" },
    /** Environment variables for the CLI. */
    env: { APEL_MODEL_URL: `${origin}/v1`, APEL_MODEL: "mock" },
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

const estimateTokenCount = (content: string) => Math.ceil(content.length / 4);

function buildOpenAiReply({ texts, finish = "stop" }: { texts: string[]; finish?: string }, promptTokens: number) {
  return {
    choices: texts.map((content, index) => ({ index, message: { role: "assistant", content }, finish_reason: finish })),
    usage: { total_tokens: promptTokens + estimateTokenCount(texts.join("")) },
  };
}

function buildAnthropicReply(
  { texts, finish = "end_turn" }: { texts: string[]; finish?: string },
  promptTokens: number,
) {
  return {
    type: "message",
    role: "assistant",
    content: texts.map((content) => ({ type: "text", text: content })),
    stop_reason: finish,
    // `input_tokens` excludes the tokens that were written to or read from the cache.
    usage: {
      input_tokens: 1,
      cache_read_input_tokens: promptTokens - 1,
      output_tokens: estimateTokenCount(texts.join("")),
    },
  };
}
