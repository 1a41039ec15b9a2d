import { z } from "zod";
import { createJsonCodec } from "../../json-codec.js";
import { VISIBLE_IN_CHANNEL_SQL } from "../chat/channels.js";
import type { Store } from "../store.js";

/** A `TermDefinition` with hashes in place of its values, so that unsharing has nothing to erase here. */
export interface HashedDefinition {
  otherPhrases: string;
  subject: string;
  amountColumns: string;
  decisions: { kind: string; subject: string; keyHash: number; isGeneral: boolean; valueHashes: number[] }[];
  openColumns: string[];
}

const DEFINITION_JSON = createJsonCodec<HashedDefinition>()(
  z.object({
    otherPhrases: z.string(),
    subject: z.string(),
    amountColumns: z.string(),
    decisions: z.array(
      z.object({
        kind: z.string(),
        subject: z.string(),
        keyHash: z.number(),
        isGeneral: z.boolean(),
        valueHashes: z.array(z.number()),
      }),
    ),
    openColumns: z.array(z.string()),
  }),
);

export function setTermDefinition(
  store: Store,
  utterance: number,
  content?: { term: string; definition: HashedDefinition },
): void {
  store.run("DELETE FROM term_definitions WHERE utterance = ?", utterance);
  if (!content) return;
  const sql = "INSERT INTO term_definitions (utterance, term, definition) VALUES (?, ?, ?)";
  store.run(sql, utterance, content.term, DEFINITION_JSON.stringify(content.definition));
}

export function findTermDefinition(
  store: Store,
  utterance: number,
): { term: string; definition: HashedDefinition } | undefined {
  const sql = "SELECT term, definition FROM term_definitions WHERE utterance = ?";
  const row = store.get<{ term: string; definition: string }>(sql, utterance);
  return row && { term: row.term, definition: DEFINITION_JSON.parse(row.definition) };
}

/** Returns the distinct definitions that verified utterances give `term`, each with the id of one that `visibleIn` may see. */
export function listVerifiedDefinitions(
  store: Store,
  query: { source: string; term: string; visibleIn: string | null },
): { definition: HashedDefinition; visibleId: string | null }[] {
  return store
    .all<{ definition: string; visibleId: string | null }>(
      `SELECT definition, min(iif(${VISIBLE_IN_CHANNEL_SQL}, id, NULL)) AS visibleId
       FROM term_definitions CROSS JOIN utterances ON seq = utterance
       WHERE term = @term AND source = @source AND status = 'verified' AND NOT discarded GROUP BY definition`,
      query,
    )
    .map(({ definition, visibleId }) => ({ definition: DEFINITION_JSON.parse(definition), visibleId }));
}
