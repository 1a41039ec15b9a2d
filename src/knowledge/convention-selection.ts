// Decides whether a convention applies to a request, and whether people are asked about it again.

import pluralize from "pluralize";
import { unique } from "../collections.js";
import type { PortableDecision, RequestReading } from "../domains/knowledge.js";
import { tokenizeRequest } from "../domains/request-tokens.js";
import { hashText } from "../hash.js";
import type { AppliedConvention } from "../store/utterances/pools.js";
import {
  type AssessedConvention,
  countEvidenceRequests,
  MIN_SUPPORTING_REQUESTS,
  resemblesObjectingRequest,
} from "./convention-status.js";

/**
 * Factors on the prior of a candidate that makes a rejected decision. `asked` keeps it far enough above the error that
 * verifying allows for a card to ask about it, and `settled` far enough below.
 */
const FACTORS = { neutral: 1, asked: 0.3, settled: 0.005, forbidden: 0 };

export interface ConventionContext extends Omit<RequestReading, "isAddressed"> {
  request: string;
  /** What the request's own proposals decide on the convention's topic. */
  proposedDecisions: PortableDecision[];
  /** The number of other requests to which the convention was applied without a question. */
  settledUseCount: number;
}

/** Ignores case, punctuation and plurals. */
export function normalizeConventionTerm(text: string): string {
  return tokenizeRequest(text.normalize("NFKC"))
    .map((token) => pluralize.singular(token.text))
    .join(" ");
}

/** A rule for an owner's own term is only ever considered for a request that has that term. */
export function isConventionApplicableToTerms(
  { isGeneral, term, supports }: AssessedConvention,
  terms: string[],
  minRequests: number,
): boolean {
  return (
    isGeneral ||
    term !== "" ||
    terms.some(
      (term) => countEvidenceRequests(supports.filter((support) => support.terms.includes(term))) >= minRequests,
    )
  );
}

/** Each further supporting request doubles the number of uses until people are asked again: 2, 6, 14 and so on. */
function isConventionReconfirmationDue({ supports }: AssessedConvention, settledUseCount: number): boolean {
  return settledUseCount >= 2 ** countEvidenceRequests(supports) - 2;
}

function canConventionSettleDecision(convention: AssessedConvention, context: ConventionContext): boolean {
  const { decision, status } = convention;
  if (context.isQualified) return false;
  if (status === "rule") return isConventionApplicableToTerms(convention, context.terms, 1);
  // If every proposal decides otherwise, the request may say so in words that nothing here recognizes. No proposal can
  // guess a time zone.
  const isProposed = decision.kind === "time-zone" || context.proposedDecisions.some(({ key }) => key === decision.key);
  return (
    status === "established" &&
    isProposed &&
    !convention.isLastEvidenceObjection &&
    !resemblesObjectingRequest(convention, context.request) &&
    isConventionApplicableToTerms(convention, context.terms, MIN_SUPPORTING_REQUESTS) &&
    !isConventionReconfirmationDue(convention, context.settledUseCount)
  );
}

export function isConventionActive({ status, supports, objections }: AssessedConvention): boolean {
  return (
    status === "rule" ||
    (status !== "retracted" && countEvidenceRequests(supports) > countEvidenceRequests(objections) / 2)
  );
}

/** Returns undefined if the convention has no bearing on the request. */
export function selectConvention(
  convention: AssessedConvention,
  context: ConventionContext,
): AppliedConvention | undefined {
  const { id, decision, isGeneral, term, status, supports, settledKeys, overruledHashes } = convention;
  const { proposedDecisions, isQualified } = context;
  // "Paid" belongs to revenue, not to every request about invoices.
  const isRaised = isGeneral || term !== "" || proposedDecisions.some(({ value }) => value !== null);
  if (!isConventionActive(convention) || !isRaised) return undefined;
  const isSettled = canConventionSettleDecision(convention, context);
  // A definition overrules every other reading of its term. Any other rule leaves a narrower filter alone.
  const overruled = proposedDecisions.filter(
    ({ key, value }) => status === "rule" && key !== decision.key && (term !== "" || value === null),
  );
  const rejectedKeys = [...supports.map(({ rejected }) => rejected), ...overruled].map(({ key }) => key);
  const keyHashes = unique([...rejectedKeys.map((key) => hashText(key)), ...overruledHashes]);
  const ownHash = hashText(decision.key);
  const proposedHashes = proposedDecisions.map(({ key }) => hashText(key));
  if (!proposedHashes.some((hash) => hash === ownHash || keyHashes.includes(hash))) return undefined;

  const isRule = isSettled && status === "rule";
  const getFactor = (keyHash: number): number => {
    if (isRule) return FACTORS.forbidden;
    if (isSettled && settledKeys.some((key) => hashText(key) === keyHash)) return FACTORS.settled;
    return isQualified || status === "contested" || resemblesObjectingRequest(convention, context.request)
      ? FACTORS.neutral
      : FACTORS.asked;
  };
  return { id, isSettled, isRule, penalties: keyHashes.map((keyHash) => ({ keyHash, factor: getFactor(keyHash) })) };
}
