import type { Store } from "../store.js";

/**
 * - `waiting`: imported, and queued until the channel has a free slot for an open card.
 * - `active`: its cards are open.
 * - `parked`: nobody answered, even after the reminder.
 * - `settled`: its outcome has been announced.
 */
export type TopicState = "waiting" | "active" | "parked" | "settled";

/** The state of one utterance in one channel. */
export interface Topic {
  id: number;
  utterance: string;
  channel: string;
  asker: string | null;
  bulk: 0 | 1;
  state: TopicState;
  /** The number of outcomes announced so far. Cards of earlier rounds are closed. */
  round: number;
  /** When it was last reopened. Earlier answers do not count towards this round's cards. */
  roundAt: number;
  /** The outcome last announced. */
  outcome: string | null;
  reminded: 0 | 1;
  /** When it last had a new card, an answer or a reminder. */
  activeAt: number;
}

export interface ChangeCursor {
  change: number;
  audience: string;
}

const SELECT_TOPICS = `SELECT id, utterance, channel, asker, bulk, state, round, round_at AS roundAt, outcome, reminded,
  active_at AS activeAt FROM chat_topics`;

/** One platform's topics, and its cursor in the engine's sequence of changes. */
export class TopicRepository {
  constructor(
    readonly store: Store,
    readonly platform: string,
  ) {}

  getCursor(): ChangeCursor | undefined {
    return this.store.get("SELECT change, audience FROM chat_cursors WHERE platform = ?", this.platform);
  }

  setCursor({ change, audience }: ChangeCursor): void {
    this.store.run("INSERT OR REPLACE INTO chat_cursors VALUES (?, ?, ?)", this.platform, change, audience);
  }

  getOrCreate(topic: Pick<Topic, "utterance" | "channel" | "asker" | "bulk" | "activeAt">): Topic {
    this.store.run(
      `INSERT OR IGNORE INTO chat_topics (platform, utterance, channel, asker, bulk, state, active_at)
       VALUES (@platform, @utterance, @channel, @asker, @bulk, iif(@bulk, 'waiting', 'active'), @activeAt)`,
      { ...topic, platform: this.platform },
    );
    return this.find(topic.utterance, topic.channel) as Topic;
  }

  /** Returns the topic that holds the channel's posts about no request. Its `utterance` is empty. */
  getChannelTopic(channel: string): Topic {
    this.store.run(
      `INSERT OR IGNORE INTO chat_topics (platform, utterance, channel, bulk, state, active_at) VALUES (?, '', ?, 0, 'settled', 0)`,
      this.platform,
      channel,
    );
    return this.find("", channel) as Topic;
  }

  save(topic: Topic): void {
    this.store.run(
      `UPDATE chat_topics SET asker = @asker, bulk = @bulk, state = @state, round = @round, round_at = @roundAt,
       outcome = @outcome, reminded = @reminded, active_at = @activeAt WHERE id = @id`,
      topic,
    );
  }

  get(id: number): Topic {
    return this.store.get(`${SELECT_TOPICS} WHERE id = ?`, id) as Topic;
  }

  listByUtterance(utterance: string): Topic[] {
    return this.store.all(`${SELECT_TOPICS} WHERE platform = ? AND utterance = ?`, this.platform, utterance);
  }

  find(utterance: string, channel: string): Topic | undefined {
    const sql = `${SELECT_TOPICS} WHERE platform = ? AND utterance = ? AND channel = ?`;
    return this.store.get(sql, this.platform, utterance, channel);
  }

  /** Returns the active topics that have had no activity after `time`. */
  listIdleSince(time: number): Topic[] {
    return this.store.all(
      `${SELECT_TOPICS} WHERE platform = ? AND state = 'active' AND active_at <= ?`,
      this.platform,
      time,
    );
  }

  /**
   * Returns the waiting topics that can be activated without exceeding `maxActivePerChannel` active imported topics.
   */
  listReadyToActivate(maxActivePerChannel: number): Topic[] {
    const topics: Topic[] = [];
    const waitingSql = `${SELECT_TOPICS} WHERE platform = ? AND state = 'waiting' AND channel`;
    // Seeks from channel to channel in the index, because each may have thousands of waiting topics.
    const findFirstInNextChannel = (channel: string): Topic | undefined =>
      this.store.get(`${waitingSql} > ? ORDER BY channel LIMIT 1`, this.platform, channel);
    for (let first = findFirstInNextChannel(""); first; first = findFirstInNextChannel(first.channel)) {
      const freeSlotCount = Math.max(0, maxActivePerChannel - this.#countActiveImports(first.channel));
      topics.push(
        ...this.store.all<Topic>(`${waitingSql} = ? ORDER BY id LIMIT +?`, this.platform, first.channel, freeSlotCount),
      );
    }
    return topics;
  }

  #countActiveImports(channel: string): number {
    const sql =
      "SELECT count(*) AS n FROM chat_topics WHERE platform = ? AND state = 'active' AND channel = ? AND bulk";
    return this.store.get<{ n: number }>(sql, this.platform, channel)?.n ?? 0;
  }
}
