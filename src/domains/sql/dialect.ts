import type { RefusedProgram, SourceOutput } from "../domain.js";
import type { QueryLimits } from "../source-data.js";
import type { SqlFunctions } from "./ast/functions.js";
import type { SqlSyntax } from "./ast/syntax.js";
import type { Catalog, ColumnType, SourceOrigin } from "./catalog/catalog.js";
import type { SqlDefinition } from "./catalog/definition.js";
import type { QueryExecutor } from "./execution/executor.js";

export type { QueryLimits };

/** What is needed to analyze a dialect's queries without running them. */
export interface SqlLanguage {
  capabilities: DialectCapabilities;
  syntax: SqlSyntax;
  types: SqlTypes;
  functions: SqlFunctions;
}

/** Everything that differs between SQL dialects. Shared code asks this object, and never tests a dialect's name. */
export interface SqlDialect extends SqlLanguage {
  /** Creates the executor that runs queries on examples of `definition`. */
  createExecutor(definition: SqlDefinition): Promise<QueryExecutor>;
  /** Creates the connector to the real data at `origin`. Without `password`, it looks in the environment. */
  createConnector(origin: SourceOrigin, password?: string): SourceConnector;
}

/** Facts about a dialect's semantics that shared code depends on. */
export interface DialectCapabilities {
  /** Whether a column accepts only values of its declared type. */
  enforcesColumnTypes: boolean;
  /** Whether every stored row satisfies its declared foreign keys. */
  enforcesForeignKeys: boolean;
  /** Whether a boolean column holds true and false, rather than 1 and 0. */
  hasBooleanType: boolean;
  /** Whether a dot in the name of a table or view separates it from its schema. */
  hasSchemas: boolean;
  /** Whether a sort key cannot have NULLS FIRST or NULLS LAST. */
  lacksNullsLast?: boolean;
  /** Whether `1 / 2` is 0. */
  truncatesIntegerDivision: boolean;
}

export interface SqlTypes {
  /** The type in a cast to text, unless it is TEXT. */
  textTypeName?: string;
  /** Whether the type TIMESTAMP holds instants, as TIMESTAMP WITH TIME ZONE does elsewhere. See `isInstantType`. */
  plainTimestampIsInstant?: boolean;
  /** Classifies the name of a built-in type. Returns undefined for a type that the dialect does not know. */
  getColumnType(typeName: string): ColumnType | undefined;
  /** Returns the `n`th example value of a type that has its own literal syntax, or undefined for any other type. */
  synthesizeLiteral?(declaredType: string, n: number): string | undefined;
  /** Formats an array as a cell. Required if the catalog can contain array columns. */
  formatArray?(elements: string[]): string;
}

/**
 * Read-only access to a source's real data. Each call opens and closes its own connection. No error or refusal contains
 * a stored value.
 */
export interface SourceConnector {
  /** Reads the schema and a sample of rows. `allowList` names tables and views, case-insensitively; empty means all. */
  readCatalog(allowList: string[]): Promise<Catalog>;
  /**
   * Returns one result per query. A query that is not one SELECT, fails or exceeds `timeoutMs` is refused, and the
   * others still run. Call it in the sandbox, whose watchdog stops engines that cannot be interrupted, and pass a
   * candidate only after the executor has compiled it.
   */
  runQueries(queries: string[], limits: QueryLimits): Promise<(SourceOutput | RefusedProgram)[]>;
}
