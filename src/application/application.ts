import type { Engine, EngineOptions } from "../engine/api.js";
import { openEngine } from "../engine/engine.js";
import type { UtteranceSummary } from "../engine/views.js";
import { type ChatChannel, listPublicChannelKeys } from "../store/chat/channels.js";
import type { Store } from "../store/store.js";
import type { Actor } from "./access/actor.js";
import { Scope } from "./access/scope.js";
import { Session } from "./access/session.js";

export type ApplicationOptions = EngineOptions;

export function openApplication(options: ApplicationOptions): Application {
  return new Application(openEngine(options), options.clock);
}

/** An open home. Use cases need a session; the other members serve the bot's own work, which has no actor. */
export class Application {
  readonly hasModel: boolean;
  /** For the conversation's own tables (src/store/chat), which commit together with a use case. */
  readonly chatStore: Store;
  readonly #engine: Engine;

  constructor(
    engine: Engine,
    readonly clock: () => number = Date.now,
  ) {
    this.#engine = engine;
    this.hasModel = engine.hasModel;
    this.chatStore = engine.store;
  }

  openSession(actor: Actor): Session {
    return new Session(this.#engine, actor, this.clock);
  }

  /** Opens a session with the rights of any reader of `channel`, for what the bot posts there unasked. */
  openChannelSession(channel: ChatChannel): Session {
    return this.openSession({ role: "member", person: `${channel.platform}:channel`, channel });
  }

  /** Returns what may be posted in `channel`, or without one, the whole home. */
  getScope(channel?: ChatChannel): Scope {
    return new Scope(this.#engine, channel);
  }

  /** Returns a value that changes whenever any channel's scope may have, which `listChanges` does not report. */
  getVisibilityKey(): string {
    const sourceChannels = this.#engine.sources.list().map(({ name, channels }) => [name, channels]);
    return JSON.stringify([sourceChannels, listPublicChannelKeys(this.chatStore)]);
  }

  /** Returns the utterances that any process changed after `change`, in ascending order. */
  listChanges(change: number, limit: number): UtteranceSummary[] {
    return this.#engine.changedSince(change, limit);
  }

  /** Calls `listener` after this process commits a change. Returns a function that unsubscribes it. */
  onChange(listener: () => void): () => void {
    return this.#engine.onChange(listener);
  }

  /** Erases the explanation or complaint of a chat message that was deleted or edited. Platforms do not say who deleted it. */
  eraseMessageEffects(id: string): void {
    this.#engine.explanations.erase(id);
    this.#engine.threads.eraseComplaint(id);
  }

  /** After an upgrade, judges the verified requests again, so that no command reports one that no longer holds. */
  async finishMigration(): Promise<void> {
    if (!this.#engine.store.wasMigrated) return;
    for (const { id, busy } of this.#engine.list({ statuses: ["verified"] }))
      if (busy) await this.#engine.drain({ utterance: id });
  }

  /** Runs pending work in the background until `close`. */
  start(): void {
    this.#engine.start();
  }

  close(): Promise<void> {
    return this.#engine.close();
  }
}
