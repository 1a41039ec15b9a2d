import type { ReplyLocation } from "../../store/chat/replies.js";
import type { Card } from "./card.js";
import type { UserMessage } from "./events.js";

/** The destination of a public message. */
export interface PostDestination {
  channel: string;
  /**
   * `root` is the id of the bot's message to reply under. `name` is used if the thread has to be created. If
   * `isRedacted`, its request has been hidden, so an update also gives an existing thread that name.
   */
  thread?: { root: string; name: string; isRedacted?: boolean };
}

/** The outbound operations of a chat platform. Calls are serialized per channel; only the caller retries. */
export interface ChatPort {
  /** For example "slack". The engine identifies a person as `platform:user`. */
  readonly platform: string;
  /** Minimum interval between two posts in one channel, and between two updates in any channels. */
  readonly rateLimit: { postIntervalMs: number; updateIntervalMs: number };
  /** True if a private message cannot contain a file, in which case the adapter sends a direct message. */
  readonly sendsFilesByDirectMessage: boolean;
  /** Whether `card`, rendered and escaped, is within all limits of one message. If not, the caller splits it. */
  fitsInMessage(card: Card): boolean;
  /** Whether everybody in the workspace may read `channel`. False if the platform refuses to say. */
  isPublicChannel(channel: string): Promise<boolean>;
  /** Returns the message id. `key` is an idempotency key of at most 25 characters, reused on every attempt. */
  postMessage(destination: PostDestination, card: Card, key: string): Promise<string>;
  /**
   * Returns the id of the message posted with `key` at or after `since`. Called only when the outcome of an attempt is
   * unknown.
   */
  findMessage(destination: PostDestination, key: string, since: number): Promise<string | undefined>;
  updateMessage(destination: PostDestination, message: string, card: Card): Promise<void>;
}

/** The thread under the bot's message `root`, or the channel itself if `root` is undefined. */
export interface ChatThread {
  channel: string;
  root?: string;
}

/** Read access to a platform's message history. It reports errors in the same way as a `ChatPort`. */
export interface ReplyHistory {
  /** Whether replies are currently being delivered as events. */
  isConnected(): boolean;
  /** Returns replies oldest first. The result may include some from just before `since`. */
  fetchReplies(thread: ChatThread, since: number): Promise<UserMessage[]>;
  /** Returns the current version of a reply, if it can be read. Throws a `SendError` of kind `gone` if it was deleted. */
  fetchReply(location: ReplyLocation): Promise<UserMessage | undefined>;
}

/**
 * A failure that is known to have had no effect. Any other error is treated as an unknown outcome and retried.
 * - `gone`: the message, or the thread's root, was deleted.
 * - `later`: the call was rate limited.
 * - `refused`: retrying fails until a user intervenes, for example by inviting the bot or unlocking the thread.
 */
export class SendError extends Error {
  override name = "SendError";

  constructor(
    readonly kind: "gone" | "later" | "refused",
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
