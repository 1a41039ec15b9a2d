import { containsTokens } from "../../catalog/token-patterns.js";
import { CSV_FILE_PATTERN } from "../../csv/csv-settings.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE } from "../../dialect-descriptor.js";

export const descriptor: DialectDescriptor = {
  displayName: "SQLite",
  formats: {
    sqlite: { kind: "file", description: "a SQLite file", matches: ({ head }) => head.startsWith("SQLite format 3\0") },
    csv: {
      kind: "file",
      description: "CSV",
      matches: ({ path, isDirectory, head }) => (isDirectory ? head === "" : CSV_FILE_PATTERN.test(path)),
    },
    sql: {
      kind: "script",
      description: "a SQLite script",
      getConfidence: ({ tokens }) =>
        containsTokens(tokens, "^ PRAGMA", "PRIMARY KEY AUTOINCREMENT", "WITHOUT ROWID", "^ CREATE VIRTUAL TABLE")
          ? SCRIPT_CONFIDENCE.certain
          : SCRIPT_CONFIDENCE.fallback,
    },
  },
  load: async () => (await import("./dialect.js")).dialect,
};
