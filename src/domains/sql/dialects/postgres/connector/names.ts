/** Returns the name of a table or view as a source stores it: schema-qualified, unless `schema` is `public`. */
export function formatRelationName(schema: string | undefined, name: string): string {
  return schema === undefined || schema === "public" ? name : `${schema}.${name}`;
}

/**
 * The name of a setting in a source's preamble that lists the server's built-in functions. The server may be older than
 * PGlite.
 */
export const SERVER_FUNCTIONS_SETTING = "apel.server_functions";
