import type { UtteranceView } from "../../engine/views.js";
import { LIMITS } from "../../limits.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { Post, PostKind } from "../../store/chat/outbox.js";
import type { Topic } from "../../store/chat/topics.js";
import { formatInterpretation } from "../cards/interpretation.js";
import { createOutcomeCard, isUtteranceSettled } from "../cards/outcome.js";
import { createPublicQuestionCard } from "../cards/question.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createHeading,
  createOptionalNote,
  createPhraseCard,
  createPhraseNotePart,
  createPhraseText,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardPart } from "../platform/card.js";
import { renderProvisionalPost } from "../results/result-posts.js";
import { createButton } from "../routing/action-ids.js";
import { toSentence } from "../scene/table-views.js";
import { createRunParts, createSkippedRunCard } from "../schedules/run-cards.js";
import { createComplaintNotice } from "../threads/complaints.js";
import { createResponseCard } from "../threads/response-cards.js";

const MAX_REMINDED_PEOPLE = 3;

/** A post's card. If `obsolete`, it is used to update existing messages but is never posted as a new one. */
export interface RenderedPost {
  card: Card;
  obsolete?: boolean;
}

interface PostRenderContext {
  chat: ChatContext;
  post: Post;
  topic: Topic;
  view: UtteranceView;
}

/** Renders `post` from the current state of its topic and utterance. `view` is undefined if that is hidden. */
export function renderPost(chat: ChatContext, post: Post, topic: Topic, view: UtteranceView | undefined): RenderedPost {
  if (post.kind === "response") return createResponseCard(chat, chat.inbox.find(post.subject));
  if (post.kind === "skipped-run") return { card: createSkippedRunCard(chat, post, view) };
  if (!view || post.kind === "user-message") return createObsoletePost(createPhraseCard("post.hidden"));
  return POST_RENDERERS[post.kind]({ chat, post, topic, view });
}

/** Returns who is waiting for an announcement: the author of the message in whose thread it is, or else the asker. */
function listWaitingPeople({ chat, post, topic }: Omit<PostRenderContext, "view">): string[] {
  const person = post.subject === "" ? !topic.bulk && topic.asker : chat.inbox.find(post.subject)?.person;
  return person ? [person] : [];
}

function createObsoletePost(card: Card): RenderedPost {
  return { card, obsolete: true };
}

/** A request's first card is its top-level post. It follows the request's state, and points to any newer card. */
function renderQuestionPost({ chat, post, topic, view }: PostRenderContext): RenderedPost {
  const question = chat.getScope(topic.channel).findQuestion(post.subject);
  const isOpen = topic.state === "active" && !isUtteranceSettled(view);
  const newerPost = chat.outbox
    .listByTopic(topic.id)
    .findLast(({ kind, root, round }) => isOpen && kind === "question" && root === post.id && round === topic.round);
  const renderCollapsed = (...parts: CardPart[]): RenderedPost =>
    createObsoletePost(createCard(view.text, [createHeading(view.text), ...parts]));
  if (newerPost && (!question || question.score <= 0 || post.round < topic.round))
    return renderCollapsed(
      ...createOptionalNote([!question && formatPhrase("post.withdrawn"), formatPhrase("post.newerCard")]),
      ...createButtonRows([createButton("answer", "open", newerPost.subject)]),
    );
  if (!question) return createObsoletePost(createPhraseCard("post.withdrawn"));
  if (post.round < topic.round || isUtteranceSettled(view)) {
    const verified = view.status === "verified" && !view.discarded;
    const showButton = createButton(
      verified ? "result" : "status",
      "show",
      getOrCreateUtteranceHandle(chat.store, view.id),
    );
    const buttonParts = createButtonRows([showButton, createButton("seeQuestion", "example", question.id)]);
    return renderCollapsed(createPhraseNotePart(verified ? "post.closedVerified" : "post.closed"), ...buttonParts);
  }
  if (!isOpen)
    return renderCollapsed(
      createPhraseNotePart("post.parked"),
      ...createButtonRows([createButton("answer", "open", question.id)]),
    );
  const askerParts =
    topic.asker && !topic.bulk ? [createPhraseText("post.asks", { asker: [chat.formatPerson(topic.asker)] })] : [];
  const card = createPublicQuestionCard(
    chat,
    question,
    post.root === null ? askerParts : [createPhraseNotePart("card.sameRequest")],
  );
  return { card: newerPost ? { ...card, parts: [...card.parts, createPhraseNotePart("post.newerCard")] } : card };
}

