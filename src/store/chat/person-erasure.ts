import type { Store } from "../store.js";

/** Erases `person` from the chat tables. Posts that name them are rendered again after `Engine.forget` has run too. */
export function erasePersonFromChat(store: Store, person: string): void {
  store.transaction(() => {
    store.run("DELETE FROM chat_people WHERE person = ?", person);
    store.run(
      "UPDATE chat_posts SET due_at = 0 WHERE kind = 'response' AND subject IN (SELECT id FROM chat_inbox WHERE person = ?)",
      person,
    );
    store.run("DELETE FROM chat_inbox WHERE person = ?", person);
    store.run("UPDATE chat_schedules SET person = NULL WHERE person = ?", person);
    store.run("UPDATE chat_topics SET asker = NULL WHERE asker = ?", person);
  });
}
