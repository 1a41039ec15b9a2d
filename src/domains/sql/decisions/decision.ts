import { memoizeByText } from "../../../collections.js";
import { getNonCommentTokens } from "../catalog/sql-tokenizer.js";
import type { EditableQuery } from "./editable-query.js";

/** In the order in which decisions are applied, since an earlier kind may rewrite the text that a later one edits. */
export const DECISION_KINDS = [
  "output",
  "order",
  "distinct",
  "ties",
  "grouping",
  "date-column",
  "measure",
  "filter",
  "time-zone",
] as const;
export type DecisionKind = (typeof DECISION_KINDS)[number];

/**
 * One choice that a query makes, independent of its aliases and of how it is split into subqueries. It is JSON data.
 * In `value`, every column is qualified by the name of its base table.
 */
export interface Decision {
  kind: DecisionKind;
  /** The filtered columns, such as "accounts.is_internal", or the table of a measure. Empty for the other kinds. */
  subject: string;
  /** SQL text, or the name of a time zone. Null for the absence of a filter, a time zone, an order or DISTINCT. */
  value: string | null;
  /** Compared instead of `value`, if that holds details that belong to other decisions or to presentation. */
  signature?: string;
}

/** Reads and writes the decisions of one kind. */
export interface DecisionHandler {
  list(query: EditableQuery): Omit<Decision, "kind">[];
  /** Returns undefined if `query` has no place for `decision`. */
  apply(query: EditableQuery, decision: Decision): EditableQuery | undefined;
}

/** Decisions with the same topic exclude each other. */
export function getDecisionTopic({ kind, subject }: Decision): string {
  return `${kind} ${subject}`;
}

/** Equal for decisions that make the same choice on the same topic. */
export function getDecisionKey(decision: Decision): string {
  const sql = decision.value === null ? "" : (decision.signature ?? decision.value);
  return `${getDecisionTopic(decision)}: ${normalizeCaseAndSpacing(sql)}`;
}

const normalizeCaseAndSpacing = memoizeByText((sql) =>
  getNonCommentTokens(sql)
    .map(({ kind, text }) => (kind === "string" ? text : text.toLowerCase()))
    .join(" "),
);
