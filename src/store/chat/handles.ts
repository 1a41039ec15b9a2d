import type { Store } from "../store.js";

/** Returns the short numeric id that represents `utterance` in a button's id. */
export function getOrCreateUtteranceHandle(store: Store, utterance: string): number {
  const existing = store.get<{ id: number }>("SELECT id FROM chat_handles WHERE utterance = ?", utterance);
  if (existing) return existing.id;
  store.run("INSERT OR IGNORE INTO chat_handles (utterance) VALUES (?)", utterance);
  return getOrCreateUtteranceHandle(store, utterance);
}

export function findUtteranceByHandle(store: Store, handle: number): string | undefined {
  return store.get<{ utterance: string }>("SELECT utterance FROM chat_handles WHERE id = ?", handle)?.utterance;
}
