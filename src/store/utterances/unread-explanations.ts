import type { Store } from "../store.js";

/** Records that `utterance` has an explanation that no language model will interpret, so an owner should read it. */
export function setUnreadExplanationFlag(store: Store, utterance: string): void {
  store.run("INSERT OR IGNORE INTO chat_unread VALUES (?)", utterance);
}

export function clearUnreadExplanationFlag(store: Store, utterance: string): void {
  store.run("DELETE FROM chat_unread WHERE utterance = ?", utterance);
}

export function hasUnreadExplanations(store: Store, utterance: string): boolean {
  return store.get("SELECT 1 FROM chat_unread WHERE utterance = ?", utterance) !== undefined;
}

export function listUtterancesWithUnreadExplanations(store: Store): string[] {
  return store.all<{ utterance: string }>("SELECT utterance FROM chat_unread").map(({ utterance }) => utterance);
}
