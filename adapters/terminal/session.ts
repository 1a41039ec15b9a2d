import { randomUUID } from "node:crypto";
import type { Application } from "../../src/application/application.js";
import { openConversation } from "../../src/conversation/conversation.js";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import type { CardButton } from "../../src/conversation/platform/card.js";
import type { ChatActor, Conversation, PrivateResponse } from "../../src/conversation/platform/events.js";
import type { ChatPort } from "../../src/conversation/platform/port.js";
import { buildActionId, parseActionId } from "../../src/conversation/routing/action-ids.js";
import { isCommandLine } from "../../src/conversation/routing/command-list.js";
import { promptForForm } from "./form.js";
import { TerminalScreen } from "./screen.js";

const TERMINAL_ID = "terminal";
/** Longer than in chat, because the terminal has no post to which a late answer could be added. */
const PROVISIONAL_TIMEOUT_MS = 6_000;
const QUIT_PATTERN = /^\/?(quit|exit|q)$/i;

/** Suggests what to type next. */
export interface TerminalGuide {
  /** Called before each prompt. `text` is displayed, and an empty line then stands for `line`. */
  takeSuggestion(): { text: string; line?: string } | undefined;
  recordLine(line: string): void;
}

export interface TerminalSessionOptions {
  user: string;
  expert: boolean;
  greeting: string;
  /** A command to run first, as if it had been typed. */
  initialCommand: string;
  guide?: TerminalGuide;
  provisionalTimeoutMs?: number;
  onError(error: unknown): void;
}

/** Runs a chat session until the user quits. The user has the owner role, since they can already read the home. */
export async function runTerminalSession(application: Application, options: TerminalSessionOptions): Promise<void> {
  const { user, expert, greeting, initialCommand, onError, provisionalTimeoutMs = PROVISIONAL_TIMEOUT_MS } = options;
  const screen = new TerminalScreen();
  const roles = { workspaces: [TERMINAL_ID], owners: [user], experts: expert ? [user] : [] };
  const conversation = openConversation({
    application,
    port: createTerminalPort(screen),
    ...roles,
    local: true,
    provisionalTimeoutMs,
    onError,
  });
  const session = new TerminalSession(screen, conversation, { user, workspace: TERMINAL_ID, channel: TERMINAL_ID });
  screen.writeLine(`${greeting}\n${formatPhrase("terminal.keys")}`);
  application.start();
  conversation.start();
  try {
    await Promise.race([session.run(initialCommand, options.guide), screen.interrupted]);
  } finally {
    screen.close();
    // Pending work, such as a model call, is canceled when the engine closes.
    await Promise.race([conversation.stop(), screen.interrupted]);
  }
}

/** Printed output cannot be edited or searched, so this port's update and lookup are no-ops. */
function createTerminalPort(screen: TerminalScreen): ChatPort {
  return {
    platform: TERMINAL_ID,
    rateLimit: { postIntervalMs: 0, updateIntervalMs: 0 },
    sendsFilesByDirectMessage: false,
    fitsInMessage: () => true,
    postMessage: async (_destination, card, key) => {
      screen.showCard(card);
      return key;
    },
    // Colleagues on the other platforms answer the requests that are asked here.
    isPublicChannel: async () => true,
    findMessage: async () => undefined,
    updateMessage: async () => {},
  };
}

/** Every result has the button "This looks wrong", whose id holds the request's handle. */
function isResultButton({ id }: CardButton): boolean {
  return parseActionId(id).action === "wrong";
}

class TerminalSession {
  constructor(
    private readonly screen: TerminalScreen,
    private readonly conversation: Conversation,
    private readonly actor: ChatActor,
  ) {}

  async run(initialCommand: string, guide?: TerminalGuide): Promise<void> {
    for (let line: string | undefined = initialCommand; line !== undefined && !QUIT_PATTERN.test(line);) {
      guide?.recordLine(line);
      await this.#showResponse(this.#handleLine(line));
      await this.conversation.flush();
      const suggestion = guide?.takeSuggestion();
      if (suggestion) this.screen.writeLine(`\n${suggestion.text}`);
      line = await this.screen.readLine();
      if (line === "") line = suggestion?.line ?? "";
    }
  }

  #createEvent(): ChatActor & { event: string } {
    return { ...this.actor, event: randomUUID() };
  }

  #handleLine(line: string): PrivateResponse | undefined {
    const text = line === "" ? "next" : line.replace(/^\/?apel\b\s*|^\//, "");
    const isCommand = text !== line || isCommandLine(text);
    // "answer" alone is a command, whereas "Answer it" is a button label.
    const button = isCommand && !line.includes(" ") ? undefined : this.screen.menu.find(line);
    if (button) return this.conversation.handleClick({ ...this.#createEvent(), button: button.id, private: true });
    if (isCommand) return this.conversation.handleCommand({ ...this.#createEvent(), text });
    // One word is more likely a mistyped key than a question.
    if (/\s/.test(line)) return this.#sendMessage(line);
    this.screen.writeLine(formatPhrase("terminal.unknown"));
    return undefined;
  }

  /** Sends `text` as a direct message would be sent: it is a new question, or a reply to the last result. */
  #sendMessage(text: string): PrivateResponse {
    const form = buildActionId(
      "message",
      ...parseActionId(this.screen.menu.findLatest(isResultButton)?.id ?? "").values,
    );
    return this.conversation.handleFormSubmission({ ...this.#createEvent(), form, texts: { text }, choices: {} });
  }

  async #showResponse(response: PrivateResponse | undefined): Promise<void> {
    if (!response) return;
    if (response.kind === "form") {
      const formValues = await promptForForm(response.form, this.screen);
      if (!formValues) return this.screen.writeLine(formatPhrase("terminal.cancelled"));
      return this.#showResponse(
        this.conversation.handleFormSubmission({ ...this.#createEvent(), form: response.form.id, ...formValues }),
      );
    }
    this.screen.menu.expire();
    for (const card of response.immediate) this.screen.showCard(card);
    for (const card of (await response.deferred) ?? []) this.screen.showCard(card);
  }
}
