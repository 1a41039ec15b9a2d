import type { Store } from "./store.js";

export function recordTokenUsage(
  store: Store,
  utterance: number | null,
  person: string | null,
  tokens: number,
  timestamp: number,
): void {
  const sql = "INSERT INTO spending (utterance, person, tokens, at) VALUES (?, ?, ?, ?)";
  store.run(sql, utterance, person, Math.ceil(tokens), timestamp);
}

export function getUtteranceTokenUsage(store: Store, utterance: number | null): number {
  const sql = "SELECT total(tokens) AS tokens FROM spending WHERE utterance = ?";
  return store.get<{ tokens: number }>(sql, utterance)?.tokens ?? 0;
}

export function getPersonTokenUsage(store: Store, person: string, since: number): number {
  const sql = "SELECT total(tokens) AS tokens FROM spending WHERE person = ? AND at >= ?";
  return store.get<{ tokens: number }>(sql, person, since)?.tokens ?? 0;
}

/** Gives a retried utterance its full token cap again. The person's daily total is unchanged. */
export function resetUtteranceTokenUsage(store: Store, utterance: number): void {
  store.run("UPDATE spending SET utterance = NULL WHERE utterance = ?", utterance);
}
