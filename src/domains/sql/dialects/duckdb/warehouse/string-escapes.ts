const CONTROL_CHARACTERS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** Decodes the backslash escapes that Snowflake and BigQuery share. `decodeOther` gets the character of any other. */
export function decodeEscapes(text: string, decodeOther: (character: string) => string): string {
  return text.replace(
    /\\(?:([0-3][0-7]{2})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|(.))/gs,
    (_, octal, byte, unit, character) =>
      character === undefined
        ? String.fromCharCode(octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? unit, 16))
        : (CONTROL_CHARACTERS[character] ?? decodeOther(character)),
  );
}

export function quoteEscapedString(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}'`;
}
