import type { Store } from "../store.js";
import type { Topic } from "./topics.js";

/** A "user-message" is never sent. It stands for a person's message, so that other posts can go in its thread. */
export type PostKind =
  | "user-message"
  | "response"
  | "complaint"
  | "scheduled"
  | "skipped-run"
  | "question"
  | "outcome"
  | "provisional"
  | "reopened"
  | "reminder"
  | "reading"
  | "unreadable"
  | "too-long";

/** Posts with lower values are sent first. */
export const URGENCY = { fresh: 0, closing: 1, tally: 2 } as const;

/** A public post. Its card is rendered when it is sent, and again whenever the post is marked as due. */
export interface Post {
  id: number;
  topic: number;
  channel: string;
  kind: PostKind;
  round: number;
  /** The id of the question or explanation, if the kind has one. */
  subject: string;
  /** The id of the post that starts its thread. */
  root: number | null;
  /** Null if its messages are up to date. */
  dueAt: number | null;
  urgency: number;
  failures: number;
  /** The platform's reason for rejecting the last attempt. */
  refusal: string | null;
  /** The number of times that one of its messages was deleted. */
  losses: number;
}

/** Whether deletions have ended `post`. A question card is reposted once, in case its deletion was accidental. */
export function isPostDismissed({ kind, losses }: Post): boolean {
  return losses > (kind === "question" ? 1 : 0);
}

/** One message of a post. */
export interface PostPage {
  post: number;
  page: number;
  key: string;
  /** The id of the message that starts its thread. */
  thread: string | null;
  triedAt: number;
  /** The digest of the card that the message shows. */
  digest: string;
  /** The platform's message id. Null while the result of posting is unknown. */
  message: string | null;
}

const SELECT_POSTS = `SELECT id, topic, channel, kind, round, subject, root, due_at AS dueAt, urgency, failures, refusal,
  losses FROM chat_posts`;
const SELECT_PAGES = "SELECT post, page, key, thread, tried_at AS triedAt, digest, message FROM chat_pages";

/** The sent and pending posts of one platform. */
export class Outbox {
  constructor(
    readonly store: Store,
    readonly platform: string,
  ) {}

