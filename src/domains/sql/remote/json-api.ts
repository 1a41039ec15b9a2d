import { setTimeout } from "node:timers/promises";
import { getErrorMessage, UserError } from "../../../errors.js";
import { describeResponseTimeout, RESPONSE_MARGIN_MS } from "../../source-data.js";

const RETRY_DELAYS_MS = [500, 2_000, 5_000];
const RETRIED_STATUSES = [429, 500, 502, 503, 504];
/** Both warehouses answer within this time, if only to say that a query is still running. */
const MAX_SERVER_WAIT_MS = 45_000;

export interface JsonRequest {
  headers?: Record<string, string>;
  /** Makes it a POST, of a form or of JSON. */
  body?: URLSearchParams | object;
  /** The timeout of the query that the request is about. */
  timeoutMs?: number;
  /** A status that is returned, although it is otherwise retried. */
  acceptedStatus?: number;
}

/** Sends a request, which must be safe to repeat. Throws a `UserError` if `serviceName` cannot be reached. */
export async function requestJson<Body>(
  serviceName: string,
  url: URL,
  { headers, body, acceptedStatus, timeoutMs = MAX_SERVER_WAIT_MS }: JsonRequest,
): Promise<{ status: number; body: Body }> {
  const isJson = body !== undefined && !(body instanceof URLSearchParams);
  const responseTimeoutMs = Math.ceil(Math.min(timeoutMs, MAX_SERVER_WAIT_MS)) + RESPONSE_MARGIN_MS;
  for (let attempt = 0; ; attempt++) {
    try {
      const response = await fetch(url, {
        method: body ? "POST" : "GET",
        headers: {
          accept: "application/json",
          "user-agent": "apel",
          ...(isJson && { "content-type": "application/json" }),
          ...headers,
        },
        body: isJson ? JSON.stringify(body) : (body as URLSearchParams | undefined),
        // A redirect could carry a credential to another host.
        redirect: "error",
        signal: AbortSignal.timeout(responseTimeoutMs),
      });
      const { status } = response;
      const text = await response.text();
      const delayMs = RETRY_DELAYS_MS[attempt];
      if (status === acceptedStatus || !RETRIED_STATUSES.includes(status))
        return { status, body: parseBody(text, status) };
      if (delayMs === undefined) throw new Error(`HTTP ${status}`);
      await setTimeout(delayMs);
    } catch (error) {
      const { name, cause = error } = error as Error;
      const reason = name === "TimeoutError" ? describeResponseTimeout(responseTimeoutMs) : getErrorMessage(cause);
      throw new UserError(`${serviceName} could not be reached at ${url.host}: ${reason}.`);
    }
  }
}

/** Only the environment can override an API's address, so a source's URL cannot send a credential elsewhere. */
export function getApiUrl(variable: string, defaultUrl: string): URL {
  const url = URL.parse(process.env[variable] || defaultUrl);
  if (
    url?.protocol === "https:" ||
    (url?.protocol === "http:" && ["127.0.0.1", "[::1]", "localhost"].includes(url.hostname))
  )
    return url;
  throw new UserError(`${variable} must be an https URL, or an http URL on loopback.`);
}

/** Throws a `UserError` for any other parameter than `names`, since it may hold a secret that would be stored. */
export function assertKnownParameters({ searchParams }: URL, names: string[]): void {
  const unknownName = searchParams.keys().find((name) => !names.includes(name));
  if (unknownName !== undefined)
    throw new UserError(`The URL's parameter ${unknownName} is not supported. The parameters are ${names.join(", ")}.`);
}

/** The parser's own error would quote the text. */
function parseBody<Body>(text: string, status: number): Body {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`HTTP ${status}, with a body that is not JSON`);
  }
}
