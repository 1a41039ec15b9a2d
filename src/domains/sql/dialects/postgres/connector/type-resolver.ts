import type { ColumnSchema } from "../../../catalog/catalog.js";
import { getTypeModifiers, quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import { postgresTypes } from "../types.js";
import type { ConstraintRow, TypeRow } from "./catalog-queries.js";

/** A type with its domains resolved to the underlying type. */
export interface ResolvedPostgresType extends Pick<ColumnSchema, "type" | "array" | "choices" | "length" | "notNull"> {
  /** The underlying type, with its size modifier. */
  base: string;
  /** The domains' CHECK expressions, in terms of VALUE. */
  checks: string[];
}

/** Resolves a database's types, and recreates the enums and domains that examples need. */
export class PostgresTypeResolver {
  private readonly types: Map<string, TypeRow>;

  constructor(
    rows: TypeRow[],
    private readonly constraints: Map<string, ConstraintRow[]>,
  ) {
    this.types = new Map(rows.map((row) => [row.id, row]));
  }

  /** Returns undefined for a type that examples do not support. */
  resolveType(id: string, declaredType: string): ResolvedPostgresType | undefined {
    const row = this.types.get(id);
    if (!row) return undefined;
    const defaults = { base: declaredType, notNull: false, checks: [] };
    if (row.labels) return { ...defaults, type: "text", choices: row.labels };
    if (row.innerTypeId === undefined) {
      const type = row.builtIn ? postgresTypes.getColumnType(row.name) : undefined;
      return type && { ...defaults, type, length: parseTypeLength(row.name, declaredType) };
    }
    const innerType = this.resolveType(row.innerTypeId, row.base ?? declaredType);
    if (!innerType) return undefined;
    if (row.base === undefined) return { ...innerType, ...defaults, array: true };
    const checks = [...innerType.checks, ...this.getDomainChecks(row).flatMap((constraint) => constraint.check ?? [])];
    return { ...innerType, notNull: innerType.notNull || row.notNull, checks };
  }

  /**
   * Functions may take these types, and a domain's CHECK may call functions, so `functionStatements` go after the types
   * and before the checks.
   */
  buildCreateStatements(functionStatements: string[]): string[] {
    const userTypes = [...this.types.values()].filter((row) => !row.builtIn);
    const domains = userTypes.filter((row) => row.base !== undefined && this.resolveType(row.id, row.sqlName));
    return [
      ...userTypes.flatMap(({ sqlName, labels }) =>
        labels ? `CREATE TYPE ${sqlName} AS ENUM (${labels.map(quoteSqlString)})` : [],
      ),
      ...domains.map(
        ({ sqlName, base, notNull }) => `CREATE DOMAIN ${sqlName} AS ${base}${notNull ? " NOT NULL" : ""}`,
      ),
      ...functionStatements,
      ...domains.flatMap((row) =>
        this.getDomainChecks(row).map(({ check }) => `ALTER DOMAIN ${row.sqlName} ADD CHECK (${check})`),
      ),
    ];
  }

  private getDomainChecks(domain: TypeRow): ConstraintRow[] {
    return (this.constraints.get(domain.id) ?? []).filter(({ copyable, validated }) => copyable && validated);
  }
}

/** Returns 20 for `varchar(20)` (characters), and 4 for `numeric(6, 2)` (digits before the decimal point). */
function parseTypeLength(name: string, declaredType: string): number | undefined {
  const [size, scale = 0] = getTypeModifiers(declaredType);
  return size && ["varchar", "bpchar", "numeric"].includes(name) ? size - scale : undefined;
}
