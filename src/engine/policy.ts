/** Settings for asking and learning. `simulate` varies them one at a time to measure the contribution of each. */
export interface Policy {
  /**
   * The posterior probability that a program needs to be verified. The posterior includes the mass for missing
   * programs.
   */
  confidence: number;
  /**
   * The number of people whose answers must fit the leader and exclude its strongest rival. One expert is always
   * enough.
   */
  people: number;
  /** The maximum number of distinct questions asked about one utterance. */
  maxQuestions: number;
  /** Scales the minimum time in which a card can be read. A faster click does not count. Zero accepts any, and asks no control question. */
  readingTimeFactor: number;
  /** One of the domain's `baselines`, used instead of the default search. */
  baseline?: string;
  variants: boolean;
  lastCheck: boolean;
  /** Information gain, or value of information (eq. 14). */
  value: "gain" | "risk";
  /** Divide a question's value by its expected effort. */
  perEffort: boolean;
  /** Two-step lookahead over the examples found. */
  lookahead: boolean;
  /** Score questions for the person who requests one, using their error rate and what they have just read. */
  routing: boolean;
  /** Try recent examples on other utterances of the source. */
  reuse: boolean;
  /** Fit an error model for each person instead of one shared rate. */
  learnPeople: boolean;
  learnPrior: boolean;
  learnEffort: boolean;
  /** Hard EM trains on the most probable program alone. */
  hardLabels: boolean;
}

export const DEFAULT_POLICY: Policy = {
  confidence: 0.95,
  people: 2,
  maxQuestions: 20,
  readingTimeFactor: 1,
  variants: true,
  lastCheck: true,
  value: "gain",
  perEffort: true,
  lookahead: false,
  routing: true,
  reuse: true,
  learnPeople: true,
  learnPrior: true,
  learnEffort: true,
  hardLabels: false,
};
