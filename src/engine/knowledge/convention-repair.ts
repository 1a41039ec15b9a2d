// Applies the source's conventions to an utterance's proposals.

import { getAt, maxBy } from "../../collections.js";
import { STORED_SPELLING_KIND } from "../../domains/domain.js";
import type { PortableDecision, RequestReading } from "../../domains/knowledge.js";
import { hashText } from "../../hash.js";
import { readConventionAssessment } from "../../knowledge/convention-lookup.js";
import {
  isConventionActive,
  isConventionApplicableToTerms,
  selectConvention,
} from "../../knowledge/convention-selection.js";
import type { AssessedConvention } from "../../knowledge/convention-status.js";
import { findTermsInRequest, hasStateBeforeTerm } from "../../knowledge/term-matching.js";
import { listConventionUses } from "../../store/knowledge/convention-uses.js";
import { type ConventionRecord, getUtteranceChannel, listConventions } from "../../store/knowledge/conventions.js";
import type { AppliedConvention } from "../../store/utterances/pools.js";
import type { UtteranceRecord } from "../../store/utterances/utterances.js";
import type { NewCandidate } from "../steps/pool-updates.js";
import type { StepJob } from "../steps/step.js";
import { formatConvention } from "./convention-text.js";
import { readAppliedConventions } from "./convention-weights.js";

/** Variant kinds. They key the learned prior, so they must not change. */
const KINDS = { repaired: "convention", excepted: "convention-exception" };
const MAX_PROMPT_CONVENTIONS = 30;
/** Only this many of the heaviest proposals get a variant for each convention that is asked again. */
const MAX_EXCEPTED_PROPOSALS = 4;

/** The part of a `StepJob` that is needed to select conventions. */
type SelectionJob = Pick<StepJob, "context" | "domain"> & { snapshot: { utterance: UtteranceRecord } };

/** Returns the conventions that the utterance's channel may see, and of which its request does not speak. */
async function listUnaddressedConventions({
  context,
  domain,
  snapshot: { utterance },
}: SelectionJob): Promise<{ records: ConventionRecord[]; reading?: RequestReading }> {
  const visibleIn = getUtteranceChannel(context.store, utterance.seq);
  const unretracted = listConventions(context.store, { source: utterance.source, visibleIn }).filter(
    ({ state }) => state !== "retracted",
  );
  const usedTerms = findTermsInRequest(
    utterance.text,
    unretracted.map(({ term }) => term),
  );
  const records = unretracted.filter(({ term }) => term === "" || usedTerms.has(term));
  if (records.length === 0) return { records };
  const reading = await domain.readRequest(
    utterance.text,
    records.map(({ decision }) => decision),
  );
  return { records: records.filter((_, index) => !reading.isAddressed[index]), reading };
}

function assessConventionForUtterance(
  { context, snapshot }: SelectionJob,
  record: ConventionRecord,
): AssessedConvention {
  return readConventionAssessment(context, record, getUtteranceChannel(context.store, snapshot.utterance.seq));
}

/** Returns sentences for the model's prompt, rules first. */
export async function listPromptConventions(job: StepJob): Promise<string[]> {
  const { records, reading } = await listUnaddressedConventions(job);
  return records
    .map((record) => assessConventionForUtterance(job, record))
    .filter((convention) => isConventionActive(convention) && convention.status !== "contested")
    .filter((convention) => isConventionApplicableToTerms(convention, reading?.terms ?? [], 1))
    .sort((a, b) => Number(b.status === "rule") - Number(a.status === "rule"))
    .slice(0, MAX_PROMPT_CONVENTIONS)
    .map(formatConvention);
}

