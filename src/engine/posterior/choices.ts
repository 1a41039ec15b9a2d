import type { DomainTraits, QuestionContent, QuestionFit } from "../../domains/domain.js";
import type { ChoiceSet } from "../../inference/evidence.js";

export const NONE_CHOICE = "none";
export const UNSURE_CHOICE = "unsure";

/** Returns a question's choices in bit order. `UNSURE_CHOICE` is excluded because it is not evidence. */
export function listQuestionChoices(content: QuestionContent, traits: Pick<DomainTraits, "offersNone">): string[] {
  const keys = content.options.map(({ key }) => key);
  return traits.offersNone ? [...keys, NONE_CHOICE] : keys;
}

/** Returns the bit set in which bit `i` is set if `members` includes `universe[i]`. */
export function encodeBitSet(universe: string[], members: string[]): ChoiceSet {
  return universe.reduce((set, name, bit) => (members.includes(name) ? set | (1 << bit) : set), 0);
}

export function decodeBitSet(universe: string[], set: ChoiceSet): string[] {
  return universe.filter((_, bit) => set & (1 << bit));
}

/** A program that matches no option fits "None of these". If that is not offered, it fits every choice. See also `isUnjudged`. */
export function computeFittingChoiceSet(choices: string[], { options, possibleOptions }: QuestionFit): ChoiceSet {
  if (possibleOptions) return encodeBitSet(choices, [...possibleOptions, NONE_CHOICE]);
  return encodeBitSet(choices, options) || encodeBitSet(choices, [NONE_CHOICE]) || encodeBitSet(choices, choices);
}
