import { getAt } from "../../../src/collections.js";
import { FakeChatServer, type FakeChatServerOptions } from "../chat-server.js";
import type { EventExchange, FakeFile, ObservedMessage } from "../types.js";
import { parseMessage, parseModal } from "./parser.js";
import { type SlackMessage, type SlackModal, validateSlackMessage, validateSlackModal } from "./validation.js";
import { BOT, EmulatedWorkspace, ENTERPRISE_ID, type WebApiResult } from "./workspace.js";

export interface FakeSlackOptions extends FakeChatServerOptions {
  scopes: string[];
  /** If set, the workspace is part of an Enterprise Grid organization, to which these people belong. */
  gridMembers?: string[];
}

/**
 * The state of a command or click, stored by its trigger ID: use of the trigger and response URL, and the clicked
 * message.
 */
export interface SlackInteractionState {
  exchange: EventExchange;
  clicked?: ObservedMessage;
  isTriggerUsed?: boolean;
  responseCount: number;
}

type MethodArguments = Record<string, string>;

/** From Slack's rate limit tiers. Posts are limited separately, per channel, with a short burst allowed. */
const CALLS_PER_MINUTE: Record<string, number> = {
  "chat.update": 50,
  "chat.postEphemeral": 100,
  "conversations.history": 50,
  "conversations.info": 50,
  "conversations.replies": 50,
  "conversations.open": 50,
  "users.info": 100,
  "views.open": 100,
};

/** Direct messages between people, by ID, with the names that payloads give them. A bot cannot post in one. */
export const DIRECT_MESSAGE_NAMES = new Map([
  ["D0PEOPLE", "directmessage"],
  ["C0GROUP", "mpdm-ann--bo--cy-1"],
]);

const createErrorResponse = (error: string): Response => Response.json({ ok: false, error });

/** A proxy for `emulate` that adds rate limits, validation, token and membership checks, response URLs and triggers. */
export abstract class FakeSlackWebApi extends FakeChatServer {
  protected workspace!: EmulatedWorkspace;
  protected readonly interactions = new Map<string, SlackInteractionState>();
  protected readonly views = new Map<EventExchange, SlackModal & { id: string }>();
  protected readonly receivedFiles = new Map<string, FakeFile[]>();
  /** Users' messages, which are not stored in `emulate`. */
  protected readonly userMessages = new Map<string, { ts: string; thread_ts?: string; channel?: string }>();
  readonly #uploads = new Map<string, FakeFile>();
  readonly #directChannels = new Map<string, string>();

  constructor(protected override readonly options: FakeSlackOptions) {
    super(options);
  }

  /** Slack also sends a bot the events for its own messages. */
  protected abstract echoBotEvent(channel: string, event: object): void;