/** Returns the conventions that bear on `proposals`, at most one for each topic. */
export async function selectConventions(job: SelectionJob, proposals: NewCandidate[]): Promise<AppliedConvention[]> {
  const { records, reading } = await listUnaddressedConventions(job);
  if (!reading || records.length === 0) return [];
  const decisionsByProposal = await job.domain.readDecisions(
    proposals.map(({ program }) => program),
    records.map(({ decision }) => decision),
  );
  const selections = records.flatMap((record, index) => {
    const proposedDecisions = decisionsByProposal.flatMap((decisions) => decisions[index] ?? []);
    if (proposedDecisions.length === 0) return [];
    const convention = assessConventionForUtterance(job, record);
    const settledUseCount = listConventionUses(job.context.store, record.id).filter(
      ({ seq, isSettled }) => isSettled && seq !== job.snapshot.utterance.seq,
    ).length;
    const applied = selectConvention(convention, {
      ...reading,
      request: job.snapshot.utterance.text,
      isQualified: reading.isQualified || hasStateBeforeTerm(job.snapshot.utterance.text, record.term),
      proposedDecisions,
      settledUseCount,
    });
    return applied ? { convention, applied } : [];
  });
  return [...Map.groupBy(selections, ({ convention }) => convention.decision.topic).values()].flatMap((rivals) => {
    // "Cost by sales region" has two terms, and only answers can say which of their definitions it means.
    const definedKeys = new Set(rivals.flatMap(({ convention: { term, decision } }) => (term ? decision.key : [])));
    if (definedKeys.size > 1) return [];
    const strongest = maxBy(rivals, ({ applied, convention }) =>
      convention.term ? Number.POSITIVE_INFINITY : applied.isRule ? Number.MAX_VALUE : convention.supports.length,
    );
    return strongest?.applied ?? [];
  });
}

/** Returns the ids of the rules that apply to the utterance, and that `program` breaks. */
export async function listViolatedRuleIds(job: SelectionJob, program: string): Promise<number[]> {
  const conventions = await selectConventions(job, [{ program, weight: 1, kinds: [] }]);
  const rules = readAppliedConventions(
    job.context.store,
    conventions.filter(({ isRule }) => isRule),
  );
  if (rules.length === 0) return [];
  const [ownDecisions = []] = await job.domain.readDecisions(
    [program],
    rules.map(({ record }) => record.decision),
  );
  return rules.filter((rule, index) => isPenalizedDecision(rule, ownDecisions[index])).map(({ id }) => id);
}

function isPenalizedDecision({ penalties }: AppliedConvention, decision?: PortableDecision | null): boolean {
  return !!decision && penalties.some(({ keyHash }) => keyHash === hashText(decision.key));
}

/**
 * Returns each proposal as it would be under `conventions`. For a convention that is not settled, it also returns the
 * same with that one exception, so that a card can ask about it alone.
 */
export async function applyConventionsToProposals(
  job: StepJob,
  conventions: AppliedConvention[],
  proposals: NewCandidate[],
): Promise<NewCandidate[]> {
  const applied = readAppliedConventions(job.context.store, conventions);
  if (applied.length === 0) return [];
  const parents = proposals.filter(({ suppliedInBatch }) => !suppliedInBatch).sort((a, b) => b.weight - a.weight);
  const decisionsByParent = await job.domain.readDecisions(
    parents.map(({ program }) => program),
    applied.map(({ record }) => record.decision),
  );
  const exceptions = applied.map(({ isSettled, record }) =>
    isSettled
      ? undefined
      : (assessConventionForUtterance(job, record).supports[0]?.rejected ?? {
          ...record.decision,
          value: null,
          signature: undefined,
        }),
  );
  const edits = parents.flatMap((parent, parentIndex) => {
    const ownDecisions = getAt(decisionsByParent, parentIndex);
    const repairs = applied.map((convention, index) =>
      isPenalizedDecision(convention, ownDecisions[index]) ? convention.record.decision : undefined,
    );
    const excepted = applied.flatMap(({ isSettled, record }, index) => {
      const isFollowed = repairs[index] || ownDecisions[index]?.key === record.decision.key;
      if (isSettled || !isFollowed || parentIndex >= MAX_EXCEPTED_PROPOSALS) return [];
      return { kind: KINDS.excepted, changes: repairs.with(index, repairs[index] ? undefined : exceptions[index]) };
    });
    return [{ kind: KINDS.repaired, changes: repairs }, ...excepted]
      .map(({ kind, changes }) => ({ parent, kind, decisions: changes.filter((change) => change !== undefined) }))
      .filter(({ decisions }) => decisions.length > 0);
  });
  const programs = await job.domain.applyDecisions(
    edits.map(({ parent, decisions }) => ({ program: parent.program, decisions })),
  );
  return edits.flatMap(({ parent, kind, decisions }, index) => {
    const program = programs[index];
    if (!program || program === parent.program) return [];
    return { ...parent, program, kinds: decisions.some(mayHoldStoredValue) ? [kind, STORED_SPELLING_KIND] : [kind] };
  });
}

function mayHoldStoredValue({ kind, value }: PortableDecision): boolean {
  return kind === "filter" && !!value?.includes("'");
}
