import type { TextEdit } from "../ast/text-edits.js";
import type { SelectEditor } from "./select-editor.js";

/** A common mistake in queries, and the edits that correct it. */
export interface VariantRule {
  /** The rule's id. It is stored, and keys the learned prior, so it must not change. */
  kind: string;
  /** The approximate probability that this rule's edit alone corrects a wrong query to which the rule applies. */
  weight: number;
  proposeEdits(editor: SelectEditor): Iterable<EditProposal>;
}

export interface EditProposal {
  edits: TextEdit[];
  /** Multiplies the rule's weight, for an edit that is less likely or is one of many alternatives. Defaults to 1. */
  weightFactor?: number;
}
