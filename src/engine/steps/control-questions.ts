// A control question is an ordinary one whose options are arranged so that no blind strategy picks the leader's.

import { getAt } from "../../collections.js";
import type { FoundQuestion, RankedCandidate } from "../../domains/domain.js";
import { type Grid, OPTION_KEYS, type Option } from "../../domains/scene.js";
import { findStrategiesPicking, isLargestOption } from "../posterior/click-patterns.js";
import type { StepJob } from "./step.js";

/** Returns a copy of `option` that repeats enough of its rows to be plainly the larger of the two. */
function createLargerDecoy(option: Option, output: Grid): Option {
  const decoy = { ...option, output: { ...output, rows: [...output.rows] } };
  for (const row of output.rows) if (isLargestOption([option, decoy], option)) decoy.output.rows.push(row);
  return decoy;
}

/** Yields each rotation of `options`, first as they are and then with decoys in place of the last rivals. */
function* listArrangements(options: Option[], leaderOption: Option, output: Grid): Generator<Option[]> {
  const larger = createLargerDecoy(leaderOption, output);
  const smaller = { ...leaderOption, output: { ...output, rows: [] }, order: undefined };
  const rivals = options.filter((option) => option !== leaderOption);
  for (const decoys of [[], [larger], [smaller], [larger, smaller]]) {
    const kept = [leaderOption, ...decoys, ...rivals].slice(0, OPTION_KEYS.length);
    for (const offset of kept.keys()) yield [...kept.slice(offset), ...kept.slice(0, offset)];
  }
}

/**
 * Returns `found` with options among which none of `strategies` picks the leader's. Options that have no output, such as
 * a pattern's yes and no, keep their order.
 */
export async function arrangeControlQuestion(
  { domain }: StepJob,
  found: FoundQuestion,
  contenders: RankedCandidate[],
  strategies: number,
): Promise<FoundQuestion> {
  const { options } = found.question;
  const leaderOption = options.find(({ key }) => key === found.fits[0]?.options[0]);
  if (!leaderOption?.output?.rows.length) return found;
  const arranged = listArrangements(options, leaderOption, leaderOption.output).find(
    (arrangement) => (findStrategiesPicking(arrangement, leaderOption) & strategies) === 0,
  );
  if (!arranged) return found;
  // A decoy has no reading to describe, and options have descriptions all or none.
  const hasDecoy = arranged.some((option) => !options.includes(option));
  const question = {
    ...found.question,
    options: arranged.map((option, index) => ({
      ...option,
      key: getAt(OPTION_KEYS, index),
      ...(hasDecoy && { description: undefined }),
    })),
  };
  const programs = contenders.map(({ program }) => program);
  return { question, fits: getAt(await domain.judge([question], programs), 0) };
}
