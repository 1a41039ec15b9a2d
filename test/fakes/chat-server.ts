import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { type WebSocket, WebSocketServer } from "ws";
import type { ActionOptions, EventExchange, FakeFile, FormInput, ObservedMessage, UserMessageHandle } from "./types.js";

const TIMEOUT_MS = 120_000;
const POLL_INTERVAL_MS = 100;

export interface FakeChatServerOptions {
  people: string[];
  /**
   * The bot's deadline for acknowledging an event. The platforms allow 3 s; tests allow more, as the machine may be
   * busy.
   */
  deadlineMs?: number;
}

export interface InjectedFault {
  /** Matched against the method and path, such as "POST /api/chat.update". */
  call: RegExp;
  status: 429 | 500;
  times: number;
  /** If true, the call takes effect and only its response is lost. */
  afterEffect?: boolean;
}

/**
 * A fake chat platform on loopback that the real client library connects to. Its public methods simulate user actions.
 * It emits "call" when a request arrives, and "effect" after applying it and before responding.
 */
export abstract class FakeChatServer extends EventEmitter {
  abstract readonly platform: "slack" | "discord";
  /** The team's channel and a second channel. */
  abstract readonly channels: [string, string];
  /** Patterns for common calls, in the format of `InjectedFault.call`. */
  abstract readonly routes: { post: RegExp; update: RegExp; receipt: RegExp };
  readonly messages: ObservedMessage[] = [];
  /** Requests that the real platform would have rejected. */
  readonly violations: string[] = [];
  /** The buckets of the calls that exceeded a rate limit. */
  readonly rateLimitedCalls: string[] = [];
  readonly faults: InjectedFault[] = [];
  /** The remote port of every connection that was accepted. */
  readonly clientPorts: (number | undefined)[] = [];
  url = "";
  protected revoked = false;
  protected readonly sockets = new Set<WebSocket>();
  readonly #server = createServer({ keepAliveTimeout: 10 * TIMEOUT_MS }, (request, response) =>
    this.#serveRequest(request, response),
  );
  readonly #rateLimitWindows = new Map<string, { start: number; used: number }>();

  constructor(protected readonly options: FakeChatServerOptions) {
    super();
    this.setMaxListeners(0);
  }

  /** Returns the environment variables that point a bot at this server. */
  abstract getSettings(roles?: { owners?: string[]; experts?: string[] }): Record<string, string>;
  abstract getUserId(person: string): string;
  abstract sendCommand(person: string, text: string, actionOptions?: ActionOptions): EventExchange;
  abstract click(
    person: string,
    message: ObservedMessage,
    buttonId: string,
    actionOptions?: ActionOptions,
  ): EventExchange;
  abstract submitForm(trigger: EventExchange, input: FormInput): Promise<EventExchange>;
  abstract sendReply(
    person: string,
    parent: Pick<ObservedMessage, "id" | "channel">,
    text: string,
    actionOptions?: ActionOptions,
  ): UserMessageHandle;
  /** Sends a message outside any thread: one that mentions the bot in the team's channel, or a direct message to it. */
  abstract sendMessage(
    person: string,
    text: string,
    kind: "mention" | "direct",
    actionOptions?: ActionOptions,
  ): Promise<Pick<ObservedMessage, "id" | "channel">>;
  abstract deleteMessage(message: ObservedMessage, actionOptions?: ActionOptions): Promise<void>;
  /** Returns the files that were sent privately to `person`. */
  abstract getReceivedFiles(person: string): FakeFile[];

  protected abstract handleRequest(request: Request, path: string): Promise<Response>;
  protected abstract handleConnection(socket: WebSocket): void;
  protected abstract createRateLimitResponse(retryAfterMs: number): Response;

  async start(): Promise<this> {
    new WebSocketServer({ server: this.#server }).on("connection", (socket) => {
      socket.on("error", () => {});
      socket.on("close", () => {
        this.sockets.delete(socket);
        this.emit("change");
      });
      this.handleConnection(socket);
    });
    this.#server.on("connection", ({ remotePort }) => this.clientPorts.push(remotePort));
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  async close(): Promise<void> {
    this.dropSockets();
    this.#server.closeAllConnections();
    this.#server.close();
  }

  get connected(): boolean {
    return this.sockets.size > 0;
  }

  /** Whether users can interact with the bot. */
  get ready(): boolean {
    return this.connected;
  }

  /** Public messages that have not been deleted. */
  get posts(): ObservedMessage[] {
    return this.messages.filter(({ recipient, deleted }) => !recipient && !deleted);
  }

  dropSockets(): void {
    for (const socket of this.sockets) socket.terminate();
    this.sockets.clear();
  }

  /** Simulates an admin revoking the bot's tokens. Discord then closes the gateway with code 4004. */
  revokeTokens(): void {
    this.revoked = true;
    for (const socket of this.sockets) socket.close(4004);
  }

  /**
   * Returns the first truthy result of `condition`, which is evaluated after every change to this server and every
   * `POLL_INTERVAL_MS`. Throws on a violation or after `TIMEOUT_MS`.
   */
  async waitUntil<Value>(
    condition: () => Value,
    description: string = condition.toString(),
  ): Promise<Exclude<NonNullable<Value>, false>> {
    const pollTimer = setInterval(() => this.emit("change"), POLL_INTERVAL_MS);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    try {
      for (;;) {
        if (this.violations.length > 0) throw new Error(`${this.platform} refused: ${this.violations.join("\n")}`);
        const value = condition();
        if (value) return value as Exclude<NonNullable<Value>, false>;
        await once(this, "change", { signal }).catch(() => {
          const recentMessages = this.messages
            .slice(-6)
            .map(({ recipient, text }) => `[${recipient ?? "public"}] ${text}`);
          throw new Error(
            `Timed out after ${TIMEOUT_MS} ms waiting for ${description}. The last messages:\n${recentMessages.join("\n")}`,
          );
        });
      }
    } finally {
      clearInterval(pollTimer);
    }
  }

  protected createExchange(
    person: string,
    channel: string,
    actionOptions: ActionOptions,
    send: (createExchange: EventExchange) => void,
  ): EventExchange {
    const exchange: EventExchange = {
      person,
      channel,
      sentAt: 0,
      replies: [],
      deliver() {
        exchange.sentAt ||= performance.now();
        send(exchange);
      },
    };
    if (!actionOptions.deferDelivery) exchange.deliver();
    return exchange;
  }

  protected isPastDeadline({ sentAt }: EventExchange): boolean {
    return performance.now() - sentAt > (this.options.deadlineMs ?? TIMEOUT_MS);
  }

  /** Records `violations`, and returns whether there were any. */
  protected recordViolations(context: string, violations: string[]): boolean {
    this.violations.push(...violations.map((violation) => `${context}: ${violation}`));
    return violations.length > 0;
  }

  /** Counts a call against the rate limit of `bucket`. `remaining` is negative if the call exceeds the limit. */
  protected consumeRateLimit(
    bucket: string,
    maxCalls: number,
    windowMs: number,
  ): { remaining: number; resetMs: number } {
    const now = performance.now();
    const previousWindow = this.#rateLimitWindows.get(bucket);
    const window = previousWindow && now < previousWindow.start + windowMs ? previousWindow : { start: now, used: 0 };
    this.#rateLimitWindows.set(bucket, window);
    if (++window.used > maxCalls) this.rateLimitedCalls.push(bucket);
    return { remaining: maxCalls - window.used, resetMs: window.start + windowMs - now };
  }

  async #serveRequest(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    // A bot that is killed while sending leaves an incomplete request.
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const url = new URL(incoming.url ?? "", this.url);
    const path = decodeURIComponent(url.pathname);
    const call = `${incoming.method} ${path}`;
    this.emit("call", call);
    const fault = this.faults.find((candidate) => candidate.times > 0 && candidate.call.test(call));
    if (fault) fault.times--;
    let response = new Response(null, { status: 500 });
    if (!fault || fault.afterEffect) {
      const headers = incoming.headers as Record<string, string>;
      const request = new Request(url, { method: incoming.method, headers, body: body.length > 0 ? body : undefined });
      response = await this.handleRequest(request, path).catch((error) => {
        if (this.#server.listening) this.recordViolations(call, [`the fake server failed: ${error.stack}`]);
        return response;
      });
      this.emit("effect", call);
    }
    if (fault)
      response = fault.status === 429 ? this.createRateLimitResponse(1_000) : new Response(null, { status: 500 });
    const bytes = Buffer.from(await response.arrayBuffer());
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(bytes);
    this.emit("change");
  }
}
