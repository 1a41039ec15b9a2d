import { getToday } from "../../today.js";
import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import type { Store } from "../store.js";
import { HAS_CURRENT_DATES_SQL } from "../utterances/utterances.js";

export interface TemplateRecord {
  seq: number;
  id: string;
  confidence: number;
  request: string;
  program: string;
  /** Set if `program` has fixed dates for what `request` meant on this day. */
  asOf: string | null;
}

/** `pattern` is a GLOB pattern for the shapes of requests. Null means that the utterance is no template. */
export function setTemplatePattern(store: Store, utterance: number, pattern: string | null): void {
  if (pattern === null) store.run("DELETE FROM templates WHERE utterance = ?", utterance);
  else store.run("REPLACE INTO templates (utterance, pattern) VALUES (?, ?)", utterance, pattern);
}

const TEMPLATE_COLUMNS = "seq, id, confidence, text AS request, program, iif(expires_on IS NULL, NULL, as_of) AS asOf";
const IS_VERIFIED_SQL = `source = @source AND status = 'verified' AND NOT discarded AND ${VISIBLE_IN_CHANNEL_SQL}`;

/**
 * Returns the verified utterances whose pattern matches `shape`, newest first. An approval is no evidence to inherit,
 * except for the same `request` in a later period.
 */
export function listMatchingRequestTemplates(
  store: Store,
  query: { source: string; request: string; shape: string; visibleIn: string | null; limit: number },
): TemplateRecord[] {
  return store.all(
    `SELECT ${TEMPLATE_COLUMNS} FROM templates CROSS JOIN utterances ON seq = utterance
     WHERE @shape GLOB pattern AND ${IS_VERIFIED_SQL}
       AND (approved_by IS NULL OR (text = @request AND NOT ${HAS_CURRENT_DATES_SQL}))
     ORDER BY utterance DESC LIMIT +@limit`,
    { ...query, today: getToday() },
  );
}

/** Returns the verified utterances whose text contains the most of `words`, ignoring the case of ASCII letters. */
export function listRequestsContainingWords(
  store: Store,
  { words, ...query }: { source: string; words: string[]; visibleIn: string | null; limit: number },
): TemplateRecord[] {
  const matchCount = words.map((_, index) => `(text LIKE @word${index})`).join(" + ") || "0";
  // Sorting whole rows takes twice as long as sorting their keys.
  return store.all(
    `SELECT ${TEMPLATE_COLUMNS} FROM utterances WHERE seq IN (
       SELECT seq FROM utterances WHERE ${IS_VERIFIED_SQL} AND approved_by IS NULL AND ${HAS_CURRENT_DATES_SQL}
       ORDER BY ${matchCount} DESC, seq DESC LIMIT +@limit)
     ORDER BY seq DESC`,
    { ...query, today: getToday(), ...Object.fromEntries(words.map((word, index) => [`word${index}`, `%${word}%`])) },
  );
}

/** Records the utterance whose evidence `utterance` inherits, or that it inherits none. */
export function setTemplateUse(store: Store, utterance: number, template?: { seq: number; programHash: number }): void {
  if (!template) store.run("DELETE FROM template_uses WHERE utterance = ?", utterance);
  else store.run("REPLACE INTO template_uses VALUES (@utterance, @seq, @programHash)", { utterance, ...template });
}

/** Returns the inheritances in which utterance `seq` is the template or the dependent. An approved one needs no template. */
export function listTemplateUses(
  store: Store,
  seq: number,
): { dependent: number; template: number; programHash: number }[] {
  return store.all(
    `SELECT seq AS dependent, template, program_hash AS programHash FROM template_uses CROSS JOIN utterances ON seq = utterance
     WHERE (template = @seq OR utterance = @seq) AND NOT discarded AND approved_by IS NULL
       AND status NOT IN ('preparing', 'failed', 'stale')`,
    { seq },
  );
}
