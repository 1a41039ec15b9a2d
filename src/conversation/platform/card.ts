/**
 * One message, as plain data. Every string is non-empty plain text: an adapter must escape markup, backticks and
 * mentions such as @everyone so that they are displayed literally.
 */
export interface Card {
  /** One line, used for notifications and as the name of the card's thread. At most 100 characters. */
  summary: string;
  parts: CardPart[];
  file?: CardAttachment;
}

export type CardPart =
  /** Bold text on its own line. */
  | { kind: "heading"; text: string }
  | { kind: "text"; spans: TextSpan[] }
  /** Small, secondary text. */
  | { kind: "note"; text: string }
  /** Fixed-width text, with an optional bold `title`. */
  | { kind: "code"; title?: string; text: string }
  /** At most one in a card. */
  | { kind: "chart"; chart: Chart }
  /** One row of one to five buttons. */
  | { kind: "buttons"; buttons: CardButton[] };

/** Slack's limits, which are the strictest. */
export const CHART_LIMITS = { points: 20, labelCharacters: 20, titleCharacters: 50 } as const;

/** Each of one to six series has one value for each label. Labels are distinct, and so are the names of the series. */
export interface Chart {
  kind: "bar" | "line";
  title: string;
  /** What is written around a value, such as "$" before it or "%" after it. Either may be empty. */
  unit: { prefix: string; suffix: string };
  labels: string[];
  series: { name: string; values: number[] }[];
}

/** `user` is the platform's user id. A mention notifies the user only if `ping` is set. */
export type TextSpan = string | { user: string; ping?: boolean };

export interface CardButton {
  /** Returned in the click event. At most 100 characters, unique within the card, and valid after a restart. */
  id: string;
  /** At most 38 characters. */
  label: string;
  style?: "primary" | "danger";
}

export interface CardAttachment {
  name: string;
  bytes: Uint8Array;
  /** Alt text. Set only for a PNG that should be displayed inline. */
  alt?: string;
}

export interface ModalForm {
  /** Returned in the submission event. At most 100 characters. */
  id: string;
  /** At most 24 characters. */
  title: string;
  /** One to five fields. */
  fields: FormField[];
}

/** Labels have at most 45 characters, and hints at most 100. */
export type FormField = { name: string; label: string; hint?: string; optional?: boolean } & (
  | { kind: "text" /** At most 3,000 characters. */; initial?: string }
  | { kind: "choices" /** One to ten; multi-select. */; choices: FormChoice[] }
  | { kind: "file" }
);

export interface FormChoice {
  value: string;
  label: string;
}
