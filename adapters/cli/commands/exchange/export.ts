import {
  exportRequestFiles,
  exportRequests,
  type RequestExportOptions,
} from "../../../../src/application/exchange/export.js";
import { listHeldRequests } from "../../../../src/application/knowledge.js";
import { doesHomeExist, withExistingHome, withSession } from "../../application.js";
import { printNotice, writeStdout } from "../../output.js";
import { withProgress } from "../../progress.js";
import { getHomePath } from "../../settings/environment.js";

export async function runExportCommand(options: RequestExportOptions & { outputDirectory?: string }): Promise<void> {
  const isNewHome = !doesHomeExist();
  // Scripts may rely on a JSONL export of a nonexistent home succeeding with empty output.
  await (options.format === "jsonl" ? withSession : withExistingHome)(async (session) => {
    if (options.outputDirectory === undefined) {
      await withProgress("Exporting", async (reportProgress) => {
        // A progress bar would corrupt an export that is written to the same terminal.
        const onProgress = process.stdout.isTTY ? undefined : reportProgress;
        for await (const chunk of exportRequests(session, { ...options, onProgress })) await writeStdout(chunk);
      });
    } else {
      const pairCount = await exportRequestFiles(session, options, options.outputDirectory);
      printNotice(`Requests written to ${options.outputDirectory}: ${pairCount}.`);
    }
    if (session.scope.listUtterances({ limit: 1 }).length === 0) {
      const state = isNewHome ? "is new: it did not exist until now" : "holds no requests";
      printNotice(`The home ${getHomePath()} ${state}, so the export is empty. Check --home and APEL_HOME.`);
    } else if (!options.all && session.scope.countUtterances(options.source).verified === 0)
      printNotice("Nothing is verified yet. --all exports the rest.");
    const heldCount = options.all ? 0 : listHeldRequests(session, options.source).length;
    if (heldCount > 0) printNotice(`Left out until an owner signs them off: ${heldCount}. "apel review" lists them.`);
  });
}
