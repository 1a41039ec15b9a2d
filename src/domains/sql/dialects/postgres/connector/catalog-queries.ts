// Queries on the system catalog of PostgreSQL 12 or later. Each query is preceded by the type of its rows.
import { SUPPORTED_EXTENSIONS } from "../execution/extensions.js";
import type { RunSql } from "./connection.js";

const SUPPORTED_EXTENSIONS_SQL = `ARRAY['${SUPPORTED_EXTENSIONS.join("', '")}']::name[]`;

/**
 * `member` lists the objects that belong to an extension, `missing` those that are unavailable in examples, and
 * `uncopyable` those that depend on a missing one. Built-in objects have OIDs below 16384.
 */
const COMMON_CTES_SQL = `
  WITH schema AS (SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'),
  member AS (
    SELECT d.classid, d.objid, e.extname = ANY (${SUPPORTED_EXTENSIONS_SQL}) AS supported
    FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e'),
  own_function AS (
    SELECT p.oid FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
    WHERE p.oid >= 16384 AND p.provolatile = 'i' AND p.prokind = 'f' AND NOT p.prosecdef
      AND l.lanname IN ('sql', 'plpgsql') AND ('pg_proc'::regclass::oid, p.oid) NOT IN (SELECT classid, objid FROM member)),
  missing AS (
    SELECT tableoid, oid FROM pg_proc WHERE oid >= 16384 AND oid NOT IN (SELECT oid FROM own_function)
    UNION SELECT tableoid, oid FROM pg_type WHERE oid >= 16384 AND typtype NOT IN ('e', 'd') AND typcategory <> 'A'
    UNION SELECT tableoid, oid FROM pg_operator WHERE oid >= 16384
    UNION SELECT tableoid, oid FROM pg_opclass WHERE oid >= 16384
    UNION SELECT tableoid, oid FROM pg_ts_config WHERE oid >= 16384
    UNION SELECT tableoid, oid FROM pg_collation WHERE collname NOT IN ('default', 'C', 'POSIX', 'ucs_basic', 'unicode')
    EXCEPT SELECT classid, objid FROM member WHERE supported),
  uncopyable AS (
    SELECT DISTINCT d.classid, d.objid FROM pg_depend d JOIN missing m ON (m.tableoid, m.oid) = (d.refclassid, d.refobjid)
    WHERE d.objsubid = 0 AND d.deptype = 'n'),
  relation AS (
    SELECT c.tableoid, c.*, s.nspname FROM pg_class c JOIN schema s ON s.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND (c.tableoid, c.oid) NOT IN (SELECT classid, objid FROM member))`;

const buildCopyableCondition = (alias: string): string =>
  `(${alias}.tableoid, ${alias}.oid) NOT IN (SELECT classid, objid FROM uncopyable)`;
const buildDescriptionJoin = (alias: string, column: string): string =>
  `LEFT JOIN pg_description note ON (note.classoid, note.objoid, note.objsubid) = (${alias}.tableoid, ${alias}.oid, ${column})`;

export interface RelationRow {
  id: string;
  schema: string;
  name: string;
  /** Omits `public.` when the unqualified name resolves to this relation. */
  sqlName: string;
  kind: "r" | "p" | "v" | "m" | "f";
  description?: string;
  readable: boolean;
  hasRowSecurity: boolean;
  /** This and the following fields apply only to views. */
  sql?: string;
  reads?: string[];
  copyable?: boolean;
}
const RELATIONS_SQL = `
  SELECT r.oid AS id, r.nspname AS schema, r.relname AS name, r.relkind AS kind, note.description,
    format('%I.%I', r.nspname, r.relname) AS "sqlName",
    has_schema_privilege(r.relnamespace, 'USAGE') AND has_table_privilege(r.oid, 'SELECT') AS readable,
    r.relrowsecurity AS "hasRowSecurity",
    CASE WHEN w.oid IS NOT NULL THEN pg_get_viewdef(r.oid, true) END AS sql, ${buildCopyableCondition("w")} AS copyable,
    (SELECT array_agg(DISTINCT refobjid) FROM pg_depend
     WHERE (classid, objid, refclassid) = (w.tableoid, w.oid, r.tableoid) AND refobjid <> r.oid) AS reads
  FROM relation r LEFT JOIN pg_rewrite w ON w.ev_class = r.oid AND w.rulename = '_RETURN' ${buildDescriptionJoin("r", "0")}
  ORDER BY r.nspname <> 'public', r.nspname, r.relname`;

