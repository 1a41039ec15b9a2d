import { FakeChatServer, type FakeChatServerOptions } from "../chat-server.js";
import type { EventExchange, FakeFile, ObservedMessage } from "../types.js";
import * as guild from "./guild.js";
import { validateAgainstOpenApi } from "./openapi.js";
import { parseMessage, parseModal } from "./parser.js";
import {
  type DiscordMessage,
  type DiscordModal,
  EPHEMERAL,
  flattenComponents,
  validateDiscordMessage,
  validateDiscordModal,
} from "./validation.js";

export interface FakeDiscordOptions extends FakeChatServerOptions {
  /** Whether the privileged Message Content intent is enabled in the developer portal. */
  messageContent: boolean;
}

/** The state of an interaction, stored by its token. */
export interface DiscordInteractionState {
  exchange: EventExchange;
  clicked?: ObservedMessage;
  isSubmission?: boolean;
  /** The message that `@original` refers to. Null after a deferred response that has no message yet. */
  original?: ObservedMessage | null;
  modalId?: string;
}

interface RouteCall {
  /** The values of the route template's placeholders. */
  pathParams: string[];
  query: URLSearchParams;
  body: DiscordMessage & { type?: number; data?: DiscordMessage & DiscordModal; archived?: boolean; name?: string };
  files: FakeFile[];
}

const MAX_UPLOAD_BYTES = 10 * 2 ** 20;
const createErrorResponse = (status: number, code: number, message: string): Response =>
  Response.json({ code, message }, { status });
const createInvalidBodyResponse = (): Response => createErrorResponse(400, 50035, "Invalid Form Body");
const createUnknownChannelResponse = (): Response => createErrorResponse(404, 10003, "Unknown Channel");

/** Implements the Discord REST routes that the bot uses, with their documented errors. */
export abstract class FakeDiscordRestApi extends FakeChatServer {
  readonly threads = new Map<string, guild.FakeThread>();
  /** Registered commands, by guild. */
  readonly commands = new Map<string, { options: { name: string; options?: { name: string }[] }[] }[]>();
  /** Discord keeps nonces for a few minutes. Clear this map to simulate their expiry. */
  readonly nonces = new Map<string, object>();
  protected readonly interactions = new Map<string, DiscordInteractionState>();
  protected readonly attachments = new Map<string, Uint8Array>();
  protected readonly userMessages = new Map<string, { id: string; channel_id: string }>();
  readonly #bodies = new Map<ObservedMessage, DiscordMessage>();

