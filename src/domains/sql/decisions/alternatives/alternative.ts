import type { TextEdit } from "../../ast/text-edits.js";
import { DECISION_KINDS, type Decision, getDecisionKey, getDecisionTopic } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { applyDecision } from "../query-decisions.js";

/** The kinds that only the shape of the data suggests. A team that has rejected one is seldom asked about it again. */
export const SPECULATIVE_KINDS: ReadonlySet<string> = new Set([
  "skip-flagged",
  "skip-rare",
  "adjusted-amount",
  "sibling-column",
]);

/** A change to one query that may make it the intended one. */
export interface Alternative {
  /** Equal for alternatives that make the same change. */
  key: string;
  /** Variant kinds. They are stored, and key the learned prior, so they must not change. */
  kinds: string[];
  /** The prior probability of the changed query, relative to the unchanged one. At most 1. */
  odds: number;
  /** Alternatives that share a topic are never combined. */
  topics: string[];
  /** Alternatives are applied by ascending `stage`. */
  stage: number;
  apply(query: EditableQuery): EditableQuery | undefined;
}

/** Creates the alternative that makes all of `decisions`, in order. */
export function createDecisionAlternative(decisions: Decision[], kinds: string[], odds: number): Alternative {
  return {
    key: decisions.map(getDecisionKey).join("\n"),
    kinds,
    odds,
    topics: decisions.map(getDecisionTopic),
    stage: Math.max(...decisions.map(({ kind }) => DECISION_KINDS.indexOf(kind))),
    apply: (query) =>
      decisions.reduce<EditableQuery | undefined>(
        (edited, decision) => edited && applyDecision(edited, decision),
        query,
      ),
  };
}

/** `edits` are positions in the text of `query`, so at most one such alternative is applied, before any other. */
export function createTextEditAlternative(
  query: EditableQuery,
  edits: TextEdit[],
  kinds: string[],
  odds: number,
): Alternative {
  return { key: JSON.stringify(edits), kinds, odds, topics: ["text-edit"], stage: -1, apply: () => query.edit(edits) };
}
