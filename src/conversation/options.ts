import type { ChatRoles } from "../application/access/actor.js";
import type { Application } from "../application/application.js";
import type { ChatPort, ReplyHistory } from "./platform/port.js";

/** A conversation serves one platform; several conversations may share an application. All ids are platform ids. */
export interface ConversationOptions extends ChatRoles {
  application: Application;
  port: ChatPort;
  /** If set, replies written during an outage are backfilled from it. */
  history?: ReplyHistory;
  /** Channel for the cards of utterances submitted outside chat. If unset, only `next` offers their questions. */
  channel?: string;
  /** Maximum number of imported utterances with open cards in one channel. */
  maxOpenCards?: number;
  /** Idle time before a card gets its single reminder. After the same idle time again, the card is parked. */
  remindAfterMs?: number;
  /** How long a private question card waits for the provisional answer that precedes it. */
  provisionalTimeoutMs?: number;
  /** Called with unexpected errors, and when the platform rejects a post. */
  onError?: (error: unknown) => void;
}
