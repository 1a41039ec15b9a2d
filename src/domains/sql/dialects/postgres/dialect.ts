import type { SqlDialect } from "../../dialect.js";
import { createConnector } from "./connector/connector.js";
import { postgresFunctions } from "./functions.js";
import { postgresSyntax } from "./syntax/syntax.js";
import { postgresTypes } from "./types.js";

export const dialect: SqlDialect = {
  capabilities: {
    enforcesColumnTypes: true,
    enforcesForeignKeys: true,
    hasBooleanType: true,
    hasSchemas: true,
    truncatesIntegerDivision: true,
  },
  syntax: postgresSyntax,
  types: postgresTypes,
  functions: postgresFunctions,
  createExecutor: async (definition) => (await import("./execution/executor.js")).createExecutor(definition),
  createConnector,
};
