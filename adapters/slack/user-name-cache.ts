import type { webApi } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import { SendError } from "../../src/conversation/platform/port.js";
import { getApiErrorCode, MethodRateLimiter } from "./client.js";

const CACHE_TTL_MS = 24 * 60 * 60_000;

/**
 * Caches display names, used to name a user without notifying them. Discord needs no such cache: it has silent
 * mentions.
 */
export class UserNameCache {
  readonly #cache = new LRUCache<string, string>({ max: 5_000, ttl: CACHE_TTL_MS });
  readonly #rateLimiter = new MethodRateLimiter();

  constructor(private readonly client: webApi.WebClient) {}

  async get(userId: string): Promise<string> {
    const name = this.#cache.get(userId) ?? (await this.#fetchName(userId));
    this.#cache.set(userId, name, { noUpdateTTL: true });
    return name;
  }

  async #fetchName(id: string): Promise<string> {
    const delayMs = this.#rateLimiter.reserveCall();
    if (delayMs > 0) throw new SendError("later", "Too many names at once.", delayMs);
    try {
      const { user } = await this.client.users.info({ user: id });
      return `@${user?.profile?.display_name || user?.real_name || id}`;
    } catch (error) {
      // If Slack returns an API error, use the ID instead of delaying the post.
      if (getApiErrorCode(error) === undefined) throw error;
      return `@${id}`;
    }
  }
}
