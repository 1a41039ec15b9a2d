import { containsTokens } from "../../catalog/token-patterns.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE } from "../../dialect-descriptor.js";

const EXCLUSIVE_SYNTAX = [
  "(|, <name> TIMESTAMP_NTZ|TIMESTAMP_LTZ|TIMESTAMP_TZ",
  "VARCHAR ( 16777216|134217728 )",
  "^ CREATE OR? REPLACE? TRANSIENT TABLE",
  "^ USE WAREHOUSE|ROLE",
];
/** Oracle has the types, and DuckDB the statements, but neither has both. */
const TYPICAL_TYPES = "(|, <name> NUMBER|VARIANT";
const TYPICAL_STATEMENTS = ["^ CREATE OR REPLACE TABLE", "^ CREATE TABLE <name> . <name> . <name>"];

export const descriptor: DialectDescriptor = {
  displayName: "Snowflake",
  formats: {
    snowflake: {
      kind: "server",
      description: "a Snowflake database",
      urlSchemes: ["snowflake"],
      passwordVariable: "SNOWFLAKE_TOKEN",
    },
    snowflake_sql: {
      kind: "script",
      description: "a Snowflake script",
      getConfidence: ({ tokens }) =>
        containsTokens(tokens, ...EXCLUSIVE_SYNTAX) ||
        (containsTokens(tokens, TYPICAL_TYPES) && containsTokens(tokens, ...TYPICAL_STATEMENTS))
          ? SCRIPT_CONFIDENCE.certain
          : SCRIPT_CONFIDENCE.none,
    },
  },
  // The process logs in to live sources. No function that a candidate can call reads these variables.
  dedicatedProcess: {
    memoryMb: 1_600,
    inheritedEnvPattern:
      /^(SNOWFLAKE_(TOKEN\w*|PRIVATE_KEY_(PATH|PASSPHRASE)|API_URL)|NODE_EXTRA_CA_CERTS|NODE_USE_ENV_PROXY|(HTTPS?|NO)_PROXY|(https?|no)_proxy)$/,
  },
  load: async () => (await import("./dialect.js")).dialect,
};
