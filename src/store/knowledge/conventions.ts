import { z } from "zod";
import type { ConventionContent } from "../../domains/knowledge.js";
import { createJsonCodec } from "../../json-codec.js";
import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import type { Store } from "../store.js";

/** `lapsed` is a confirmation that a change to the schema has ended. */
export type ConventionState = "learned" | "confirmed" | "lapsed" | "retracted";

export interface ConventionRecord extends ConventionContent {
  id: number;
  source: string;
  state: ConventionState;
  /** The term that an owner defined it for, or "". */
  term: string;
  /** The hashes of the keys that answers had rejected when an owner confirmed it. */
  overruledHashes: number[];
  /** 1 if the source's settings list it, so that only they can retract it. */
  isFromSettings: number;
}

/** A chat channel, null for what every channel may see, or undefined for the whole home. */
export type Audience = string | null | undefined;

export const portableDecisionSchema = z.object({
  topic: z.string(),
  key: z.string(),
  kind: z.string(),
  subject: z.string(),
  value: z.string().nullable(),
  signature: z.string().optional(),
});

const CONTENT_JSON = createJsonCodec<ConventionContent>()(
  z.object({ decision: portableDecisionSchema, columns: z.array(z.string()), isGeneral: z.boolean() }),
);
export const NUMBER_LIST_JSON = createJsonCodec<number[]>()(z.array(z.number()));

/** Within the subquery, `channel` is that of the utterance. */
const IS_VISIBLE_SQL = `(${VISIBLE_IN_CHANNEL_SQL} OR EXISTS (
  SELECT 1 FROM convention_evidence JOIN utterances ON seq = utterance
  WHERE convention = conventions.id AND ${VISIBLE_IN_CHANNEL_SQL}))`;

type ConventionRow = Pick<ConventionRecord, "id" | "source" | "state" | "term" | "isFromSettings"> & {
  content: string;
  hashes: string;
};

export function listConventions(
  store: Store,
  { source, ids, visibleIn }: { source?: string; ids?: number[]; visibleIn?: Audience },
): ConventionRecord[] {
  const conditions = [
    "TRUE",
    source !== undefined && "source = @source",
    ids && "id IN (SELECT value FROM json_each(@ids))",
    visibleIn !== undefined && IS_VISIBLE_SQL,
  ].filter(Boolean);
  return store
    .all<ConventionRow>(
      `SELECT id, source, state, term, content, overruled_hashes AS hashes, is_from_settings AS isFromSettings
       FROM conventions
       WHERE ${conditions.join(" AND ")} ORDER BY id`,
      { source, visibleIn, ids: JSON.stringify(ids) },
    )
    .map(({ content, hashes, ...row }) => ({
      ...row,
      ...CONTENT_JSON.parse(content),
      overruledHashes: NUMBER_LIST_JSON.parse(hashes),
    }));
}

/** Returns the id of the convention, which keeps its state if it exists already. A rule also keeps its content. */
export function upsertConvention(
  store: Store,
  { source, channel, term = "" }: { source: string; channel: string | null; term?: string },
  content: ConventionContent,
): number {
  const { topic, key } = content.decision;
  const parameters = { source, topic, key, term, channel, content: CONTENT_JSON.stringify(content) };
  // ON CONFLICT would use up an id each time, and people read these ids.
  const row =
    store.get(
      `UPDATE conventions SET content = iif(state = 'learned', @content, content)
       WHERE source = @source AND topic = @topic AND key = @key AND term = @term RETURNING id`,
      parameters,
    ) ??
    store.get(
      `INSERT INTO conventions (source, topic, key, term, content, channel)
       VALUES (@source, @topic, @key, @term, @content, @channel) RETURNING id`,
      parameters,
    );
  return (row as { id: number }).id;
}

export function setConventionState(
  store: Store,
  id: number,
  state: ConventionState,
  overruledHashes: number[] = [],
): void {
  const sql = "UPDATE conventions SET state = ?, overruled_hashes = ? WHERE id = ?";
  store.run(sql, state, NUMBER_LIST_JSON.stringify(overruledHashes), id);
}

/** Stores what an owner wrote, which every channel may see, and returns its id. It has yet to be confirmed. */
export function upsertWrittenRule(store: Store, source: string, term: string, content: ConventionContent): number {
  const id = upsertConvention(store, { source, channel: null, term }, content);
  const sql = "UPDATE conventions SET content = ?, channel = NULL, state = 'learned' WHERE id = ?";
  store.run(sql, CONTENT_JSON.stringify(content), id);
  return id;
}

export function setSettingsRuleIds(store: Store, source: string, ids: number[]): void {
  const sql = "UPDATE conventions SET is_from_settings = id IN (SELECT value FROM json_each(?)) WHERE source = ?";
  store.run(sql, JSON.stringify(ids), source);
}

/** Also deletes its evidence and its uses. */
export function deleteConvention(store: Store, id: number): void {
  store.run("DELETE FROM conventions WHERE id = ?", id);
}

/** Returns the channel in which utterance `seq` was submitted. Null stands for none, which every channel may see. */
export function getUtteranceChannel(store: Store, seq: number): string | null {
  return store.get<{ channel: string | null }>("SELECT channel FROM utterances WHERE seq = ?", seq)?.channel ?? null;
}
