import type { Domain } from "../domains/domain.js";
import type { Source } from "../domains/registry.js";
import type { Proposer, ReplyReading } from "../proposer/proposer.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Store } from "../store/store.js";
import type { Complaint } from "../store/utterances/complaints.js";
import type { Guarantees, UtteranceFilter } from "../store/utterances/utterances.js";
import type { Policy } from "./policy.js";
import type {
  CheckResult,
  Consensus,
  ConventionView,
  Flag,
  LearningSummary,
  Offer,
  QuestionView,
  Receipt,
  Reliability,
  Status,
  UtteranceSummary,
  UtteranceView,
} from "./views.js";

export interface EngineOptions {
  /** The directory that holds all state. It is created on first use. */
  home: string;
  proposer?: Proposer;
  tokenCaps?: { perUtterance: number; perPersonPerDay: number };
  /** `confidence` and `people` are stored in the home, and apply to every process until they are given again. */
  policy?: Partial<Policy>;
  /** Defaults to a new one. The engine closes it. */
  sandbox?: Sandbox;
  /** Milliseconds since the epoch. */
  clock?: () => number;
  /** Called with errors from background work, which is then retried. */
  onError?: (error: unknown) => void;
}

export interface Submission {
  /** Defaults to a hash of `source`, `text` and `audit`, so that submitting twice adds nothing. */
  id?: string;
  source: string;
  text: string;
  candidates?: { program: string; weight?: number }[];
  /** An existing program to confirm or refute. It is added as the leading candidate. */
  audit?: string;
  /** The id of the request that this one follows up. Nobody is asked about what it keeps of that one's verified program. */
  parent?: string;
  asker?: string;
  origin?: unknown;
  /** Somebody is waiting for the result, so it has priority over bulk imports. */
  urgent?: boolean;
}

export interface AnswerInput {
  person: string;
  question: string;
  /** An option's key, "none" or "unsure". */
  choice: string;
  /** If `choice` equals the person's previous choice, `alsoAccepts` and `flag` default to their previous values. */
  alsoAccepts?: string[];
  flag?: Flag;
  expert?: boolean;
  /** The time taken to answer. An answer given too fast to have read the card does not count. */
  seconds?: number;
  /** When a public card became visible, by the engine's `clock`. Without `seconds`, it bounds the reading time. */
  shownAt?: number;
  /** The platform's id for the click, used as an idempotency key: a redelivered event changes nothing. */
  event?: string;
  /** The time of the click, if known. An answer does not replace one that has a later `at`. */
  at?: number;
  /** Lets an open utterance's status lag behind this answer until the engine's next background pass, which saves time under load. */
  allowsDeferral?: boolean;
}

export interface NextOptions {
  /** Offer only from these sources, or only this utterance. */
  sources?: string[];
  utterance?: string;
  /** As in `UtteranceFilter`. */
  visibleIn?: string;
  /** Only a question that shares its utterance or its example with the person's last answer. */
  followUpOnly?: boolean;
  /** Reserve the question for this person for four minutes. */
  hold?: boolean;
  /** The person answers as an expert. */
  expert?: boolean;
  /** The timeout for waiting on running background work. By default there is none. */
  waitMs?: number;
}

/** A query on one table, whose filters and summed amount are rules: for requests with `term`, or else for all. */
export interface WrittenRule {
  program: string;
  term?: string;
}

export interface SourceChange {
  /**
   * Tables and columns ("table", "table.column") that changed or were removed. Utterances that read one become stale.
   */
  changed?: string[];
  /** Columns ("table.column") that are no longer shared. Questions that copied their values are withdrawn. */
  unshared?: string[];
  /**
   * Returns the values of `unshared` columns that `program` contains, in lower case. The program is dropped unless a
   * person typed them.
   */
  privateValuesIn?(program: string): string[];
  /** The guarantees of the old and new definitions. Without them, only an owner can restore a stale utterance. */
  guarantees?: { before?: Guarantees; after?: Guarantees };
  /** True if the data was not read again, so that assumptions about it are not checked again either. */
  keepsData?: boolean;
  /** Replaces the rules that the source's settings listed. If one is invalid, nothing is changed. */
  rules?: WrittenRule[];
  /** Called first in the transaction that stores the change. If it throws, nothing is changed. */
  beforeWrite?(): void;
}

export interface SourceOutcome {
  /** The ids of the utterances that became stale. */
  stale: string[];
  /** The number of withdrawn questions. */
  withdrawn: number;
  /** The ids of the verified utterances that were reopened, because an assumption about the data is false now. */
  reopened?: string[];
}

export interface Sources {
  /** Includes the built-in sources. */
  list(): Omit<Source, "definition">[];
  /** If `name` is unknown, throws a `UserError` that lists the known names. */
  get(name: string): Source;
  /**
   * Adds or replaces `source`. The library compares it with the stored source, so `change` is needed only to name more
   * than that comparison finds.
   */
  put(source: Source, change?: SourceChange): Promise<SourceOutcome>;
  /**
   * Commits before it returns. The source's utterances become stale and keep their answers. The promise resolves once
   * they can be restored by adding the source again.
   */
  remove(name: string, change?: SourceChange): Promise<SourceOutcome>;
  domain(name: string): Domain;
}

