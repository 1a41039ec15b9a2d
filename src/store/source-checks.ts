import { z } from "zod";
import { createJsonCodec } from "../json-codec.js";
import type { Store } from "./store.js";
import { validationSchema } from "./utterances/validation.js";

const contentSchema = z.object({
  /** The new rules, which verified programs may break. */
  ruleIds: z.array(z.number()),
  /** Present if the data was read again. It lists the assumptions of each utterance that has no record of its own. */
  unrecordedAssumptions: z.array(z.tuple([z.number(), validationSchema.shape.assumptions])).optional(),
});
export type SourceCheckContent = z.infer<typeof contentSchema>;
const CONTENT_JSON = createJsonCodec<SourceCheckContent>()(contentSchema);

export interface SourceCheck extends SourceCheckContent {
  id: number;
  source: string;
}

export function insertSourceCheck(store: Store, source: string, content: SourceCheckContent): SourceCheck {
  const sql = "INSERT INTO source_checks (source, content) VALUES (?, ?)";
  return { ...content, source, id: Number(store.run(sql, source, CONTENT_JSON.stringify(content)).lastInsertRowid) };
}

export function listSourceChecks(store: Store): SourceCheck[] {
  return store
    .all<{ id: number; source: string; content: string }>("SELECT id, source, content FROM source_checks ORDER BY id")
    .map(({ content, ...row }) => ({ ...row, ...CONTENT_JSON.parse(content) }));
}

export function deleteSourceCheck(store: Store, id: number): void {
  store.run("DELETE FROM source_checks WHERE id = ?", id);
}
