import { LRUCache } from "lru-cache";
import { getChatPersonId, resolveChatActor } from "../../application/access/actor.js";
import type { Scope } from "../../application/access/scope.js";
import type { Session } from "../../application/access/session.js";
import type { Application } from "../../application/application.js";
import { Inbox } from "../../store/chat/inbox.js";
import { Outbox } from "../../store/chat/outbox.js";
import { ChatPeople } from "../../store/chat/people.js";
import { TopicRepository } from "../../store/chat/topics.js";
import type { Store } from "../../store/store.js";
import { formatListSpans, formatPhrase } from "../messages/phrases.js";
import type { ConversationOptions } from "../options.js";
import type { TextSpan } from "../platform/card.js";
import type { ChatActor } from "../platform/events.js";
import { PostResults } from "../results/post-results.js";
import { BackgroundTasks } from "./background-tasks.js";
import { ConditionWaiter } from "./condition-waiter.js";
import { FollowUpSessions } from "./follow-up-sessions.js";

const DEFAULTS = { maxOpenCards: 3, remindAfterMs: 24 * 3_600_000, provisionalTimeoutMs: 2_000, local: false };
const MAX_MENTIONS = 10;
const MAX_REFUSED_PROGRAMS = 100;

/** The state and services shared by all components of one platform's conversation. */
export class ChatContext {
  readonly application: Application;
  readonly store: Store;
  readonly platform: string;
  readonly maxOpenCards: number;
  readonly remindAfterMs: number;
  readonly provisionalTimeoutMs: number;
  readonly local: boolean;
  readonly now: () => number;
  readonly topics: TopicRepository;
  readonly outbox: Outbox;
  readonly inbox: Inbox;
  readonly people: ChatPeople;
  readonly results: PostResults;
  readonly tasks = new BackgroundTasks((error) => this.reportError(error));
  readonly followUpSessions = new FollowUpSessions();
  readonly waiter = new ConditionWaiter();
  /** Programs that failed an answered example, by their tag. It prefills the form that overrides the refusal. */
  readonly refusedPrograms = new LRUCache<string, string>({ max: MAX_REFUSED_PROGRAMS });

  constructor(readonly options: ConversationOptions) {
    this.application = options.application;
    this.store = options.application.chatStore;
    this.platform = options.port.platform;
    this.maxOpenCards = options.maxOpenCards ?? DEFAULTS.maxOpenCards;
    this.remindAfterMs = options.remindAfterMs ?? DEFAULTS.remindAfterMs;
    this.provisionalTimeoutMs = options.provisionalTimeoutMs ?? DEFAULTS.provisionalTimeoutMs;
    this.local = options.local ?? DEFAULTS.local;
    this.now = options.application.clock;
    this.topics = new TopicRepository(this.store, this.platform);
    this.outbox = new Outbox(this.store, this.platform);
    this.results = new PostResults(this.application, this.outbox, (error) => this.reportError(error));
    this.inbox = new Inbox(this.store, this.platform);
    this.people = new ChatPeople(this.store);
  }

  reportError(error: unknown): void {
    this.options.onError?.(error);
  }

  /** Returns what may be posted in `channel`. Every public message must be built from it. */
  getScope(channel: string): Scope {
    return this.application.getScope(this.local ? undefined : { platform: this.platform, channel });
  }

  /** Throws if the user's workspace is not served. */
  openSession(actor: ChatActor): Session {
    return this.application.openSession(resolveChatActor(this.options, { ...actor, platform: this.platform }));
  }

  /** Converts a platform user id to the engine's person id. */
  toPersonId(user: string): string {
    return getChatPersonId(this.platform, user);
  }

  /** Formats `person` for a message. Only this platform's users can be mentioned; a muted user is never pinged. */
  formatPerson(person: string, ping = false): TextSpan {
    const [, platform, user] = /^([a-z]+):(.+)$/.exec(person) ?? [];
    if (platform === undefined || user === undefined) return person;
    if (platform === "forgotten") return formatPhrase("words.forgotten");
    if (platform !== this.platform) return this.local ? person : formatPhrase("words.elsewhere", { platform });
    return ping && !this.people.isMuted(person) ? { user, ping } : { user };
  }

  /** Names up to `MAX_MENTIONS` of `people`, and reports the remainder of `total` as a count. */
  formatPeople(people: string[], ping = false, total = people.length): TextSpan[] {
    const mentions = people.slice(0, MAX_MENTIONS).map((person) => this.formatPerson(person, ping));
    const otherCount = total - mentions.length;
    return formatListSpans(
      otherCount > 0 ? [...mentions, formatPhrase("words.others", { count: otherCount })] : mentions,
    );
  }
}
