import { App, type ReceiverEvent, SocketModeReceiver } from "@slack/bolt";
import { EnvHttpProxyAgent } from "undici";
import { UserError } from "../../src/errors.js";
import type { ChatSettings } from "../cli/settings/chat.js";
import type { AdapterHost, PlatformConnection } from "../platform.js";
import { isProxyEnabled } from "../proxy.js";
import {
  checkAppToken,
  createBoltLogger,
  createWebClient,
  fetchSlackBotIdentity,
  getApiErrorCode,
  TIMEOUT_MS,
} from "./client.js";
import { fetchRepliesSince, fetchReply } from "./history.js";
import { forwardInteractions } from "./interactions.js";
import { forwardMessages } from "./messages.js";
import { SlackPort } from "./port.js";
import { WorkspaceResolver } from "./workspace-resolver.js";

/**
 * Acknowledges an event after its listeners run, not before as Bolt does, so that Slack redelivers an event that was
 * not stored.
 */
class DeferredAckApp extends App {
  override async processEvent(event: ReceiverEvent): Promise<void> {
    if (event.body.type !== "event_callback") return super.processEvent(event);
    await super.processEvent({ ...event, ack: async () => {} });
    await event.ack();
  }
}

export async function openConnection(settings: ChatSettings, host: AdapterHost): Promise<PlatformConnection> {
  const { SLACK_BOT_TOKEN: token, SLACK_APP_TOKEN: appToken, SLACK_API_URL: slackApiUrl } = settings;
  if (!token || !appToken) {
    throw new UserError(
      "Slack needs both SLACK_BOT_TOKEN and SLACK_APP_TOKEN. docs/reference/slack.md says where to find them.",
    );
  }
  const client = createWebClient(token, slackApiUrl, host.log);
  const identity = await fetchSlackBotIdentity(client);
  const { botId, botUserId } = identity;
  const workspaces = new WorkspaceResolver(client, identity, settings.SLACK_OTHER_WORKSPACES, host.log);
  await checkAppToken(createWebClient(appToken, slackApiUrl, host.log));

  const logger = createBoltLogger(host.log);
  const clientOptions = { slackApiUrl, timeout: TIMEOUT_MS };
  const receiver = new SocketModeReceiver({
    appToken,
    logger,
    // The socket client's own dispatcher ignores the proxy. Like that one, this keeps the socket on HTTP/1.1.
    dispatcher: isProxyEnabled() ? new EnvHttpProxyAgent({ allowH2: false }) : undefined,
    // The socket client stops permanently when its retries are exhausted, so they are unlimited.
    installerOptions: { clientOptions: { ...clientOptions, retryConfig: { forever: true, maxTimeout: 30_000 } } },
  });
  const app = new DeferredAckApp({
    receiver,
    token,
    botId,
    botUserId,
    logger,
    convoStore: false,
    // The deletion of a card arrives as an event on the bot's own message.
    ignoreSelf: false,
    clientOptions: { ...clientOptions, retryConfig: { retries: 3, minTimeout: 250 } },
  });

  const reader = { workspaces, botUserId };
  return {
    port: new SlackPort(client),
    workspaces: workspaces.servedWorkspaces,
    async listen(conversation) {
      // The socket client reports a rejected reconnection only as an unhandled rejection.
      process.prependListener("unhandledRejection", (error) => {
        const errorCode = getApiErrorCode(error);
        if (errorCode)
          host.fail(new UserError(`Slack refused the socket for good (${errorCode}). Run apel doctor to see why.`));
      });
      forwardInteractions(app, conversation, host, { workspaces, nonRetryingClient: client });
      forwardMessages(app, conversation, reader);
      // A channel may have been made private while no socket was open.
      receiver.client.on("connected", () => host.trackTask(Promise.try(() => conversation.handleAccessChange())));
      await app.start();
    },
    isConnected: () => receiver.client.websocket?.isActive() ?? false,
    fetchReplies: (thread, since) => fetchRepliesSince(client, reader, thread, since),
    fetchReply: (location) => fetchReply(client, reader, location),
    async close() {
      await app.stop();
    },
  };
}
