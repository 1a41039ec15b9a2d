import pluralize from "pluralize";
import type { Session } from "../../../../src/application/access/session.js";
import { getSettingsPath } from "../../../../src/application/sources/lookup.js";
import { type ReplacementOutcome, removeSource } from "../../../../src/application/sources/replacement.js";
import {
  addSource,
  refreshSource,
  setResultLevel,
  shareValues,
  toShareSetting,
  type UpdateOutcome,
  unshareValues,
} from "../../../../src/application/sources/updates.js";
import { RESULT_LEVELS, type ResultLevel } from "../../../../src/domains/sql/catalog/settings.js";
import { readSettingsFile } from "../../../../src/domains/sql/catalog/settings-file.js";
import type { ReadSourceOptions } from "../../../../src/domains/sql/catalog/source-reader.js";
import { formatDataExposure } from "../../../../src/domains/sql/catalog/summary.js";
import { withExistingHome, withSession } from "../../application.js";
import { printNotice } from "../../output.js";
import { printLines, printSourceSummary } from "./show.js";

interface SourceAddOptions extends ReadSourceOptions {
  shareValues?: string[];
  results?: ResultLevel;
  settings?: string;
}

export function runSourceAddCommand(
  name: string,
  path: string,
  { shareValues: patterns, results, settings, ...options }: SourceAddOptions,
): Promise<void> {
  return withSession(async (session) => {
    const outcome = await addSource(session, name, path, {
      ...(settings && readSettingsFile(settings)),
      ...options,
      ...(results && { answersInChat: RESULT_LEVELS[results] }),
      ...(patterns && { share: toShareSetting(patterns) }),
    });
    printSourceUpdateOutcome(outcome);
    await printSourceSummary(session, name, outcome.definition);
  });
}

export function runSourceRefreshCommand(
  name: string,
  path: string | undefined,
  { readAs }: Pick<ReadSourceOptions, "readAs">,
): Promise<void> {
  return withExistingHome(async (session) => {
    const outcome = await refreshSource(session, name, { location: path, readAs });
    printSourceUpdateOutcome(outcome);
    await printSourceSummary(session, name, outcome.definition);
  });
}

export function runSourceShareCommand(name: string, patterns: string[]): Promise<void> {
  return runExposureCommand((session) => shareValues(session, name, patterns));
}

export function runSourceUnshareCommand(name: string, patterns: string[]): Promise<void> {
  return runExposureCommand((session) => unshareValues(session, name, patterns));
}

export function runSourceResultsCommand(name: string, level: ResultLevel): Promise<void> {
  return runExposureCommand((session) => setResultLevel(session, name, level));
}

async function runExposureCommand(updateSource: (session: Session) => Promise<UpdateOutcome>): Promise<void> {
  const outcome = await withExistingHome(updateSource);
  printSourceUpdateOutcome(outcome);
  await printLines(formatDataExposure(outcome.definition));
}

export function runSourceRemoveCommand(name: string): Promise<void> {
  return withExistingHome(async (session) => {
    printSourceUpdateOutcome({ ...(await removeSource(session, name)), changed: [], restoredCount: 0 });
    printNotice(`Removed ${name}. Its settings are kept in ${getSettingsPath(session, name)}.removed.`);
  });
}

function printSourceUpdateOutcome({ changed, restoredCount, stale, reopened, withdrawn }: ReplacementOutcome): void {
  if (changed.length > 0) printNotice(`Changed or gone: ${changed.join(", ")}.`);
  if (restoredCount > 0)
    printNotice(`${pluralize("stale request", restoredCount, true)} came back, with no need to ask again.`);
  if (stale.length > 0) printNotice(`${pluralize("request", stale.length, true)} became stale: ${stale.join(", ")}.`);
  if (reopened)
    printNotice(`Reopened, because the data contradicts what the examples assumed: ${reopened.join(", ")}.`);
  if (withdrawn > 0) printNotice(`Withdrew ${pluralize("question", withdrawn, true)} that showed values now private.`);
}
