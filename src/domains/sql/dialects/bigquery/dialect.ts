import type { SqlDialect } from "../../dialect.js";
import { createWarehouseDialect } from "../duckdb/warehouse/create-dialect.js";
import type { WarehouseDefinition } from "../duckdb/warehouse/warehouse-definition.js";
import { bigqueryFunctions } from "./functions.js";
import { bigqueryGrammar, bigquerySyntax, formatTableName, parseTableName } from "./syntax.js";
import { bigqueryWarehouse } from "./translation/warehouse.js";

export const bigqueryDefinition: WarehouseDefinition = {
  grammar: bigqueryGrammar,
  syntax: bigquerySyntax,
  warehouse: bigqueryWarehouse,
  parseTableName,
  formatTableName,
  createClient: async (origin) => new (await import("./connector/client.js")).BigqueryClient(origin),
};

export const dialect: SqlDialect = createWarehouseDialect(bigqueryDefinition, bigqueryFunctions);
