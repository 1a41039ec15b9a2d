import { yieldToEventLoop } from "../event-loop.js";
import { Sandbox } from "../sandbox/sandbox.js";
import { deleteHoldByPerson } from "../store/holds.js";
import { Store } from "../store/store.js";
import { findQuestion } from "../store/utterances/questions.js";
import {
  countUtterances,
  findUtteranceById,
  listDeferredUtterances,
  listUtterances,
  listUtterancesChangedSince,
} from "../store/utterances/utterances.js";
import { countDueUtterances } from "../store/work-queue.js";
import type { Engine, EngineOptions } from "./api.js";
import { Scheduler } from "./assignment/scheduler.js";
import type { EngineContext } from "./context.js";
import { openHomePolicy } from "./home-policy.js";
import { reviseDependentUtterances } from "./knowledge/dependents.js";
import { createKnowledgeApi } from "./knowledge/knowledge-api.js";
import { Learner } from "./learning/learner.js";
import { recordAnswer } from "./operations/answers.js";
import { computeConsensusOutput } from "./operations/consensus.js";
import { createExplanationsApi } from "./operations/explanations.js";
import { forgetPerson, listAnnotatorReliability } from "./operations/people.js";
import { OwnerReview } from "./operations/review.js";
import { createSourcesApi } from "./operations/sources.js";
import { submitUtterances } from "./operations/submission.js";
import { startBackgroundLoop } from "./runtime/background-loop.js";
import { Worker } from "./runtime/worker.js";
import { resumeBlockedUtterances } from "./state/invalidation.js";
import { SourceDomains } from "./state/source-domains.js";
import { UtteranceStateCache } from "./state/state-cache.js";
import { UtteranceStateWriter } from "./state/state-writer.js";
import { reviseFollowUps } from "./threads/follow-up-links.js";
import { createThreadsApi } from "./threads/threads-api.js";
import { startRetries } from "./validation/retries.js";
import { revalidateUtterance } from "./validation/revalidation.js";
import { resumeSourceChecks } from "./validation/source-checks.js";
import {
  buildBaseQuestionView,
  buildQuestionView,
  buildUtteranceSummary,
  buildUtteranceView,
} from "./views/view-builders.js";
import type { QuestionView } from "./views.js";

const DEFAULT_CONSENSUS_ROWS = 100;

function findQuestionView({ store, stateCache }: EngineContext, id: string): QuestionView | undefined {
  const record = findQuestion(store, id);
  if (!record || record.withdrawn) return undefined;
  const { snapshot, state } = stateCache.getEntry(record.utterance);
  const questionIndex = snapshot.questions.findIndex((question) => question.id === id);
  return state ? buildQuestionView(state, questionIndex) : buildBaseQuestionView(snapshot, questionIndex);
}

/** Opens an engine on `options.home`. Several engines may share one home, in the same process or different ones. */
export function openEngine(options: EngineOptions): Engine {
  const {
    home,
    proposer,
    tokenCaps,
    sandbox = new Sandbox(),
    clock = Date.now,
    onError = (error) => process.emitWarning(error as Error),
  } = options;
  const store = new Store(home);
  const policy = openHomePolicy(store, options.policy);
  const closeController = new AbortController();
  const stateCache = new UtteranceStateCache(store, policy);
  const stateWriter = new UtteranceStateWriter(store, stateCache, policy, (saved) => {
    reviseDependentUtterances(context, saved);
    reviseFollowUps(context, saved);
  });
  const domains = new SourceDomains(store, sandbox);
  const context: EngineContext = {
    store,
    stateCache,
    stateWriter,
    domains,
    policy,
    proposer,
    tokenCaps,
    clock,
    onError,
    closeSignal: closeController.signal,
  };
  const worker = new Worker(context);
  const learner = new Learner(context, worker);
  const scheduler = new Scheduler(context, worker);
  // A migration marks the utterances whose stored status it may have invalidated.
  if (store.wasMigrated)
    for (const seq of listDeferredUtterances(store)) store.derivedTransaction(() => stateWriter.recompute(seq));
  let mode: "idle" | "working" | "background" = "idle";
  const resumeOnFirstUse = (): void => {
    if (mode !== "idle") return;
    mode = "working";
    resumeBlockedUtterances(context);
    startRetries(context);
  };

  /** Does in the foreground what the background loop does on a timer. */
  const finishDeferredWork = async (): Promise<void> => {
    await stateWriter.recomputeDeferred();
    await resumeSourceChecks(context);
  };

  return {
    store,
    sandbox,
    hasModel: proposer !== undefined,
    sources: createSourcesApi(context),
    review: new OwnerReview(context, worker),
    knowledge: createKnowledgeApi(context),
    explanations: createExplanationsApi(context),
    threads: createThreadsApi(context),

    submit: (submissions) => submitUtterances(context, submissions),
    answer: (answer) => recordAnswer(context, answer),
    release: (person) => store.derivedTransaction(() => deleteHoldByPerson(store, person)),
    next: async (person, nextOptions = {}) => {
      resumeOnFirstUse();
      if (mode === "background") {
        await yieldToEventLoop();
        return closeController.signal.aborted ? null : scheduler.findNextOffer(person, nextOptions);
      }
      await finishDeferredWork();
      await learner.refitIfDue();
      const offer = await scheduler.findNextOffer(person, nextOptions);
      if (offer && nextOptions.utterance === undefined) scheduler.prefetch({ ...nextOptions, person });
      return offer;
    },

    utterance: (id) => {
      const record = findUtteranceById(store, id);
      return record && buildUtteranceView(context, record.seq);
    },
    list: (filter = {}) => listUtterances(store, filter).map(buildUtteranceSummary),
    counts: (sources, visibleIn) => countUtterances(store, sources, visibleIn),
    question: (id) => findQuestionView(context, id),
    changedSince: (change, limit) => listUtterancesChangedSince(store, change, limit).map(buildUtteranceSummary),
    onChange: (listener) => {
      stateWriter.events.on("change", listener);
      return () => stateWriter.events.off("change", listener);
    },

    revalidate: (id) => revalidateUtterance(context, id),
    consensus: async (id, maxRows = DEFAULT_CONSENSUS_ROWS) => {
      const { seq } = stateCache.getUtterance(id);
      while (!stateCache.getEntry(seq).state && (await worker.runOrAwaitJob({ utterance: seq })));
      return computeConsensusOutput(context, seq, maxRows);
    },
    learn: ({ hard = policy.hardLabels } = {}) => learner.learn(hard),
    reliability: () => listAnnotatorReliability(context),
    forget: (person) => forgetPerson(context, person),

    start: () => {
      sandbox.lowerChildPriority();
      resumeOnFirstUse();
      if (mode !== "background") startBackgroundLoop(context, worker, learner);
      mode = "background";
    },
    drain: async ({ utterance, onProgress } = {}) => {
      resumeOnFirstUse();
      await finishDeferredWork();
      const scope = { utterance: utterance === undefined ? undefined : stateCache.getUtterance(utterance).seq };
      const runUntilIdle = async (): Promise<void> => {
        while (await worker.runOrAwaitJob(scope)) onProgress?.(countDueUtterances(store, scope));
      };
      await Promise.all(Array.from({ length: sandbox.concurrency }, runUntilIdle));
    },
    close: async () => {
      if (closeController.signal.aborted) return;
      closeController.abort();
      stateWriter.events.removeAllListeners();
      await sandbox.close();
      await worker.waitUntilIdle();
      await stateWriter.recomputeDeferred().catch(onError);
      store.close();
    },
  };
}
