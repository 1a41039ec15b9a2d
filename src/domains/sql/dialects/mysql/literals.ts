import { isUtf8 } from "node:buffer";

const ESCAPED_CHARACTERS: Record<string, string> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  // These keep their backslash, for LIKE.
  "%": "\\%",
  _: "\\_",
};

/** Returns the value of a string literal in single or double quotes. */
export function decodeMysqlString(literal: string): string {
  if (!/['"\\]/.test(literal.slice(1, -1))) return literal.slice(1, -1);
  const pattern = literal.startsWith("'") ? /\\(.)|'(')/gs : /\\(.)|"(")/gs;
  return literal
    .slice(1, -1)
    .replace(
      pattern,
      (_, escaped?: string, quote?: string) => quote ?? ESCAPED_CHARACTERS[`${escaped}`] ?? `${escaped}`,
    );
}

/** A quote is doubled and not escaped, so that a lexer for standard SQL finds the end of the literal too. */
export function quoteMysqlString(text: string): string {
  return `'${text.replaceAll("\\", "\\\\").replaceAll("'", "''").replaceAll("\0", "\\0")}'`;
}

/** Distinct blobs stay distinct, even if they are not valid UTF-8. */
export function decodeBytes(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}

export function quoteMysqlName(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}
