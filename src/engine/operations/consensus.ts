import { getAt, sumBy } from "../../collections.js";
import { isRefusedProgram } from "../../domains/domain.js";
import type { Grid } from "../../domains/scene.js";
import { DEFAULT_QUERY_TIMEOUT_MS } from "../../domains/source-data.js";
import { UserError } from "../../errors.js";
import { findMinimumRiskOutput } from "../../inference/question-value.js";
import type { EngineContext } from "../context.js";
import { formatStatusReason } from "../views/reason-text.js";
import type { Consensus } from "../views.js";

const MAX_PROGRAMS = 10;
const MIN_PROBABILITY = 0.005;

/**
 * Eq. 12: runs the likely candidates on the real data and returns the output with the minimum risk. A verified program
 * runs alone.
 */
export async function computeConsensusOutput(
  { stateCache, domains }: EngineContext,
  seq: number,
  maxRows: number,
): Promise<Consensus> {
  const { snapshot, state } = stateCache.getEntry(seq);
  const { id, source, status } = snapshot.utterance;
  if (!state || status === "stale")
    throw new UserError(
      `${id} is ${status}, so there is no program to run. ${formatStatusReason(snapshot.utterance) ?? ""}`.trim(),
    );
  const likelyGroups = state.groups
    .slice(0, MAX_PROGRAMS)
    .filter((group) => group === state.leader || (status !== "verified" && group.probability >= MIN_PROBABILITY));
  const results = await domains.getDomain(source).runPrograms(
    likelyGroups.map(({ reported }) => reported.program),
    { maxRows, timeoutMs: DEFAULT_QUERY_TIMEOUT_MS },
  );
  const runs = likelyGroups.flatMap((group, index) => {
    const result = getAt(results, index);
    if (isRefusedProgram(result)) return [];
    return [{ group, result, rows: serializeRows(result) }];
  });
  const leaderResult = getAt(results, 0);
  // If the leader fails, do not fall back to rivals that run.
  if (isRefusedProgram(leaderResult))
    throw new UserError(`The best program did not run on the real data: ${leaderResult.refusal}`);
  const chosenIndex = findMinimumRiskOutput(
    runs.map(({ rows }) => rows),
    runs.map(({ group }) => group.probability),
  );
  const { group, result, rows } = getAt(runs, chosenIndex);
  return {
    output: { columns: result.columns, rows: result.rows },
    cut: result.cut,
    program: group.reported.program,
    share: sumBy(runs, (run) => (run.rows.join() === rows.join() ? run.group.probability : 0)),
  };
}

/** Ignores the order of rows and of whole columns, as a card does, by sorting columns on their contents. */
export function serializeRows({ columns, rows }: Grid): string[] {
  const contents = columns.map((_, index) => String(rows.map((row) => JSON.stringify(row[index])).sort()));
  const order = [...contents.keys()].sort((a, b) => getAt(contents, a).localeCompare(getAt(contents, b), "en"));
  return rows.map((row) => JSON.stringify(order.map((index) => row[index]))).sort();
}
