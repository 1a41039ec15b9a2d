import type { WebSocket } from "ws";
import type {
  ActionOptions,
  EventExchange,
  FakeFile,
  FormInput,
  ObservedMessage,
  UserMessageHandle,
} from "../types.js";
import { DIRECT_MESSAGE_NAMES, FakeSlackWebApi } from "./web-api.js";
import { BOT, ENTERPRISE_ID, TEAM_ID } from "./workspace.js";

const EXTERNAL_TEAM_ID = "T0STRANGERS";
const SIBLING_TEAM_ID = "T0SIBLING";

/** Adds Socket Mode to the fake Web API. Slack publishes no schema for these payloads, so they follow Bolt's types. */
export class FakeSlackServer extends FakeSlackWebApi {
  readonly platform = "slack";
  readonly routes = { post: /chat\.postMessage/, update: /chat\.update/, receipt: /\/response\// };
  readonly #unacknowledged = new Map<string, EventExchange>();
  #lastId = 0;
  #lastMicroseconds = 0;

  get channels(): [string, string] {
    return [this.getChannelId("data"), this.getChannelId("sales")];
  }

  getSettings({ owners = [], experts = [] }: { owners?: string[]; experts?: string[] } = {}): Record<string, string> {
    return {
      SLACK_API_URL: `${this.url}/api/`,
      SLACK_BOT_TOKEN: BOT.token,
      SLACK_APP_TOKEN: BOT.appToken,
      SLACK_CHANNEL: this.channels[0],
      SLACK_OWNERS: owners.map((person) => this.getUserId(person)).join(","),
      SLACK_EXPERTS: experts.map((person) => this.getUserId(person)).join(","),
    };
  }

  getUserId(person: string): string {
    return this.workspace.users.get(person) ?? `U0${person.toUpperCase()}`;
  }

  getReceivedFiles(person: string): FakeFile[] {
    return this.receivedFiles.get(person) ?? [];
  }

  sendCommand(person: string, text: string, actionOptions: ActionOptions = {}): EventExchange {
    const channel = actionOptions.channel ?? this.channels[0];
    const payload = {
      command: "/apel",
      text: encodeUserText(text),
      user_id: this.getUserId(person),
      channel_id: channel,
      channel_name: DIRECT_MESSAGE_NAMES.get(channel) ?? "channel",
    };
    return this.#sendInteraction("slash_commands", person, channel, actionOptions, {
      ...payload,
      team_id: actionOptions.external ? EXTERNAL_TEAM_ID : TEAM_ID,
    });
  }

  click(person: string, message: ObservedMessage, buttonId: string, actionOptions: ActionOptions = {}): EventExchange {
    const { id, channel, thread, recipient } = message;
    const payload = {
      type: "block_actions",
      team: { id: TEAM_ID },
      enterprise: this.options.gridMembers ? { id: ENTERPRISE_ID } : null,
      user: { id: this.getUserId(person), team_id: this.#getUserTeamId(person, actionOptions) },
      channel: { id: channel, name: DIRECT_MESSAGE_NAMES.get(channel) ?? "channel" },
      container: {
        type: "message",
        message_ts: id,
        thread_ts: thread,
        channel_id: channel,
        is_ephemeral: Boolean(recipient),
      },
      actions: [{ type: "button", block_id: "any", action_id: buttonId, action_ts: this.#generateTimestamp() }],
    };
    return this.#sendInteraction("interactive", person, channel, actionOptions, payload, message);
  }

  async submitForm(trigger: EventExchange, { texts = [], choices = [], file }: FormInput): Promise<EventExchange> {
    const { person, channel, form } = trigger;
    const view = this.views.get(trigger);
    const uploaded = file && JSON.stringify(await this.workspace.uploadFile(file, channel));
    const remainingTexts = [...texts];
    const values = form?.fields.map(({ name, kind, initial, choices: availableChoices = [] }) => {
      const state = {
        text: () => ({ type: "plain_text_input", value: remainingTexts.shift() ?? initial ?? null }),
        choices: () => ({
          type: "checkboxes",
          selected_options: availableChoices.filter(({ label }) => choices.includes(label)),
        }),
        file: () => ({
          type: "file_input",
          files: uploaded ? [JSON.parse(uploaded.replaceAll(this.workspace.url, this.url))] : [],
        }),
      }[kind]();
      return [name, { [name]: state }];
    });
    const payload = {
      type: "view_submission",
      team: { id: TEAM_ID },
      user: { id: this.getUserId(person), team_id: this.#getUserTeamId(person) },
      view: { ...view, state: { values: Object.fromEntries(values ?? []) } },
      response_urls: [],
    };
    const submitted = this.#sendEnvelope("interactive", person, channel, {}, payload);
    // Responses use the response URL of the interaction that opened the form.
    submitted.replies = trigger.replies;
    return submitted;
  }

  sendReply(
    person: string,
    { id, channel }: ObservedMessage,
    text: string,
    actionOptions: ActionOptions = {},
  ): UserMessageHandle {
    const ts = this.#generateTimestamp();
    const message = {
      user: this.getUserId(person),
      team: this.#getUserTeamId(person, actionOptions),
      ts,
      thread_ts: id,
      text: encodeUserText(text),
    };
    this.userMessages.set(ts, message);
    return {
      event: this.#sendEvent(person, channel, actionOptions, message),
      edit: (newText, editOptions = {}) => {
        const edited = { user: message.user, ts: this.#generateTimestamp() };
        const editedMessage = { ...message, text: encodeUserText(newText), edited };
        this.userMessages.set(ts, editedMessage);
        const change = { subtype: "message_changed", message: editedMessage, previous_message: message };
        return this.#sendEvent(person, channel, editOptions, change);
      },
      remove: (removeOptions = {}) => {
        this.userMessages.delete(ts);
        const deletion = { subtype: "message_deleted", deleted_ts: ts, previous_message: message };
        return this.#sendEvent(person, channel, removeOptions, deletion);
      },
    };
  }

  sendAccessChange(channel: string): void {
    this.#sendEvent("olive", channel, {}, { subtype: "channel_convert_to_private", channel_type: "group" });
  }

  /** Slack sends a mention twice, as a message and as `app_mention`. */
  async sendMessage(person: string, text: string, kind: "mention" | "direct", actionOptions: ActionOptions = {}) {
    const user = this.getUserId(person);
    const channel =
      kind === "direct"
        ? ((await this.workspace.callMethod("conversations.open", { users: user }, BOT.token)).channel?.id ??
          "D0EXTERNAL")
        : this.channels[0];
    const message = {
      user,
      channel,
      team: this.#getUserTeamId(person, actionOptions),
      ts: this.#generateTimestamp(),
      text: `${kind === "mention" ? `<@${BOT.user}> ` : ""}${encodeUserText(text)}`,
    };
    this.userMessages.set(message.ts, message);
    this.#sendEvent(person, channel, actionOptions, { ...message, channel_type: kind === "direct" ? "im" : "channel" });
    if (kind === "mention") this.#sendEvent(person, channel, actionOptions, { ...message, type: "app_mention" });
    return { id: message.ts, channel };
  }

  async deleteMessage(message: ObservedMessage, actionOptions: ActionOptions = {}): Promise<void> {
    const { id: ts, channel } = message;
    message.deleted = true;
    await this.workspace.callMethod("chat.delete", { channel, ts }, BOT.token);
    const event = this.posts.some(({ thread }) => thread === ts)
      ? { subtype: "message_changed", message: { subtype: "tombstone", user: "USLACKBOT", ts, thread_ts: ts } }
      : { subtype: "message_deleted", deleted_ts: ts };
    this.#sendEvent("admin", channel, actionOptions, event);
  }

  protected echoBotEvent(channel: string, event: object): void {
    this.#sendEvent("apel", channel, {}, event);
  }

  protected handleConnection(socket: WebSocket): void {
    this.sockets.add(socket);
    socket.on("message", (data) => {
      const id = JSON.parse(`${data}`).envelope_id;
      const exchange = this.#unacknowledged.get(id);
      this.#unacknowledged.delete(id);
      if (exchange) exchange.ackMs ??= performance.now() - exchange.sentAt;
      this.emit("change");
    });
    socket.send(JSON.stringify({ type: "hello", num_connections: this.sockets.size }));
    this.resendUnacknowledged();
    this.emit("change");
  }

  /** Slack redelivers an unacknowledged event within minutes. A click or command is retried by the user. */
  resendUnacknowledged(): void {
    const pendingExchanges = [...this.#unacknowledged.values()];
    this.#unacknowledged.clear();
    for (const exchange of pendingExchanges) exchange.deliver();
  }

  #sendInteraction(
    type: string,
    person: string,
    channel: string,
    actionOptions: ActionOptions,
    payload: object,
    clicked?: ObservedMessage,
  ): EventExchange {
    const triggerId = `trigger.${++this.#lastId}`;
    const fullPayload = { ...payload, trigger_id: triggerId, response_url: `${this.url}/response/${triggerId}` };
    const exchange = this.#sendEnvelope(type, person, channel, actionOptions, fullPayload);
    this.interactions.set(triggerId, { exchange, clicked, responseCount: 0 });
    return exchange;
  }

  #sendEvent(person: string, channel: string, actionOptions: ActionOptions, event: object): EventExchange {
    return this.#sendEnvelope("events_api", person, channel, actionOptions, {
      type: "event_callback",
      team_id: TEAM_ID,
      event_id: `Ev${++this.#lastId}`,
      is_ext_shared_channel: actionOptions.external ?? false,
      event: { type: "message", channel_type: "channel", channel, ts: this.#generateTimestamp(), ...event },
    });
  }

  #sendEnvelope(
    type: string,
    person: string,
    channel: string,
    actionOptions: ActionOptions,
    payload: object,
  ): EventExchange {
    let attempts = 0;
    return this.createExchange(person, channel, actionOptions, (exchange) => {
      const envelope_id = `envelope-${++this.#lastId}`;
      this.#unacknowledged.set(envelope_id, exchange);
      [...this.sockets].at(-1)?.send(JSON.stringify({ type, envelope_id, payload, retry_attempt: attempts++ }));
    });
  }

  /** On Enterprise Grid, this is one fixed workspace of the person's, whichever one they are using. */
  #getUserTeamId(person: string, { external }: ActionOptions = {}): string {
    if (external) return EXTERNAL_TEAM_ID;
    return this.options.gridMembers?.includes(person) ? SIBLING_TEAM_ID : TEAM_ID;
  }

  /** Each timestamp is at least 1 ms after the previous one, so that events are strictly ordered. */
  #generateTimestamp(): string {
    this.#lastMicroseconds = Math.max(Date.now() * 1000, this.#lastMicroseconds + 1000);
    return (this.#lastMicroseconds / 1e6).toFixed(6);
  }
}

/** Encodes typed `text` as Slack does. */
function encodeUserText(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/(?<=^|\s)@(everyone|here|channel)\b/g, "<!$1>")
    .replace(/https?:\/\/[^\s)]+/g, "<$&>");
}
