import { maxBy } from "../../collections.js";
import type { QuestionView, UtteranceSummary, UtteranceView } from "../../engine/views.js";
import { hashText } from "../../hash.js";
import { isPostDismissed, type Post, URGENCY } from "../../store/chat/outbox.js";
import type { Topic } from "../../store/chat/topics.js";
import { isUtteranceSettled } from "../cards/outcome.js";
import type { ChatContext } from "../context/chat-context.js";
import { enqueueProvisionalPost } from "../results/result-posts.js";

/** Number of answers after which a card no longer blocks the next one from being posted. */
const ANSWERS_PER_CARD = 2;

/** Updates a topic and its outbox posts to match the utterance `summary`. Idempotent. */
export function syncTopic(chat: ChatContext, previous: Topic, summary: UtteranceSummary): void {
  const topic = { ...previous };
  const posts = chat.outbox.listByTopic(topic.id);
  const scope = chat.getScope(topic.channel);
  const visible = scope.includes(summary);
  if (isUtteranceSettled(summary)) {
    announceTopicOutcome(chat, topic, summary, posts);
  } else {
    if (topic.state === "settled") reopenTopic(chat, topic, posts);
    // Loading the view is expensive. Skip it if the utterance is busy (it will change again) or still queued.
    const isQueued = topic.state === "waiting" && posts.length === 0;
    const view = visible && !summary.busy && !isQueued ? scope.findUtterance(summary.id) : undefined;
    if (view) enqueueNextQuestion(chat, topic, view, posts);
    if (!visible) topic.state = "parked";
  }
  // Withdrawing a question returns its utterance to `preparing`.
  const needsRedaction = !visible || summary.status === "preparing";
  const isRoutineUpdate = previous.state === topic.state && previous.round === topic.round && !needsRedaction;
  chat.outbox.markDue(topic.id, isRoutineUpdate ? URGENCY.tally : URGENCY.closing, chat.now());
  chat.topics.save(topic);
}

/** Handles an idle topic: the first timeout enqueues a reminder, and the second parks its cards. */
export function remindOrParkTopic(chat: ChatContext, topic: Topic): void {
  const latestPost = getCurrentQuestionPosts(topic, chat.outbox.listByTopic(topic.id)).at(-1);
  if (topic.reminded || !latestPost) {
    chat.topics.save({ ...topic, state: "parked" });
    chat.outbox.markDue(topic.id, URGENCY.closing, chat.now());
  } else {
    chat.topics.save({ ...topic, reminded: 1, activeAt: chat.now() });
    chat.outbox.add(
      topic,
      { kind: "reminder", subject: latestPost.subject, root: latestPost.root ?? latestPost.id },
      chat.now(),
    );
  }
}

/** Opens the cards of a waiting or parked topic. */
export function activateTopic(chat: ChatContext, topic: Topic): void {
  resyncTopic(chat, { ...topic, state: "active", activeAt: chat.now() });
}

/** Activates the topic of `utterance` in `channel`, where `asker` is waiting for it. Returns the topic's id. */
export function startRequestTopic(chat: ChatContext, utterance: string, channel: string, asker: string): number {
  return chat.store.transaction(() => {
    const topic = chat.topics.getOrCreate({ utterance, channel, asker, bulk: 0, activeAt: chat.now() });
    // It leaves the import queue.
    activateTopic(chat, topic.bulk ? { ...topic, bulk: 0, asker } : topic);
    return topic.id;
  });
}

/** Returns the up-to-date topic of `utterance` in `channel`. A new one announces only later outcomes. */
export function getOrOpenSilentTopic(chat: ChatContext, utterance: string, channel: string): Topic {
  const topic = chat.topics.getOrCreate({ utterance, channel, asker: null, bulk: 1, activeAt: chat.now() });
  resyncTopic(chat, topic);
  return chat.topics.get(topic.id);
}

/** Posts the outcome that the settled `topic` has announced once more, in the thread of the inbox entry `subject`. */
export function enqueueRepeatedOutcome(chat: ChatContext, topic: Topic, post: { subject: string; root: number }): void {
  chat.outbox.add(topic, { ...post, kind: "outcome", round: topic.round - 1 }, chat.now());
}

/** Runs `syncTopic` even though the topic's utterance has not changed. */
export function resyncTopic(chat: ChatContext, topic: Topic): void {
  const view = chat.application.getScope().findUtterance(topic.utterance);
  if (view) chat.store.derivedTransaction(() => syncTopic(chat, topic, view));
}