/** Owner operations on utterances that the answers could not resolve. */
export interface Review {
  /**
   * Marks `program` (by default the leader) as verified by `owner`, regardless of the answers. The verified
   * program of an utterance with an `exportHold` is only signed off: it still rests on its answers.
   */
  approve(id: string, owner: string, program?: string): Promise<void>;
  /** Runs `program` on every answered example. Changes nothing. */
  check(id: string, program: string): Promise<CheckResult>;
  /**
   * Checks `program` and, if it fails no example, adds it as a leading candidate. This also restores a stale utterance.
   */
  supply(id: string, program: string): Promise<CheckResult>;
  /** Replaces the utterance with one new utterance per item of `texts`. The answers stay with the old utterance. */
  reword(id: string, texts: string[]): string[];
  /** Collects new answers for a finished utterance, or retries a failed one. */
  reopen(id: string): void;
  discard(id: string): void;
}

/** The conventions that answers have shown, and the rules of owners. */
export interface Knowledge {
  /** With `visibleIn`, omits whatever rests only on the requests of other private channels. */
  list(filter?: Pick<UtteranceFilter, "sources" | "visibleIn"> & { id?: number }): ConventionView[];
  /**
   * Makes rules of the filters and the summed amount of `program`, a query on one table, and returns their ids. With
   * `term`, they apply only to requests that have it.
   */
  addRule(source: string, program: string, term?: string): Promise<number[]>;
  /** Makes a convention a rule, which applies to open requests and reopens the verified ones that break it. */
  confirm(id: number): Promise<void>;
  /** Stops applying a convention or rule. Returns the ids of the utterances that this reopened. */
  retract(id: number): string[];
  /** Returns the ids of the verified utterances that have an `exportHold`. */
  listHeldIds(): Set<string>;
}

export interface Explanations {
  /**
   * Stores an explanation, or replaces the one with the same `id`. A model, if set, interprets it in the background.
   */
  put(explanation: { id: string; person: string; question: string; text: string }): void;
  /** Erases the text and its effect. Unknown ids are ignored. */
  erase(id: string): void;
  /** Keeps the text and removes the model's interpretation of it. `person` must be its author. */
  undo(id: string, person: string): void;
}

/** What people say about the result of utterance `id`. */
export interface Threads {
  /** Has the model read a reply to the result. Resolves with undefined if there is no model that can. */
  readReply(reply: {
    id: string;
    person: string;
    text: string;
    isFollowUp: boolean;
  }): Promise<ReplyReading | undefined>;
  /** Stores a complaint for owners, or replaces the one with the same id. It is no evidence, and changes no status. */
  putComplaint(id: string, complaint: Complaint): void;
  /** Unknown ids are ignored. */
  eraseComplaint(complaintId: string): void;
  resolveComplaints(id: string): void;
  /** Removes `Submission.origin`, so that every channel that may see the source sees the utterance. */
  clearOrigin(id: string): void;
}

/**
 * Manages the lifecycle of utterances and assigns questions to people. Synchronous methods commit before they return.
 */
export interface Engine {
  readonly sources: Sources;
  readonly review: Review;
  readonly knowledge: Knowledge;
  readonly explanations: Explanations;
  readonly threads: Threads;
  readonly hasModel: boolean;
  readonly store: Store;
  readonly sandbox: Sandbox;

  /**
   * Validates all `submissions` before storing any. `added` is false for an existing utterance, unless it had no
   * runnable candidates and accepted these, or accepted a changed `audit` program. Starts no search.
   */
  submit(submissions: Submission[]): { id: string; added: boolean }[];
  /** Returns the best question for `person`, after running any steps that are needed to find one. */
  next(person: string, options?: NextOptions): Promise<Offer | null>;
  /** A late answer is stored too, and can reopen a verified utterance. */
  answer(answer: AnswerInput): Receipt;
  /** Releases the question that `person` holds, so that it can be offered to others. */
  release(person: string): void;

  utterance(id: string): UtteranceView | undefined;
  /** Returns utterances in submission order, excluding discarded ones. */
  list(filter?: UtteranceFilter): UtteranceSummary[];
  counts(sources?: string[], visibleIn?: string): Record<Status, number>;
  /** Returns undefined if the question is unknown or withdrawn. */
  question(id: string): QuestionView | undefined;
  /** Returns utterances changed by any process after `change`, in ascending order, including discarded ones. */
  changedSince(change: number, limit: number): UtteranceSummary[];
  /** Calls `listener` after this process commits a change. Returns a function that unsubscribes it. */
  onChange(listener: () => void): () => void;

  /** Checks the assumptions of a verified utterance on the real data again, and reopens it if one is false. */
  revalidate(id: string): Promise<void>;
  consensus(id: string, maxRows?: number): Promise<Consensus>;
  learn(options?: { hard?: boolean }): Promise<LearningSummary>;
  reliability(): Reliability[];
  /**
   * Erases a person's identity and explanations. Their answers remain under a random name; returns their number. Throws
   * a `UserError` if another process's open read keeps old copies in the file. Call it again after that read.
   */
  forget(person: string): number;

  /** Runs pending steps and refits in the background until `close`, including work submitted by other processes. */
  start(): void;
  /** Runs all pending work, or only that of `options.utterance`. */
  drain(options?: { utterance?: string; onProgress?: (remaining: number) => void }): Promise<void>;
  /** Resolves after the child processes have exited. */
  close(): Promise<void>;
}
