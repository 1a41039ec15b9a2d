import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../../src/application/access/session.js";
import { type Application, type ApplicationOptions, openApplication } from "../../src/application/application.js";
import { UserError } from "../../src/errors.js";
import { modelProposer } from "../../src/proposer/model-proposer.js";
import { STORE_FILE } from "../../src/store/home-files.js";
import { formatError } from "./error-messages.js";
import { printNotice } from "./output.js";
import { getHomePath } from "./settings/environment.js";
import { GENERAL_SETTINGS } from "./settings/general.js";
import { MODEL_SETTINGS, readModelSettings } from "./settings/model.js";
import { parseEnvironmentSettings } from "./settings/parser.js";

/** `person` is the name under which the command's changes are recorded. */
type SessionOptions = Partial<ApplicationOptions> & { person?: string };

/** Opens the home with the settings and `overrides`, runs `callback`, and always closes the home. */
export async function withApplication<Result>(
  callback: (application: Application) => Result | Promise<Result>,
  overrides: Partial<ApplicationOptions> = {},
): Promise<Result> {
  const settings = parseEnvironmentSettings(GENERAL_SETTINGS.extend(MODEL_SETTINGS.shape));
  const modelSettings = "proposer" in overrides ? undefined : readModelSettings();
  const onError = overrides.onError ?? ((error: unknown) => printNotice(`apel: ${formatError(error)}`));
  const application = openApplication({
    home: getHomePath(),
    proposer: modelSettings && modelProposer(modelSettings, (message) => onError(new UserError(message))),
    tokenCaps: {
      perUtterance: settings.APEL_TOKENS_PER_UTTERANCE,
      perPersonPerDay: settings.APEL_TOKENS_PER_PERSON_PER_DAY,
    },
    onError,
    ...overrides,
    policy: {
      confidence: settings.APEL_CONFIDENCE,
      people: settings.APEL_PEOPLE,
      maxQuestions: settings.APEL_MAX_QUESTIONS,
      readingTimeFactor: settings.APEL_READING_TIME_FACTOR,
      ...overrides.policy,
    },
  });
  try {
    await application.finishMigration();
    return await callback(application);
  } finally {
    await application.close();
  }
}

/** Runs `callback` as an operator, since whoever runs a command can read the home. Creates the home if needed. */
export function withSession<Result>(
  callback: (session: Session) => Result | Promise<Result>,
  { person = "terminal", ...overrides }: SessionOptions = {},
): Promise<Result> {
  return withApplication((application) => callback(application.openSession({ role: "operator", person })), overrides);
}

export function doesHomeExist(): boolean {
  return existsSync(join(getHomePath(), STORE_FILE));
}

/**
 * Like `withSession`, but throws if the home does not exist, so that a mistyped path is not treated as an empty home.
 */
export async function withExistingHome<Result>(
  callback: (session: Session) => Result | Promise<Result>,
  options?: SessionOptions,
): Promise<Result> {
  if (doesHomeExist()) return withSession(callback, options);
  throw new UserError(
    `${getHomePath()} is not a home. Check --home and APEL_HOME, or start one with "apel source add" or "apel import".`,
  );
}
