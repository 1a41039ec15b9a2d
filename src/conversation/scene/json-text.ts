/** A JSON number in its own spelling, which a double may not hold exactly. */
class JsonNumber {
  constructor(readonly text: string) {}
}

/** Text that cannot be mistaken for a number, a keyword or the punctuation around it. */
const BARE_TEXT = /^(?!(?:true|false|null)$)\p{L}[\p{L}\p{N}_.@/-]*(?: [\p{L}\p{N}_.@/-]+)*$/u;

/**
 * Formats a JSON object or array without needless quotes and outer braces: `{"plan": "pro", "seats": 8}` becomes
 * `plan: pro, seats: 8`. Different values stay different. Returns undefined if `text` is anything else.
 */
export function formatJsonDocument(text: string): string | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const document = JSON.parse(text, (_, value, context?: { source: string }) =>
      typeof value === "number" && context ? new JsonNumber(context.source) : value,
    );
    return formatJsonValue(document).replace(/^\{(.+)\}$/s, "$1");
  } catch {
    return undefined;
  }
}

function formatJsonValue(value: unknown): string {
  if (value instanceof JsonNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(formatJsonValue).join(", ")}]`;
  if (typeof value === "object" && value !== null)
    return `{${Object.entries(value)
      .map((member) => member.map(formatJsonValue).join(": "))
      .join(", ")}}`;
  return typeof value === "string" && BARE_TEXT.test(value) ? value : JSON.stringify(value);
}
