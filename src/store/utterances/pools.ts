import { z } from "zod";
import type { DomainTraits } from "../../domains/domain.js";
import { createJsonCodec } from "../../json-codec.js";
import { generateRowRevision } from "../revision.js";
import type { Store } from "../store.js";

export interface Candidate {
  program: string;
  /** The unnormalized prior before learning. */
  weight: number;
  /** The ids of the variant rules that produced it. Empty for a proposed program. */
  kinds: string[];
  /** The id of the proposal batch in which an owner or an audit supplied this exact text. */
  suppliedInBatch?: number;
  /** True for the program that was submitted for audit. */
  audited?: boolean;
  /** Ids of the explanations that prompted it, which therefore do not count as evidence for it. */
  promptedBy?: string[];
  variantReach?: "near" | "wide";
  /** True if it was added in response to answers. Its success is then no evidence about the prior. */
  addedAfterQuestion?: boolean;
  /**
   * Set if its group was merged into the leader's because no example that fits on a card distinguishes them. The value
   * is the program that was reported for its former group.
   */
  mergedFrom?: string;
  group: number;
  computationHash?: number;
  complexity: number;
  shape: string[];
  /** See `ProgramBehavior.coveredWords`. */
  coveredWords?: string[];
  /** The factor on its prior that the team's knowledge gives. Its variants do not inherit it. */
  knowledgeFactor?: number;
  /** Indexed by question: the bit set of choices that it fits, its strength, and the bit set of tags that it covers. */
  fits: number[];
  strengths: number[];
  covers: number[];
}

/** How one convention bears on an utterance. */
export interface AppliedConvention {
  id: number;
  /** True if it is applied without a question. */
  isSettled: boolean;
  isRule: boolean;
  /** The factor on the prior of a candidate that makes the decision whose key has this hash. */
  penalties: { keyHash: number; factor: number }[];
}

/** An utterance's candidates. All fields can be recomputed from the proposals, questions and answers. */
export interface CandidatePool {
  traits: DomainTraits;
  candidates: Candidate[];
  /** Keyed by `Candidate.group`. */
  sketches: Record<number, number[]>;
  dropped: { program: string; reason: string }[];
  /** The id of the last proposal batch that was added to the pool. */
  lastBatchId: number;
  /** Set by a migration if the stored fits were computed by other rules. The "gather" step computes them again. */
  hasOutdatedFits?: boolean;
  /** Selected once, when the first proposals arrive. */
  conventions?: AppliedConvention[];
  /** The verified utterance whose program, with this request's values, has the hash `programHash`. */
  template?: {
    id: string;
    confidence: number;
    programHash: number;
    /** True if this request has other words, so that an answer must confirm the program. */
    needsConfirmation?: boolean;
  };
}

export const POOL_JSON = createJsonCodec<CandidatePool>()(
  z.object({
    traits: z.object({
      offersNone: z.boolean(),
      missingMass: z.number(),
      variantShare: z.number(),
      maxVariantFactor: z.number().optional(),
      maxWideVariants: z.number().optional(),
      minVariantProbability: z.number().optional(),
      mustCover: z.array(z.string()),
      baselines: z.array(z.string()),
    }),
    candidates: z.array(
      z.object({
        program: z.string(),
        weight: z.number(),
        kinds: z.array(z.string()),
        suppliedInBatch: z.number().optional(),
        audited: z.boolean().optional(),
        promptedBy: z.array(z.string()).optional(),
        variantReach: z.enum(["near", "wide"]).optional(),
        addedAfterQuestion: z.boolean().optional(),
        mergedFrom: z.string().optional(),
        group: z.number(),
        computationHash: z.number().optional(),
        complexity: z.number(),
        shape: z.array(z.string()),
        coveredWords: z.array(z.string()).optional(),
        knowledgeFactor: z.number().optional(),
        fits: z.array(z.number()),
        strengths: z.array(z.number()),
        covers: z.array(z.number()),
      }),
    ),
    sketches: z.record(z.number(), z.array(z.number())),
    dropped: z.array(z.object({ program: z.string(), reason: z.string() })),
    lastBatchId: z.number(),
    hasOutdatedFits: z.boolean().optional(),
    template: z
      .object({
        id: z.string(),
        confidence: z.number(),
        programHash: z.number(),
        needsConfirmation: z.boolean().optional(),
      })
      .optional(),
    conventions: z
      .array(
        z.object({
          id: z.number(),
          isSettled: z.boolean(),
          isRule: z.boolean(),
          penalties: z.array(z.object({ keyHash: z.number(), factor: z.number() })),
        }),
      )
      .optional(),
  }),
);

export interface StoredPool {
  revision: number;
  pool: CandidatePool;
}

/** Returns `cached`, without parsing the row, if its revision is current. */
export function readCandidatePool(store: Store, utterance: number, cached?: StoredPool): StoredPool | undefined {
  const row = store.get<{ revision: number; body: string | null }>(
    "SELECT revision, iif(revision = ?, NULL, body) AS body FROM pools WHERE utterance = ?",
    cached?.revision ?? 0,
    utterance,
  );
  return row && (row.body === null ? cached : { revision: row.revision, pool: POOL_JSON.parse(row.body) });
}

export function writeCandidatePool(store: Store, utterance: number, pool: CandidatePool): StoredPool {
  const revision = generateRowRevision();
  store.run(
    "REPLACE INTO pools (utterance, revision, body) VALUES (?, ?, ?)",
    utterance,
    revision,
    POOL_JSON.stringify(pool),
  );
  return { revision, pool };
}

export function deleteCandidatePool(store: Store, utterance: number): void {
  store.run("DELETE FROM pools WHERE utterance = ?", utterance);
}

/** Returns the source's utterances, including discarded ones, whose pool may have a variant of this `kind`. */
export function listUtterancesWithVariantKind(store: Store, source: string, kind: string): number[] {
  const sql = "SELECT seq FROM utterances JOIN pools ON utterance = seq WHERE source = ? AND instr(body, ?)";
  return store.all<{ seq: number }>(sql, source, JSON.stringify(kind)).map(({ seq }) => seq);
}
