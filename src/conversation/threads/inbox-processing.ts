import type { Session } from "../../application/access/session.js";
import { saveExplanation } from "../../application/explanations.js";
import { askRequest, findEarlierRequest, listDefaultSources } from "../../application/requests.js";
import { askFollowUp, readResultReply } from "../../application/threads/follow-ups.js";
import type { UtteranceView } from "../../engine/views.js";
import { UserError } from "../../errors.js";
import type { InboxEntry, MessageIntent } from "../../store/chat/inbox.js";
import type { ChatContext } from "../context/chat-context.js";
import { createUserError } from "../context/interaction-context.js";
import { parseRequestLine } from "../handlers/requests.js";
import { formatPhrase } from "../messages/phrases.js";
import { formatUserError } from "../messages/refusals.js";
import { enqueueRepeatedOutcome, startRequestTopic } from "../posting/topic-lifecycle.js";
import { listSlashSubcommands } from "../routing/command-list.js";
import { scheduleFromWords } from "../schedules/schedule-handlers.js";
import { fileComplaint } from "./complaints.js";
import { classifyMessageWords } from "./message-intent.js";

interface MessageReading {
  intent: MessageIntent;
  /** A follow-up as a complete question, if the model wrote one. */
  question?: string;
}

export function processPendingMessages(chat: ChatContext): void {
  for (const entry of chat.inbox.listPending()) void processInboxEntry(chat, entry);
}

/** Reads `entry`, which may take a model call, and acts on it in one transaction, so that it has its effect once. */
export function processInboxEntry(chat: ChatContext, entry: InboxEntry): Promise<void> {
  return chat.tasks.run(`message ${entry.id}`, async () => {
    const reading = await readMessage(chat, entry);
    return () =>
      chat.store.transaction(() => {
        const current = chat.inbox.find(entry.id);
        if (current?.state !== "pending" || current.writtenAt !== entry.writtenAt) return;
        try {
          chat.store.transaction(() => saveInboxOutcome(chat, entry, ...actOnMessage(chat, entry, reading)));
        } catch (error) {
          if (!(error instanceof UserError)) chat.reportError(error);
          const notice = error instanceof UserError ? formatUserError(error) : formatPhrase("refusal.fault");
          saveInboxOutcome(chat, entry, "notice", notice);
        }
      });
  });
}

/** Records what became of `entry`, and enqueues or updates the response in its thread. */
export function saveInboxOutcome(chat: ChatContext, entry: InboxEntry, state: InboxEntry["state"], detail = ""): void {
  chat.inbox.save({ ...entry, state, detail, text: state === "unsure" ? entry.text : "" });
  if (entry.root === null) return;
  const response = { kind: "response", subject: entry.id, root: entry.root } as const;
  chat.outbox.add(chat.topics.getChannelTopic(entry.channel), response, chat.now());
  chat.outbox.markResponseDue(entry.id, chat.now());
}

async function readMessage(chat: ChatContext, entry: InboxEntry): Promise<MessageReading> {
  const { text, utterance, defaultIntent } = entry;
  const suggested = entry.intent ?? classifyMessageWords(text);
  if (suggested === "chatter" || (entry.intent && entry.intent !== "follow-up")) return { intent: suggested };
  if (suggested === "complaint" || suggested === "schedule") return { intent: suggested };
  if (utterance === null) return { intent: "question" };
  if (defaultIntent === "question" && suggested !== "follow-up") return { intent: "question" };
  // Among colleagues, only words that plainly ask for more are worth a model call.
  if (defaultIntent === "chatter" && suggested !== "follow-up") return { intent: "chatter" };

  const reading = await tryReadWithModel(chat, entry, utterance);
  if (entry.intent) return reading?.intent === "follow-up" ? reading : { intent: "follow-up" };
  // "What about refunds?" under an open card may well be an objection to its options.
  const isOpenCard =
    entry.question !== null && chat.getScope(entry.channel).findUtterance(utterance)?.status !== "verified";
  if (!reading || reading.intent === "unsure")
    return { intent: suggested === "follow-up" && !isOpenCard ? "follow-up" : "unsure" };
  const isContradicted = suggested === "follow-up" && reading.intent !== "follow-up";
  return isContradicted || (reading.intent === "explanation" && entry.question === null)
    ? { intent: "unsure" }
    : reading;
}

/** A model that fails leaves the decision to the words. */
async function tryReadWithModel(
  chat: ChatContext,
  entry: InboxEntry,
  utterance: string,
): Promise<MessageReading | undefined> {
  try {
    return await readResultReply(chat.openSession(entry), utterance, {
      text: entry.text,
      isFollowUp: entry.intent !== null,
    });
  } catch (error) {
    if (!chat.tasks.isStopped) chat.reportError(error);
    return undefined;
  }
}

function actOnMessage(
  chat: ChatContext,
  entry: InboxEntry,
  { intent, question }: MessageReading,
): [InboxEntry["state"], string?] {
  const session = chat.openSession(entry);
  const { id, text, channel, root } = entry;
  if (intent === "question") return requestInThread(chat, entry, askQuestion(session, entry));
  if (intent === "chatter") {
    const expectsHelp = entry.defaultIntent === "question" && (entry.utterance === null || /^help\b/i.test(text));
    return expectsHelp ? ["notice", formatPhrase("message.help")] : ["ignored"];
  }
  if (entry.utterance === null) throw createUserError("message.noResult");
  const view = session.scope.getUtterance(entry.utterance);
  switch (intent) {
    case "follow-up": {
      const completeQuestion =
        question ?? formatPhrase("message.joined", { request: view.expired?.request ?? view.text, reply: text });
      return requestInThread(chat, entry, askFollowUp(session, view.id, completeQuestion));
    }
    case "complaint":
      fileComplaint(chat, session, { view, channel, root }, { id, text });
      return ["complaint"];
    case "schedule":
      return ["schedule", `${scheduleFromWords(session, view.id, text).id}`];
    default:
      // While its author is being asked, the text is kept as an explanation, so that it is not lost.
      if (entry.question !== null) saveExplanation(session, { id, text, question: entry.question });
      return [intent];
  }
}

/** A question in the thread of a request is about the same source, unless it names another. */
function askQuestion(session: Session, { text: message, utterance }: InboxEntry): UtteranceView {
  if (listSlashSubcommands().some(({ name }) => name === message.toLowerCase()))
    throw createUserError("message.command", { name: message.toLowerCase() });
  const earlierSource = session.scope.findUtterance(utterance ?? "")?.source;
  const contextSource = listDefaultSources(session).find((name) => name === earlierSource);
  const { source, text } = parseRequestLine(session, message.replace(/^ask\s+/i, ""), contextSource);
  return findEarlierRequest(session, source, text) ?? askRequest(session, source, text);
}

/** Has the result of `view` posted in the thread of `entry`, now or when it is settled. */
function requestInThread(chat: ChatContext, entry: InboxEntry, view: UtteranceView): ["request", string] {
  chat.inbox.save({ ...entry, state: "request", detail: view.id });
  const topic = chat.topics.find(view.id, entry.channel);
  if (topic?.state !== "settled") startRequestTopic(chat, view.id, entry.channel, entry.person);
  else if (entry.root !== null) enqueueRepeatedOutcome(chat, topic, { subject: entry.id, root: entry.root });
  return ["request", view.id];
}
