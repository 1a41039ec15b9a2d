import type { LearningSummary } from "../engine/views.js";
import { normalizePersonName } from "../person-names.js";
import { erasePersonFromChat } from "../store/chat/person-erasure.js";
import type { Session } from "./access/session.js";

/** Erases a person's name and explanations. Returns the number of answers that remain under a random name. */
export function forgetPerson(session: Session, name: string): number {
  const engine = session.authorize("administer");
  const person = normalizePersonName(name);
  erasePersonFromChat(engine.store, person);
  return engine.forget(person);
}

export function refitModel(session: Session, options: { hard?: boolean }): Promise<LearningSummary> {
  return session.authorize("administer").learn(options);
}

/** Returns SQLite's description of the first damage in the store, or undefined if there is none. */
export function findStoreCorruption(session: Session): string | undefined {
  const result = String(session.authorize("administer").store.database.pragma("quick_check(1)", { simple: true }));
  return result === "ok" ? undefined : result.split("\n").at(-1);
}