  readonly #routes = Object.entries<(call: RouteCall) => Response | object>({
    "GET /gateway/bot": () => ({
      url: this.url.replace("http", "ws"),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 1000, max_concurrency: 1 },
    }),
    "GET /applications/@me": () => ({
      id: guild.BOT.id,
      name: "apel",
      flags: this.options.messageContent ? 1 << 19 : 0,
    }),
    "GET /users/@me": () => guild.BOT,
    "GET /users/@me/guilds": () => [guild.GUILD_ID, guild.EXTERNAL_GUILD_ID].map(guild.buildGuildPayload),
    "GET /guilds/{guild_id}/roles": ({ pathParams: [id = ""] }) => guild.buildRolePayloads(id),
    "GET /guilds/{guild_id}/members/{user_id}": ({ pathParams: [, id] }) =>
      id === guild.BOT.id || this.options.people.some((person) => this.getUserId(person) === id)
        ? { user: { ...guild.BOT, id }, roles: [] }
        : createErrorResponse(404, 10007, "Unknown Member"),
    "PUT /applications/{application_id}/guilds/{guild_id}/commands": ({ pathParams: [, id = ""], body }) => {
      this.commands.set(id, body as []);
      return body;
    },
    "GET /channels/{channel_id}": ({ pathParams: [id = ""] }) =>
      this.buildChannelPayload(id) ?? createUnknownChannelResponse(),
    "PATCH /channels/{channel_id}": (call) => this.#editThread(call),
    "GET /channels/{channel_id}/messages": (call) => this.#listMessages(call),
    "GET /channels/{channel_id}/messages/{message_id}": (call) => this.#getUserMessage(call),
    "POST /channels/{channel_id}/messages": (call) => this.#createMessage(call),
    "PATCH /channels/{channel_id}/messages/{message_id}": (call) => this.#editMessage(call),
    "POST /channels/{channel_id}/messages/{message_id}/threads": (call) => this.#startThread(call),
    "POST /interactions/{interaction_id}/{interaction_token}/callback": (call) => this.#handleCallback(call),
    "POST /webhooks/{webhook_id}/{webhook_token}": (call) => this.#handleFollowUp(call, false),
    "PATCH /webhooks/{webhook_id}/{webhook_token}/messages/@original": (call) => this.#handleFollowUp(call, true),
  }).map(([name, handler]) => ({
    name,
    answer: handler,
    pattern: new RegExp(`^${name.replace(/{\w+}/g, "([^/]+)")}$`),
  }));

  constructor(protected override readonly options: FakeDiscordOptions) {
    super(options);
  }

  /** Precompiles the route schemas, because compiling one on demand would noticeably delay a connected bot. */
  override start(): Promise<this> {
    for (const [method = "", template = ""] of this.#routes.map(({ name }) => name.split(" "))) {
      if (method !== "GET") validateAgainstOpenApi(method, template, {});
    }
    return super.start();
  }

  protected abstract dispatchEvent(event: string, data: object): void;

  protected buildChannelPayload(id: string): object | undefined {
    const thread = this.threads.get(id);
    if (thread) return guild.buildThreadPayload(thread);
    if (id.startsWith(guild.DIRECT_CHANNEL_PREFIX))
      return { id, type: 1, recipients: [{ id: `4${id.slice(1)}`, username: "user" }] };
    const isKnownChannel = [...guild.GUILD_CHANNEL_IDS, guild.EXTERNAL_CHANNEL_ID].includes(id);
    return isKnownChannel ? guild.buildChannelPayload(id) : undefined;
  }

  protected buildMessagePayload(observed: ObservedMessage) {
    const { components, flags } = this.#bodies.get(observed) ?? {};
    const { id, thread, channel, recipient } = observed;
    const location = { channel_id: thread ?? channel, guild_id: guild.GUILD_ID, timestamp: guild.getSnowflakeTime(id) };
    return {
      id,
      ...location,
      type: 0,
      author: guild.BOT,
      content: "",
      components,
      flags: recipient ? EPHEMERAL : flags,
    };
  }

  protected createRateLimitResponse(retryAfterMs: number): Response {
    const headers = { "retry-after": `${Math.ceil(retryAfterMs / 1000)}` };
    return Response.json({ retry_after: retryAfterMs / 1000, global: false }, { status: 429, headers });
  }

  protected async handleRequest(request: Request, path: string): Promise<Response> {
    if (path.startsWith("/attachments/")) return new Response(this.attachments.get(path));
    const requestLine = `${request.method} ${path.replace("/api/v10", "")}`;
    const route = this.#routes.find(({ pattern }) => pattern.test(requestLine));
    if (!route) throw new Error("no such route");
    const call = {
      pathParams: route.pattern.exec(requestLine)?.slice(1) ?? [],
      query: new URL(request.url).searchParams,
      ...(await parseRequestBody(request)),
    };
    const [method = "", template = ""] = route.name.split(" ");
    if (call.body && this.recordViolations(requestLine, validateAgainstOpenApi(method, template, call.body)))
      return createInvalidBodyResponse();
    if (call.files.some(({ bytes }) => bytes.length > MAX_UPLOAD_BYTES))
      return createErrorResponse(413, 40005, "Request entity too large");
    const runHandler = (): Response => {
      const result = route.answer(call);
      return result instanceof Response ? result : Response.json(result);
    };
    if (/^\/(interactions|webhooks)/.test(template)) return runHandler();

    if (request.headers.get("authorization") !== `Bot ${guild.TOKEN}`)
      return createErrorResponse(401, 0, "401: Unauthorized");
    if (this.consumeRateLimit("all", 50, 1_000).remaining < 0) return this.createRateLimitResponse(1_000);
    if (method === "GET" || !template.startsWith("/channels")) return runHandler();
    const { remaining, resetMs } = this.consumeRateLimit(`${route.name} ${call.pathParams[0]}`, 5, 5_000);
    const response = remaining < 0 ? this.createRateLimitResponse(resetMs) : runHandler();
    response.headers.set("x-ratelimit-limit", "5");
    response.headers.set("x-ratelimit-remaining", `${Math.max(0, remaining)}`);
    response.headers.set("x-ratelimit-reset-after", `${resetMs / 1000}`);
    return response;
  }

  #listMessages({ pathParams: [id = ""], query }: RouteCall): Response | object {
    if (!this.buildChannelPayload(id)) return createUnknownChannelResponse();
    return [...this.posts.map((observed) => this.buildMessagePayload(observed)), ...this.userMessages.values()]
      .filter((message) => message.channel_id === id && BigInt(message.id) > BigInt(query.get("after") ?? 0))
      .sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)))
      .slice(0, Number(query.get("limit") ?? 50))
      .map((message) => ({ ...message, guild_id: undefined }))
      .reverse();
  }

  #getUserMessage({ pathParams: [channel = "", id = ""] }: RouteCall): Response | object {
    if (!this.buildChannelPayload(channel)) return createUnknownChannelResponse();
    const message = this.userMessages.get(id);
    return message?.channel_id === channel
      ? { ...message, guild_id: undefined }
      : createErrorResponse(404, 10008, "Unknown Message");
  }

  #createMessage(call: RouteCall): Response | object {
    const {
      pathParams: [id = ""],
      body,
    } = call;
    const thread = this.threads.get(id);
    if (!this.buildChannelPayload(id)) return createUnknownChannelResponse();
    if (id === guild.READ_ONLY_CHANNEL_ID) return createErrorResponse(403, 50013, "Missing Permissions");
    if (id === guild.FORUM_CHANNEL_ID)
      return createErrorResponse(400, 50008, "Cannot send messages in a non-text channel");
    if (thread?.locked) return createErrorResponse(403, 160005, "Thread is locked");
    if (this.#recordMessageViolations(call.body, call.files)) return createInvalidBodyResponse();
    const duplicate = body.enforce_nonce ? this.nonces.get(body.nonce ?? "") : undefined;
    if (duplicate) return duplicate;
    if (thread) thread.archived = false;
    const observed = {
      id: guild.generateSnowflake(),
      channel: thread?.parent ?? id,
      thread: thread?.id,
      files: call.files,
      ...parseMessage(body),
    };
    this.messages.push(observed);
    this.#bodies.set(observed, body);
    const message = this.buildMessagePayload(observed);
    if (body.nonce) this.nonces.set(body.nonce, message);
    this.dispatchEvent("MESSAGE_CREATE", message);
    return message;
  }

  #editMessage({ pathParams: [channel = "", id], body, files }: RouteCall): Response | object {
    const observed = this.posts.find((post) => post.id === id && (post.thread ?? post.channel) === channel);
    if (!observed) return createErrorResponse(404, 10008, "Unknown Message");
    if (this.threads.get(channel)?.archived) return createErrorResponse(400, 50083, "Thread is archived");
    if (this.#recordMessageViolations(body, files)) return createInvalidBodyResponse();
    Object.assign(observed, parseMessage(body));
    this.#bodies.set(observed, body);
    const message = { ...this.buildMessagePayload(observed), edited_timestamp: new Date().toISOString() };
    this.dispatchEvent("MESSAGE_UPDATE", message);
    return message;
  }

  #startThread({ pathParams: [parent = "", id = ""], body }: RouteCall): Response | object {
    if (!this.posts.some((observed) => observed.id === id) && !this.userMessages.has(id))
      return createErrorResponse(404, 10008, "Unknown Message");
    if (this.threads.has(parent)) return createErrorResponse(400, 50024, "Cannot execute action on this channel type");
    if (this.threads.has(id))
      return createErrorResponse(400, 160004, "A thread has already been created for this message");
    return this.openThread(parent, id, body.name);
  }

  protected openThread(parent: string, id: string, name?: string): object {
    const thread = { id, parent, name, archived: false, locked: false };
    this.threads.set(id, thread);
    this.dispatchEvent("THREAD_CREATE", guild.buildThreadPayload(thread));
    return guild.buildThreadPayload(thread);
  }

  #editThread({ pathParams: [id = ""], body }: RouteCall): Response | object {
    const thread = this.threads.get(id);
    if (!thread || thread.locked) return createErrorResponse(403, 50001, "Missing Access");
    thread.archived = body.archived ?? thread.archived;
    thread.name = body.name ?? thread.name;
    return guild.buildThreadPayload(thread);
  }

  #handleCallback({ pathParams: [, token = ""], body: { type, data }, files }: RouteCall): Response {
    const interaction = this.interactions.get(token);
    if (interaction?.exchange.ackMs !== undefined)
      return createErrorResponse(400, 40060, "Interaction has already been acknowledged.");
    if (!interaction || this.isPastDeadline(interaction.exchange))
      return createErrorResponse(404, 10062, "Unknown interaction");
    const { exchange, clicked } = interaction;
    const ackMs = performance.now() - exchange.sentAt;
    const isUpdate = type === 6 || type === 7;
    const violations = [
      ...(isUpdate && !clicked?.recipient ? ["a private response overwrote a public card"] : []),
      ...((type === 4 || type === 5) && !((data?.flags ?? 0) & EPHEMERAL)
        ? ["a private response was made public"]
        : []),
      ...(type === 9 ? validateDiscordModal(data) : []),
      ...(type === 9 && interaction.isSubmission ? ["a modal cannot answer a modal"] : []),
    ];
    if (
      this.recordViolations("callback", violations) ||
      ((type === 4 || type === 7) && this.#recordMessageViolations(data, files))
    )
      return createInvalidBodyResponse();
    exchange.ackMs = ackMs;
    if (type === 9 && data) [exchange.form, interaction.modalId] = [parseModal(data), data.custom_id];
    else if (data?.components)
      interaction.original = this.#showEphemeral(exchange, data, files, isUpdate ? clicked : undefined);
    else interaction.original = isUpdate ? clicked : null;
    return new Response(null, { status: 204 });
  }

  #handleFollowUp({ pathParams: [, token = ""], body, files }: RouteCall, isEdit: boolean): Response | object {
    const interaction = this.interactions.get(token);
    if (interaction?.original === undefined) return createErrorResponse(404, 10015, "Unknown Webhook");
    const isPublic = !isEdit && !((body.flags ?? 0) & EPHEMERAL);
    if (
      this.recordViolations("follow-up", isPublic ? ["a private response was made public"] : []) ||
      this.#recordMessageViolations(body, files)
    ) {
      return createInvalidBodyResponse();
    }
    const observed = this.#showEphemeral(
      interaction.exchange,
      body,
      files,
      (isEdit && interaction.original) || undefined,
    );
    interaction.original ??= observed;
    return this.buildMessagePayload(observed);
  }

  #showEphemeral(
    { person, channel, thread, replies }: EventExchange,
    body: DiscordMessage,
    files: FakeFile[],
    replaced?: ObservedMessage,
  ): ObservedMessage {
    const observed = Object.assign(
      replaced ?? { id: guild.generateSnowflake(), channel, thread, recipient: person },
      parseMessage(body),
      {
        files,
      },
    );
    if (!replaced) this.messages.push(observed);
    replies.push(observed);
    return observed;
  }

  /** Validates a message and its attachments. Returns whether any violation was recorded. */
  #recordMessageViolations(body: DiscordMessage | undefined, files: FakeFile[]): boolean {
    if (this.recordViolations("message", validateDiscordMessage(body))) return true;
    const referencedUrls = flattenComponents(body?.components).flatMap((component) =>
      component.type === 12
        ? component.items.map(({ media }) => media.url)
        : component.type === 13
          ? component.file.url
          : [],
    );
    const attachedUrls = files.map(({ name }) => `attachment://${name}`);
    return this.recordViolations(
      "message",
      `${referencedUrls}` === `${attachedUrls}` ? [] : [`it shows [${referencedUrls}] and attaches [${attachedUrls}]`],
    );
  }
}

async function parseRequestBody(request: Request): Promise<Pick<RouteCall, "body" | "files">> {
  if (!request.headers.get("content-type")?.startsWith("multipart/")) {
    return { body: request.body ? await request.json() : undefined, files: [] } as Pick<RouteCall, "body" | "files">;
  }
  const form = await request.formData();
  const blobs = [...form.values()].filter((value) => typeof value !== "string");
  const files = await Promise.all(
    blobs.map(async (blob) => ({ name: blob.name, bytes: new Uint8Array(await blob.arrayBuffer()) })),
  );
  return { body: JSON.parse(form.get("payload_json") as string), files };
}
