import { UserError } from "../../../../src/errors.js";
import { backUpHome } from "../../../../src/exchange/backup.js";
import { printNotice } from "../../output.js";
import { getHomePath } from "../../settings/environment.js";

export async function runBackupCommand(outputDirectory: string): Promise<void> {
  // The default signal handlers would exit with a partial copy of the store still on disk.
  const abortController = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () =>
      abortController.abort(new UserError(`${signal} stopped the backup, and nothing of it was kept.`)),
    );
  await backUpHome(getHomePath(), outputDirectory, abortController.signal);
  printNotice(`Backed up to ${outputDirectory}. To restore it, stop the bot and put this folder in the home's place.`);
}
