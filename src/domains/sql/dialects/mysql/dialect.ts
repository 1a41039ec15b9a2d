import type { SqlDialect } from "../../dialect.js";
import { ServerBackedExecutor } from "../../remote/server-backed-executor.js";
import { MysqlEmulator } from "./emulation/emulator.js";
import { mysqlLanguage } from "./language.js";

export const dialect: SqlDialect = {
  ...mysqlLanguage,
  async createExecutor(definition) {
    const { origin } = definition;
    const emulator = new MysqlEmulator(definition);
    if (!("url" in origin)) return emulator;
    const { MysqlExampleServer } = await import("./server/example-server.js");
    return new ServerBackedExecutor(emulator, new MysqlExampleServer(origin), mysqlLanguage, definition);
  },
  createConnector: (origin, password) => ({
    readCatalog: async (allowList) =>
      "url" in origin
        ? (await import("./server/catalog-reader.js")).readServerCatalog(origin, password, allowList)
        : (await import("./dump/dump-connector.js")).readDumpCatalog(origin.path, allowList),
    runQueries: async (queries, limits) =>
      "url" in origin
        ? (await import("./server/source-queries.js")).runQueriesOnServer(origin, password, queries, limits)
        : (await import("./dump/dump-connector.js")).runQueriesOnDump(origin.path, queries, limits),
  }),
};
