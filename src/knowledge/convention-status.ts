// How far the evidence for a convention goes.

import { unique } from "../collections.js";
import type { EvidenceRecord } from "../store/knowledge/convention-evidence.js";
import type { ConventionRecord } from "../store/knowledge/conventions.js";

/**
 * - `tentative`: answers chose it, and it is asked again.
 * - `established`: the answers to several requests chose it, and it is mostly applied without a question. A few
 *   requests may be exceptions to it.
 * - `contested`: too many other answers rejected it, so it is always asked.
 * - `rule`: an owner confirmed or wrote it.
 * - `stale`: the source has changed in what it, or all its evidence, reads.
 */
export type ConventionStatus = "tentative" | "established" | "contested" | "rule" | "stale" | "retracted";

/** The people who answer one request may all misread it, so a second request must agree. */
export const MIN_SUPPORTING_REQUESTS = 2;

/** With more supporting requests than this for each objecting one, the latter are exceptions. */
const SUPPORTS_PER_EXCEPTION = 2;

export interface AssessedConvention extends ConventionRecord {
  /** Undefined if no verified request supports it, and no owner has decided on it. */
  status?: ConventionStatus;
  supports: EvidenceRecord[];
  objections: EvidenceRecord[];
  /** True if no request has supported it since the last one that objected. */
  isLastEvidenceObjection: boolean;
  /** The keys of the decisions that enough requests and people have rejected in its favor. */
  settledKeys: string[];
}

export function countEvidenceRequests(evidence: EvidenceRecord[]): number {
  return new Set(evidence.map(({ utterance }) => utterance)).size;
}

/** Whether `request` has a term of a request that rejected the convention, and so may be an exception too. */
export function resemblesObjectingRequest({ objections }: AssessedConvention, request: string): boolean {
  return objections.some(({ terms }) => terms.some((term) => request.toLowerCase().includes(term)));
}

function isConventionEvidenceSufficient(evidence: EvidenceRecord[], requiredPeople: number): boolean {
  const answers = evidence.flatMap((record) => record.answers);
  return (
    countEvidenceRequests(evidence) >= MIN_SUPPORTING_REQUESTS &&
    (answers.some(({ expert }) => expert) || unique(answers.map(({ person }) => person)).length >= requiredPeople)
  );
}

/** Evidence that the audience may not see never supports a convention, but it can contest one. */
export function assessConvention(
  record: ConventionRecord,
  evidence: EvidenceRecord[],
  requiredPeople: number,
): AssessedConvention {
  const currentEvidence = evidence.filter(({ status, answers }) => status === "verified" && answers.length > 0);
  const supports = currentEvidence.filter(({ convention, isVisible }) => convention === record.id && isVisible);
  const supportedTerms = new Set(supports.flatMap(({ terms }) => terms));
  const objections = currentEvidence.filter(
    ({ rejected, terms }) =>
      rejected.key === record.decision.key && (record.isGeneral || terms.some((term) => supportedTerms.has(term))),
  );
  const settledKeys = [...Map.groupBy(supports, ({ rejected }) => rejected.key)].flatMap(([key, members]) =>
    isConventionEvidenceSufficient(members, requiredPeople) ? key : [],
  );
  const isContested = SUPPORTS_PER_EXCEPTION * countEvidenceRequests(objections) >= countEvidenceRequests(supports);
  const lastEvidence = currentEvidence.findLast((item) => supports.includes(item) || objections.includes(item));
  const isLastEvidenceObjection = objections.some((objection) => objection === lastEvidence);
  const getStatus = (): ConventionStatus | undefined => {
    if (record.state === "confirmed") return "rule";
    if (record.state === "retracted") return "retracted";
    if (supports.length > 0) return isContested ? "contested" : settledKeys.length > 0 ? "established" : "tentative";
    const hasStaleSupport = evidence.some(
      ({ convention, status, isVisible }) => convention === record.id && status === "stale" && isVisible,
    );
    return hasStaleSupport || record.state === "lapsed" ? "stale" : undefined;
  };
  return { ...record, status: getStatus(), supports, objections, isLastEvidenceObjection, settledKeys };
}
