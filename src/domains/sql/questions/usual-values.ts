import type { Cell } from "../../scene.js";
import type { ColumnDefinition } from "../catalog/definition.js";
import { toNamePhrase } from "../profiling/name-heuristics.js";

/** States that few rows are in. A reader assumes that a row is in none of them unless the card says so. */
const EXCEPTIONAL_STATE =
  /\b(deleted|deletion|archived|removed|void|voided|discontinued|cancell?ed|refunded|reversed|merged|duplicate|disabled|deactivated|inactive|suspended|banned|blocked|hidden|draft|test|internal|demo|sandbox|fake|dummy|bot|spam|fraud|fraudulent)\b/;
const NORMAL_STATE = /^(is )?(active|enabled|valid|current|live|visible)( flag| mode)?$|^livemode$/;
const NEGATION = /\b(not|non|no|never)\b/;

/**
 * Returns the value that a reader assumes for a column that the card hides: a row is active, not deleted and not a test
 * record. Undefined if there is no such value. It depends on the column's name and type only, so it reveals no data.
 */
export function getAssumedHiddenColumnValue({
  name,
  holds,
  flags,
  notNull,
  generated,
}: ColumnDefinition): Cell | undefined {
  const phrase = toNamePhrase(name);
  if (generated || NEGATION.test(phrase)) return undefined;
  if (holds === "flag" && NORMAL_STATE.test(phrase)) return flags?.[0];
  if (!EXCEPTIONAL_STATE.test(phrase)) return undefined;
  if (holds === "flag") return flags?.[1];
  // "deleted_at" is NULL for most rows, but "test_date" is not.
  return holds === "date" && !notNull && /ed\b|\bdeletion\b/.test(phrase) ? null : undefined;
}
