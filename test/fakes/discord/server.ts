import type { WebSocket } from "ws";
import { hashText } from "../../../src/hash.js";
import type {
  ActionOptions,
  EventExchange,
  FakeFile,
  FormInput,
  ObservedMessage,
  UserMessageHandle,
} from "../types.js";
import * as guild from "./guild.js";
import { type DiscordInteractionState, FakeDiscordRestApi } from "./rest-api.js";

const OPCODE = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, hello: 10, heartbeatAck: 11 };
const MAX_REPLAYED_EVENTS = 1_000;

/** Adds Discord's gateway to the fake REST API. The payloads follow Discord's documentation. */
export class FakeDiscordServer extends FakeDiscordRestApi {
  readonly platform = "discord";
  readonly channels = guild.CHANNEL_IDS;
  readonly routes = {
    post: /^POST .*\/messages$/,
    update: /^PATCH .*\/channels\/\d+\/messages/,
    receipt: /\/callback$/,
  };
  #intents = 0;
  #sequence = 0;
  #recentPackets: { s: number }[] = [];

  getSettings({ owners = [], experts = [] }: { owners?: string[]; experts?: string[] } = {}): Record<string, string> {
    return {
      DISCORD_API_URL: `${this.url}/api`,
      DISCORD_TOKEN: guild.TOKEN,
      DISCORD_SERVERS: guild.GUILD_ID,
      DISCORD_CHANNEL: this.channels[0],
      DISCORD_OWNERS: owners.map((person) => this.getUserId(person)).join(","),
      DISCORD_EXPERTS: experts.map((person) => this.getUserId(person)).join(","),
    };
  }

  override get ready(): boolean {
    return this.connected && this.commands.has(guild.GUILD_ID);
  }

  getUserId(person: string): string {
    return `4${`${hashText(person)}`.padStart(17, "0")}`;
  }

  getReceivedFiles(person: string): FakeFile[] {
    return this.messages.flatMap(({ recipient, files }) => (recipient === person ? files : []));
  }

  /** Like the Discord client, accepts only registered subcommands and sends the argument by name. */
  sendCommand(person: string, text: string, actionOptions: ActionOptions = {}): EventExchange {
    const [, name, value] = /^(\S*) ?(.*)$/s.exec(text) ?? [];
    const subcommand = this.commands.get(guild.GUILD_ID)?.[0]?.options.find((option) => option.name === name);
    const argument = subcommand?.options?.[0];
    if (!subcommand || (value && !argument)) throw new Error(`/apel ${text} cannot be typed`);
    const options = [{ type: 1, name, options: value ? [{ type: 3, name: argument?.name, value }] : [] }];
    const data = { id: guild.BOT.id, type: 1, name: "apel", options };
    return this.#sendInteraction(person, actionOptions.channel ?? this.channels[0], actionOptions, { type: 2, data });
  }

  click(person: string, clicked: ObservedMessage, buttonId: string, actionOptions: ActionOptions = {}): EventExchange {
    const payload = {
      type: 3,
      message: this.buildMessagePayload(clicked),
      data: { component_type: 2, custom_id: buttonId },
    };
    return this.#sendInteraction(person, clicked.thread ?? clicked.channel, actionOptions, payload, { clicked });
  }

  async submitForm(trigger: EventExchange, { texts = [], choices = [], file }: FormInput): Promise<EventExchange> {
    const id = guild.generateSnowflake();
    const path = `/attachments/${id}`;
    if (file) this.attachments.set(path, file.bytes);
    const remainingTexts = [...texts];
    const components = trigger.form?.fields.map(({ name, kind, initial, choices: availableChoices = [] }) => {
      const state = {
        text: () => ({ type: 4, value: remainingTexts.shift() ?? initial ?? "" }),
        choices: () => ({
          type: 3,
          values: availableChoices.filter(({ label }) => choices.includes(label)).map(({ value }) => value),
        }),
        file: () => ({ type: 19, values: file ? [id] : [] }),
      }[kind]();
      return { type: 18, component: { custom_id: name, ...state } };
    });
    const attachments = file && { [id]: { id, filename: file.name, size: file.bytes.length, url: this.url + path } };
    const custom_id = [...this.interactions.values()].find(({ exchange }) => exchange === trigger)?.modalId;
    const data = { custom_id, components, resolved: attachments && { attachments } };
    return this.#sendInteraction(trigger.person, trigger.channel, {}, { type: 5, data }, { isSubmission: true });
  }

