import { type StatementToken, tokenizeStatement } from "./statement-tokens.js";

const DECODED_ESCAPES: Record<string, string> = { "\\n": "\n", "\\r": "", "\\t": "\t", "&gt;": ">", "&lt;": "<" };
const ASCII_OPERATORS: Record<string, string> = { "≥": ">=", "≤": "<=", "≠": "<>" };
const MARKDOWN_ESCAPE = /\\([_*])/g;
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", "“": "”", "‘": "’" };

function decodeEscapeSequence(sequence: string): string {
  return DECODED_ESCAPES[sequence] ?? sequence.slice(1);
}

/**
 * Reads the string literal whose opening quote is at `quoteIndex`, with backslash escapes or doubled quotes. Returns
 * undefined if there is none, or if its contents use the same quote without escaping it.
 */
export function readStringLiteral(text: string, quoteIndex: number): { value: string; end: number } | undefined {
  const quote = CLOSING_QUOTES[text[quoteIndex] ?? ""];
  if (quote === undefined) return undefined;
  const pattern = new RegExp(`((?:[^${quote}\\\\]|\\\\.|${quote}{2})*)(?<![ (,.=<>|])${quote}(?![\\w${quote}])`, "y");
  pattern.lastIndex = quoteIndex + 1;
  const value = pattern
    .exec(text)?.[1]
    ?.replace(new RegExp(`\\\\[nrt\\\\"']|${quote}{2}`, "g"), (sequence) => decodeEscapeSequence(sequence));
  return value === undefined ? undefined : { value, end: pattern.lastIndex };
}

/** Replaces the typographic spaces, operators and quotes that are outside the statement's own quotes and comments. */
function replaceTypography(statement: string): string {
  const quoted = tokenizeStatement(statement)
    .filter(({ kind }) => ["string", "identifier", "comment"].includes(kind))
    .toArray();
  return statement.replace(
    /[\u00a0\u2009\u202f\u3000≥≤≠]|‘([^‘’'\n]*)’/g,
    (match, text: string | undefined, offset: number) => {
      if (quoted.some(({ index, text: { length } }) => index < offset && offset < index + length)) return match;
      return text === undefined ? (ASCII_OPERATORS[match] ?? " ") : `'${text}'`;
    },
  );
}

/** Removes the typography and the Markdown, string and HTML escapes that some models add to a statement. */
export function removeEscapes(encoded: string): string {
  const statement = replaceTypography(encoded);
  const tokens = tokenizeStatement(statement).toArray();
  const decodeToken = ({ kind, text }: StatementToken): string => {
    if (kind === "escape") return decodeEscapeSequence(text);
    const isEscaped = kind === "identifier" || (kind === "string" && areStringsEscaped);
    return isEscaped ? text.replace(MARKDOWN_ESCAPE, "$1") : text;
  };
  const areStringsEscaped = hasMarkdownInStrings(statement, tokens);
  let decoded = "";
  let offset = 0;
  for (const token of tokens) {
    decoded += statement.slice(offset, token.index) + decodeToken(token);
    offset = token.index + token.text.length;
  }
  return decoded + statement.slice(offset);
}

/** In a string, `\_` is also a LIKE escape and `\*` a regular expression's, so the rest of `statement` decides. */
function hasMarkdownInStrings(statement: string, tokens: StatementToken[]): boolean {
  const words = new Set(statement.toUpperCase().match(/[A-Z]+|~/g));
  if (words.has("ESCAPE")) return false;
  if (tokens.some(({ kind, text }) => kind !== "string" && text.match(MARKDOWN_ESCAPE))) return true;
  const hasPatternOperator = ["LIKE", "ILIKE", "SIMILAR", "REGEXP", "RLIKE", "~"].some((word) => words.has(word));
  return !hasPatternOperator && !/(?<!\\)_/.test(statement);
}
