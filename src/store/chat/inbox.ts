import type { Store } from "../store.js";

export type MessageIntent = "question" | "follow-up" | "complaint" | "explanation" | "schedule" | "chatter" | "unsure";

/** A message to the bot, and what became of it. */
export interface InboxEntry {
  id: string;
  channel: string;
  workspace: string;
  user: string;
  person: string;
  /** Empty once the message has been acted on. */
  text: string;
  writtenAt: number;
  /** The request whose result it may be about. */
  utterance: string | null;
  /** The question that it would explain. */
  question: string | null;
  /** The post that starts its thread. Null if the response is private. */
  root: number | null;
  /** The intent, if its author has stated it. */
  intent: MessageIntent | null;
  /** The intent to assume if the words do not tell. */
  defaultIntent: Extract<MessageIntent, "question" | "unsure" | "chatter">;
  state: "pending" | "unsure" | "request" | "complaint" | "explanation" | "schedule" | "notice" | "ignored";
  /** The id of the request or schedule that it made, or the text of the notice. */
  detail: string;
}

const SELECT_ENTRIES = `SELECT id, channel, workspace, user, person, text, written_at AS writtenAt, utterance, question, root,
  intent, default_intent AS defaultIntent, state, detail FROM chat_inbox`;

/** One platform's incoming messages. Each is stored before it is acknowledged, and acted on in the background. */
export class Inbox {
  constructor(
    readonly store: Store,
    readonly platform: string,
  ) {}

  save(entry: InboxEntry): void {
    this.store.run(
      `REPLACE INTO chat_inbox VALUES (@id, @platform, @channel, @workspace, @user, @person, @text, @writtenAt, @utterance,
       @question, @root, @intent, @defaultIntent, @state, @detail)`,
      { ...entry, platform: this.platform },
    );
  }

  find(id: string): InboxEntry | undefined {
    return this.store.get(`${SELECT_ENTRIES} WHERE id = ?`, id);
  }

  delete(id: string): void {
    this.store.run("DELETE FROM chat_inbox WHERE id = ?", id);
  }

  listPending(): InboxEntry[] {
    return this.store.all(`${SELECT_ENTRIES} WHERE platform = ? AND state = 'pending' ORDER BY rowid`, this.platform);
  }

  /** Returns the messages in `channel` that asked for `utterance`, and expect its result in their thread. */
  listRequests(utterance: string, channel: string): (InboxEntry & { root: number })[] {
    const sql = `${SELECT_ENTRIES} WHERE platform = ? AND state = 'request' AND detail = ? AND channel = ? AND root NOT NULL`;
    return this.store.all(sql, this.platform, utterance, channel);
  }
}
