import { isServedWorkspace } from "../application/access/actor.js";
import { UserError } from "../errors.js";
import { GroupCommitter } from "../store/chat/group-commit.js";
import { ChatContext } from "./context/chat-context.js";
import { createCardResponse, createUserError, InteractionContext } from "./context/interaction-context.js";
import { createCard, createPhraseCard, createTextPart, truncateText } from "./messages/card-builders.js";
import { splitCard } from "./messages/card-splitting.js";
import { formatUserError } from "./messages/refusals.js";
import type { ConversationOptions } from "./options.js";
import type { Card } from "./platform/card.js";
import type {
  ClickEvent,
  CommandEvent,
  Conversation,
  FormSubmission,
  PrivateResponse,
  UserMessage,
} from "./platform/events.js";
import { PostSyncLoop } from "./posting/sync-loop.js";
import { ReplyBackfill } from "./replies/reply-backfill.js";
import { parseActionId } from "./routing/action-ids.js";
import { listSlashSubcommands } from "./routing/command-list.js";
import { BUTTON_HANDLERS, COMMAND_HANDLERS, FORM_HANDLERS } from "./routing/routes.js";
import { processMessage, processMessageDeletion } from "./threads/message-routing.js";

const MAX_QUOTED_COMMAND_LENGTH = 40;

export function openConversation(options: ConversationOptions): Conversation {
  return new PlatformConversation(new ChatContext(options));
}

function getActionHandler<Handler>(routes: Record<string, Handler>, action: string): Handler {
  if (!Object.hasOwn(routes, action)) throw createUserError("refusal.unknownButton");
  return routes[action] as Handler;
}

class PlatformConversation implements Conversation {
  readonly #syncLoop: PostSyncLoop;
  readonly #replyBackfill: ReplyBackfill;
  readonly #answerCommitter: GroupCommitter<PrivateResponse>;
  readonly #pendingResponses = new Set<Promise<unknown>>();

  constructor(private readonly chat: ChatContext) {
    this.#syncLoop = new PostSyncLoop(chat);
    this.#answerCommitter = new GroupCommitter(chat.store);
    this.#replyBackfill = new ReplyBackfill(chat, this);
  }

  handleCommand(command: CommandEvent): PrivateResponse {
    return this.#runHandler(command, (interaction) => {
      const [, word = "help", argument = ""] = /^(\S+)\s*(.*)$/s.exec(command.text.trim()) ?? [];
      const commandInfo = listSlashSubcommands().find(({ name }) => name === word.toLowerCase());
      if (!commandInfo)
        throw createUserError("refusal.unknownCommand", { word: truncateText(word, MAX_QUOTED_COMMAND_LENGTH) });
      interaction.session.assertPermission(commandInfo.permission);
      return COMMAND_HANDLERS[commandInfo.name](interaction, argument);
    });
  }

  handleClick(click: ClickEvent): PrivateResponse {
    return this.#runHandler(click, (interaction) => {
      const { action, values } = parseActionId(click.button);
      return getActionHandler(BUTTON_HANDLERS, action)(interaction, ...values);
    });
  }

  async enqueueClick(click: ClickEvent): Promise<PrivateResponse> {
    const handle = (): PrivateResponse => this.handleClick(click);
    // Only an answer is safe to repeat.
    return parseActionId(click.button).action === "answer" ? this.#answerCommitter.enqueue(handle) : handle();
  }

  handleFormSubmission(submission: FormSubmission): PrivateResponse {
    return this.#runHandler(submission, (interaction) => {
      const { action, values } = parseActionId(submission.form);
      return getActionHandler(FORM_HANDLERS, action)(interaction, submission, ...values);
    });
  }

  handleMessage(message: UserMessage): void {
    if (!isServedWorkspace(this.chat.options, message.workspace)) return;
    processMessage(this.chat, message);
    this.#syncLoop.requestSync();
  }

  handleDeletion({ channel, message: id }: { channel: string; message: string }): void {
    processMessageDeletion(this.chat, channel, id);
    this.#syncLoop.requestSync();
  }

  handleThreadDeletion(thread: string): void {
    this.#replyBackfill.scheduleThreadCheck(thread);
  }

  handleAccessChange(channel?: string): void {
    this.#syncLoop.channelPrivacy.invalidate(channel);
    this.#syncLoop.requestSync();
  }

  start(): void {
    this.#syncLoop.start();
    this.#replyBackfill.start();
  }

  flush(): Promise<void> {
    return this.#syncLoop.flush();
  }

  async stop(): Promise<void> {
    this.chat.waiter.close();
    this.chat.tasks.stop();
    await Promise.all([this.#syncLoop.stop(), this.#replyBackfill.stop(), ...this.#pendingResponses]);
  }

  #runHandler(
    event: CommandEvent | ClickEvent | FormSubmission,
    handler: (interaction: InteractionContext) => PrivateResponse,
  ): PrivateResponse {
    try {
      const response = handler(new InteractionContext(this.chat, event, "button" in event ? event : undefined));
      this.#syncLoop.requestSync();
      if (response.kind === "form") return response;
      return {
        ...response,
        immediate: this.#splitCards(response.immediate),
        deferred: response.deferred && this.#trackDeferred(response.deferred),
      };
    } catch (error) {
      return createCardResponse(...this.#createErrorCards(error, "refusal.fault"));
    }
  }

  #trackDeferred(deferred: Promise<Card[]>): Promise<Card[]> {
    const tracked = deferred
      .then((cards) => this.#splitCards(cards))
      .catch((error) => this.#createErrorCards(error, "refusal.laterFault"))
      .finally(() => this.#pendingResponses.delete(tracked));
    this.#pendingResponses.add(tracked);
    return tracked;
  }

  /**
   * Only a `UserError` is safe to display. Any other error may contain a path or a data value, so it is logged and the
   * phrase `fallbackKey` is shown instead.
   */
  #createErrorCards(error: unknown, fallbackKey: string): Card[] {
    if (error instanceof UserError) {
      const message = formatUserError(error);
      return this.#splitCards([createCard(message, [createTextPart(message)])]);
    }
    this.chat.reportError(error);
    return [createPhraseCard(fallbackKey)];
  }

  #splitCards(cards: Card[]): Card[] {
    return cards.flatMap((unsplitCard) => splitCard(unsplitCard, (page) => this.chat.options.port.fitsInMessage(page)));
  }
}
