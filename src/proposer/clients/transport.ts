import { type Dispatcher, getGlobalDispatcher } from "undici";
import type { ModelSettings } from "../model-types.js";

interface TransportOptions {
  baseURL: string;
  apiKey: string;
  maxRetries: number;
  timeout: number;
  logLevel: "off";
  fetchOptions: { dispatcher: Dispatcher };
}

/** Returns the options that OpenAI's and Anthropic's clients have in common. */
export function buildTransportOptions({ url, key, timeoutSeconds }: ModelSettings): TransportOptions {
  return {
    baseURL: url,
    // Without a key, either client would look for other credentials on the machine.
    apiKey: key ?? "none",
    maxRetries: 0,
    timeout: timeoutSeconds * 1_000,
    logLevel: "off",
    fetchOptions: {
      // fetch has its own timeouts of 300 s, which would override `timeoutSeconds`. The global dispatcher has the proxy.
      dispatcher: getGlobalDispatcher().compose(
        (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
      ),
    },
  };
}
