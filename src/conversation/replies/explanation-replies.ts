import { saveExplanation } from "../../application/explanations.js";
import { maxBy } from "../../collections.js";
import { LIMITS } from "../../limits.js";
import type { Post, PostKind } from "../../store/chat/outbox.js";
import { saveReplyLocation } from "../../store/chat/replies.js";
import type { ChatContext } from "../context/chat-context.js";
import type { UserMessage } from "../platform/events.js";

/**
 * Returns the question post that a reply is about. A thread may hold several cards. An edited reply keeps its card, and
 * a new one belongs to the card that its author answered last, or else to the newest.
 */
export function findQuestionPost(chat: ChatContext, reply: UserMessage, explanationId: string): Post | undefined {
  const page = reply.parentMessage && chat.outbox.findPageByMessage(reply.channel, reply.parentMessage);
  const parent = page ? chat.outbox.get(page.post) : undefined;
  if (!parent || (parent.kind === "question" && parent.root !== null)) return parent;
  const threadPosts = chat.outbox
    .listByTopic(parent.topic)
    .filter(({ kind, id, root }) => kind === "question" && (root ?? id) === (parent.root ?? parent.id))
    .filter(({ id }) => chat.outbox.isPosted(id));
  if (threadPosts.length < 2) return threadPosts[0];
  const view = chat.getScope(reply.channel).findUtterance(chat.topics.get(parent.topic).utterance);
  const editedQuestion = view?.explanations.find(({ id }) => id === explanationId)?.question;
  const getAnswerTime = ({ subject }: Post): number =>
    view?.questions
      .find(({ id }) => id === subject)
      ?.answers.find(({ person }) => person === chat.toPersonId(reply.user))?.at ?? 0;
  return (
    threadPosts.find(({ subject }) => subject === editedQuestion) ?? maxBy(threadPosts.toReversed(), getAnswerTime)
  );
}

/** Stores a reply to the card `questionPost` as the explanation `id`. Call within a transaction. */
export function storeExplanationReply(chat: ChatContext, reply: UserMessage, id: string, questionPost: Post): void {
  const { application, outbox } = chat;
  const session = chat.openSession(reply);
  const question = session.scope.findQuestion(questionPost.subject);
  if (!question) return;
  const text = reply.text?.trim();
  const enqueuePost = (kind: PostKind, subject: string): void =>
    outbox.add(
      chat.topics.get(questionPost.topic),
      { kind, subject, root: questionPost.root ?? questionPost.id, round: questionPost.round },
      chat.now(),
    );
  if (!text || text.length > LIMITS.explanationCharacters) {
    // The edit supersedes any earlier version of the reply.
    application.eraseMessageEffects(id);
    if (text === undefined) enqueuePost("unreadable", question.id);
    else if (text !== "") enqueuePost("too-long", id);
    return;
  }
  saveExplanation(session, { id, text, question: question.id });
  saveReplyLocation(chat.store, chat.platform, id, { ...reply, parentMessage: reply.parentMessage ?? "" });
  if (application.hasModel) enqueuePost("reading", id);
}
