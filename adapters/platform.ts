import type { Logger } from "pino";
import type { Card } from "../src/conversation/platform/card.js";
import type { Conversation } from "../src/conversation/platform/events.js";
import type { ChatPort, ReplyHistory } from "../src/conversation/platform/port.js";

/** The services that `apel serve` provides to a chat adapter. */
export interface AdapterHost {
  log: Logger;
  /** Registers a `task` that outlives its event handler. `serve` logs its failure and awaits it before exiting. */
  trackTask(task: Promise<unknown>): void;
  /** Reports that the platform has permanently rejected the bot. `serve` exits with `error`. */
  fail(error: Error): void;
}

/** A connection to a chat platform that has accepted the bot's tokens. */
export interface PlatformConnection extends ReplyHistory {
  port: ChatPort;
  /** The workspaces or servers whose members may use the bot. */
  workspaces: string[];
  /** Opens the socket and forwards its events to `conversation`. */
  listen(conversation: Conversation): Promise<void>;
  /** Stops receiving events. Pending responses can still be sent. */
  close(): Promise<void>;
}

/** One result of `apel doctor`. */
export type DoctorFinding = { level: "ok"; text: string } | { level: "note" | "fault"; text: string; remedy: string };

/** Builds the card that replaces one whose file upload failed, so that the user does not wait for the file. */
export function buildUploadFailureCard(name: string, reason: string): Card {
  const summary = "The file could not be sent";
  return { summary, parts: [{ kind: "text", spans: [`${summary} (${name}). ${reason}`] }] };
}
