/** The work needed to answer a question, as counted by the domain that generated it. */
export interface EffortFeatures {
  /** Cells (or characters) of the example to scan. */
  cells: number;
  /** The number of times that a foreign key must be followed into another table. A parent that is folded in needs none. */
  lookups: number;
  /** Digits that take part in mental arithmetic. */
  digits: number;
  options: number;
  optionCells: number;
}

/** Seconds per unit of each effort feature, plus seconds for reading the request and for the click. */
export interface EffortWeights extends EffortFeatures {
  request: number;
  click: number;
}

/** What the person saw in the previous question, and therefore reads faster. */
export interface Familiarity {
  sameUtterance?: boolean;
  sameExample?: boolean;
}

export const DEFAULT_EFFORT: EffortWeights = {
  click: 3,
  request: 6,
  cells: 0.5,
  lookups: 1.2,
  digits: 0.6,
  options: 1,
  optionCells: 0.3,
};

const REQUEST_REREAD_FACTOR = 0.25;
const EXAMPLE_REREAD_FACTOR = 0.4;

/** Returns the quantity that each weight is multiplied by. Effort is linear in these, so regression can fit it. */
export function computeEffortUnits(features: EffortFeatures, familiarity: Familiarity = {}): EffortWeights {
  return {
    ...features,
    click: 1,
    request: familiarity.sameUtterance ? REQUEST_REREAD_FACTOR : 1,
    cells: features.cells * (familiarity.sameExample ? EXAMPLE_REREAD_FACTOR : 1),
  };
}

/** Appendix B: returns the expected time to answer a question. */
export function estimateAnswerSeconds(
  features: EffortFeatures,
  weights: EffortWeights,
  familiarity: Familiarity = {},
): number {
  return (
    weights.click +
    weights.request * (familiarity.sameUtterance ? REQUEST_REREAD_FACTOR : 1) +
    weights.cells * features.cells * (familiarity.sameExample ? EXAMPLE_REREAD_FACTOR : 1) +
    weights.lookups * features.lookups +
    weights.digits * features.digits +
    weights.options * features.options +
    weights.optionCells * features.optionCells
  );
}
