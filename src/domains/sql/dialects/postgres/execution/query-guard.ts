import type { FuncCall, SelectStmt } from "libpg-query";
import { UserError } from "../../../../../errors.js";
import type { SqlDefinition } from "../../../catalog/definition.js";
import { SERVER_FUNCTIONS_SETTING } from "../connector/names.js";
import { findParseNodesByType, getStringNodeValues } from "../syntax/parser.js";
import { MISSING_ALIAS_ERROR } from "../syntax/repair.js";
import type { PgliteSession } from "./session.js";

/**
 * Selects, from the system catalog, the functions that have side effects or expose server state rather than row data.
 */
const FORBIDDEN_FUNCTIONS_SQL = `
  SELECT proname, pronargs FROM pg_proc
  WHERE (provolatile = 'v' AND proname !~ '^(random|random_normal|clock_timestamp|timeofday)$'
      OR pronamespace = 'information_schema'::regnamespace
      OR pronamespace = 'pg_catalog'::regnamespace AND (
        proname ~ '^(pg_|lo_|has_|txid_|to_reg|inet_(client|server)_|current_|binary_upgrade_)|_to_xml|_description$'
        OR proname IN ('version', 'getpgusername', 'session_user', 'system_user', 'row_security_active')))
    AND proname NOT IN ('pg_typeof', 'pg_size_pretty', 'pg_input_is_valid')`;
/** Selects the built-in functions that PGlite has and the source's server lacks. */
const UNAVAILABLE_FUNCTIONS_SQL = `
  SELECT proname::text FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
  EXCEPT SELECT proname::text FROM pg_proc WHERE pronamespace <> 'pg_catalog'::regnamespace
  EXCEPT SELECT string_to_table(current_setting('${SERVER_FUNCTIONS_SETTING}'), ' ')`;

/**
 * Rejects queries that run in PGlite but are unsafe, or would behave differently, on the real server. The same SQL may
 * later run there under a role that can read files or terminate sessions.
 */
export class QueryGuard {
  private readonly forbiddenFunctions: Set<unknown>;
  private readonly forbiddenFieldNames: Set<unknown>;
  private readonly unavailableFunctions: Set<unknown>;
  /** Tables and views in `public` that an unqualified name does not resolve to on the server's search path. */
  private readonly shadowedRelations: Set<unknown>;

  constructor(session: PgliteSession, { tables, views }: SqlDefinition) {
    const { rows } = session.query(FORBIDDEN_FUNCTIONS_SQL);
    this.forbiddenFunctions = new Set(rows.map(([name]) => name));
    this.forbiddenFieldNames = new Set(rows.filter(([, parameterCount]) => parameterCount !== 0).map(([name]) => name));
    this.unavailableFunctions = new Set(session.query(UNAVAILABLE_FUNCTIONS_SQL).rows.flat());
    const qualifiedRelations = [
      ...tables.filter(({ sqlName }) => sqlName.startsWith("public.")),
      ...views.filter(({ ddl }) => ddl.startsWith("CREATE VIEW public.")),
    ];
    this.shadowedRelations = new Set(qualifiedRelations.map(({ name }) => name));
  }

  /** Throws a `UserError` if `select` is not allowed. */
  assertAllowed(select: SelectStmt): void {
    const calls = findParseNodesByType(select, "FuncCall");
    // PostgreSQL also interprets `x.f` as `f(x)`.
    const fieldNames = [
      ...findParseNodesByType(select, "ColumnRef").flatMap((column) => getStringNodeValues(column.fields).slice(1)),
      ...findParseNodesByType(select, "A_Indirection").flatMap((node) => getStringNodeValues(node.indirection)),
    ];
    const forbiddenName =
      calls.map(getFunctionName).find((name) => this.forbiddenFunctions.has(name)) ??
      fieldNames.find((name) => this.forbiddenFieldNames.has(name));
    if (forbiddenName)
      throw new UserError(`The function ${forbiddenName} is not allowed, because it does more than compute.`);

    const unavailableCall = calls.find(
      (call) => call.funcformat !== "COERCE_SQL_SYNTAX" && this.unavailableFunctions.has(getFunctionName(call)),
    );
    if (unavailableCall)
      throw new UserError(`The source's version of PostgreSQL has no function ${getFunctionName(unavailableCall)}.`);
    if (findParseNodesByType(select, "RangeSubselect").some(({ alias }) => !alias))
      throw new UserError(MISSING_ALIAS_ERROR);

    const shadowedRelation = findParseNodesByType(select, "RangeVar").find(
      (relation) => !relation.schemaname && this.shadowedRelations.has(relation.relname),
    );
    if (shadowedRelation)
      throw new UserError(`Write public.${shadowedRelation.relname}: the server's search path does not lead to it.`);
  }
}

export function getFunctionName(call: FuncCall): string | undefined {
  return getStringNodeValues(call.funcname).at(-1);
}
