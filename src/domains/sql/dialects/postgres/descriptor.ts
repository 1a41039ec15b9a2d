import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../../../errors.js";
import { containsTokens } from "../../catalog/token-patterns.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE, type ScriptHead } from "../../dialect-descriptor.js";

/** The first file in pg_dump's tar and directory formats. */
const ARCHIVE_TOC_FILE = "toc.dat";
const EXCLUSIVE_SYNTAX = [
  "^ SET STATEMENT_TIMEOUT|CLIENT_ENCODING|SEARCH_PATH",
  "^ CREATE EXTENSION",
  "^ ALTER TABLE ONLY",
  "FROM STDIN ;|WITH|(",
];
/** SQLite lacks these, but other dialects have some of them. */
const TYPICAL_SYNTAX = [
  "^ CREATE SCHEMA|SEQUENCE|DOMAIN|TYPE",
  "^ COMMENT ON",
  "ADD CONSTRAINT",
  "\\ C|CONNECT",
  "(|,|COLUMN|ADD <name> SERIAL|BIGSERIAL|SMALLSERIAL|TIMESTAMPTZ|JSONB|BYTEA|CITEXT|ARRAY",
  "^ DO",
  "::",
  "[ ]",
  "ARRAY [",
  "ALTER COLUMN",
  "AS IDENTITY",
  "CREATE OR REPLACE",
  "CREATE MATERIALIZED|FUNCTION|POLICY",
  "TABLE|EXISTS|REFERENCES|INTO PUBLIC|AUTH .",
  "INTERVAL|DATE|TIMESTAMP <string>",
  "TIMESTAMP ( <number> )",
  "WITH|WITHOUT TIME ZONE",
  "USING BTREE|GIN|GIST",
  "NOW|DATE_TRUNC|EXTRACT|TO_DATE|TO_TIMESTAMP|NEXTVAL|GEN_RANDOM_UUID|UUID_GENERATE_V4 (",
  "DROP TABLE IF? EXISTS? <name> CASCADE",
];

export const descriptor: DialectDescriptor = {
  displayName: "PostgreSQL",
  formats: {
    pg_dump: { kind: "script", description: "a PostgreSQL script", getConfidence: scorePostgresScriptLikelihood },
    postgres: {
      kind: "server",
      description: "a PostgreSQL server",
      urlSchemes: ["postgres", "postgresql"],
      passwordVariable: "PGPASSWORD",
    },
  },
  // The process logs in to live sources. Candidates run in WebAssembly there, and cannot read these variables.
  dedicatedProcess: {
    memoryMb: 1_600,
    inheritedEnvPattern: /^(PG[A-Z_]+|HOME|USER|APPDATA|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/,
  },
  assertReadable({ path, isDirectory, head }) {
    const isArchive = isDirectory
      ? existsSync(join(path, ARCHIVE_TOC_FILE))
      : head.startsWith("PGDMP") || head.startsWith(`${ARCHIVE_TOC_FILE}\0`);
    if (isArchive)
      throw new UserError(`${path} is a pg_dump archive. Turn it into SQL first: pg_restore -f dump.sql FILE.`);
  },
  load: async () => (await import("./dialect.js")).dialect,
};

function scorePostgresScriptLikelihood({ header, tokens }: ScriptHead): number {
  const isDump = header.some((comment) => comment.startsWith("-- PostgreSQL database dump"));
  if (isDump || containsTokens(tokens, ...EXCLUSIVE_SYNTAX)) return SCRIPT_CONFIDENCE.certain;
  return containsTokens(tokens, ...TYPICAL_SYNTAX) ? SCRIPT_CONFIDENCE.likely : SCRIPT_CONFIDENCE.none;
}
