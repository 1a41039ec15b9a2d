import { type Logger as BoltLogger, LogLevel, webApi } from "@slack/bolt";
import type { Logger } from "pino";
import { getAt } from "../../src/collections.js";
import { getErrorMessage, UserError } from "../../src/errors.js";

export const TIMEOUT_MS = 20_000;
const RATE_WINDOW_MS = 60_000;
/** Slack allows 100 calls a minute to each method of its fourth tier. */
const MAX_CALLS_PER_WINDOW = 90;

export interface SlackIdentity {
  workspaceId: string;
  workspaceName: string;
  /** The Enterprise Grid organization that the workspace belongs to, if any. */
  enterpriseId?: string;
  botId: string;
  botUserId: string;
  scopes: string[];
}

/**
 * Creates a client that never retries. By default, Slack's client retries for 30 minutes and has no request timeout.
 */
export function createWebClient(token: string | undefined, slackApiUrl: string, log: Logger): webApi.WebClient {
  return new webApi.WebClient(token, {
    slackApiUrl,
    logger: createBoltLogger(log),
    timeout: TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  });
}

/** Counts the calls to one method, such as `users.info` or `chat.postEphemeral`, in a sliding window. */
export class MethodRateLimiter {
  #callTimes: number[] = [];

  /** Counts a call and returns 0 if one is allowed at `now`. Otherwise returns the milliseconds until one is. */
  reserveCall(now: number = performance.now()): number {
    this.#callTimes = this.#callTimes.filter((time) => time > now - RATE_WINDOW_MS);
    if (this.#callTimes.length >= MAX_CALLS_PER_WINDOW) return getAt(this.#callTimes, 0) + RATE_WINDOW_MS - now;
    this.#callTimes.push(now);
    return 0;
  }
}

export async function fetchSlackBotIdentity(client: webApi.WebClient): Promise<SlackIdentity> {
  const auth = await client.auth.test().catch((error) => {
    throw createStartupError(
      error,
      "SLACK_BOT_TOKEN",
      "Copy the Bot User OAuth Token from the app's Install App page.",
    );
  });
  return {
    workspaceId: auth.team_id ?? "",
    workspaceName: auth.team ?? "",
    enterpriseId: auth.enterprise_id,
    botId: auth.bot_id ?? "",
    botUserId: auth.user_id ?? "",
    scopes: auth.response_metadata?.scopes ?? [],
  };
}

/** Requests a socket URL without connecting to it, so that this check takes no events from a running bot. */
export async function checkAppToken(client: webApi.WebClient): Promise<void> {
  await client.apps.connections.open().catch((error) => {
    const remedy = "Make one with connections:write under Basic Information, App-Level Tokens.";
    throw createStartupError(error, "SLACK_APP_TOKEN", remedy);
  });
}

/** Returns Slack's error code, such as "not_in_channel", or undefined for a transport error. */
export function getApiErrorCode(error: unknown): string | undefined {
  return error instanceof webApi.WebAPIPlatformError ? error.data.error : undefined;
}

/**
 * Adapts `log` for Bolt. Debug lines are dropped, because they contain whole payloads with user text and response URLs.
 */
export function createBoltLogger(log: Logger): BoltLogger {
  return {
    debug: () => {},
    info: (...parts) => log.debug(parts.join(" ")),
    warn: (...parts) => log.warn(parts.join(" ")),
    error: (...parts) => log.error(parts.join(" ")),
    getLevel: () => LogLevel.INFO,
    setLevel: () => {},
    setName: () => {},
  };
}

function createStartupError(error: unknown, setting: string, remedy: string): UserError {
  const errorCode = getApiErrorCode(error);
  return new UserError(
    errorCode
      ? `Slack refused ${setting} (${errorCode}). ${remedy}`
      : `Slack could not be reached (${getErrorMessage(error)}). Check the network and SLACK_API_URL.`,
  );
}
