import { formatPhrase } from "../messages/phrases.js";
import type { CardButton } from "../platform/card.js";

/** Button actions. Messages that are already posted contain these names, so they must never be renamed. */
export type ButtonAction =
  | "answer"
  | "open"
  | "view"
  | "picture"
  | "next"
  | "stop"
  | "explain"
  | "ambiguous"
  | "confusing"
  | "reading"
  | "undo"
  | "erase"
  | "lesson"
  | "guess"
  | "show"
  | "example"
  | "run"
  | "retry"
  | "queue"
  | "review"
  | "approve"
  | "supply"
  | "override"
  | "reword"
  | "split"
  | "reopen"
  | "discard"
  | "read"
  | "follow-up"
  | "intent"
  | "share"
  | "wrong"
  | "complaint"
  | "withdraw"
  | "schedule"
  | "unschedule"
  | "knowledge"
  | "convention"
  | "confirm-convention"
  | "retract-convention";

export type FormAction =
  | "explain"
  | "ambiguous"
  | "supply"
  | "override"
  | "reword"
  | "upload"
  | "audit"
  | "message"
  | "follow-up"
  | "complaint"
  | "schedule";

type ActionArgument = string | number;

/**
 * Encodes everything needed to handle a click, so the id stays valid after a restart. `values` are keys and names, and
 * must not contain colons.
 */
export function buildActionId(action: ButtonAction | FormAction, ...values: ActionArgument[]): string {
  return [action, ...values].join(":");
}

export function parseActionId(id: string): { action: string; values: string[] } {
  const [action = "", ...values] = id.split(":");
  return { action, values };
}

/** `labelKey` is the name of a phrase in the `button` section of templates/wording.yaml. */
export function createButton(labelKey: string, action: ButtonAction, ...values: ActionArgument[]): CardButton {
  return { id: buildActionId(action, ...values), label: formatPhrase(`button.${labelKey}`) };
}

export function toPrimaryButton(button: CardButton): CardButton {
  return { ...button, style: "primary" };
}
