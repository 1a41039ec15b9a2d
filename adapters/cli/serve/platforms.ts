import type { Logger } from "pino";
import type { ConversationOptions } from "../../../src/conversation/options.js";
import type { AdapterHost, DoctorFinding, PlatformConnection } from "../../platform.js";
import type { ChatSettings } from "../settings/chat.js";

export interface ChatPlatform {
  name: string;
  /** The prefix of the platform's setting names, such as "SLACK". */
  settingsPrefix: string;
  roles: Pick<ConversationOptions, "owners" | "experts" | "channel">;
  connect(host: AdapterHost): Promise<PlatformConnection>;
  runDiagnostics(log: Logger): Promise<AsyncIterable<DoctorFinding>>;
}

export const NO_PLATFORM_FINDING = {
  text: "No chat platform has a token.",
  remedy:
    "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN, in .env: see docs/reference/slack.md and docs/reference/discord.md.",
};

/** Returns the platforms that have a token. The client libraries are large, so each is imported only on use. */
export function getConfiguredPlatforms(settings: ChatSettings): ChatPlatform[] {
  const slack: ChatPlatform = {
    name: "Slack",
    settingsPrefix: "SLACK",
    roles: { owners: settings.SLACK_OWNERS, experts: settings.SLACK_EXPERTS, channel: settings.SLACK_CHANNEL },
    connect: async (host) => (await import("../../slack/connection.js")).openConnection(settings, host),
    runDiagnostics: async (log) => (await import("../../slack/diagnostics.js")).runSlackDiagnostics(settings, log),
  };
  const discord: ChatPlatform = {
    name: "Discord",
    settingsPrefix: "DISCORD",
    roles: { owners: settings.DISCORD_OWNERS, experts: settings.DISCORD_EXPERTS, channel: settings.DISCORD_CHANNEL },
    connect: async (host) => (await import("../../discord/connection.js")).openConnection(settings, host),
    runDiagnostics: async () => (await import("../../discord/diagnostics.js")).runDiscordDiagnostics(settings),
  };
  return [
    ...(settings.SLACK_BOT_TOKEN || settings.SLACK_APP_TOKEN ? [slack] : []),
    ...(settings.DISCORD_TOKEN ? [discord] : []),
  ];
}
