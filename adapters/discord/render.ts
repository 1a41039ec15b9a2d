import type {
  APIAllowedMentions,
  APIComponentInLabel,
  APIMessageTopLevelComponent,
  APIModalInteractionResponseCallbackData,
} from "discord.js";
import { sumBy, unique } from "../../src/collections.js";
import type {
  Card,
  CardAttachment,
  CardPart,
  Chart,
  FormField,
  ModalForm,
} from "../../src/conversation/platform/card.js";
import { escapeDiscordMarkdown, renderCodeBlock } from "./text.js";

const MAX_COMPONENTS = 40;
const MAX_MESSAGE_CHARACTERS = 4_000;
/** Discord reportedly returns status 500 slightly above this size. */
const MAX_MESSAGE_BYTES = 10_000;

// Discord's constants are repeated here so that measuring a card does not import discord.js.
const COMPONENTS_V2 = 32_768;
const COMPONENT_TYPE = {
  row: 1,
  button: 2,
  menu: 3,
  input: 4,
  text: 10,
  gallery: 12,
  file: 13,
  label: 18,
  upload: 19,
} as const;
const BUTTON_STYLE = { primary: 1, plain: 2, danger: 4 } as const;
const PARAGRAPH_INPUT = 2;

export interface DiscordMessagePayload {
  flags: number;
  components: APIMessageTopLevelComponent[];
  allowed_mentions: APIAllowedMentions;
  attachments: { id: string; filename: string }[];
}

/**
 * Renders a Components V2 message, which allows twice the text of a classic message, and buttons between text blocks.
 */
export function renderCard(card: Card): DiscordMessagePayload {
  const { parts, file } = card;
  const charts = listCharts(card);
  const components: APIMessageTopLevelComponent[] = [];
  for (const part of parts) {
    const lastComponent = components.at(-1);
    if (part.kind === "buttons") {
      components.push({
        type: COMPONENT_TYPE.row,
        components: part.buttons.map(({ id, label, style }) => ({
          type: COMPONENT_TYPE.button,
          custom_id: id,
          label,
          style: BUTTON_STYLE[style ?? "plain"],
        })),
      });
    } else if (part.kind === "chart") {
      const { name = "" } = charts.find(({ chart }) => chart === part.chart) ?? {};
      components.push(renderAttachmentComponent({ name, alt: part.chart.title }));
    } else if (lastComponent?.type === COMPONENT_TYPE.text) lastComponent.content += `\n${renderMarkdown(part)}`;
    else components.push({ type: COMPONENT_TYPE.text, content: renderMarkdown(part) });
  }
  if (file) components.push(renderAttachmentComponent(file));
  const pingedUserIds = parts
    .flatMap((part) => (part.kind === "text" ? part.spans : []))
    .flatMap((span) => (typeof span !== "string" && span.ping ? span.user : []));
  return {
    flags: COMPONENTS_V2,
    components,
    allowed_mentions: { parse: [], users: unique(pingedUserIds) },
    attachments: [...charts, ...(file ? [file] : [])].map((item, index) => ({
      id: `${index}`,
      filename: sanitizeFileName(item),
    })),
  };
}

/** Returns the charts of `card`, each with the name of its image. */
export function listCharts({ parts }: Card): { name: string; chart: Chart }[] {
  return parts
    .filter((part) => part.kind === "chart")
    .map(({ chart }, index) => ({ name: `chart-${index + 1}.png`, chart }));
}

export function isWithinLimits(card: Card): boolean {
  const { components } = renderCard(card);
  const text = components
    .map((component) => (component.type === COMPONENT_TYPE.text ? component.content : ""))
    .join("");
  return (
    sumBy(components, (component) => 1 + (component.type === COMPONENT_TYPE.row ? component.components.length : 0)) <=
      MAX_COMPONENTS &&
    text.length <= MAX_MESSAGE_CHARACTERS &&
    Buffer.byteLength(text) <= MAX_MESSAGE_BYTES
  );
}

export function renderForm(form: ModalForm): APIModalInteractionResponseCallbackData {
  return {
    custom_id: form.id,
    title: form.title,
    components: form.fields.map((field) => ({
      type: COMPONENT_TYPE.label,
      label: field.label,
      description: field.hint,
      component: renderDiscordFormField(field),
    })),
  };
}

/** An `attachment://` URL allows only these characters. */
export function sanitizeFileName({ name }: Pick<CardAttachment, "name">): string {
  return name.replace(/[^\w.-]/g, "_");
}

function renderMarkdown(part: Exclude<CardPart, { kind: "buttons" | "chart" }>): string {
  switch (part.kind) {
    case "heading":
      return renderBold(part.text);
    case "text":
      return renderTextSpansAsMarkdown(part);
    case "note":
      return formatEscapedLines(part.text, (line) => `-# ${line}`);
    case "code":
      return part.title ? `${renderBold(part.title)}\n${renderCodeBlock(part.text)}` : renderCodeBlock(part.text);
  }
}

/** Adjacent strings are escaped together, because markup can span them. */
function renderTextSpansAsMarkdown({ spans }: Extract<CardPart, { kind: "text" }>): string {
  let rendered = "";
  let pendingText = "";
  for (const span of spans) {
    if (typeof span === "string") pendingText += span;
    else [rendered, pendingText] = [`${rendered}${escapeDiscordMarkdown(pendingText)}<@${span.user}>`, ""];
  }
  return rendered + escapeDiscordMarkdown(pendingText);
}

function renderBold(text: string): string {
  return formatEscapedLines(text, (line) => `**${line}**`);
}

function formatEscapedLines(text: string, formatLine: (escaped: string) => string): string {
  return text
    .split("\n")
    .map((line) => line.trim() && formatLine(escapeDiscordMarkdown(line.trim())))
    .join("\n");
}

function renderAttachmentComponent(file: Omit<CardAttachment, "bytes">): APIMessageTopLevelComponent {
  const media = { url: `attachment://${sanitizeFileName(file)}` };
  return file.alt
    ? { type: COMPONENT_TYPE.gallery, items: [{ media, description: file.alt }] }
    : { type: COMPONENT_TYPE.file, file: media };
}

function renderDiscordFormField(field: FormField): APIComponentInLabel {
  const common = { custom_id: field.name, required: !field.optional };
  switch (field.kind) {
    case "text":
      return { ...common, type: COMPONENT_TYPE.input, style: PARAGRAPH_INPUT, value: field.initial };
    case "choices":
      return {
        ...common,
        type: COMPONENT_TYPE.menu,
        options: field.choices,
        min_values: field.optional ? 0 : 1,
        max_values: field.choices.length,
      };
    case "file":
      return { ...common, type: COMPONENT_TYPE.upload, max_values: 1 };
  }
}
