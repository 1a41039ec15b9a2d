/** Inline markup, mentions, and a colon that would form a link or an emoji. */
const INLINE_MARKUP = /[\\*_~`|<[]|@(?=everyone|here)|:(?=\S)/g;
/** Line-start markup: headings, subtext, quotes and lists. */
const LINE_MARKUP = /^([^\S\n]*)(?:([#>+-])|(\d+)(\.))/gm;

/** Discord parses all text as Markdown. `escapeMarkdown` in discord.js does not escape mentions or links. */
export function escapeDiscordMarkdown(text: string): string {
  return text
    .replace(INLINE_MARKUP, "\\$&")
    .replace(LINE_MARKUP, (_, indent, sign, digits = "", dot) => `${indent}${digits}\\${sign ?? dot}`);
}

/** A code fence has no escapes, so a zero-width space is inserted into any run of backticks that would close it. */
export function renderCodeBlock(code: string): string {
  return `\`\`\`\n${code.replace(/``(?=`)/g, "``\u200b")}\n\`\`\``;
}

/** Returns `content` without mentions of the bot or of its role. */
export function stripBotMentions(content: string, botId: string, roleId = botId): string {
  return content.replace(new RegExp(`<@(?:!?${botId}|&${roleId})>[,:]?`, "g"), "").trim();
}
