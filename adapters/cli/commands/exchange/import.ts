import type { Session } from "../../../../src/application/access/session.js";
import { importRequests } from "../../../../src/application/exchange/import.js";
import { withSession } from "../../application.js";
import { openRequestFile } from "../../input.js";
import { printNotice } from "../../output.js";

/** Submits the requests in the file at `path`, and returns their ids. */
export async function submitRequestsFromFile(
  session: Session,
  path: string,
  options: { source?: string; audit?: boolean },
): Promise<string[]> {
  const onIgnored = (fields: string[]): void =>
    printNotice(`No request has a "sql" or "program". These fields are ignored: ${fields.join(", ")}.`);
  const { ids, addedCount } = await importRequests(session, await openRequestFile(path), { ...options, onIgnored });
  printNotice(`Requests added: ${addedCount}. Already there: ${ids.length - addedCount}.`);
  return ids;
}

export async function runImportCommand(path: string, options: { source?: string }): Promise<void> {
  await withSession((session) => submitRequestsFromFile(session, path, options));
}
