import type { SqlFunctions } from "../../../ast/functions.js";
import type { SourceConnector, SqlDialect } from "../../../dialect.js";
import { ServerBackedExecutor } from "../../../remote/server-backed-executor.js";
import { synthesizeTypedLiteral } from "../engine/data-types.js";
import { createWarehouseTranslator, getStorageType } from "../translation/query-translator.js";
import { TYPES } from "../translation/values.js";
import { createLiveConnector } from "./live/live-connector.js";
import { createLiveExampleServer } from "./live/live-example-server.js";
import { toColumnType, type WarehouseDefinition } from "./warehouse-definition.js";

/** Creates a dialect whose examples, and whose scripts with rows, run on a translation to DuckDB. A live warehouse confirms the examples. */
export function createWarehouseDialect(definition: WarehouseDefinition, functions: SqlFunctions): SqlDialect {
  const { syntax, warehouse } = definition;
  const dialect: SqlDialect = {
    capabilities: {
      enforcesColumnTypes: true,
      enforcesForeignKeys: false,
      hasBooleanType: true,
      hasSchemas: true,
      truncatesIntegerDivision: false,
    },
    syntax,
    functions,
    types: {
      textTypeName: "STRING",
      plainTimestampIsInstant: warehouse.parseScalarType("timestamp") === TYPES.timestamp,
      getColumnType: (typeName) => toColumnType(warehouse.parseScalarType(typeName)),
      synthesizeLiteral: (declaredType, n) => synthesizeTypedLiteral(getStorageType({ declaredType }, warehouse), n),
    },
    async createExecutor(source) {
      const { createExecutor } = await import("../execution/executor.js");
      const executor = await createExecutor(source, dialect, createWarehouseTranslator(warehouse));
      if (!("url" in source.origin)) return executor;
      const server = createLiveExampleServer(await definition.createClient(source.origin), syntax);
      return new ServerBackedExecutor(executor, server, dialect, source);
    },
    createConnector(origin, password) {
      let connector: SourceConnector | undefined;
      const load = async (): Promise<SourceConnector> => {
        connector ??=
          "url" in origin
            ? createLiveConnector(definition, dialect, await definition.createClient(origin, password))
            : (await import("./script-connector.js")).createScriptConnector(definition, dialect, origin.path);
        return connector;
      };
      return {
        readCatalog: async (allowList) => (await load()).readCatalog(allowList),
        runQueries: async (queries, limits) => (await load()).runQueries(queries, limits),
      };
    },
  };
  return dialect;
}
