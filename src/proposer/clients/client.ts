import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { UserError } from "../../errors.js";
import type { CompletionFunction, ModelClientError, ModelSettings } from "../model-types.js";

const MAX_ATTEMPTS = 4;
const INITIAL_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 60_000;

/**
 * Returns a function that calls the model and throws `UserError` on failure. Retries and the timeout are implemented
 * here because OpenAI's client cannot abort a Retry-After delay, and its timeout ends when the headers arrive.
 */
export async function createModelClient(settings: ModelSettings): Promise<CompletionFunction> {
  const { createProviderClient } = await (settings.provider === "anthropic"
    ? import("./anthropic.js")
    : import("./openai.js"));
  const complete = createProviderClient(settings);
  const completeWithRetries: CompletionFunction = async (request, signal) => {
    for (let attempt = 1; ; attempt++) {
      const timeoutSignal = AbortSignal.timeout(settings.timeoutSeconds * 1_000);
      try {
        return await complete(request, AbortSignal.any([signal, timeoutSignal]));
      } catch (error) {
        signal.throwIfAborted();
        if (timeoutSignal.aborted) {
          throw new UserError(
            `The model did not reply within ${settings.timeoutSeconds} s. Try again, or raise APEL_MODEL_TIMEOUT_SECONDS.`,
          );
        }
        const delayMs = getRetryDelayMs(error as ModelClientError, attempt);
        if (attempt === MAX_ATTEMPTS || delayMs > MAX_RETRY_DELAY_MS)
          throw new UserError(formatClientError(error as ModelClientError, settings));
        await sleep(delayMs, undefined, { signal });
      }
    }
  };
  const queue = new PQueue({ concurrency: settings.concurrency });
  return (request, signal) => queue.add(() => completeWithRetries(request, signal), { signal });
}

/** Returns infinity if a retry cannot succeed. */
function getRetryDelayMs(error: ModelClientError, attempt: number): number {
  const { status, headers } = error;
  const isTransient =
    status === undefined ? isConnectionError(error) : [408, 409, 429].includes(status) || status >= 500;
  if (!isTransient || isBillingError(error)) return Number.POSITIVE_INFINITY;
  const retryAfter = headers?.get("retry-after") ?? "";
  const retryAfterMs = Number.parseFloat(retryAfter) * 1_000 || Date.parse(retryAfter) - Date.now();
  if (retryAfter === "0") return 0;
  return retryAfterMs > 0 ? retryAfterMs : INITIAL_RETRY_DELAY_MS * 2 ** (attempt - 1);
}

/** OpenAI and Anthropic report an empty account or a spend limit with status 429, as they do a rate limit. */
function isBillingError({ status, type, code, error }: ModelClientError): boolean {
  return (
    status === 402 ||
    [type, code].includes("insufficient_quota") ||
    error?.error?.details?.error_code === "enforced_spend_limit_reached"
  );
}

/** Both client libraries, and fetch itself, set `cause` when the connection fails. */
function isConnectionError(error: ModelClientError): boolean {
  return error.cause !== undefined;
}

/** The message is posted in chat, so it names settings but never includes their values. */
function formatClientError(error: ModelClientError, { key }: ModelSettings): string {
  const { status } = error;
  if (status === undefined) {
    return isConnectionError(error)
      ? "The model's server cannot be reached. Check that it is running, and APEL_MODEL_URL."
      : "The model's server replied in a form that is not its API's. Check APEL_MODEL_URL and APEL_MODEL_PROVIDER.";
  }
  if (status === 401 || status === 403) return `The model's server refused the key (${status}). Check APEL_MODEL_KEY.`;
  if (status === 404)
    return "The model's server does not know that model or path. Check APEL_MODEL and APEL_MODEL_URL.";
  if (isBillingError(error))
    return "The model's account has run out of credit or reached its spend limit. Check its billing, then try again.";
  if (status === 429) return "The model's server is limiting our requests. Try again in a few minutes.";
  if (status >= 500) return `The model's server keeps failing (${status}). Try again later.`;
  return `The model's server refused the request: ${formatExcerpt(key ? error.message.replaceAll(key, "[secret]") : error.message)}`;
}

/** Returns `text` on one line, truncated to 300 characters. */
export function formatExcerpt(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > 300 ? `${line.slice(0, 300)}…` : line;
}
