import { sumBy } from "../collections.js";
import { UserError } from "../errors.js";
import type { CompletionFunction, CompletionRequest, ModelReply } from "./model-types.js";
import type { Allowance } from "./proposer.js";

const MIN_REPLY_TOKENS = 256;

/** Overestimates, because tokenizers differ and the cap must hold for all of them. */
function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

/** Keeps concurrent calls within one allowance by reserving the maximum cost of each. */
export class TokenBudget {
  #reservedTokens = 0;
  readonly #pendingCalls = new Set<Promise<unknown>>();

  constructor(
    private readonly complete: CompletionFunction,
    private readonly allowance: Allowance,
    private readonly signal: AbortSignal,
  ) {}

  /** Sends `request`, with `count` and `replyTokens` reduced to what the allowance covers. */
  async send(request: CompletionRequest): Promise<ModelReply[]> {
    const promptTokens = estimateTokens(request.prompt.system + request.prompt.user);
    const getAvailableTokens = (): number => this.allowance.remaining() - this.#reservedTokens - promptTokens;
    while (getAvailableTokens() < request.replyTokens && this.#pendingCalls.size > 0)
      await Promise.race(this.#pendingCalls);
    const replyTokens = Math.min(request.replyTokens, getAvailableTokens());
    if (replyTokens < Math.min(request.replyTokens, MIN_REPLY_TOKENS)) {
      throw new UserError(
        "The cap on model tokens, for this request or for one person's day, is reached. " +
          "An owner can raise APEL_TOKENS_PER_UTTERANCE or APEL_TOKENS_PER_PERSON_PER_DAY.",
      );
    }
    const count = Math.min(request.count, Math.floor(getAvailableTokens() / replyTokens));
    const call = this.#sendWithReservation({ ...request, count, replyTokens }, promptTokens);
    const settled: Promise<unknown> = call.catch(() => {}).finally(() => this.#pendingCalls.delete(settled));
    this.#pendingCalls.add(settled);
    return call;
  }

  async #sendWithReservation(request: CompletionRequest, promptTokens: number): Promise<ModelReply[]> {
    const maxTokens = promptTokens + request.count * request.replyTokens;
    this.#reservedTokens += maxTokens;
    try {
      const { replies, tokens } = await this.complete(request, this.signal);
      this.allowance.spend(tokens || promptTokens + sumBy(replies, ({ text }) => estimateTokens(text)));
      return replies;
    } finally {
      this.#reservedTokens -= maxTokens;
    }
  }
}
