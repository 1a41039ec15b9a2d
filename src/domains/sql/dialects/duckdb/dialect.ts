import type { FileOrigin } from "../../catalog/catalog.js";
import type { SqlDialect } from "../../dialect.js";
import { duckdbFunctions } from "./functions.js";
import { duckdbSyntax } from "./syntax.js";
import { duckdbTypes } from "./types.js";

export const dialect: SqlDialect = {
  capabilities: {
    enforcesColumnTypes: true,
    enforcesForeignKeys: true,
    hasBooleanType: true,
    hasSchemas: true,
    truncatesIntegerDivision: false,
  },
  syntax: duckdbSyntax,
  types: duckdbTypes,
  functions: duckdbFunctions,
  async createExecutor(definition) {
    const { createExecutor } = await import("./execution/executor.js");
    const { nativeTranslator } = await import("./execution/native-translator.js");
    return createExecutor(definition, dialect, nativeTranslator);
  },
  createConnector: (origin: FileOrigin) => ({
    readCatalog: async (allowList) => (await import("./connector/connector.js")).readCatalog(origin, allowList),
    runQueries: async (queries, limits) =>
      (await import("./connector/connector.js")).runQueries(origin, queries, limits),
  }),
};
