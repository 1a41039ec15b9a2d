const ENTITY_BY_CHARACTER: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const CHARACTER_BY_ENTITY = Object.fromEntries(
  Object.entries(ENTITY_BY_CHARACTER).map(([character, entity]) => [entity, character]),
);

/** Escapes a message's notification text, the only outgoing text that Slack parses. This disables `<!channel>`. */
export function escapeSlackMarkup(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITY_BY_CHARACTER[character] ?? character);
}

/** Recovers the typed text from Slack's encoding: `<target|label>` for links and mentions, and HTML entities. */
export function decodeSlackMessageText(slackText: string): string {
  return slackText
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      const prefix = /^[@!]/.test(target) ? "@" : target.startsWith("#") ? "#" : "";
      const name = label || target.slice(prefix.length);
      return name.startsWith(prefix) ? name : prefix + name;
    })
    .replace(/&(?:amp|lt|gt);/g, (entity) => CHARACTER_BY_ENTITY[entity] ?? entity);
}
