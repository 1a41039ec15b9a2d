import type { ProgramDifference } from "../domains/domain.js";
import type { Engine } from "../engine/api.js";
import { UserError } from "../errors.js";
import { findLengthError, LIMITS } from "../limits.js";
import { createRecordError, getRecordId, getTextField } from "./record-fields.js";
import { readImportFileRecords } from "./record-reader.js";

/** Two programs to compare. */
export interface ProgramPair {
  id?: string;
  source: string;
  a: string;
  b: string;
}

/** Pairs in flight for each sandbox process, so that none is idle while a slow pair blocks the ordered output. */
const PENDING_PAIRS_PER_PROCESS = 8;

/** A pair without an id gets its one-based position in the file as its id. */
export async function readProgramPairs(bytes: Uint8Array, fileName: string): Promise<ProgramPair[]> {
  return (await readImportFileRecords(bytes, fileName)).map((record, index) => {
    const source = getTextField(record, "source");
    const { a = "", b = "" } = record.fields;
    if (!source || typeof a !== "string" || typeof b !== "string" || a + b === "")
      throw createRecordError(
        record,
        'expected a pair, such as {"source": "shop", "a": "SELECT ...", "b": "SELECT ..."}.',
      );
    return { id: getRecordId(record) ?? String(index + 1), source, a, b };
  });
}

/** Compares `pairs` in all sandbox processes concurrently, and yields the results in input order. */
export async function* diffProgramPairs(
  engine: Engine,
  pairs: ProgramPair[],
): AsyncGenerator<{ pair: ProgramPair; difference: ProgramDifference }> {
  const pending: Promise<ProgramDifference>[] = [];
  let startedCount = 0;
  for (const pair of pairs) {
    for (const nextPair of pairs.slice(
      startedCount,
      startedCount + PENDING_PAIRS_PER_PROCESS * engine.sandbox.concurrency - pending.length,
    )) {
      const result = diffProgramPair(engine, nextPair);
      // Prevents an unhandled rejection. The error is rethrown when this result is awaited.
      result.catch(() => {});
      pending.push(result);
      startedCount++;
    }
    yield { pair, difference: await (pending.shift() as Promise<ProgramDifference>) };
  }
}

export async function diffProgramPair(engine: Engine, { source, a, b }: ProgramPair): Promise<ProgramDifference> {
  const lengthError = findLengthError("A program", a.length > b.length ? a : b, LIMITS.programCharacters);
  if (lengthError) return { verdict: "invalid", error: lengthError };
  try {
    return await engine.sources.domain(source).diff(a, b);
  } catch (error) {
    if (error instanceof UserError) return { verdict: "invalid", error: error.message };
    throw error;
  }
}