function getCurrentQuestionPosts(topic: Topic, posts: Post[]): Post[] {
  return posts.filter(({ kind, round }) => kind === "question" && round === topic.round);
}

/** Returns the id of the request's top-level post. Later cards and announcements go in its thread. */
function findThreadRoot(posts: Post[]): number | undefined {
  return posts.find((post) => post.kind === "question" && post.root === null && !isPostDismissed(post))?.id;
}

/** Posts in each thread in which the request was asked by a message, and otherwise in the thread of its card. */
function enqueueAnnouncement(chat: ChatContext, topic: Topic, kind: "outcome" | "reopened", posts: Post[]): void {
  const requests = chat.inbox.listRequests(topic.utterance, topic.channel);
  for (const { id, root } of new Map(requests.map((request) => [request.root, request])).values())
    chat.outbox.add(topic, { kind, subject: id, root }, chat.now());
  if (!requests.some(({ person }) => person === topic.asker))
    chat.outbox.add(topic, { kind, root: findThreadRoot(posts) }, chat.now());
}

function announceTopicOutcome(chat: ChatContext, topic: Topic, summary: UtteranceSummary, posts: Post[]): void {
  const { discarded, status, program, busy } = summary;
  const statusKey = status === "verified" ? `verified ${hashText(program ?? "")}` : status;
  const outcome = discarded ? "discarded" : statusKey;
  // A running search may still find a question for an utterance whose status is `stuck`.
  if ((topic.state === "settled" && topic.outcome === outcome) || (busy && outcome === "stuck")) return;
  const shouldAnnounce = topic.bulk ? posts.length > 0 : !chat.local;
  if (shouldAnnounce) enqueueAnnouncement(chat, topic, "outcome", posts);
  Object.assign(topic, { state: "settled", outcome, round: topic.round + 1 });
}

function reopenTopic(chat: ChatContext, topic: Topic, posts: Post[]): void {
  if (topic.outcome?.startsWith("verified") && (!topic.bulk || posts.length > 0)) {
    enqueueAnnouncement(chat, topic, "reopened", posts);
  }
  const now = chat.now();
  Object.assign(topic, { state: topic.bulk ? "waiting" : "active", roundAt: now, activeAt: now, reminded: 0 });
}

function enqueueNextQuestion(chat: ChatContext, topic: Topic, view: UtteranceView, posts: Post[]): void {
  const latestAnswer = maxBy(
    view.questions.flatMap(({ answers }) => answers),
    ({ at }) => at,
  );
  if (latestAnswer && latestAnswer.at > topic.activeAt) {
    topic.activeAt = latestAnswer.at;
    if (topic.state === "parked") topic.state = topic.bulk ? "waiting" : "active";
  }
  // In terminal mode there is one user, and questions are asked privately.
  if (topic.state !== "active" || chat.local) return;
  const questionPosts = getCurrentQuestionPosts(topic, posts);
  if (questionPosts.length > 0 && chat.followUpSessions.isActive(view.id)) return;
  const nextQuestion = selectNextQuestion(view, questionPosts, topic.roundAt);
  if (!nextQuestion) return;
  chat.outbox.add(topic, { kind: "question", subject: nextQuestion.id, root: findThreadRoot(posts) }, chat.now());
  const [request] = chat.inbox.listRequests(topic.utterance, topic.channel);
  enqueueProvisionalPost(chat, topic, view.source, request?.root ?? findThreadRoot(chat.outbox.listByTopic(topic.id)));
  Object.assign(topic, { activeAt: chat.now(), reminded: 0 });
}

function selectNextQuestion(view: UtteranceView, questionPosts: Post[], since: number): QuestionView | undefined {
  const postedIds = new Set(questionPosts.map(({ subject }) => subject));
  const usefulQuestions = view.questions.filter(({ score }) => score > 0);
  const hasEnoughAnswers = ({ answers }: QuestionView): boolean =>
    answers.filter(({ at }) => at >= since).length >= ANSWERS_PER_CARD;
  if (usefulQuestions.some((question) => postedIds.has(question.id) && !hasEnoughAnswers(question))) return undefined;
  return maxBy(
    usefulQuestions.filter(({ id }) => !postedIds.has(id)),
    ({ score }) => score,
  );
}