  /** Replies in the message's thread, starting the thread if there is none. */
  sendReply(
    person: string,
    { id, channel }: ObservedMessage,
    text: string,
    actionOptions: ActionOptions = {},
  ): UserMessageHandle {
    if (!this.threads.has(id)) this.openThread(channel, id);
    return this.#sendUserMessage(person, id, text, actionOptions, { type: 0 });
  }

  async sendMessage(person: string, text: string, kind: "mention" | "direct", actionOptions: ActionOptions = {}) {
    const isDirect = kind === "direct";
    const channel = isDirect ? guild.DIRECT_CHANNEL_PREFIX + this.getUserId(person).slice(1) : this.channels[0];
    const deferDelivery = actionOptions.deferDelivery || (isDirect && !(this.#intents & guild.DIRECT_MESSAGES_INTENT));
    const content = isDirect ? text : `<@${guild.BOT.id}> ${text}`;
    this.#sendUserMessage(
      person,
      channel,
      content,
      { deferDelivery },
      { type: 0, ...(isDirect && { guild_id: undefined }) },
      true,
    );
    return { id: [...this.userMessages.keys()].at(-1) as string, channel };
  }

  /** Replies with the Reply button, which mentions the bot unless `mentionsBot` is false. */
  replyInChannel(
    person: string,
    { id, channel, thread }: ObservedMessage,
    text: string,
    mentionsBot = true,
  ): UserMessageHandle {
    const reference = { message_id: id, channel_id: thread ?? channel };
    return this.#sendUserMessage(
      person,
      reference.channel_id,
      text,
      {},
      { type: 19, message_reference: reference },
      mentionsBot,
    );
  }

  sendAccessChange(channel: string): void {
    this.dispatchEvent("CHANNEL_UPDATE", guild.buildChannelPayload(channel));
  }

  /** Discord sends no event for the thread's messages. */
  deleteThread(id: string): void {
    const parent = this.threads.get(id)?.parent;
    this.threads.delete(id);
    this.dispatchEvent("THREAD_DELETE", { id, guild_id: guild.GUILD_ID, parent_id: parent, type: 11 });
  }

  async deleteMessage(message: ObservedMessage, actionOptions: ActionOptions = {}): Promise<void> {
    const { id, thread, channel } = message;
    message.deleted = true;
    if (!actionOptions.deferDelivery)
      this.dispatchEvent("MESSAGE_DELETE", { id, channel_id: thread ?? channel, guild_id: guild.GUILD_ID });
  }

