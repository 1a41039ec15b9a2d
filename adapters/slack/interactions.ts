import type { App, BlockButtonAction, ViewOutput, webApi } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import type { ChatActor, Conversation, FormSubmission } from "../../src/conversation/platform/events.js";
import type { AdapterHost } from "../platform.js";
import { MethodRateLimiter } from "./client.js";
import { toUpload } from "./download.js";
import { type InteractionOrigin, respondToInteraction } from "./response.js";
import { decodeSlackMessageText } from "./text.js";
import type { WorkspaceResolver } from "./workspace-resolver.js";

const MATCH_ALL = /^/;

/** Forwards commands, clicks and form submissions. `conversation` commits each one before it is acknowledged. */
export function forwardInteractions(
  app: App,
  conversation: Conversation,
  host: AdapterHost,
  { workspaces, nonRetryingClient }: { workspaces: WorkspaceResolver; nonRetryingClient: webApi.WebClient },
): void {
  const clients = { retrying: app.client, nonRetrying: nonRetryingClient, threadReplyLimiter: new MethodRateLimiter() };
  const classifyChannel = createChannelClassifier(nonRetryingClient);
  // Any command name is accepted, so that a second installation of the app can use a different one.
  app.command(MATCH_ALL, async ({ command, ack }) => {
    const { user_id: user, team_id: workspace, channel_id: channel, trigger_id: triggerId } = command;
    const actor = await workspaces.resolve({ user, workspace, channel });
    const response = conversation.handleCommand({
      ...actor,
      event: triggerId,
      ...(await classifyChannel(user, channel, command.channel_name)),
      text: decodeSlackMessageText(command.text),
    });
    const origin = { channel, responseUrl: command.response_url };
    host.trackTask(respondToInteraction(clients, { user, triggerId, origin, ack }, response));
  });

  app.action<BlockButtonAction>({ type: "block_actions", action_id: MATCH_ALL }, async ({ body, action, ack }) => {
    const { user, container, trigger_id: triggerId } = body;
    const channel = body.channel?.id ?? container.channel_id;
    // `body.team` is the workspace where the app is installed, which in a shared channel may not be the user's.
    const actor = await workspaces.resolve({ user: user.id, workspace: user.team_id ?? "", channel });
    const handled = conversation.enqueueClick({
      ...actor,
      event: triggerId,
      ...(await classifyChannel(user.id, channel, body.channel?.name)),
      button: action.action_id,
      private: container.is_ephemeral === true,
      clickedAt: Math.round(Number(action.action_ts) * 1000),
    });
    const thread = container.thread_ts === container.message_ts ? undefined : container.thread_ts;
    const origin = { channel, thread, responseUrl: body.response_url };
    host.trackTask(
      handled.then((response) => respondToInteraction(clients, { user: user.id, triggerId, origin, ack }, response)),
    );
  });

  app.view({ type: "view_submission", callback_id: MATCH_ALL }, async ({ body: { user }, view, ack }) => {
    const origin: InteractionOrigin = JSON.parse(view.private_metadata);
    const actor = await workspaces.resolve({ user: user.id, workspace: user.team_id ?? "", channel: origin.channel });
    const response = conversation.handleFormSubmission({
      ...actor,
      event: view.id,
      form: view.callback_id,
      ...getFormValues(view, app),
    });
    host.trackTask(respondToInteraction(clients, { user: user.id, origin, ack }, response));
  });
}

/** Returns a function that tells a user's direct message with the bot from one with other people. Payloads do not. */
function createChannelClassifier(
  client: webApi.WebClient,
): (user: string, channelId: string, channelName?: string) => Promise<Pick<ChatActor, "inDirectMessage" | "isDirect">> {
  const botChannels = new LRUCache<string, string>({
    max: 10_000,
    fetchMethod: async (user) => (await client.conversations.open({ users: user })).channel?.id,
  });
  return async (user, channelId, channelName = "") => {
    // The ID of a group direct message looks like a channel's, so only its name identifies it.
    if (!channelId.startsWith("D")) return { inDirectMessage: channelName.startsWith("mpdm-") };
    // A failed lookup must not lose a click. It refuses only what would post a card.
    const isDirect = channelId === (await botChannels.fetch(user).catch(() => undefined));
    return { isDirect, inDirectMessage: !isDirect };
  };
}

function getFormValues(view: ViewOutput, app: App): Pick<FormSubmission, "texts" | "choices" | "upload"> {
  const values: ReturnType<typeof getFormValues> = { texts: {}, choices: {} };
  for (const [name, { value, selected_options, files }] of Object.values(view.state.values).flatMap(Object.entries)) {
    if (value) values.texts[name] = value;
    if (selected_options) values.choices[name] = selected_options.map((option: { value: string }) => option.value);
    if (files?.[0]) values.upload = toUpload(files[0], app.client);
  }
  return values;
}
