import { getSourceRevision } from "../sources.js";
import type { Store } from "../store.js";
import { URGENCY } from "./outbox.js";

/** The result on the real data that one post shows. */
export interface PostedResult {
  post: number;
  source: string;
  /** A hash of the programs that gave `content`. Null once the result has been erased. */
  programs: string | null;
  /** JSON that only the conversation reads. Null until the query has ended, and once erased. */
  content: string | null;
}

export function findPostedResult(store: Store, post: number): PostedResult | undefined {
  return store.get("SELECT post, source, programs, content FROM chat_results WHERE post = ?", post);
}

export function savePostedResult(store: Store, result: PostedResult): void {
  store.run("REPLACE INTO chat_results VALUES (@post, @source, @programs, @content)", result);
}

/**
 * Call before a query on `source` starts. The returned function saves its result, unless the source has changed since:
 * another process may have unshared a column, and erased the other results, while this one waited for the write lock.
 */
export function createPostedResultWriter(store: Store, source: string): (result: Omit<PostedResult, "source">) => void {
  const revision = getSourceRevision(store, source);
  return (result) =>
    store.transaction(() => {
      if (getSourceRevision(store, source) === revision) savePostedResult(store, { ...result, source });
    });
}

/** Erases every result of `source`, and schedules the posts that show one to be updated. Returns whether it had any. */
export function erasePostedResults(store: Store, source: string): boolean {
  store.run(
    `UPDATE chat_posts SET due_at = 0, urgency = ?
     WHERE id IN (SELECT post FROM chat_results WHERE source = ? AND content IS NOT NULL)`,
    URGENCY.closing,
    source,
  );
  const sql = "UPDATE chat_results SET programs = NULL, content = NULL WHERE source = ? AND content IS NOT NULL";
  return store.run(sql, source).changes > 0;
}
