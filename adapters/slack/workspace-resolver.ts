import type { webApi } from "@slack/bolt";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { ChatActor } from "../../src/conversation/platform/events.js";
import { getApiErrorCode, type SlackIdentity } from "./client.js";

const CACHE_TTL_MS = 60 * 60_000;

/**
 * Maps members of the bot's Enterprise Grid organization to the bot's workspace. Their clicks and messages name any one
 * of their workspaces, or the organization. A payload's `enterprise` is no evidence: it describes the installation, also
 * when the user is from outside.
 */
export class WorkspaceResolver {
  /** The workspaces whose members may use the bot. */
  readonly servedWorkspaces: string[];
  readonly #membership = new LRUCache<string, boolean, ChatActor>({
    max: 1_000,
    ttl: CACHE_TTL_MS,
    fetchMethod: (_key, _staleValue, { context }) => this.#fetchMembership(context),
  });

  constructor(
    private readonly client: webApi.WebClient,
    private readonly identity: SlackIdentity,
    otherWorkspaces: string[],
    private readonly log: Logger,
  ) {
    this.servedWorkspaces = [identity.workspaceId, ...otherWorkspaces];
  }

  /** Rejects if Slack cannot be asked, so that the event is not acknowledged. */
  async resolve<Actor extends ChatActor>(actor: Actor): Promise<Actor> {
    if (this.servedWorkspaces.includes(actor.workspace)) return actor;
    const isMember = await this.#membership.fetch(actor.workspace || actor.user, { context: actor });
    return isMember ? { ...actor, workspace: this.identity.workspaceId } : actor;
  }

  async #fetchMembership({ user, workspace }: ChatActor): Promise<boolean> {
    const { enterpriseId } = this.identity;
    if (enterpriseId && (workspace === enterpriseId || (await this.#fetchEnterpriseId(user)) === enterpriseId))
      return true;
    this.log.warn({ workspace }, "People from this workspace are refused. To let them in, set SLACK_OTHER_WORKSPACES");
    return false;
  }

  async #fetchEnterpriseId(user: string): Promise<string | undefined> {
    try {
      return (await this.client.users.info({ user })).user?.enterprise_user?.enterprise_id;
    } catch (error) {
      if (getApiErrorCode(error) === "user_not_found" || getApiErrorCode(error) === "user_not_visible")
        return undefined;
      throw error;
    }
  }
}
