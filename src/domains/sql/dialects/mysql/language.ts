import type { SqlLanguage } from "../../dialect.js";
import { mysqlFunctions } from "./functions.js";
import { mysqlSyntax } from "./syntax/syntax.js";
import { mysqlTypes } from "./types.js";

export const mysqlLanguage: SqlLanguage = {
  capabilities: {
    enforcesColumnTypes: true,
    // MyISAM ignores foreign keys, and dumps and bulk loads turn their checks off.
    enforcesForeignKeys: false,
    hasBooleanType: false,
    hasSchemas: false,
    lacksNullsLast: true,
    truncatesIntegerDivision: false,
  },
  syntax: mysqlSyntax,
  types: mysqlTypes,
  functions: mysqlFunctions,
};
