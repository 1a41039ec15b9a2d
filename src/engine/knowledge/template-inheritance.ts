import { getAt } from "../../collections.js";
import { hashText } from "../../hash.js";
import { findVerifiedRequestTemplates } from "../../knowledge/template-lookup.js";
import { replaceConventionUses } from "../../store/knowledge/convention-uses.js";
import { getUtteranceChannel } from "../../store/knowledge/conventions.js";
import { setTemplatePattern, setTemplateUse, type TemplateRecord } from "../../store/knowledge/templates.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { listProposalBatchesAfter } from "../../store/utterances/proposals.js";
import { updateUtterance } from "../../store/utterances/utterances.js";
import { getToday } from "../../today.js";
import { inheritsEvidence, type PosteriorState } from "../posterior/posterior-state.js";
import { addCandidates, type NewCandidate } from "../steps/pool-updates.js";
import type { StepJob, StepResult } from "../steps/step.js";
import { listViolatedRuleIds } from "./convention-repair.js";

/** A request that has answers of its own, a program to judge, or an owner's doubt is never answered from memory. */
export function canInheritTemplate({ context, snapshot: { utterance, questions, storedPool } }: StepJob): boolean {
  return (
    !storedPool &&
    questions.length === 0 &&
    utterance.withdrawal?.cause !== "owner-reopened" &&
    listProposalBatchesAfter(context.store, utterance.seq, 0).every(
      ({ origin }) => origin !== "audit" && origin !== "owner",
    )
  );
}

/** Returns a verified request that differs from this one only in its values, and its program with the new values. */
export async function findInheritableTemplate(
  job: StepJob,
): Promise<{ template: TemplateRecord; candidate: NewCandidate } | undefined> {
  const { store } = job.context;
  const { seq, source, text } = job.snapshot.utterance;
  const templates = findVerifiedRequestTemplates(store, source, text, getUtteranceChannel(store, seq));
  for (const template of templates.length > 0 && canInheritTemplate(job) ? templates : []) {
    const program = await job.domain.bindTemplate(template.request, template.program, text, template.asOf);
    if (program !== null && (await listViolatedRuleIds(job, program)).length === 0)
      return { template, candidate: { program, weight: 1, kinds: [] } };
  }
  return undefined;
}

/** Replaces the first "gather" step if the utterance can inherit. Its own proposals are then not admitted. */
export async function inheritTemplate(job: StepJob, emptyPool: CandidatePool): Promise<StepResult | undefined> {
  const inheritance = await findInheritableTemplate(job);
  return inheritance && buildTemplateResult(job, emptyPool, inheritance.template, [inheritance.candidate]);
}

/** The first of `candidates` is the template's program, with the utterance's own values. */
export async function buildTemplateResult(
  job: StepJob,
  emptyPool: CandidatePool,
  template: TemplateRecord,
  candidates: NewCandidate[],
  needsConfirmation?: boolean,
): Promise<StepResult> {
  const { store } = job.context;
  const { seq } = job.snapshot.utterance;
  const { id, confidence } = template;
  const pool = {
    ...emptyPool,
    lastBatchId: job.snapshot.lastBatchId,
    template: { id, confidence, programHash: hashText(getAt(candidates, 0).program), needsConfirmation },
  };
  return {
    pool: await addCandidates(job, pool, candidates),
    write: () => {
      setTemplateUse(store, seq, { seq: template.seq, programHash: hashText(template.program) });
      replaceConventionUses(store, seq, []);
    },
  };
}

/** Returns the write that makes the utterance a template. It is used only while the utterance is verified. */
export async function recordTemplate({ context, domain }: StepJob, state: PosteriorState): Promise<() => void> {
  const { seq, text } = state.snapshot.utterance;
  const pattern = inheritsEvidence(state.pool)
    ? null
    : await domain.buildTemplatePattern(text, state.leader.reported.program);
  return () => setTemplatePattern(context.store, seq, pattern);
}

/** Returns the write that stores how long the leader's fixed dates fit the request's words. */
export async function recordDateValidity({ context, domain }: StepJob, state: PosteriorState): Promise<() => void> {
  const { seq, text, asOf } = state.snapshot.utterance;
  const validity = await domain.readDateValidity(text, state.leader.reported.program, [getToday(), asOf]);
  return () => updateUtterance(context.store, seq, validity ?? { expiresOn: null });
}
