import type { webApi } from "@slack/bolt";
import type { Logger } from "pino";
import { UserError } from "../../src/errors.js";
import type { ChatSettings } from "../cli/settings/chat.js";
import type { DoctorFinding } from "../platform.js";
import { checkAppToken, createWebClient, fetchSlackBotIdentity, getApiErrorCode } from "./client.js";
import { MANIFEST_FILE, readRequiredScopes } from "./setup.js";

/** Checks the Slack setup without posting or opening a socket. Throws an error that prevents the remaining checks. */
export async function* runSlackDiagnostics(settings: ChatSettings, log: Logger): AsyncGenerator<DoctorFinding> {
  const { SLACK_BOT_TOKEN: token, SLACK_APP_TOKEN: appToken, SLACK_API_URL: url, SLACK_CHANNEL: channel } = settings;
  if (!token) throw new UserError("SLACK_BOT_TOKEN is not set. Copy it from the app's Install App page.");
  const client = createWebClient(token, url, log);
  const { workspaceName, scopes } = await fetchSlackBotIdentity(client);
  yield { level: "ok", text: `The bot token belongs to the workspace ${workspaceName}.` };

  const missingScopes = readRequiredScopes().filter((scope) => !scopes.includes(scope));
  yield missingScopes.length === 0
    ? { level: "ok", text: "The bot has every scope that it needs." }
    : {
        level: "fault",
        text: `The bot lacks the scopes ${missingScopes.join(", ")}.`,
        remedy: `Paste ${MANIFEST_FILE} into the app's App Manifest page, then reinstall the app.`,
      };

  if (channel) yield await checkSlackChannelMembership(client, channel);

  if (!appToken) throw new UserError("SLACK_APP_TOKEN is not set. Make one under Basic Information, App-Level Tokens.");
  await checkAppToken(createWebClient(appToken, url, log));
  yield { level: "ok", text: "The app token can open a socket." };
}

async function checkSlackChannelMembership(client: webApi.WebClient, channel: string): Promise<DoctorFinding> {
  try {
    // Only members can read a channel's history, so this tests membership without an additional scope.
    await client.conversations.history({ channel, limit: 1 });
    return { level: "ok", text: `The bot is in the channel ${channel}.` };
  } catch (error) {
    const errorCode = getApiErrorCode(error);
    if (!errorCode) throw error;
    return {
      level: "fault",
      text: `The bot cannot read the channel ${channel} (${errorCode}).`,
      remedy: "Type /invite @apel in that channel, or correct SLACK_CHANNEL.",
    };
  }
}
