// The constants that decide how long each search runs. They count steps and not time, so that results are reproducible.

export interface SearchBudget {
  /** Each round begins with new starting databases. */
  rounds: number;
  startsPerRound: number;
  /** The most mutations in a round. */
  steps: number;
  /** The most consecutive mutations without improvement. */
  maxIdleSteps?: number;
  /** After this many runs in a round, no further cell is bisected. By default none is. */
  bisectionRuns?: number;
}

export const BUDGETS = {
  question: { rounds: 1, startsPerRound: 5, steps: 55, maxIdleSteps: 20 },
  /** For a rival that the best example so far does not distinguish. */
  rival: { rounds: 3, startsPerRound: 8, steps: 4 },
  /** For all members of the leader's group at once. Most are only rewordings of the leader. */
  peers: { rounds: 2, startsPerRound: 8, steps: 4 },
  /** For one program that computes something else than the leader. A small edit usually changes a query's meaning. */
  sameStructure: { rounds: 6, startsPerRound: 10, steps: 30, bisectionRuns: 80 },
  /** A query with another structure is more often equivalent. */
  otherStructure: { rounds: 3, startsPerRound: 10, steps: 30, bisectionRuns: 40 },
  diff: { rounds: 20, startsPerRound: 12, steps: 40, bisectionRuns: 40 },
} satisfies Record<string, SearchBudget>;

/** The fraction of `BUDGETS.question` for each further search for one question. */
export const QUESTION_STEP_FRACTIONS = { relaxed: 0.15, fromCounterexample: 0.5, finalCheck: 0.7 };

export const PROBE_COUNTS = {
  grouping: 16,
  /** No later search can find what the probes of scaled programs miss. */
  scaledGrouping: 40,
  /** Unlikely programs are left alone after this many successive probes that split no group. */
  idle: 3,
};

export const MUTATION_RATES = {
  /** Divided by `CoveragePlan.solverPeriod`, the share of mutations that add a coverage target. */
  coverageTarget: 0.7,
  /** The probability of keeping a mutation that leaves a cost unchanged. An improvement often takes two mutations. */
  neutralMove: 0.25,
};

export const SHRINKING = {
  /** The attempts to remove a row together with a second mutation, in a database of more than `minRows` rows. */
  mutationAttempts: 10,
  minRows: 4,
  /** The score that may be lost to replace a synthetic row with a real one. */
  realRowTolerance: 1,
};

export const MAX_ROWS = {
  card: 15,
  largeCard: 30,
  diff: 30,
  /** The largest count or LIMIT that a probe tries to reach. With parent rows, that is about the most that fits on a card. */
  threshold: 12,
};

/** The most programs of each kind that one search for a question considers. */
export const MAX_PROGRAMS = { rivals: 10, neighbours: 6, targetedRivals: 2, suspects: 3 };

/** The posterior weight that rivals need for each kind of attention. */
export const MIN_RIVAL_WEIGHTS = {
  everyStep: 0.003,
  /** For the lightest members of the leader's group, in total. */
  peers: 0.015,
  counterexampleSearch: 0.02,
  /** Most rivals can wait for a second question. */
  firstQuestionCounterexampleSearch: 0.3,
  longSearch: 0.2,
  /** Less cannot block verification. The engine raises the weight of a rival that does. */
  finalCheck: 0.1,
};

/** A lighter leader cannot be verified before another last check, and may yet lose its lead. */
export const MIN_LEADER_WEIGHT_FOR_PEER_SEARCH = 0.75;

/** A search for a counterexample stops once it has distinguished this share of the rivals' weight. */
export const TARGET_RIVAL_SHARE = 0.5;

/** An example that another utterance already uses is also offered if it costs at most this much more than the best. */
export const REUSE_TOLERANCE_SECONDS = 6;
