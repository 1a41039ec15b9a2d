import { statSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { createReport } from "../../../../src/application/exchange/report.js";
import { UserError } from "../../../../src/errors.js";
import { readPredictions } from "../../../../src/exchange/prediction-check.js";
import { withExistingHome } from "../../application.js";
import { readFileOrStdin } from "../../input.js";
import { printNotice } from "../../output.js";
import { withProgress } from "../../progress.js";

export async function runReportCommand(options: { out: string; gold?: string; anonymous?: boolean }): Promise<void> {
  // A mistyped --out must not overwrite a database or the gold file.
  if (!/\.html?$/i.test(options.out) && statSync(options.out, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`${options.out} is in the way: a report replaces only an .html file. Choose another --out.`);
  }
  const input = options.gold === undefined ? undefined : await readFileOrStdin(options.gold);
  const gold = input && (await readPredictions(input.bytes, input.fileName, "gold"));
  const withPeople = !options.anonymous;
  await withExistingHome((session) =>
    withProgress("Writing the report", async (onProgress) =>
      writeReportFile(options.out, await createReport(session, { gold, withPeople, onProgress }), withPeople),
    ),
  );
  printNotice(
    `Wrote ${options.out}.${options.anonymous ? "" : " It names people: use --anonymous for a copy to share."}`,
  );
}

async function writeReportFile(path: string, htmlChunks: Iterable<string>, withPeople: boolean): Promise<void> {
  const file = await open(path, "w");
  try {
    // Per-person error rates are private to the file's owner, even when this overwrites a file with wider permissions.
    if (withPeople && (await file.stat()).isFile()) await file.chmod(0o600);
    await writeFile(file, htmlChunks);
  } finally {
    await file.close();
  }
}
