import type { DoctorFinding } from "../../../platform.js";
import { doesHomeExist, withSession } from "../../application.js";
import { diagnoseLanguageModel } from "../../doctor/model.js";
import { checkProxy } from "../../doctor/proxy.js";
import { findUnknownSettings } from "../../doctor/settings.js";
import { diagnoseDataSources } from "../../doctor/sources.js";
import { checkStoreIntegrity } from "../../doctor/store.js";
import { formatError } from "../../error-messages.js";
import { createLogger } from "../../logger.js";
import { printLine, stripControlCodes } from "../../output.js";
import { redactSecrets } from "../../secrets.js";
import { type ChatPlatform, getConfiguredPlatforms, NO_PLATFORM_FINDING } from "../../serve/platforms.js";
import { CHAT_SETTINGS } from "../../settings/chat.js";
import { getHomePath } from "../../settings/environment.js";
import { parseEnvironmentSettings } from "../../settings/parser.js";

const INDENT = " ".repeat(9);

export async function runDoctorCommand(): Promise<void> {
  const settingFindings = [...findUnknownSettings(), ...checkProxy()];
  if (settingFindings.length > 0) await runDoctorSection("Settings", () => printDoctorFindings(settingFindings));
  const platforms = getConfiguredPlatforms(parseEnvironmentSettings(CHAT_SETTINGS));
  if (platforms.length === 0)
    await runDoctorSection("Chat", () => printDoctorFindings([{ level: "note", ...NO_PLATFORM_FINDING }]));
  for (const platform of platforms)
    await runDoctorSection(platform.name, () => printDoctorFindings(diagnoseChatPlatform(platform)));
  await runDoctorSection("Model", () => printDoctorFindings(diagnoseLanguageModel()));
  await runDoctorSection(`Home (${getHomePath()})`, printStoreAndSourceFindings);
}

async function printStoreAndSourceFindings(): Promise<void> {
  const remedy = "Start one with apel source add NAME PATH. If you meant another, check --home and APEL_HOME.";
  if (!doesHomeExist()) return printDoctorFindings([{ level: "note", text: "There is no home here yet.", remedy }]);
  await withSession(
    async (session) => {
      await printDoctorFindings([checkStoreIntegrity(session)]);
      await printDoctorFindings(diagnoseDataSources(session));
    },
    // No proposer, so that invalid model settings do not prevent the source checks.
    { proposer: undefined },
  );
}

async function* diagnoseChatPlatform({
  settingsPrefix,
  roles,
  runDiagnostics,
}: ChatPlatform): AsyncGenerator<DoctorFinding> {
  yield* await runDiagnostics(createLogger().child({}, { level: "silent" }));
  if (roles.owners.length === 0) {
    const text = "There is no owner, so nobody can review, upload or export in chat.";
    yield { level: "note", text, remedy: `Set ${settingsPrefix}_OWNERS.` };
  }
  if (!roles.channel) {
    const text = "Imported requests get no cards here, and are offered only by /apel next.";
    yield { level: "note", text, remedy: `Set ${settingsPrefix}_CHANNEL.` };
  }
}

/**
 * Prints `title` and runs `check`. An error is printed as a fault and ends only this section; its message includes the
 * remedy.
 */
async function runDoctorSection(title: string, check: () => Promise<void>): Promise<void> {
  await printLine(title);
  await check().catch((error) => printFindingLine("fault", formatError(error) ?? ""));
}

async function printDoctorFindings(findings: Iterable<DoctorFinding> | AsyncIterable<DoctorFinding>): Promise<void> {
  for await (const finding of findings) {
    await printFindingLine(
      finding.level,
      finding.level === "ok" ? finding.text : `${finding.text}\n${INDENT}${finding.remedy}`,
    );
  }
}

function printFindingLine(level: DoctorFinding["level"], text: string): Promise<void> {
  if (level === "fault") process.exitCode = 1;
  return printLine(`  ${level}`.padEnd(INDENT.length) + stripControlCodes(redactSecrets(text)));
}
