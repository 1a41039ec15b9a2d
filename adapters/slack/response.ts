import type { webApi } from "@slack/bolt";
import { Agent, EnvHttpProxyAgent, request } from "undici";
import type { Card, CardAttachment } from "../../src/conversation/platform/card.js";
import type { PrivateResponse } from "../../src/conversation/platform/events.js";
import { getErrorMessage } from "../../src/errors.js";
import { buildUploadFailureCard } from "../platform.js";
import { isProxyEnabled } from "../proxy.js";
import { type MethodRateLimiter, TIMEOUT_MS } from "./client.js";
import { renderCard, renderForm, type SlackMessagePayload } from "./render.js";

const MAX_RESPONSE_URL_USES = 5;
/** Every click sends a request, and `fetch` uses several times the CPU time and memory of undici's `request`. */
const dispatcher = new (isProxyEnabled() ? EnvHttpProxyAgent : Agent)({
  connections: 128,
  headersTimeout: TIMEOUT_MS,
  bodyTimeout: TIMEOUT_MS,
});

/**
 * The destination of ephemeral responses. It is stored in a form's metadata, because a form submission includes neither
 * the channel nor a response URL.
 */
export interface InteractionOrigin {
  channel: string;
  thread?: string;
  responseUrl: string;
}

export interface SlackInteraction {
  user: string;
  triggerId?: string;
  origin: InteractionOrigin;
  ack(): Promise<void>;
}

export interface SlackClients {
  retrying: webApi.WebClient;
  /** Fails at once on a rate limit, for calls that have an alternative. */
  nonRetrying: webApi.WebClient;
  /** Counts the calls to `chat.postEphemeral` for replies in threads. */
  threadReplyLimiter: MethodRateLimiter;
}

/** Acknowledges an `interaction` that the conversation has handled, and sends `response` as ephemeral messages. */
export async function respondToInteraction(
  clients: SlackClients,
  interaction: SlackInteraction,
  response: PrivateResponse,
): Promise<void> {
  // The response is sent over HTTP, so it can succeed even if the socket has just disconnected.
  await Promise.all([interaction.ack(), sendResponse(clients, interaction, response)]);
}

async function sendResponse(
  { retrying: client, nonRetrying, threadReplyLimiter }: SlackClients,
  { user, triggerId, origin }: SlackInteraction,
  response: PrivateResponse,
): Promise<void> {
  if (response.kind === "form") {
    await client.views.open({ trigger_id: triggerId ?? "", view: renderForm(response.form, JSON.stringify(origin)) });
    return;
  }
  let replaces = response.replaces;
  let responseUrlUses = 0;
  for (const cards of [response.immediate, response.deferred]) {
    for (const card of (await cards) ?? []) {
      const message = renderCard(card.file ? await sendFileAsDirectMessage(client, user, card, card.file) : card);
      const ephemeral = { channel: origin.channel, thread_ts: origin.thread, user, ...message };
      // A response URL cannot post an ephemeral message in a thread, so there it is only the fallback.
      const isSent =
        (origin.thread !== undefined &&
          !replaces &&
          threadReplyLimiter.reserveCall() === 0 &&
          (await nonRetrying.chat.postEphemeral(ephemeral).catch(() => false))) ||
        (responseUrlUses++ < MAX_RESPONSE_URL_USES && (await postToResponseUrl(origin.responseUrl, message, replaces)));
      if (!isSent) await client.chat.postEphemeral(ephemeral);
      replaces = false;
    }
  }
}

/**
 * Returns whether the post succeeded. Preferred to `chat.postEphemeral`, which is limited to 100 calls per minute and
 * to channels that the bot has joined.
 */
async function postToResponseUrl(
  responseUrl: string,
  message: SlackMessagePayload,
  replaces: boolean,
): Promise<boolean> {
  try {
    const response = await request(responseUrl, {
      dispatcher,
      method: "POST",
      headers: { "content-type": "application/json" },
      // Without `replace_original: false`, a receipt would overwrite the public card that was clicked.
      body: JSON.stringify({ ...message, response_type: "ephemeral", replace_original: replaces }),
    });
    await response.body.dump();
    return response.statusCode === 200;
  } catch {
    return false;
  }
}

/**
 * Sends `file` as a direct message, because ephemeral messages cannot contain files. Returns `card`, or an error card
 * if the upload fails.
 */
async function sendFileAsDirectMessage(
  client: webApi.WebClient,
  user: string,
  card: Card,
  file: CardAttachment,
): Promise<Card> {
  try {
    const { channel } = await client.conversations.open({ users: user });
    await client.filesUploadV2({
      channel_id: channel?.id,
      file: Buffer.from(file.bytes),
      filename: file.name,
      alt_txt: file.alt,
    });
    return card;
  } catch (error) {
    return buildUploadFailureCard(file.name, getErrorMessage(error));
  }
}
