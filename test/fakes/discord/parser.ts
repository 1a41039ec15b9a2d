import type { MessageContent, ObservedForm } from "../types.js";
import { type DiscordMessage, type DiscordModal, flattenComponents } from "./validation.js";

type MarkdownRule = [pattern: RegExp, render: (match: RegExpExecArray, content: MessageContent) => string];

const renderInnerGroup: MarkdownRule[1] = (match, content) => parseMarkdown(match.groups?.inner ?? "", content);

/** The rules of Discord's Markdown that change the displayed text. At each index, the first matching rule applies. */
const MARKDOWN_RULES: MarkdownRule[] = [
  [
    /```(?:[\w+#.-]+\n)?\n*(?<inner>[\s\S]+?)\n?```/y,
    ({ groups }, { codeBlocks }) => {
      codeBlocks.push(groups?.inner ?? "");
      return groups?.inner ?? "";
    },
  ],
  [/\\([^0-9A-Za-z\s])/y, (match) => match[1] ?? ""],
  [/(`+)(?<inner>[\s\S]*?[^`])\1(?!`)/y, ({ groups }) => groups?.inner ?? ""],
  [/https?:\/\/[^\s<]+/y, ([link]) => `(link to ${link})`],
  [/(\*\*|__|~~|\|\||\*|_)(?<inner>(?:\\[\s\S]|[^\\])+?)\1/y, renderInnerGroup],
  [/\[(?<inner>[^\]]+)\]\([^)]+\)/y, renderInnerGroup],
  [/(?<=^|\n)[^\S\n]*(?:-#|#{1,3}|>>>|>|[-*]|\d+\.) /y, () => ""],
  [/<[@#:at][^>]*?(\d+)[^>]*>/y, (match) => `@${match[1]}`],
  [/:[a-z_]+:/y, () => "(emoji)"],
];

function parseMarkdown(source: string, content: MessageContent): string {
  let rendered = "";
  for (let index = 0; index < source.length;) {
    let token = { text: source.charAt(index), length: 1 };
    for (const [pattern, render] of MARKDOWN_RULES) {
      pattern.lastIndex = index;
      const match = pattern.exec(source);
      if (!match) continue;
      token = { text: render(match, content), length: match[0].length };
      break;
    }
    rendered += token.text;
    index += token.length;
  }
  return rendered;
}

/** Returns what Discord would display for a message, and whom it would notify. */
export function parseMessage({
  content: classicContent,
  components,
  allowed_mentions: allowed,
}: DiscordMessage): MessageContent {
  const allComponents = flattenComponents(components);
  const sources = [
    ...(classicContent ? [classicContent] : []),
    ...allComponents.flatMap((component) => (component.type === 10 ? component.content : [])),
  ];
  const buttons = allComponents.flatMap((component) =>
    component.type === 2 ? { id: component.custom_id, label: component.label } : [],
  );
  const content: MessageContent = { text: "", codeBlocks: [], buttons, pings: [] };
  content.text = sources.map((source) => parseMarkdown(source, content)).join("\n");
  // Discord's server detects mentions in the raw text, even if they are escaped.
  const isMentionTypeAllowed = (kind: string): boolean => !allowed || (allowed.parse ?? []).includes(kind);
  for (const [, user] of sources.join("\n").matchAll(/@everyone|@here|<@!?(\d+)>/g)) {
    if (user ? isMentionTypeAllowed("users") || allowed?.users?.includes(user) : isMentionTypeAllowed("everyone")) {
      content.pings.push(user ?? "everyone");
    }
  }
  return content;
}

export function parseModal({ title, components }: DiscordModal): ObservedForm {
  const fields = components.flatMap((wrapper): ObservedForm["fields"] => {
    if (wrapper.type !== 18) return [];
    const { component, label } = wrapper;
    const field = { name: component.custom_id, label };
    if (component.type === 4) return [{ ...field, kind: "text", initial: component.value }];
    return [
      component.type === 3 ? { ...field, kind: "choices", choices: component.options } : { ...field, kind: "file" },
    ];
  });
  return { title, fields };
}