export interface ColumnRow {
  relation: string;
  attributeNumber: number;
  name: string;
  type: string;
  declaredType: string;
  notNull: boolean;
  description?: string;
  collation?: string;
  deterministic?: boolean;
  generatedAs?: string;
  copyable?: boolean;
}
const COLUMNS_SQL = `
  SELECT r.oid AS relation, a.attnum AS "attributeNumber", a.attname AS name, a.atttypid AS type,
    a.attnotnull AND NOT EXISTS (
      SELECT FROM pg_constraint WHERE (conrelid, contype, conkey[1]) = (r.oid, 'n', a.attnum) AND NOT convalidated) AS "notNull",
    format_type(a.atttypid, a.atttypmod) AS "declaredType", note.description,
    c.collname AS collation, c.collisdeterministic AS deterministic,
    pg_get_expr(d.adbin, r.oid) AS "generatedAs", ${buildCopyableCondition("d")} AS copyable
  FROM relation r JOIN pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (r.oid, a.attnum) AND a.attgenerated <> ''
  LEFT JOIN pg_collation c ON c.oid = a.attcollation ${buildDescriptionJoin("r", "a.attnum")}
  ORDER BY r.oid, a.attnum`;

export interface ConstraintRow {
  id: string;
  /** The OID of the table or domain. */
  owner: string;
  name: string;
  kind: "p" | "f" | "c" | "x";
  definition: string;
  check?: string;
  columns?: number[];
  parent: string;
  parentColumns?: number[];
  /** False for a constraint that is NOT VALID or NOT ENFORCED, which stored rows may violate. */
  validated: boolean;
  copyable: boolean;
}
const CONSTRAINTS_SQL = `
  SELECT c.oid AS id, greatest(c.conrelid, c.contypid) AS owner, c.conname AS name, c.contype AS kind,
    pg_get_constraintdef(c.oid) AS definition, pg_get_expr(c.conbin, c.conrelid) AS check, c.convalidated AS validated,
    c.conkey AS columns, c.confrelid AS parent, c.confkey AS "parentColumns", ${buildCopyableCondition("c")} AS copyable
  FROM pg_constraint c JOIN schema s ON s.oid = c.connamespace
  WHERE c.contype IN ('p', 'f', 'c', 'x') AND c.conparentid = 0 ORDER BY c.conname`;

export interface IndexRow {
  relation: string;
  name: string;
  definition: string;
  /** Absent for a partial index or an expression index. */
  columns?: number[];
  copyable: boolean;
}
const UNIQUE_INDEXES_SQL = `
  SELECT r.oid AS relation, c.relname AS name, pg_get_indexdef(c.oid) AS definition, ${buildCopyableCondition("c")} AS copyable,
    CASE WHEN i.indpred IS NULL AND i.indexprs IS NULL THEN (i.indkey::int2[])[0:i.indnkeyatts - 1] END AS columns
  FROM relation r JOIN pg_index i ON i.indrelid = r.oid JOIN pg_class c ON c.oid = i.indexrelid
  WHERE i.indisunique AND NOT i.indisprimary AND (i.indisvalid OR r.relkind = 'p') ORDER BY c.relname`;

