import { type ImportOptions, readSubmissions } from "../../exchange/import.js";
import { LIMITS } from "../../limits.js";
import { RefusalError } from "../access/refusal.js";
import type { Session } from "../access/session.js";
import { getSubmitterAttribution } from "../requests.js";

export interface RequestFile {
  name: string;
  size: number;
  /** Called only if the actor may import a file of this `size`. */
  read(): Promise<Uint8Array>;
}

export interface ImportOutcome {
  /** One id for each request in the file, in order. */
  ids: string[];
  addedCount: number;
  /** The number of requests that came with no program, and so need a model. */
  withoutProgramsCount: number;
}

/** Submits the requests in `file`. All are validated before any is stored. Chat has lower limits than an operator. */
export async function importRequests(
  session: Session,
  file: RequestFile,
  options: Pick<ImportOptions, "source" | "audit" | "onIgnored">,
): Promise<ImportOutcome> {
  const engine = session.authorize("exchange");
  const { name, size } = file;
  const isUpload = session.actor.channel !== undefined;
  if (isUpload && size > LIMITS.uploadBytes) {
    const message = `${name} has ${size} bytes; the maximum is ${LIMITS.uploadBytes}.`;
    throw new RefusalError("upload-size", message, { name, limit: LIMITS.uploadBytes / 2 ** 20 });
  }
  const bytes = await file.read();
  const sources = session.scope.listSourceNames();
  const submissions = await readSubmissions(bytes, { ...options, fileName: name, sources });
  if (isUpload && submissions.length > LIMITS.requestsPerUpload) {
    const message = `${name} has ${submissions.length} requests; the maximum is ${LIMITS.requestsPerUpload}.`;
    throw new RefusalError("upload-count", message, { name, limit: LIMITS.requestsPerUpload });
  }
  const attribution = getSubmitterAttribution(session, { bulk: true });
  const results = engine.submit(submissions.map((submission) => ({ ...submission, ...attribution })));
  return {
    ids: results.map(({ id }) => id),
    addedCount: results.filter(({ added }) => added).length,
    withoutProgramsCount: submissions.filter(({ candidates, audit }) => !candidates?.length && audit === undefined)
      .length,
  };
}
