import { RESTJSONErrorCodes as Code, type REST, Routes } from "discord.js";
import { LRUCache } from "lru-cache";
import { getApiErrorCode } from "../client.js";

/** Somebody who has left the server can use their direct message for at most this long. */
const CACHE_TTL_MS = 5 * 60_000;

/** Finds a served server for the author of a direct message, which belongs to none. */
export class ServerResolver {
  readonly #serverByUser = new LRUCache<string, string>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
    fetchMethod: (user) => this.#fetchServer(user),
  });

  constructor(
    private readonly rest: REST,
    private readonly servers: string[],
  ) {}

  /** Returns an empty string if `user` is a member of no served server. */
  async resolve(user: string): Promise<string> {
    return (await this.#serverByUser.fetch(user)) ?? "";
  }

  async #fetchServer(user: string): Promise<string> {
    for (const server of this.servers) {
      const member = await this.rest.get(Routes.guildMember(server, user)).catch((error) => {
        const code = getApiErrorCode(error);
        if (code !== Code.UnknownMember && code !== Code.UnknownUser && code !== Code.UnknownGuild) throw error;
      });
      if (member) return server;
    }
    return "";
  }
}
