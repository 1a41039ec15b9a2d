import type { MessageContent, ObservedForm } from "../types.js";
import type { SlackBlock, SlackMessage, SlackModal } from "./validation.js";

/** Returns what Slack would display for a message, and whom it would notify. */
export function parseMessage({ text, blocks }: SlackMessage): MessageContent {
  const content: MessageContent = { text: "", codeBlocks: [], buttons: [], pings: [] };
  // Mentions in the notification text notify even when blocks hide it.
  const fallback = parseMrkdwn(text, content);
  content.text = blocks ? blocks.flatMap((block) => parseBlock(block, content)).join("\n") : fallback;
  return content;
}

export function parseModal({ title, blocks }: SlackModal): ObservedForm {
  const fields = blocks.flatMap((block): ObservedForm["fields"] => {
    if (block.type !== "input") return [];
    const { element } = block;
    const field = { name: element.action_id, label: block.label.text };
    if (element.type === "plain_text_input") return [{ ...field, kind: "text", initial: element.initial_value }];
    if (element.type === "file_input") return [{ ...field, kind: "file" }];
    return [
      { ...field, kind: "choices", choices: element.options.map(({ value, text }) => ({ value, label: text.text })) },
    ];
  });
  return { title: title.text, fields };
}

function parseBlock(block: SlackBlock, content: MessageContent): string[] {
  const parseText = ({ type, text }: { type: string; text: string }): string =>
    type === "mrkdwn" ? parseMrkdwn(text, content) : text;
  if (block.type === "header" || block.type === "section") return [parseText(block.text)];
  if (block.type === "data_visualization") return [`[${block.chart.type} chart: ${block.title}]`];
  if (block.type === "context") return block.elements.map(parseText);
  if (block.type === "actions") {
    content.buttons.push(...block.elements.map(({ action_id, text }) => ({ id: action_id, label: text.text })));
  }
  if (block.type !== "rich_text") return [];
  const richTextElements = block.elements.flatMap((element) =>
    element.type === "rich_text_list" ? element.elements : element,
  );
  return richTextElements.map(({ type, elements }) => {
    content.pings.push(...elements.flatMap((span) => (span.type === "user" ? span.user_id : [])));
    const line = elements.map((span) => (span.type === "user" ? `@${span.user_id}` : span.text)).join("");
    if (type === "rich_text_preformatted") content.codeBlocks.push(line);
    return line;
  });
}

function parseMrkdwn(text: string, { pings }: MessageContent): string {
  return text
    .replace(/<([@!])([^>|]+)[^>]*>/g, (_, prefix, name) => {
      pings.push(prefix === "!" ? "everyone" : name);
      return `@${name}`;
    })
    .replace(/([*_~`])(.+?)\1/g, "$2")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}
