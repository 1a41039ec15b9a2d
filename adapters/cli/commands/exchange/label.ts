import { createInterface } from "node:readline";
import { setFlagsFromString } from "node:v8";
import { UserError } from "../../../../src/errors.js";
import { withApplication } from "../../application.js";
import { formatError } from "../../error-messages.js";
import { handleLabelRequest } from "../../label-protocol.js";
import { printJson } from "../../output.js";

export async function runLabelCommand(options: {
  json?: boolean;
  expert?: boolean;
  maxQuestions?: number;
}): Promise<void> {
  const { json, expert = false, maxQuestions } = options;
  if (!json) throw new UserError('"apel label --json" is for scripts. To answer questions yourself, run "apel chat".');
  // The process is too short-lived for V8's inlining to repay its compile time.
  setFlagsFromString("--no-turbo-inlining");
  await withApplication(
    async (application) => {
      try {
        for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
          await printJson(
            await handleLabelRequest(line, application, expert).catch((error) => ({ error: formatError(error) })),
          );
        }
      } finally {
        // If standard output is closed first, an open standard input would keep the process alive.
        process.stdin.destroy();
      }
    },
    { policy: maxQuestions === undefined ? {} : { maxQuestions } },
  );
}
