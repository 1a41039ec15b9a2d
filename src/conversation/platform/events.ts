import type { Card, ModalForm } from "./card.js";

/** The user who caused an event and where it happened, as platform ids. */
export interface ChatActor {
  user: string;
  /** The Slack workspace that the user belongs to, or the Discord server. In a Discord direct message, one that the user is in. */
  workspace: string;
  /** Inside a thread, the thread's parent channel. */
  channel: string;
  /** True if `channel` is a direct message between people, which the bot cannot join. */
  inDirectMessage?: boolean;
  /** True if `channel` is the user's direct message with the bot. */
  isDirect?: boolean;
}

interface InteractionEvent extends ChatActor {
  /** Event id; unchanged when the platform redelivers the event. */
  event: string;
}

export interface CommandEvent extends InteractionEvent {
  /** The unescaped text after `/apel`, such as "ask shop: Who spent the most?". */
  text: string;
}

export interface ClickEvent extends InteractionEvent {
  button: string;
  /** Whether the button is on a private message. */
  private: boolean;
  /** Milliseconds since the epoch, if the platform provides it. */
  clickedAt?: number;
}

export interface FormSubmission extends InteractionEvent {
  form: string;
  /** Keyed by field name. An empty field may be absent. */
  texts: Record<string, string>;
  choices: Record<string, string[]>;
  upload?: UploadedFile;
}

export interface UploadedFile {
  name: string;
  size: number;
  /** Called only if the uploader is an owner and `size` is within the limit. */
  read(): Promise<Uint8Array>;
}

/** Ignored unless it mentions the bot, is a direct message to it, or is in a thread in which the bot has posted. */
export interface UserMessage extends ChatActor {
  message: string;
  /** Id of the thread's root message, or else of the message replied to. */
  parentMessage?: string;
  /** Id of the thread's root message, if it is in a thread. */
  thread?: string;
  mentionsBot?: boolean;
  /** Without mentions of the bot. Null when the platform withholds the text. */
  text: string | null;
  /** Time of creation or last edit. Prevents a version that is delivered late from overwriting a newer one. */
  writtenAt: number;
}

/** The private response to an interaction. Any change that it acknowledges is already committed. */
export type PrivateResponse =
  /** Must be the first response to the interaction. Never returned for a form submission. */
  | { kind: "form"; form: ModalForm }
  | {
      kind: "cards";
      /** Cards to send now, in order. If empty, the adapter defers the response and `deferred` yields at least one. */
      immediate: Card[];
      /** Cards to send after `immediate`. Never rejects. */
      deferred?: Promise<Card[]>;
      /** Whether the first card replaces the private message that was clicked. */
      replaces: boolean;
    };

/**
 * The interface that adapters call. The event handlers are synchronous. Those that return a response never throw: an
 * error becomes a private card. `handleMessage` and `handleDeletion` throw if the event could not be stored, so that the
 * platform can redeliver it.
 */
export interface Conversation {
  handleCommand(command: CommandEvent): PrivateResponse;
  handleClick(click: ClickEvent): PrivateResponse;
  /** Like `handleClick`, but answers that arrive together are committed together. */
  enqueueClick(click: ClickEvent): Promise<PrivateResponse>;
  handleFormSubmission(submission: FormSubmission): PrivateResponse;
  /** Handles a new or edited message. */
  handleMessage(message: UserMessage): void;
  /** Handles the deletion of any message, whether a user's or the bot's. */
  handleDeletion(message: { channel: string; message: string }): void;
  /** Handles the deletion of a thread whose messages get no deletion events of their own. */
  handleThreadDeletion(thread: string): void;
  /** Call when the readers of `channel`, or by default of any channel, may have changed. */
  handleAccessChange(channel?: string): void;

  /** Starts tracking engine changes and sending the outbox. Call it once the port is able to send. */
  start(): void;
  /** Resolves when every post that is currently due has been sent. */
  flush(): Promise<void>;
  /** Waits for in-flight responses and sends. Unsent posts stay in the outbox. */
  stop(): Promise<void>;
}
