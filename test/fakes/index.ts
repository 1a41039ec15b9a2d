import { readRequiredScopes } from "../../adapters/slack/setup.js";
import type { FakeDiscordOptions } from "./discord/rest-api.js";
import { FakeDiscordServer } from "./discord/server.js";
import { FakeSlackServer } from "./slack/server.js";
import type { FakeSlackOptions } from "./slack/web-api.js";

export const DEFAULT_PEOPLE = ["ann", "bo", "cy", "dee", "olive"];

/** By default, the bot has exactly the scopes in the app manifest. */
export function startFakeSlack(options: Partial<FakeSlackOptions> = {}): Promise<FakeSlackServer> {
  return new FakeSlackServer({ people: DEFAULT_PEOPLE, scopes: readRequiredScopes(), ...options }).start();
}

export function startFakeDiscord(options: Partial<FakeDiscordOptions> = {}): Promise<FakeDiscordServer> {
  return new FakeDiscordServer({ people: DEFAULT_PEOPLE, messageContent: true, ...options }).start();
}

export const FAKE_SERVER_FACTORIES = { slack: startFakeSlack, discord: startFakeDiscord };
export const PLATFORMS = ["slack", "discord"] as const;
