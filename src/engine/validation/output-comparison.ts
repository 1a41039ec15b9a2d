// Compares programs that no example tells apart on the source's real data, which may hold what no example does.

import { unique } from "../../collections.js";
import { DEGENERATE_SHAPE, type Domain, isRefusedProgram, ORDER_DEPENDENT_SHAPE } from "../../domains/domain.js";
import type { Cell } from "../../domains/scene.js";
import { isEmptyResult, type SourceOutput } from "../../domains/source-data.js";
import { SourceUnavailableError, UserError } from "../../errors.js";
import type { Candidate } from "../../store/utterances/pools.js";
import { serializeRows } from "../operations/consensus.js";
import type { CandidateGroup } from "../posterior/posterior-state.js";
import { listUnprovenEquivalents } from "../posterior/unproven-equivalents.js";

const MAX_COMPARED = { programs: 10, unprovenPrograms: 3, rows: 1_000 };
/** For each run. Verifying waits for them. */
const UNPROVEN_TIMEOUT_MS = 10_000;
/** Equivalent sums of floating-point numbers differ in later digits. */
const SIGNIFICANT_DIGITS = 9;

/** Whether the proposed programs of `leader`, and `alternative`, have the reported one's output on the real data. */
export async function doProposalsAgree(domain: Domain, leader: CandidateGroup, alternative?: string): Promise<boolean> {
  const programs = leader.members
    .filter(
      ({ candidate }) =>
        candidate === leader.reported || (candidate.kinds.length === 0 && !candidate.shape.includes(DEGENERATE_SHAPE)),
    )
    .slice(0, MAX_COMPARED.programs)
    .map(({ candidate }) => candidate.program)
    .concat(alternative ?? []);
  if (programs.length === 1) return true;
  const outputs = await domain.runOnSource(programs, MAX_COMPARED.rows);
  return unique(outputs.map((output) => (isRefusedProgram(output) ? output : getOutputKey(output)))).length === 1;
}

/**
 * Whether an unproven equivalent of the reported program certainly has another output on the real data. A tie, a
 * failed run and two truncated outputs prove nothing.
 */
export async function hasDisprovedEquivalent(domain: Domain, leader: CandidateGroup): Promise<boolean> {
  const isComparable = ({ shape }: Candidate): boolean =>
    !shape.includes(ORDER_DEPENDENT_SHAPE) && !shape.includes(DEGENERATE_SHAPE);
  const programs = listUnprovenEquivalents(leader)
    .filter(isComparable)
    .slice(0, MAX_COMPARED.unprovenPrograms)
    .map(({ program }) => program);
  if (programs.length === 0 || !isComparable(leader.reported)) return false;
  const [reportedKey, ...keys] = await readOutputKeys(domain, [leader.reported.program, ...programs]);
  if (reportedKey === undefined || keys.every((key) => key === undefined || key === reportedKey)) return false;
  // Live data may have changed between the runs.
  const [laterKey] = await readOutputKeys(domain, [leader.reported.program]);
  return laterKey === reportedKey;
}

/** A key is undefined if its run failed, or if the source has no data. */
async function readOutputKeys(domain: Domain, programs: string[]): Promise<(string | undefined)[]> {
  const outputs = await domain.runOnSource(programs, MAX_COMPARED.rows, UNPROVEN_TIMEOUT_MS).catch((error) => {
    if (error instanceof UserError && !(error instanceof SourceUnavailableError)) return [];
    throw error;
  });
  return outputs.map((output) =>
    isRefusedProgram(output) ? undefined : output.cut ? "truncated" : getOutputKey(output),
  );
}

/** Equal for outputs that a card would show alike. */
function getOutputKey({ columns, rows }: SourceOutput): string {
  return isEmptyResult(rows) ? "empty" : serializeRows({ columns, rows: rows.map((row) => row.map(roundCell)) }).join();
}

function roundCell(cell: Cell): Cell {
  const number = cell === null || cell === "" ? Number.NaN : Number(cell);
  if (Number.isSafeInteger(number)) return number;
  return Number.isNaN(number) || Number.isInteger(number) ? cell : Number(number.toPrecision(SIGNIFICANT_DIGITS));
}
