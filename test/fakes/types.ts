/** A message's content as displayed, after the platform has rendered its markup. */
export interface MessageContent {
  text: string;
  /** The contents of its code blocks, which `text` also includes. */
  codeBlocks: string[];
  buttons: { id: string; label: string }[];
  /** The notified user IDs, or "everyone". */
  pings: string[];
}

export interface FakeFile {
  name: string;
  bytes: Uint8Array;
}

/** A message that the bot sent. */
export interface ObservedMessage extends MessageContent {
  id: string;
  channel: string;
  /** The root message's ID, for a message in a thread. */
  thread?: string;
  /** For an ephemeral message, the only person who sees it. */
  recipient?: string;
  files: FakeFile[];
  deleted?: boolean;
}

export interface ObservedForm {
  title: string;
  fields: {
    name: string;
    label: string;
    kind: "text" | "choices" | "file";
    initial?: string;
    choices?: { value: string; label: string }[];
  }[];
}

/**
 * A user's input to a form. `choices` and `file` fill the field of their kind; `texts` fill the text fields in order.
 */
export interface FormInput {
  texts?: string[];
  /** By label. */
  choices?: string[];
  file?: FakeFile;
}

export interface ActionOptions {
  /** Whether the user is from another workspace or server. */
  external?: boolean;
  channel?: string;
  /** Creates the event without sending it. Call `deliver` to send it. */
  deferDelivery?: boolean;
}

/** One event sent to the bot, and the bot's responses to it. */
export interface EventExchange {
  person: string;
  channel: string;
  /** Set if the event came from inside a thread, where its private replies then appear. */
  thread?: string;
  sentAt: number;
  /** The time from delivery to acknowledgment. Undefined until acknowledged. */
  ackMs?: number;
  replies: ObservedMessage[];
  form?: ObservedForm;
  /** Sends the event. A further call redelivers the same event. */
  deliver(): void;
}

/** A user's reply to one of the bot's messages. */
export interface UserMessageHandle {
  event: EventExchange;
  edit(text: string, actionOptions?: ActionOptions): EventExchange;
  remove(actionOptions?: ActionOptions): EventExchange;
}