  override async start(): Promise<this> {
    this.workspace = await EmulatedWorkspace.open(this.options.people, this.options.scopes);
    return super.start();
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.workspace.close()]);
  }

  getChannelId(name: string): string {
    return this.workspace.channels.get(name) ?? name;
  }

  protected createRateLimitResponse(retryAfterMs: number): Response {
    const headers = { "retry-after": `${Math.ceil(retryAfterMs / 1000)}` };
    return Response.json({ ok: false, error: "ratelimited" }, { status: 429, headers });
  }

  protected async handleRequest(request: Request, path: string): Promise<Response> {
    const [, area, name = "", fileId = ""] = path.split("/");
    if (area === "response") return this.#handleResponseUrl(name, (await request.json()) as SlackMessage);
    const authorization = request.headers.get("authorization") ?? "";
    if (area === "files-pri") return this.workspace.fetch(path, { headers: { authorization } });
    if (area === "upload") {
      const bytes = new Uint8Array(await ((await request.formData()).get("body") as Blob).arrayBuffer());
      Object.assign(this.#uploads.get(fileId) ?? {}, { bytes });
      return this.workspace.fetch(path, { method: "POST", body: bytes });
    }
    const token = name === "apps.connections.open" ? BOT.appToken : BOT.token;
    if (this.revoked || authorization !== `Bearer ${token}`) return createErrorResponse("invalid_auth");
    if (name === "apps.connections.open") return Response.json({ ok: true, url: this.url.replace("http", "ws") });
    return this.#callMethod(name, Object.fromEntries(new URLSearchParams(await request.text())));
  }

  async #callMethod(method: string, args: MethodArguments): Promise<Response> {
    const { remaining, resetMs } =
      method === "chat.postMessage"
        ? this.consumeRateLimit(`${method} ${args.channel}`, 6, 5_000)
        : this.consumeRateLimit(method, CALLS_PER_MINUTE[method] ?? 100, 60_000);
    if (remaining < 0) return this.createRateLimitResponse(resetMs);
    if (args.channel === this.getChannelId("without-the-bot")) return createErrorResponse("not_in_channel");
    if (DIRECT_MESSAGE_NAMES.has(args.channel ?? "")) return createErrorResponse("channel_not_found");
    if (method === "views.open") return this.#openView(args.trigger_id ?? "", JSON.parse(args.view ?? "{}"));
    const message = { ...args, blocks: args.blocks && JSON.parse(args.blocks) } as SlackMessage;
    if (method.startsWith("chat.") && this.recordViolations(method, validateSlackMessage(message)))
      return createErrorResponse("invalid_blocks");
    const result = await this.workspace.callMethod(method, args, BOT.token);
    if (result.ok) this.#recordEffects(method, args, message, result);
    if (result.ok && (method === "conversations.replies" || method === "conversations.history")) {
      const userReplies = [...this.userMessages.values()].filter(({ thread_ts, channel }) =>
        args.ts ? thread_ts === args.ts : channel === args.channel,
      );
      result.messages.push(...userReplies.filter(({ ts }) => Number(ts) > Number(args.oldest ?? 0)));
    }
    const { gridMembers } = this.options;
    if (gridMembers && method === "auth.test") Object.assign(result, { enterprise_id: ENTERPRISE_ID });
    if (method === "users.info" && gridMembers?.includes(this.#findPersonById(args.user)))
      Object.assign(result.user, { enterprise_user: { enterprise_id: ENTERPRISE_ID } });
    const headers = { "x-oauth-scopes": this.options.scopes.join(","), "content-type": "application/json" };
    return new Response(JSON.stringify(result).replaceAll(this.workspace.url, this.url), { headers });
  }

  #recordEffects(method: string, args: MethodArguments, message: SlackMessage, result: WebApiResult): void {
    const { channel = "", thread_ts: thread } = args;
    const botMessage = { user: BOT.user, bot_id: BOT.id, text: message.text, ts: result.ts, thread_ts: thread };
    if (method === "chat.postMessage") {
      this.messages.push({ id: result.ts, channel, thread, files: [], ...parseMessage(message) });
      this.echoBotEvent(channel, botMessage);
    } else if (method === "chat.update") {
      // An edit notifies nobody.
      const observed = this.messages.find(({ id }) => id === result.ts);
      Object.assign(observed ?? {}, parseMessage(message), { pings: observed?.pings });
      this.echoBotEvent(channel, { subtype: "message_changed", message: botMessage });
    } else if (method === "chat.postEphemeral") {
      const person = this.#findPersonById(args.user);
      const latest = [...this.interactions.values()].findLast(({ exchange }) => exchange.person === person);
      if (latest) this.#showEphemeral(latest.exchange, message, thread);
    } else if (method === "conversations.open") {
      this.#directChannels.set(result.channel.id, this.#findPersonById(args.users));
    } else if (method === "files.getUploadURLExternal") {
      this.#uploads.set(result.file_id, { name: args.filename ?? "", bytes: new Uint8Array() });
    } else if (method === "files.completeUploadExternal") {
      const person = this.#directChannels.get(args.channel_id ?? "");
      const file = this.#uploads.get(getAt<{ id: string }>(JSON.parse(args.files ?? ""), 0).id);
      if (person && file) this.receivedFiles.set(person, [...(this.receivedFiles.get(person) ?? []), file]);
      else this.recordViolations(method, ["a file went somewhere other than a direct message"]);
    }
  }

  async #openView(triggerId: string, view: SlackModal): Promise<Response> {
    const interaction = this.interactions.get(triggerId);
    if (!interaction || this.isPastDeadline(interaction.exchange)) return createErrorResponse("expired_trigger_id");
    if (interaction.isTriggerUsed) return createErrorResponse("exchanged_trigger_id");
    if (this.recordViolations("views.open", validateSlackModal(view))) return createErrorResponse("invalid_arguments");
    interaction.isTriggerUsed = true;
    const { trigger_id } = await this.workspace.callMethod("views.generateTriggerId", {}, BOT.token);
    const result = await this.workspace.callMethod("views.open", { trigger_id, view }, BOT.token);
    if (result.ok) {
      this.views.set(interaction.exchange, { ...view, id: result.view.id });
      interaction.exchange.form = parseModal(view);
    }
    return Response.json(result);
  }

  #handleResponseUrl(
    triggerId: string,
    message: SlackMessage & { replace_original?: boolean; response_type?: string },
  ): Response {
    const interaction = this.interactions.get(triggerId);
    if (!interaction || ++interaction.responseCount > 5) return new Response("used_url", { status: 404 });
    const { exchange, clicked } = interaction;
    const replaced = message.replace_original === false ? undefined : clicked;
    const violations = [
      ...validateSlackMessage(message),
      ...(replaced && !replaced.recipient ? ["a private response overwrote a public card"] : []),
      ...(message.response_type === "ephemeral" ? [] : ["a private response was made public"]),
    ];
    if (this.recordViolations("response_url", violations)) return new Response("invalid_blocks", { status: 400 });
    if (replaced) exchange.replies.push(Object.assign(replaced, parseMessage(message)));
    // Slack honors `thread_ts` here only for a public response.
    else this.#showEphemeral(exchange, message);
    return new Response("ok");
  }

  #showEphemeral({ person, channel, replies }: EventExchange, message: SlackMessage, thread?: string): void {
    const observed = {
      id: `${this.messages.length}.1`,
      channel,
      thread,
      recipient: person,
      files: [],
      ...parseMessage(message),
    };
    this.messages.push(observed);
    replies.push(observed);
  }

  #findPersonById(id?: string): string {
    return [...this.workspace.users].find(([, userId]) => userId === id)?.[0] ?? "";
  }
}
