import { type Logger, pino } from "pino";
import { getErrorMessage } from "../../src/errors.js";
import { redactSecrets } from "./secrets.js";
import { GENERAL_SETTINGS } from "./settings/general.js";
import { parseEnvironmentSettings } from "./settings/parser.js";

/** Creates a logger that writes JSON lines to standard error. Log an error as `{ err }`. */
export function createLogger(): Logger {
  return pino(
    {
      level: parseEnvironmentSettings(GENERAL_SETTINGS).APEL_LOG_LEVEL,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // Client libraries attach whole requests, with headers and user text, to their errors, so only these fields are
      // kept.
      serializers: { err: (error) => ({ message: getErrorMessage(error), code: error?.code, stack: error?.stack }) },
      hooks: { streamWrite: redactSecrets },
    },
    process.stderr,
  );
}