function renderOutcomePost({ chat, post, topic, view }: PostRenderContext): RenderedPost {
  if (post.round !== topic.round - 1 || !isUtteranceSettled(view)) {
    const statusButton = createButton("status", "show", getOrCreateUtteranceHandle(chat.store, view.id));
    return createObsoletePost(
      createCard(view.text, [
        createHeading(view.text),
        createPhraseNotePart("post.superseded"),
        ...createButtonRows([statusButton]),
      ]),
    );
  }
  const needsOwner = !view.discarded && (view.status === "disputed" || view.status === "stuck");
  const owners = needsOwner ? chat.options.owners.map((user) => chat.toPersonId(user)) : [];
  const notify = [...new Set([...listWaitingPeople({ chat, post, topic }), ...owners])];
  // Nobody is waiting for the result of an imported request.
  const result = topic.bulk && post.subject === "" ? undefined : chat.results.get(post, view);
  return { card: createOutcomeCard(chat, view, { channel: topic.channel, notify, result }) };
}

function renderScheduledPost(context: PostRenderContext): RenderedPost {
  const { card, obsolete } = renderOutcomePost(context);
  return { card: { ...card, parts: [...card.parts, ...createRunParts(context.post)] }, obsolete };
}

function renderReopenedPost({ chat, post, topic, view }: PostRenderContext): RenderedPost {
  const people = chat.formatPeople(listWaitingPeople({ chat, post, topic }), true);
  const parts = [
    createHeading(view.text),
    ...(people.length > 0 ? [createPhraseText("outcome.for", { people })] : []),
    createPhraseText("post.reopened"),
    ...createOptionalNote([view.reason && toSentence(view.reason)]),
    ...(view.doubtedBy ? [createPhraseText("post.doubtedBy", { people: chat.formatPeople([view.doubtedBy]) })] : []),
  ];
  return { card: createCard(view.text, parts), obsolete: isUtteranceSettled(view) };
}

function renderReminderPost({ chat, post, topic, view }: PostRenderContext): RenderedPost {
  const answeredBy = new Set(
    chat
      .getScope(topic.channel)
      .findQuestion(post.subject)
      ?.answers.map(({ person }) => person),
  );
  const helpers = chat.people.listRecentAnnotators(topic.channel).filter((person) => !answeredBy.has(person));
  const people = chat.formatPeople(helpers.slice(0, MAX_REMINDED_PEOPLE), true);
  const reminderCard = createPhraseCard(people.length > 0 ? "post.reminderFor" : "post.reminder", { people });
  return { card: reminderCard, obsolete: isUtteranceSettled(view) };
}

function renderInterpretationPost({ chat, post, topic, view }: PostRenderContext): RenderedPost {
  const explanation = view.explanations.find(({ id }) => id === post.subject);
  const question = explanation && chat.getScope(topic.channel).findQuestion(explanation.question);
  const interpretationText =
    question && explanation.interpretation && formatInterpretation(question.options, explanation.interpretation);
  if (!interpretationText) return createObsoletePost(createPhraseCard("post.readingGone"));
  const undoButton = createButton("undo", "undo", question.id, explanation.id);
  return {
    card: createPhraseCard(
      "post.reading",
      { person: [chat.formatPerson(explanation.person)], words: interpretationText },
      ...createButtonRows([undoButton]),
    ),
  };
}

function renderUnreadableReplyPost({ post }: PostRenderContext): RenderedPost {
  return {
    card: createPhraseCard(
      "post.unreadable",
      {},
      ...createButtonRows([createButton("explain", "explain", post.subject)]),
    ),
  };
}

function renderTooLongReplyPost(): RenderedPost {
  return { card: createPhraseCard("post.tooLong", { most: LIMITS.explanationCharacters }) };
}

const POST_RENDERERS: Record<
  Exclude<PostKind, "response" | "skipped-run" | "user-message">,
  (context: PostRenderContext) => RenderedPost
> = {
  question: renderQuestionPost,
  outcome: renderOutcomePost,
  provisional: renderProvisionalPost,
  reopened: renderReopenedPost,
  complaint: ({ chat, post, view }) => createComplaintNotice(chat, view, post.channel, post.subject),
  scheduled: renderScheduledPost,
  reminder: renderReminderPost,
  reading: renderInterpretationPost,
  unreadable: renderUnreadableReplyPost,
  "too-long": renderTooLongReplyPost,
};
