import { hashText } from "../../hash.js";
import type { Allowance, AnsweredExample, Interpretation, Proposal, Proposer } from "../../proposer/proposer.js";
import { getPersonTokenUsage, getUtteranceTokenUsage, recordTokenUsage } from "../../store/token-usage.js";
import { type ExplanationRecord, setExplanationInterpretation } from "../../store/utterances/explanations.js";
import { insertProposalBatch } from "../../store/utterances/proposals.js";
import { setUnreadExplanationFlag } from "../../store/utterances/unread-explanations.js";
import { listVerifiedPairs } from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import { listPromptConventions } from "../knowledge/convention-repair.js";
import { findInheritableTemplate } from "../knowledge/template-inheritance.js";
import { getFavoredChoices } from "../posterior/agreement.js";
import type { PosteriorState } from "../posterior/posterior-state.js";
import { findPromptParent } from "../threads/parent-decisions.js";
import type { StepJob, StepResult } from "./step.js";

const DAY_MS = 86_400_000;
const MAX_VERIFIED_PAIRS = 200;

/** `seq` is null for a call that belongs to no utterance. */
export function createTokenAllowance(context: EngineContext, seq: number | null, person: string | null): Allowance {
  const { store, tokenCaps, clock } = context;
  return {
    remaining: () => {
      if (!tokenCaps) return Number.POSITIVE_INFINITY;
      const dailyRemaining =
        person === null
          ? Number.POSITIVE_INFINITY
          : tokenCaps.perPersonPerDay - getPersonTokenUsage(store, person, clock() - DAY_MS);
      return Math.max(0, Math.min(dailyRemaining, tokenCaps.perUtterance - getUtteranceTokenUsage(store, seq)));
    },
    spend: (tokens) => {
      if (!context.closeSignal.aborted) recordTokenUsage(store, seq, person, tokens, clock());
    },
  };
}

async function proposePrograms(
  job: StepJob,
  proposer: Proposer,
  person: string | null,
  explanationTexts: string[],
  answeredExamples?: AnsweredExample[],
): Promise<Proposal[]> {
  const { context, domain, snapshot } = job;
  const { text, source } = snapshot.utterance;
  return proposer.propose({
    request: text,
    brief: await domain.brief([text, ...explanationTexts].join("\n")),
    notes: context.domains.getSource(source).notes,
    conventions: await listPromptConventions(job),
    verified: listVerifiedPairs(context.store, snapshot.utterance.seq, MAX_VERIFIED_PAIRS),
    parent: await findPromptParent(job),
    remarks: explanationTexts,
    answeredExamples,
    admit: (programs) => domain.admit(programs),
    allowance: createTokenAllowance(context, snapshot.utterance.seq, person),
    seed: hashText(text, snapshot.lastBatchId),
    signal: job.signal,
  });
}

/** For optional model calls: a failure is logged and gives undefined, so the utterance continues. */
async function awaitOrLogError<Result>(
  { context, signal }: StepJob,
  promise: Promise<Result> | undefined,
): Promise<Result | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (signal.aborted) throw error;
    context.onError(error);
    return undefined;
  }
}

export async function runSampleStep(job: StepJob): Promise<StepResult> {
  const { context, snapshot } = job;
  const { seq, asker } = snapshot.utterance;
  if (await findInheritableTemplate(job)) return { progress: { needsSamples: false } };
  const hasOtherProposals = snapshot.lastBatchId > 0;
  if (!context.proposer && !hasOtherProposals) return { failure: { code: "no-model" } };
  const sampling = context.proposer && proposePrograms(job, context.proposer, asker, []);
  const programs = await (hasOtherProposals ? awaitOrLogError(job, sampling) : sampling);
  return {
    progress: { needsSamples: false },
    write: () => programs && insertProposalBatch(context.store, seq, { origin: "sampled", programs, promptedBy: [] }),
  };
}

/** Omits withdrawn questions, whose values may be private now, and those on which people disagree. */
function listAnsweredExamples(state: PosteriorState): AnsweredExample[] {
  return state.snapshot.questions.flatMap(({ content: { scene, options }, withdrawn }, questionIndex) => {
    const choices = getFavoredChoices(state, questionIndex);
    const isSingleChoice = choices !== 0 && (choices & (choices - 1)) === 0;
    if (withdrawn || !isSingleChoice) return [];
    const correctOption = options[Math.log2(choices)];
    const wrongOutputs = correctOption ? [] : options.flatMap(({ output }) => output ?? []);
    return { scene, correctOutput: correctOption?.output, wrongOutputs };
  });
}

/** Samples again, with the answered examples in the prompt. Returns the write that stores the new programs. */
export async function resampleWithAnswers(job: StepJob, state: PosteriorState): Promise<StepResult["write"]> {
  const { context, snapshot } = job;
  const { seq, asker } = snapshot.utterance;
  const programs = await awaitOrLogError(
    job,
    context.proposer && proposePrograms(job, context.proposer, asker, [], listAnsweredExamples(state)),
  );
  return () => programs && insertProposalBatch(context.store, seq, { origin: "remark", programs, promptedBy: [] });
}

function interpretExplanation(
  job: StepJob,
  { question, person, text }: ExplanationRecord,
): Promise<Interpretation> | undefined {
  const record = job.snapshot.questions.find(({ id }) => id === question);
  if (!record || record.withdrawn) return undefined;
  return job.context.proposer?.interpret({
    request: job.snapshot.utterance.text,
    scene: record.content.scene,
    options: record.content.options,
    text,
    allowance: createTokenAllowance(job.context, job.snapshot.utterance.seq, person),
    signal: job.signal,
  });
}

/**
 * Interprets one unread explanation. After the last one, samples new candidates with all explanations in the prompt.
 */
export async function runInterpretStep(job: StepJob, explanation: ExplanationRecord): Promise<StepResult> {
  const { context, snapshot } = job;
  const { utterance, explanations, questions } = snapshot;
  // An explanation of a withdrawn example may quote its values.
  const usableExplanations = explanations.filter(({ question }) =>
    questions.some(({ id, withdrawn }) => id === question && !withdrawn),
  );
  const isLastUnread = explanations.every((other) => other === explanation || !other.unread);
  const proposer =
    isLastUnread && utterance.status !== "verified" && usableExplanations.length > 0 ? context.proposer : undefined;
  const interpretation = await awaitOrLogError(job, interpretExplanation(job, explanation));
  const programs = await awaitOrLogError(
    job,
    proposer &&
      proposePrograms(
        job,
        proposer,
        explanation.person,
        usableExplanations.map(({ text }) => text),
      ),
  );
  return {
    write: () => {
      setExplanationInterpretation(context.store, explanation, interpretation);
      if (!interpretation) setUnreadExplanationFlag(context.store, utterance.id);
      if (programs)
        insertProposalBatch(context.store, utterance.seq, {
          origin: "remark",
          programs,
          promptedBy: usableExplanations.map(({ id }) => id),
        });
    },
  };
}
