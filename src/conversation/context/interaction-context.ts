import type { Scope } from "../../application/access/scope.js";
import type { Session } from "../../application/access/session.js";
import type { UtteranceView } from "../../engine/views.js";
import { UserError } from "../../errors.js";
import { recordDirectChannel } from "../../store/chat/channels.js";
import { findUtteranceByHandle } from "../../store/chat/handles.js";
import { createOptionalNote } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardPart, ModalForm } from "../platform/card.js";
import type { ChatActor, PrivateResponse } from "../platform/events.js";
import type { ChatContext } from "./chat-context.js";

/** The context of one command, click or form submission. */
export class InteractionContext {
  readonly person: string;
  readonly channel: string;
  readonly session: Session;
  /** What the user may see in this channel. */
  readonly scope: Scope;
  /** The platform's event id, prefixed with the platform name to make it unique. */
  readonly event: string;

  constructor(
    readonly chat: ChatContext,
    private readonly actor: ChatActor & { event: string },
    /** Set only if the interaction is a click. */
    readonly click?: { private: boolean; clickedAt?: number },
  ) {
    this.session = chat.openSession(actor);
    this.scope = this.session.scope;
    this.person = this.session.person;
    this.channel = actor.channel;
    if (actor.isDirect) recordDirectChannel(chat.store, { platform: chat.platform, channel: actor.channel });
    this.event = `${chat.platform}:${actor.event}`;
  }

  /** Returns the fields common to every answer submitted in this interaction. */
  getAnswerMetadata(): { event: string; at?: number } {
    return { event: this.event, at: this.click?.clickedAt };
  }

  get canPostCards(): boolean {
    return !this.actor.inDirectMessage;
  }

  /** Throws if cards can never be posted here. Call it before storing a request or spending tokens on it. */
  assertCanPostCards(): void {
    if (!this.canPostCards) throw createUserError("refusal.directMessage");
  }

  /** Returns a note that the file was sent by direct message, if the platform cannot attach it privately. */
  createFileDeliveryNote(): CardPart[] {
    return createOptionalNote([this.chat.options.port.sendsFilesByDirectMessage && formatPhrase("files.direct")]);
  }

  /** Loads the utterance whose `handle` is embedded in a button or form id. */
  getUtteranceByHandle(handle: string): UtteranceView {
    return this.scope.getUtterance(findUtteranceByHandle(this.chat.store, Number(handle)) ?? "");
  }

  /** Like `createCardResponse`, but replaces the clicked message if that message is private. */
  createReplacingResponse(immediate: Card[], deferred?: Promise<Card[]>): PrivateResponse {
    return { kind: "cards", immediate, deferred, replaces: this.click?.private ?? false };
  }
}

export function createCardResponse(...immediate: Card[]): PrivateResponse {
  return { kind: "cards", immediate, replaces: false };
}

export function createDeferredResponse(deferred: Promise<Card[]>, immediate: Card[] = []): PrivateResponse {
  return { kind: "cards", immediate, deferred, replaces: false };
}

export function createFormResponse(form: ModalForm): PrivateResponse {
  return { kind: "form", form };
}

export function createUserError(key: string, values?: Record<string, string | number>): UserError {
  return new UserError(formatPhrase(key, values));
}
