import { userInfo } from "node:os";
import type { Application } from "../../../../src/application/application.js";
import { formatPhrase } from "../../../../src/conversation/messages/phrases.js";
import { runTerminalSession, type TerminalSessionOptions } from "../../../terminal/session.js";
import { withApplication } from "../../application.js";
import { formatError } from "../../error-messages.js";
import { printNotice } from "../../output.js";

export function runChatCommand({ expert = false }: { expert?: boolean }): Promise<void> {
  const user = userInfo().username;
  const greeting = formatPhrase(expert ? "terminal.expert" : "terminal.colleague", { user });
  return withApplication((application) =>
    runChatSession(application, { user, expert, greeting, initialCommand: "status" }),
  );
}

export function runChatSession(
  application: Application,
  options: Omit<TerminalSessionOptions, "onError">,
): Promise<void> {
  return runTerminalSession(application, {
    ...options,
    onError: (error) => printNotice(`apel: ${formatError(error)}`),
  });
}