export interface TypeRow {
  id: string;
  name: string;
  sqlName: string;
  builtIn: boolean;
  /** An array's element type, or a domain's base type. */
  innerTypeId?: string;
  /** A domain's base type, as declared. */
  base?: string;
  notNull: boolean;
  labels?: string[];
}
const TYPES_SQL = `
  SELECT t.oid AS id, t.typname AS name, format_type(t.oid, NULL) AS "sqlName", t.typnotnull AS "notNull",
    t.oid < 16384 OR (t.tableoid, t.oid) IN (SELECT classid, objid FROM member WHERE supported) AS "builtIn",
    CASE WHEN t.typtype = 'd' THEN t.typbasetype WHEN t.typcategory = 'A' THEN t.typelem END AS "innerTypeId",
    CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) END AS base,
    CASE WHEN t.typtype = 'e' THEN ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END AS labels
  FROM pg_type t WHERE t.typrelid = 0 ORDER BY t.oid`;

export interface DatabaseRow {
  /** Statements that create the schemas and extensions. */
  setupStatements: string[];
  functions: string[];
  /** Names of the built-in functions that a query can call. */
  builtInFunctions: string[];
  timeZone: string;
  dateStyle: string;
  /** The default collation locale. */
  locale: string;
}
const DATABASE_SQL = `
  SELECT
    ARRAY(SELECT format('CREATE SCHEMA %I', nspname) FROM schema WHERE nspname <> 'public' ORDER BY nspname) || ARRAY(
      SELECT format('CREATE EXTENSION %I SCHEMA %s', extname, extnamespace::regnamespace)
      FROM pg_extension WHERE extname = ANY (${SUPPORTED_EXTENSIONS_SQL}) ORDER BY extname) AS "setupStatements",
    ARRAY(SELECT pg_get_functiondef(oid) FROM own_function ORDER BY oid) AS functions,
    ARRAY(SELECT DISTINCT proname FROM pg_proc WHERE oid < 16384 AND NOT ARRAY['internal', 'cstring']::regtype[]::oid[]
      && (proargtypes::oid[] || prorettype) ORDER BY proname) AS "builtInFunctions",
    current_setting('TimeZone') AS "timeZone", current_setting('DateStyle') AS "dateStyle",
    CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'C' ELSE d.datcollate END AS locale
  FROM pg_database d WHERE d.datname = current_database()`;

const SEARCH_PATH_SQL = "SELECT pg_catalog.unnest(pg_catalog.current_schemas(false))";
const SHADOWED_RELATIONS_SQL = `
  SELECT c.relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = 'public' AND NOT pg_catalog.pg_table_is_visible(c.oid)`;
/**
 * With an empty search path, definitions are schema-qualified, and no user-defined function can shadow a built-in one.
 */
const TRANSACTION_SETTINGS = ["search_path = ''", "synchronize_seqscans = off", "jit = off"];

export interface CatalogRows {
  searchPath: string[];
  relations: RelationRow[];
  columns: ColumnRow[];
  constraints: ConstraintRow[];
  indexes: IndexRow[];
  types: TypeRow[];
  database: DatabaseRow;
}

export async function queryCatalog(runSql: RunSql): Promise<CatalogRows> {
  const queryRows = async <Row>(query: string): Promise<Row[]> => {
    const { rows } = await runSql(
      `${COMMON_CTES_SQL} SELECT json_strip_nulls(row_to_json(found)) FROM (${query}) found`,
    );
    return rows.map(([json]) => JSON.parse(String(json)));
  };
  const searchPath = (await runSql(SEARCH_PATH_SQL)).rows.flat().map(String);
  const shadowedNames = new Set((await runSql(SHADOWED_RELATIONS_SQL)).rows.flat());
  for (const setting of TRANSACTION_SETTINGS) await runSql(`SET LOCAL ${setting}`);
  const removePublicPrefix = (relation: RelationRow): RelationRow =>
    shadowedNames.has(relation.name) ? relation : { ...relation, sqlName: relation.sqlName.replace(/^public\./, "") };
  return {
    searchPath,
    relations: (await queryRows<RelationRow>(RELATIONS_SQL)).map(removePublicPrefix),
    columns: await queryRows(COLUMNS_SQL),
    constraints: await queryRows(CONSTRAINTS_SQL),
    indexes: await queryRows(UNIQUE_INDEXES_SQL),
    types: await queryRows(TYPES_SQL),
    database: (await queryRows<DatabaseRow>(DATABASE_SQL))[0] as DatabaseRow,
  };
}
