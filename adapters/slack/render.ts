import type { types } from "@slack/bolt";
import { getAt, sumBy } from "../../src/collections.js";
import type { Card, CardPart, Chart, FormField, ModalForm, TextSpan } from "../../src/conversation/platform/card.js";
import { escapeSlackMarkup } from "./text.js";

const MAX_BLOCKS = 50;
const MAX_NOTE_CHARACTERS = 3_000;
/** Slack rejects blocks with about 13,000 characters in total. The limit is undocumented. */
const MAX_MESSAGE_CHARACTERS = 12_000;
const MAX_NAME_CHARACTERS = 81;
const MAX_INPUT_CHARACTERS = 3_000;

export interface SlackMessagePayload {
  text: string;
  blocks: types.KnownBlock[];
}

/**
 * Renders `card` as rich text and plain text, which Slack never parses, so no markup or code fence needs escaping.
 * Slack notifies every mentioned user, so a mention without `ping` is rendered as text from `names`.
 */
export function renderCard(card: Card, names: ReadonlyMap<string, string> = new Map()): SlackMessagePayload {
  return {
    text: escapeSlackMarkup(card.summary),
    blocks: card.parts.map((part) => renderCardPartAsBlock(part, names)),
  };
}

export function isWithinLimits({ parts }: Card): boolean {
  return (
    parts.length <= MAX_BLOCKS &&
    parts.every((part) => part.kind !== "note" || part.text.length <= MAX_NOTE_CHARACTERS) &&
    sumBy(parts, countCardPartCharacters) <= MAX_MESSAGE_CHARACTERS
  );
}

/** Slack returns `metadata` with the submission. */
export function renderForm(form: ModalForm, metadata?: string): types.ModalView {
  return {
    type: "modal",
    callback_id: form.id,
    private_metadata: metadata,
    title: renderPlainText(form.title),
    submit: renderPlainText("Send"),
    blocks: form.fields.map((field) => ({
      type: "input",
      block_id: field.name,
      label: renderPlainText(field.label),
      hint: field.hint ? renderPlainText(field.hint) : undefined,
      optional: field.optional,
      element: renderSlackFormField(field),
    })),
  };
}

function renderCardPartAsBlock(part: CardPart, names: ReadonlyMap<string, string>): types.KnownBlock {
  switch (part.kind) {
    case "heading":
      return { type: "rich_text", elements: [renderBoldLine(part.text)] };
    case "text":
      return {
        type: "rich_text",
        elements: [{ type: "rich_text_section", elements: part.spans.map((span) => renderRichTextSpan(span, names)) }],
      };
    case "note":
      return { type: "context", elements: [renderPlainText(part.text)] };
    case "code":
      return {
        type: "rich_text",
        elements: [
          ...(part.title ? [renderBoldLine(part.title)] : []),
          { type: "rich_text_preformatted", elements: [{ type: "text", text: part.text }] },
        ],
      };
    case "chart":
      return renderChart(part.chart);
    case "buttons":
      return {
        type: "actions",
        elements: part.buttons.map(({ id, label, style }) => ({
          type: "button",
          action_id: id,
          text: renderPlainText(label),
          style,
        })),
      };
  }
}

function renderChart({ kind, title, unit, labels, series }: Chart): types.DataVisualizationBlock {
  return {
    type: "data_visualization",
    title,
    chart: {
      type: kind,
      series: series.map(({ name, values }) => ({
        name,
        data: labels.map((label, index) => ({ label, value: getAt(values, index) })),
      })),
      axis_config: { categories: labels, y_label: unit.prefix + unit.suffix || undefined },
    },
  };
}

function renderRichTextSpan(span: TextSpan, names: ReadonlyMap<string, string>): types.RichTextElement {
  if (typeof span === "string") return { type: "text", text: span };
  const name = span.ping ? undefined : names.get(span.user);
  return name ? { type: "text", text: name } : { type: "user", user_id: span.user };
}

function renderSlackFormField(field: FormField): types.InputBlockElement {
  const action_id = field.name;
  switch (field.kind) {
    case "text":
      return {
        type: "plain_text_input",
        action_id,
        multiline: true,
        max_length: MAX_INPUT_CHARACTERS,
        initial_value: field.initial,
      };
    case "choices":
      return {
        type: "checkboxes",
        action_id,
        options: field.choices.map(({ value, label }) => ({ value, text: renderPlainText(label) })),
      };
    case "file":
      return { type: "file_input", action_id, max_files: 1 };
  }
}

function countCardPartCharacters(part: CardPart): number {
  switch (part.kind) {
    case "text":
      return sumBy(part.spans, (span) => (typeof span === "string" ? span.length : MAX_NAME_CHARACTERS));
    case "buttons":
      return sumBy(part.buttons, ({ label }) => label.length);
    case "code":
      return part.text.length + (part.title?.length ?? 0);
    case "chart":
      return part.chart.title.length + part.chart.labels.join("").length * (1 + part.chart.series.length);
    default:
      return part.text.length;
  }
}

function renderBoldLine(text: string): types.RichTextSection {
  return { type: "rich_text_section", elements: [{ type: "text", text, style: { bold: true } }] };
}

function renderPlainText(text: string): types.PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}
