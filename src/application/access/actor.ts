import { normalizePersonName } from "../../person-names.js";
import type { ChatChannel } from "../../store/chat/channels.js";
import { RefusalError } from "./refusal.js";

/** Who runs a use case. */
export type Actor = {
  person: string;
  /** An expert's answers verify without a quorum. */
  isExpert?: boolean;
} & (
  | /** Can read the home's files: a command, a program that uses the library, or the terminal chat (with `channel`). */
  { role: "operator"; channel?: ChatChannel }
  | { role: "owner" | "member" | "agent"; channel: ChatChannel }
);

/**
 * - `consult`: search, check and compare programs, and submit candidates for people to verify.
 * - `participate`: ask for a program, answer questions and explain.
 * - `review`: settle requests, and see who explained what.
 * - `exchange`: import and export requests in bulk.
 * - `administer`: manage sources, people and the home, and read everything in it.
 */
export type Permission = "consult" | "participate" | "review" | "exchange" | "administer";

export const ROLE_PERMISSIONS: Record<Actor["role"], readonly Permission[]> = {
  operator: ["consult", "participate", "review", "exchange", "administer"],
  owner: ["participate", "review", "exchange"],
  member: ["participate"],
  agent: ["consult"],
};

/** Who may use one chat platform. All ids are the platform's. */
export interface ChatRoles {
  /** Users from any other workspace or server are denied every action. */
  workspaces: string[];
  owners: string[];
  /** Users whose answers are sufficient for verification without a quorum. */
  experts?: string[];
  /** Terminal mode: the user can already read the home, and so is an operator. */
  local?: boolean;
}

export interface ChatUser extends ChatChannel {
  user: string;
  workspace: string;
}

export function getChatPersonId(platform: string, user: string): string {
  return normalizePersonName(`${platform}:${user}`);
}

export function isServedWorkspace({ workspaces }: ChatRoles, workspace: string): boolean {
  return workspaces.includes(workspace);
}

export function resolveChatActor(roles: ChatRoles, { platform, channel, user, workspace }: ChatUser): Actor {
  if (!isServedWorkspace(roles, workspace))
    throw new RefusalError("foreign-workspace", `The workspace "${workspace}" is not served.`);
  return {
    role: roles.local ? "operator" : roles.owners.includes(user) ? "owner" : "member",
    person: getChatPersonId(platform, user),
    isExpert: roles.experts?.includes(user),
    channel: { platform, channel },
  };
}
