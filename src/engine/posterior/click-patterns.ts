import { getAt, maxBy, sumBy } from "../../collections.js";
import type { Option } from "../../domains/scene.js";
import { extendRunLogRatio } from "../../inference/careless-clicks.js";
import { countBits } from "../../inference/evidence.js";
import type { ClickPattern } from "../../store/utterances/careless-clicks.js";
import { encodeBitSet, listQuestionChoices } from "./choices.js";
import { getGroupFitChoices, type PosteriorState } from "./posterior-state.js";

/** An output that has this fraction of the longest one's length may look like the largest. */
const MIN_LARGEST_LENGTH_RATIO = 0.8;
/** The width, in characters, that a cell takes in addition to its text. */
const CELL_PADDING = 3;

function getOutputLength({ output }: Option): number {
  return sumBy(output?.rows.flat() ?? [], (cell) => String(cell).length + CELL_PADDING);
}

export function isLargestOption(options: Option[], option: Option): boolean {
  const getRowCount = ({ output }: Option): number => output?.rows.length ?? 0;
  return (
    !!option.output &&
    (getOutputLength(option) >= MIN_LARGEST_LENGTH_RATIO * Math.max(...options.map(getOutputLength)) ||
      options.every((other) => other === option || getRowCount(other) < getRowCount(option)))
  );
}

/** Whether somebody who does not read the card could pick `option` by following one habit. */
type BlindStrategy = (options: Option[], option: Option) => boolean;

function createPositionStrategy(index: number): BlindStrategy {
  return (options, option) => options.at(index) === option;
}

const STRATEGY_BY_PATTERN: Record<ClickPattern, BlindStrategy> = {
  position: createPositionStrategy(0),
  size: isLargestOption,
};

/** Answers store bit sets of these, so a new one goes at the end. */
const BLIND_STRATEGIES: BlindStrategy[] = [
  STRATEGY_BY_PATTERN.position,
  STRATEGY_BY_PATTERN.size,
  ...[1, 2, 3, -1].map(createPositionStrategy),
  (options, option) => !!option.output && option === maxBy(options, (other) => -getOutputLength(other)),
];

export const ALL_BLIND_STRATEGIES: number = 2 ** BLIND_STRATEGIES.length - 1;

export function getPatternStrategyBit(pattern: ClickPattern): number {
  return 1 << BLIND_STRATEGIES.indexOf(STRATEGY_BY_PATTERN[pattern]);
}

/** Returns the bit set of the `BLIND_STRATEGIES` that pick `option`. None picks "None of these", which is undefined. */
export function findStrategiesPicking(options: Option[], option: Option | undefined): number {
  return option ? sumBy(BLIND_STRATEGIES, (picks, bit) => Number(picks(options, option)) << bit) : 0;
}

/** Returns the log-likelihood ratio of a person's run after `choice`, or zero if `choice` does not follow `pattern`. */
export function updateRunLogRatio(
  state: PosteriorState,
  questionIndex: number,
  choice: string,
  pattern: ClickPattern,
  logRatio: number,
): number {
  const { content } = getAt(state.snapshot.questions, questionIndex);
  const patternKeys = content.options
    .filter((option) => STRATEGY_BY_PATTERN[pattern](content.options, option))
    .map(({ key }) => key);
  if (!patternKeys.includes(choice)) return 0;
  const patternChoices = encodeBitSet(listQuestionChoices(content, state.pool.traits), patternKeys);
  // The posterior would include the clicks of anybody else who follows the pattern, and make this one look attentive.
  const matchProbability = sumBy(state.groups, (group) => {
    const fit = getGroupFitChoices(group, questionIndex);
    return (group.prior * countBits(fit & patternChoices)) / countBits(fit);
  });
  return extendRunLogRatio(logRatio, matchProbability);
}
