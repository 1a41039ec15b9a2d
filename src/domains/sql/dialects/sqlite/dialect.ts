import type { FileOrigin } from "../../catalog/catalog.js";
import type { SqlDialect } from "../../dialect.js";
import { SqliteExecutor } from "./execution/executor.js";
import { sqliteFunctions } from "./functions.js";
import { sqliteSyntax } from "./syntax/syntax.js";
import { sqliteTypes } from "./types.js";

export const dialect: SqlDialect = {
  capabilities: {
    enforcesColumnTypes: false,
    enforcesForeignKeys: false,
    hasBooleanType: false,
    hasSchemas: false,
    truncatesIntegerDivision: true,
  },
  syntax: sqliteSyntax,
  types: sqliteTypes,
  functions: sqliteFunctions,
  createExecutor: async (definition) => new SqliteExecutor(definition),
  createConnector: (origin: FileOrigin) => ({
    readCatalog: async (allowList) => (await import("./connector/catalog-reader.js")).readCatalog(origin, allowList),
    runQueries: async (queries, limits) =>
      (await import("./connector/source-queries.js")).runQueriesOnRealData(origin, queries, limits),
  }),
};