  /** Does nothing if the round already has this post. */
  add(topic: Topic, post: { kind: PostKind; subject?: string; root?: number; round?: number }, now: number): void {
    const { kind, subject = "", root = null, round = topic.round } = post;
    this.store.run(
      `INSERT OR IGNORE INTO chat_posts (topic, platform, channel, kind, round, subject, root, due_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[topic.id, this.platform, topic.channel, kind, round, subject, root, now],
    );
  }

  /**
   * Schedules the topic's posts to be rendered again and updated if they differ. A post in backoff keeps its `dueAt`.
   */
  markDue(topic: number, urgency: number, now: number): void {
    this.store.run(
      `UPDATE chat_posts SET urgency = @urgency, due_at = coalesce(due_at, @now)
       WHERE topic = @topic AND kind IN ('question', 'outcome', 'provisional', 'reopened', 'reading', 'complaint', 'scheduled', 'skipped-run')
       AND (due_at IS NULL OR urgency > @urgency)`,
      { topic, urgency, now },
    );
  }

  /** Returns the post that stands for a person's `message`, whose inbox id is `subject`. */
  addUserMessage(topic: Topic, subject: string, message: string, now: number): Post {
    const known = this.findPageByMessage(topic.channel, message);
    if (known) return this.get(known.post);
    const { id } = this.store.get(
      `INSERT INTO chat_posts (topic, platform, channel, kind, round, subject) VALUES (?, ?, ?, 'user-message', 0, ?)
       ON CONFLICT DO UPDATE SET losses = 0 RETURNING id`,
      ...[topic.id, this.platform, topic.channel, subject],
    ) as { id: number };
    this.savePage({ post: id, page: 0, key: "", thread: null, triedAt: Math.round(now), digest: "", message });
    return this.get(id);
  }

  /** Schedules the response to the inbox entry `subject`, if there is one, to be rendered again. */
  markResponseDue(subject: string, now: number): void {
    this.store.run(
      "UPDATE chat_posts SET due_at = coalesce(due_at, ?) WHERE kind = 'response' AND subject = ?",
      now,
      subject,
    );
  }

  /** Marks the responses that quote a request, since their channels may no longer see it. */
  markQuotingResponsesDue(now: number): void {
    this.store.run(
      `UPDATE chat_posts SET due_at = coalesce(due_at, ?) WHERE kind = 'response'
       AND subject IN (SELECT id FROM chat_inbox WHERE platform = ? AND state IN ('request', 'schedule'))`,
      now,
      this.platform,
    );
  }

  save(post: Post): void {
    this.store.run(
      `UPDATE chat_posts SET root = @root, due_at = @dueAt, failures = @failures, refusal = @refusal, losses = @losses
       WHERE id = @id`,
      post,
    );
  }

  get(id: number): Post {
    return this.store.get(`${SELECT_POSTS} WHERE id = ?`, id) as Post;
  }

  /** Returns the topic's posts, oldest first. */
  listByTopic(topic: number): Post[] {
    return this.store.all(`${SELECT_POSTS} WHERE topic = ? ORDER BY id`, topic);
  }

  /** Returns the posts in the thread of post `root`, oldest first. */
  listByRoot(root: number): Post[] {
    return this.store.all(`${SELECT_POSTS} WHERE root = ? ORDER BY id`, root);
  }

  findLatestPosted(channel: string, kinds: PostKind[]): Post | undefined {
    const sql = `${SELECT_POSTS} WHERE platform = ? AND channel = ? AND kind IN (SELECT value FROM json_each(?))
      AND EXISTS (SELECT 1 FROM chat_pages WHERE post = id AND message NOT NULL) ORDER BY id DESC LIMIT 1`;
    return this.store.get(sql, this.platform, channel, JSON.stringify(kinds));
  }

  listDueChannels(now: number): string[] {
    const sql = "SELECT DISTINCT channel FROM chat_posts WHERE platform = ? AND due_at <= ?";
    return this.store.all<{ channel: string }>(sql, this.platform, now).map(({ channel }) => channel);
  }

  /** Returns the most urgent due post whose `urgency` value is at least `minUrgency`. */
  findNextDue(channel: string, now: number, minUrgency: number = URGENCY.fresh): Post | undefined {
    const sql = `${SELECT_POSTS} WHERE platform = ? AND channel = ? AND urgency >= ? AND due_at <= ?
      ORDER BY urgency, due_at, id LIMIT 1`;
    return this.store.get(sql, this.platform, channel, minUrgency, now);
  }

  listPages(post: number): PostPage[] {
    return this.store.all(`${SELECT_PAGES} WHERE post = ? ORDER BY page`, post);
  }

  isPosted(post: number): boolean {
    return this.listPages(post).some(({ message }) => message !== null);
  }

  findPageByMessage(channel: string, message: string): PostPage | undefined {
    const sql = `${SELECT_PAGES} JOIN chat_posts ON id = post WHERE message = ? AND +platform = ? AND +channel = ?`;
    return this.store.get(sql, message, this.platform, channel);
  }

  /** Returns the threads that hold question cards, results or responses, newest first. */
  listCardThreads(): { channel: string; root: string }[] {
    const sql = `SELECT DISTINCT channel, coalesce(thread, message) AS root FROM chat_posts CROSS JOIN chat_pages ON id = post
      WHERE +platform = ? AND kind IN ('question', 'outcome', 'scheduled', 'response') AND message IS NOT NULL
      ORDER BY id DESC`;
    return this.store.all(sql, this.platform);
  }

  /**
   * Returns whether a card whose send was attempted before `before` may be in `channel` under an unknown message id.
   */
  hasUnconfirmedCard(channel: string, before: number): boolean {
    const sql = `SELECT 1 FROM chat_posts CROSS JOIN chat_pages ON id = post
      WHERE platform = ? AND channel = ? AND due_at IS NOT NULL AND kind = 'question' AND message IS NULL AND tried_at < ?`;
    return this.store.get(sql, this.platform, channel, before) !== undefined;
  }

  savePage(page: PostPage): void {
    this.store.run(
      "INSERT OR REPLACE INTO chat_pages VALUES (@post, @page, @key, @thread, @triedAt, @digest, @message)",
      page,
    );
  }

  deletePage({ post, page }: PostPage): void {
    this.store.run("DELETE FROM chat_pages WHERE post = ? AND page = ?", post, page);
  }

  /** Records that the message of `page` was deleted on the platform, and marks its post as due. */
  recordDeletedMessage(page: PostPage, now: number): void {
    this.store.transaction(() => {
      this.deletePage(page);
      this.store.run("UPDATE chat_posts SET losses = losses + 1, due_at = ? WHERE id = ?", now, page.post);
    });
  }
}
