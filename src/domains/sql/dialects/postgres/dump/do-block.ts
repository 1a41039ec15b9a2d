import type { DoStmt } from "libpg-query";
import { getNonCommentTokens, isKeywordToken, splitTokens } from "../../../catalog/sql-tokenizer.js";
import { containsTokens, startsWithTokens } from "../../../catalog/token-patterns.js";
import { getNodeBody } from "../syntax/parser.js";
import { splitDump } from "./splitter.js";

// Migrations wrap DDL in DO blocks to make it idempotent. A block is never sent to PostgreSQL, since it could run
// statements that the allow-list refuses. Its control flow is followed here instead.

/** Variables, loops and dynamic SQL are not supported. */
const UNSUPPORTED_SYNTAX = ["^ DECLARE", "LOOP", "^ CASE", "^ EXECUTE|RETURN", "BEGIN|THEN|ELSE EXECUTE|RETURN"];

interface Scope {
  isActive: boolean;
  /** Whether no later branch may run. */
  isFinished: boolean;
}

/** Returns the semicolon-separated parts of a block's body, or undefined if it has unsupported syntax. */
export function splitDoBlock({ args = [] }: DoStmt): string[] | undefined {
  const options = args.map((option) => getNodeBody(option, "DefElem"));
  const body = getNodeBody(options.find((option) => option?.defname === "as")?.arg, "String")?.sval ?? "";
  const parts = Array.from(splitDump(body.split("\n")), ({ text }) => text);
  const isSupported =
    startsWithTokens(getNonCommentTokens(parts[0] ?? "", 1), "BEGIN") &&
    !parts.some((part) => containsTokens(getNonCommentTokens(part), ...UNSUPPORTED_SYNTAX));
  return isSupported ? parts : undefined;
}

/** Yields the SQL statements in the branches that `evaluateCondition` selects. Exception handlers are skipped. */
export function* selectDoBlockStatements(
  parts: string[],
  evaluateCondition: (sql: string) => boolean,
): Generator<string> {
  const scopes: Scope[] = [];
  const isActive = (): boolean => scopes.every((scope) => scope.isActive);
  for (const part of parts) {
    let tokens = getNonCommentTokens(part);
    while (startsWithTokens(tokens, "BEGIN|IF|ELSIF|ELSEIF|ELSE|EXCEPTION")) {
      if (startsWithTokens(tokens, "BEGIN|IF")) scopes.push({ isActive: false, isFinished: !isActive() });
      const [header = []] = startsWithTokens(tokens, "BEGIN|ELSE")
        ? []
        : splitTokens(tokens, (token) => isKeywordToken(token, "THEN"));
      const condition = header[1] && part.slice(header[1].start, tokens[header.length]?.start);
      const scope = scopes.at(-1);
      if (!scope) return;
      scope.isActive = !scope.isFinished && (!condition || evaluateCondition(condition));
      scope.isFinished ||= scope.isActive;
      tokens = tokens.slice(header.length + 1);
    }
    if (startsWithTokens(tokens, "END")) scopes.pop();
    else if (tokens[0] && isActive() && !startsWithTokens(tokens, "NULL|RAISE|PERFORM"))
      yield part.slice(tokens[0].start);
  }
}
