import { containsTokens } from "../../catalog/token-patterns.js";
import { type DialectDescriptor, SCRIPT_CONFIDENCE, type ScriptHead } from "../../dialect-descriptor.js";

const DUMP_HEADERS = ["-- MySQL dump", "-- MariaDB dump", "-- phpMyAdmin SQL Dump", "/*!"];
const EXCLUSIVE_SYNTAX = [") ENGINE = INNODB|MYISAM", "^ SET FOREIGN_KEY_CHECKS|SQL_MODE", "^ LOCK TABLES"];
/** SQLite accepts some of these, but only as part of a type's name. */
const TYPICAL_SYNTAX = ["AUTO_INCREMENT", ", UNIQUE KEY", "ON UPDATE CURRENT_TIMESTAMP", "DEFAULT CHARSET"];

export const descriptor: DialectDescriptor = {
  displayName: "MySQL",
  formats: {
    mysqldump: { kind: "script", description: "a MySQL script", getConfidence: scoreMysqlScriptLikelihood },
    mysql: { kind: "server", description: "a MySQL server", urlSchemes: ["mysql"], passwordVariable: "MYSQL_PWD" },
  },
  // The process logs in to live sources. No function that a candidate can call reads these variables.
  dedicatedProcess: { memoryMb: 500, inheritedEnvPattern: /^(MYSQL_PWD\w*|NODE_EXTRA_CA_CERTS)$/ },
  load: async () => (await import("./dialect.js")).dialect,
};

function scoreMysqlScriptLikelihood({ header, tokens }: ScriptHead): number {
  const isDump = header.some((comment) => DUMP_HEADERS.some((prefix) => comment.startsWith(prefix)));
  if (isDump || containsTokens(tokens, ...EXCLUSIVE_SYNTAX)) return SCRIPT_CONFIDENCE.certain;
  return containsTokens(tokens, ...TYPICAL_SYNTAX) ? SCRIPT_CONFIDENCE.likely : SCRIPT_CONFIDENCE.none;
}