  protected dispatchEvent(event: string, data: object): void {
    const packet = { op: OPCODE.dispatch, t: event, s: ++this.#sequence, d: data };
    if (this.#recentPackets.push(packet) > MAX_REPLAYED_EVENTS) this.#recentPackets.shift();
    for (const socket of this.sockets) socket.send(JSON.stringify(packet));
  }

  protected handleConnection(socket: WebSocket): void {
    socket.send(JSON.stringify({ op: OPCODE.hello, d: { heartbeat_interval: 41_250 } }));
    socket.on("message", (data) => {
      const { op, d } = JSON.parse(`${data}`);
      if (op === OPCODE.heartbeat) socket.send(JSON.stringify({ op: OPCODE.heartbeatAck }));
      if (op === OPCODE.identify) this.#handleIdentify(socket, d.token, d.intents);
      if (op === OPCODE.resume) {
        for (const packet of this.#recentPackets) if (packet.s > d.seq) socket.send(JSON.stringify(packet));
        this.sockets.add(socket);
        this.dispatchEvent("RESUMED", {});
      }
      this.emit("change");
    });
  }

  #handleIdentify(socket: WebSocket, token: string, intents: number): void {
    const disallowed = intents & guild.MESSAGE_CONTENT_INTENT && !this.options.messageContent;
    if (token !== guild.TOKEN || disallowed) {
      socket.close(disallowed ? 4014 : 4004);
      return;
    }
    this.#intents = intents;
    this.sockets.add(socket);
    const servers = [guild.GUILD_ID, guild.EXTERNAL_GUILD_ID];
    this.dispatchEvent("READY", {
      v: 10,
      user: guild.BOT,
      application: { id: guild.BOT.id, flags: 0 },
      guilds: servers.map((id) => ({ id, unavailable: true })),
      session_id: guild.generateSnowflake(),
      resume_gateway_url: this.url.replace("http", "ws"),
    });
    // Threads are omitted, as archived threads are, so that a restarted bot must fetch them.
    for (const id of servers) this.dispatchEvent("GUILD_CREATE", guild.buildGuildPayload(id));
  }

  #sendInteraction(
    person: string,
    channelId: string,
    actionOptions: ActionOptions,
    payload: object,
    initialState: Partial<DiscordInteractionState> = {},
  ): EventExchange {
    const id = guild.generateSnowflake();
    const channel = actionOptions.external ? guild.EXTERNAL_CHANNEL_ID : channelId;
    const interaction = {
      id,
      token: `token-${id}`,
      application_id: guild.BOT.id,
      guild_id: actionOptions.external ? guild.EXTERNAL_GUILD_ID : guild.GUILD_ID,
      channel_id: channel,
      channel: this.buildChannelPayload(channel),
      member: { user: this.#buildUserPayload(person), roles: [], permissions: "0" },
      app_permissions: guild.PERMISSIONS,
      entitlements: [],
      authorizing_integration_owners: {},
      version: 1,
      ...(channel.startsWith(guild.DIRECT_CHANNEL_PREFIX) && {
        guild_id: undefined,
        member: undefined,
        user: this.#buildUserPayload(person),
      }),
      ...payload,
    };
    const exchange = this.createExchange(person, this.threads.get(channel)?.parent ?? channel, actionOptions, () =>
      this.dispatchEvent("INTERACTION_CREATE", interaction),
    );
    if (this.threads.has(channel)) exchange.thread = channel;
    this.interactions.set(interaction.token, { exchange, ...initialState });
    return exchange;
  }

  #sendUserMessage(
    person: string,
    channel: string,
    text: string,
    actionOptions: ActionOptions,
    typeFields: object,
    mentionsBot = false,
  ): UserMessageHandle {
    const id = guild.generateSnowflake();
    const location = {
      id,
      channel_id: channel,
      guild_id: actionOptions.external ? guild.EXTERNAL_GUILD_ID : guild.GUILD_ID,
    };
    const buildMessage = (content: string) => {
      const readable =
        this.#intents & guild.MESSAGE_CONTENT_INTENT || mentionsBot || content.includes(`<@${guild.BOT.id}>`);
      return {
        ...location,
        ...typeFields,
        author: this.#buildUserPayload(person),
        content: readable ? content : "",
        timestamp: guild.getSnowflakeTime(id),
      };
    };
    const sendEvent = (event: string, data: object, sendOptions: ActionOptions): EventExchange =>
      this.createExchange(person, channel, sendOptions, () => this.dispatchEvent(event, data));
    this.userMessages.set(id, buildMessage(text));
    return {
      event: sendEvent("MESSAGE_CREATE", buildMessage(text), actionOptions),
      edit: (content, editOptions = {}) => {
        const edited = {
          ...buildMessage(content),
          edited_timestamp: guild.getSnowflakeTime(guild.generateSnowflake()),
        };
        this.userMessages.set(id, edited);
        return sendEvent("MESSAGE_UPDATE", edited, editOptions);
      },
      remove: (removeOptions = {}) => {
        this.userMessages.delete(id);
        return sendEvent("MESSAGE_DELETE", location, removeOptions);
      },
    };
  }

  #buildUserPayload(person: string): object {
    return { id: this.getUserId(person), username: person, discriminator: "0" };
  }
}
