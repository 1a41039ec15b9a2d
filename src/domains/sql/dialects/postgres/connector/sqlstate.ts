/** Descriptions of SQLSTATE codes and classes, most specific first. */
const SQLSTATE_DESCRIPTIONS: [RegExp, string][] = [
  [/^22012/, "it divides by zero"],
  [/^21/, "a subquery gives more than one row"],
  [/^22/, "a value does not suit its type"],
  [/^23/, "a row breaks a constraint"],
  [/^42501/, "permission is denied"],
  [/^42601/, "it is not valid PostgreSQL"],
  [/^42/, "it names something that is not there"],
  [/^55P03/, "a table is locked"],
  [/^57014/, "it ran past the deadline"],
];

/** Returns the SQLSTATE of an error from a server or from PGlite, or undefined for any other error. */
export function getSqlState(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  // Node's own error codes, such as EPIPE, start with E.
  return /^[^E]\w{4}$/.test(code) ? code : undefined;
}

/**
 * Describes why a statement on real data failed. PostgreSQL's own message is not used, because it may contain a stored
 * value.
 */
export function describeSqlState(sqlState: string): string {
  return `${SQLSTATE_DESCRIPTIONS.find(([pattern]) => pattern.test(sqlState))?.[1] ?? "PostgreSQL refused it"} (SQLSTATE ${sqlState})`;
}
