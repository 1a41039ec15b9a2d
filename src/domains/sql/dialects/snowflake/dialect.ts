import type { SqlDialect } from "../../dialect.js";
import { parseDottedName } from "../../parser/names.js";
import { createWarehouseDialect } from "../duckdb/warehouse/create-dialect.js";
import type { WarehouseDefinition } from "../duckdb/warehouse/warehouse-definition.js";
import { snowflakeFunctions } from "./functions.js";
import { snowflakeGrammar, snowflakeSyntax } from "./syntax.js";
import { snowflakeWarehouse } from "./translation/warehouse.js";

export const snowflakeDefinition: WarehouseDefinition = {
  grammar: snowflakeGrammar,
  syntax: snowflakeSyntax,
  warehouse: snowflakeWarehouse,
  parseTableName: parseDottedName,
  formatTableName: (parts) => parts.map(snowflakeSyntax.quoteIdentifier).join("."),
  createClient: async (origin, password) =>
    new (await import("./connector/client.js")).SnowflakeClient(origin, password),
};

export const dialect: SqlDialect = createWarehouseDialect(snowflakeDefinition, snowflakeFunctions);
