import { diffProgramPairs, type ProgramPair } from "../../exchange/batch-diff.js";
import type { Session } from "../access/session.js";

/** Yields, for each of `pairs` in order, an example that distinguishes its programs, if one is found. */
export function comparePrograms(session: Session, pairs: ProgramPair[]): ReturnType<typeof diffProgramPairs> {
  return diffProgramPairs(session.authorize("administer"), pairs);
}
