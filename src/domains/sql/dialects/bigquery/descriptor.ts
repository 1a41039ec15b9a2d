import { containsTokens } from "../../catalog/token-patterns.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE } from "../../dialect-descriptor.js";

const EXCLUSIVE_SYNTAX = ["(|, <name> ARRAY|STRUCT <", "OPTIONS ( DESCRIPTION =", "PRIMARY KEY NOT ENFORCED"];
/** SQLite accepts any type name, so these count only beside a name such as `project.dataset.table`. */
const TYPICAL_SYNTAX = ["(|, <name> INT64|FLOAT64|BIGNUMERIC|STRING"];

export const descriptor: DialectDescriptor = {
  displayName: "BigQuery",
  formats: {
    bigquery: {
      kind: "server",
      description: "a BigQuery project",
      urlSchemes: ["bigquery"],
      passwordVariable: "BIGQUERY_ACCESS_TOKEN",
    },
    bigquery_sql: {
      kind: "script",
      description: "a BigQuery script",
      getConfidence({ tokens }) {
        const hasPath = tokens.some(({ text }, index) => /^`.+\..+`$/.test(text) && tokens[index + 1]?.text === "(");
        const isCertain =
          containsTokens(tokens, ...EXCLUSIVE_SYNTAX) || (hasPath && containsTokens(tokens, ...TYPICAL_SYNTAX));
        return isCertain ? SCRIPT_CONFIDENCE.certain : SCRIPT_CONFIDENCE.none;
      },
    },
  },
  // The process logs in to live sources. No function that a candidate can call reads these variables.
  dedicatedProcess: {
    memoryMb: 1_600,
    inheritedEnvPattern:
      /^(BIGQUERY_(ACCESS_TOKEN|API_URL)|GOOGLE_APPLICATION_CREDENTIALS|NODE_EXTRA_CA_CERTS|NODE_USE_ENV_PROXY|(HTTPS?|NO)_PROXY|(https?|no)_proxy)$/,
  },
  load: async () => (await import("./dialect.js")).dialect,
};
