import { tokenize, tokenName } from "sqlite3-parser";

/** Keywords to convert to upper case. The others, such as KEY and ACTION, are more often used as identifiers. */
const UPPERCASE_KEYWORDS = new Set(
  `SELECT DISTINCT ALL AS FROM JOIN JOIN_KW ON USING WHERE GROUP BY HAVING ORDER ASC DESC LIMIT OFFSET UNION INTERSECT
  EXCEPT WITH RECURSIVE AND OR NOT IN IS NULL LIKE_KW BETWEEN EXISTS CASE WHEN THEN ELSE END CAST OVER PARTITION`.split(
    /\s+/,
  ),
);

/**
 * Removes comments, trailing semicolons and redundant spaces. Keeps line breaks and indentation, to preserve the
 * author's layout.
 */
export function normalizeSql(sql: string): string {
  // The tokenizer stops at a NUL, which would hide the remaining text from `parseQuery`.
  if (sql.includes("\0")) return sql;
  let normalized = "";
  let whitespace = "";
  let previousKind = "";
  for (const token of tokenize(sql, { emitTrivia: true })) {
    const kind = tokenName(token.type) ?? "";
    if (kind === "SPACE" || kind === "COMMENT") {
      const newlineIndex = kind === "SPACE" ? token.text.lastIndexOf("\n") : -1;
      whitespace = newlineIndex >= 0 ? token.text.slice(newlineIndex) : whitespace || " ";
    } else if (kind === "SEMI") {
      // The semicolon is emitted only if another statement follows, which `parseQuery` then rejects.
      previousKind &&= kind;
    } else {
      if (previousKind === "SEMI") normalized += ";";
      if (previousKind && !(whitespace === " " && shouldOmitSpace(previousKind, kind))) normalized += whitespace;
      normalized += UPPERCASE_KEYWORDS.has(kind) && previousKind !== "DOT" ? token.text.toUpperCase() : token.text;
      [whitespace, previousKind] = ["", kind];
    }
  }
  return normalized;
}

function shouldOmitSpace(previousKind: string, nextKind: string): boolean {
  if (previousKind === "LP" || nextKind === "RP" || nextKind === "COMMA") return true;
  return previousKind === "ID"
    ? nextKind === "LP" || nextKind === "DOT"
    : previousKind === "DOT" && nextKind !== "INTEGER" && nextKind !== "FLOAT";
}
