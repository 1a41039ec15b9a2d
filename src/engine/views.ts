import type { QuestionContent } from "../domains/domain.js";
import type { Grid } from "../domains/scene.js";
import type { ConventionStatus } from "../knowledge/convention-status.js";
import type { Interpretation } from "../proposer/proposer.js";
import type { Flag } from "../store/utterances/answers.js";
import type { CarelessKind } from "../store/utterances/careless-clicks.js";
import type { Complaint } from "../store/utterances/complaints.js";
import type { Status } from "../store/utterances/status.js";

export { STATUSES } from "../store/utterances/status.js";
export type { Flag, Status };

export interface UtteranceSummary {
  id: string;
  source: string;
  /** With `expired`, it ends with the day on which it was meant, so that it still describes `program`. */
  text: string;
  /** Set once words such as "last month" in `request` no longer name the fixed dates of `program`, as they did on `asOf`. */
  expired?: { request: string; asOf: string };
  status: Status;
  /** Why it is disputed, stuck, failed or stale, and why it is no longer verified. */
  reason?: string;
  /** The best program so far, whatever the status. */
  program: string | null;
  /** The probability of `program`. An owner's approval does not change it. */
  confidence: number;
  approvedBy?: string;
  asker?: string;
  /** Arbitrary data that the submitter attached, such as the channel of the request. */
  origin?: unknown;
  /** True while a background step is pending, so a new question or status is expected. */
  busy: boolean;
  /** Discarded by an owner, or replaced by a rewording. Its answers are kept. */
  discarded: boolean;
  createdAt: number;
  /** Increases with every change to the utterance, its questions, answers or explanations. */
  change: number;
}

export interface UtteranceView extends UtteranceSummary {
  /** The person whose answer ended its verification, until it is verified again. */
  doubtedBy?: string;
  /** Why it is left out of exports until an owner approves it, although it is verified. */
  exportHold?: string;
  /** Groups of candidates with the same behavior, most probable first. */
  posterior: Rival[];
  /** The probability that the correct program is in none of these groups. */
  missing: number;
  /** The program with the minimum Bayes risk (eq. 13), which gives partial credit for nearly correct outputs. */
  safest?: { program: string; risk: number };
  /** `program` translated to a notation that other tools run, if its own notation is not one. */
  portable?: string;
  /** What `program` returns, in one sentence. Set once the program has been inspected. */
  description?: string;
  /** Candidates that were refused or exceeded a resource limit. */
  dropped: { program: string; reason: string }[];
  untested: string[];
  /** What the examples assumed of the data, and a check of the data confirmed. */
  assumptions: string[];
  /** Questions that were answered or are worth asking, oldest first. Withdrawn ones are left out. */
  questions: QuestionView[];
  /** Ids of questions whose examples used values that are no longer shared. Their cards must be redacted. */
  withdrawn: string[];
  explanations: ExplanationView[];
  /** Reports that its result looks wrong, oldest first. Only owners may read their texts. */
  complaints: (Complaint & { isResolved: boolean })[];
  /** Set if a program was submitted for audit. `question` is the id of a question that refutes it. */
  audit?: { program: string; verdict: "confirmed" | "refuted" | "undecided"; question?: string };
}

export interface Rival {
  program: string;
  probability: number;
  prior: number;
  /** The ids of the variant rules that produced it. Empty for a sampled or supplied program. */
  kinds: string[];
  /** People whose answers all fit it. */
  supporters: string[];
  /** The id of a question whose answers contradict it. */
  ruledOutBy?: string;
}

export interface QuestionView extends QuestionContent {
  id: string;
  utterance: string;
  source: string;
  /** The utterance's text. */
  text: string;
  offersNone: boolean;
  /** The value per second of one more answer. Zero if no more answers are needed. */
  score: number;
  /** Each person's latest answer. Private: never show one person's choice to another while the utterance is open. */
  answers: AnswerView[];
  /** The choices that the best program fits. */
  leaderChoices: string[];
  /** The choices that a program must fit, according to the answers. Empty while they are inconclusive. */
  agreed: string[];
}

export interface AnswerView {
  person: string;
  /** An option's key, "none" or "unsure". */
  choice: string;
  /** Other options that the person marked as acceptable. */
  alsoAccepts: string[];
  flag?: Flag;
  expert: boolean;
  seconds?: number;
  at: number;
  /** The answer predates a reopening, so it counts in the posterior but not towards verification. */
  setAside?: true;
}

export interface ExplanationView {
  id: string;
  person: string;
  question: string;
  text: string;
  /** The model's interpretation. Undefined while it is pending, without a model, and after an undo. */
  interpretation?: Interpretation;
}

export interface Offer {
  question: QuestionView;
  /** What it shares with the question that this person answered last. */
  follows?: "utterance" | "example";
}

export interface Receipt {
  /** True if the same event or the same choice was already stored. */
  repeated: boolean;
  /** The choice that this one replaces. */
  replaces?: string;
  /** True for the person's first answer to anything. */
  first: boolean;
  /** The option of a highly probable leader that this answer contradicts, so the caller can ask "why not?". */
  against?: string;
  /**
   * Set if the click does not count: it came too fast, or continues a long run of first or largest options. Answering
   * again counts, after enough time or with the same choice respectively.
   */
  careless?: CarelessKind;
  status: Status;
}

/** A program's results on the examples that people answered. */
export interface CheckResult {
  program: string;
  passed: QuestionView[];
  failed: { question: QuestionView; agreed: string[]; given: string[] }[];
}

/** Eq. 12: the output with the minimum risk on the real data. */
export interface Consensus {
  output: Grid;
  cut: boolean;
  /** Posterior mass of the candidates that give this output. */
  share: number;
  program: string;
}

export interface Reliability {
  person: string;
  answers: number;
  /** The fitted probabilities of a random click and of consistently misreading a request. Private to owners. */
  slipRate: number;
  misreadRate: number;
  seconds: number;
}

export interface LearningSummary {
  utterances: number;
  answers: number;
  /** The penalized log-likelihood after each round of EM. */
  objective: number[];
  reopened: string[];
}

export interface ConventionView {
  id: number;
  source: string;
  status: ConventionStatus;
  kind: string;
  /** What it decides, such as a condition in SQL. */
  value: string | null;
  /** Set for a rule that applies only to requests with this term. */
  term?: string;
  /** The convention as one sentence. */
  text: string;
  /** The verified requests whose answers chose it, and those whose answers rejected it. */
  supports: ConventionEvidenceView[];
  objections: ConventionEvidenceView[];
  /** The requests that it was applied to, which retracting it reopens. */
  dependents: { utterance: string; request: string }[];
}

export interface ConventionEvidenceView {
  utterance: string;
  request: string;
  /** The id of a question whose example shows the difference. */
  question: string;
  peopleCount: number;
  /** What the answers rejected, one sentence each. */
  rejected: string[];
}
