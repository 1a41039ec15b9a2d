/** Only the tokens that decide where a statement ends, or how it is encoded. They are the same in every dialect. */
const TOKEN_PATTERNS = {
  // The lookaheads leave a quote that closes the whole statement to `terminator`.
  string: /'(?!''\s*$)[^']*'/,
  identifier: /"(?!""|(?<=\w") )[^"\n]*"|`[^`\n]*`/,
  comment: /--.*|\/\*[\s\S]*?(?:\*\/|$)/,
  /** A Markdown escape, an escaped line break or tab, or an HTML entity. None is valid SQL outside quotes. */
  escape: /\\[\p{P}\p{S}nrt]|&[gl]t;/u,
  /** A semicolon, an unpaired quote, a closing tag or a chat template's special token. */
  terminator: /[;`；]|["'](?!\w)|<\/\w+>|\[\/[A-Za-z]+\]|<\|\w+\|>|<end_of_turn>/,
  label: /(?<=\s)\**\p{L}[\p{L}_]*\**(?::(?=[\s*[(]|$)|：)/u,
  open: /[([{]/,
  close: /[)\]}]/,
  newline: /\n/,
};

export interface StatementToken {
  kind: keyof typeof TOKEN_PATTERNS;
  text: string;
  index: number;
}

const TOKEN_KINDS = Object.keys(TOKEN_PATTERNS) as StatementToken["kind"][];
const TOKEN = new RegExp(TOKEN_KINDS.map((kind) => `(?<${kind}>${TOKEN_PATTERNS[kind].source})`).join("|"), "gu");

export function tokenizeStatement(text: string): IteratorObject<StatementToken> {
  return text.matchAll(TOKEN).map(({ 0: token, index, groups }) => ({
    kind: TOKEN_KINDS.find((kind) => groups?.[kind] !== undefined) as StatementToken["kind"],
    text: token,
    index,
  }));
}
