import type { ColumnSchema, ForeignKey, SampledTable } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier, replaceTokens } from "../../../catalog/sql-tokenizer.js";
import { matchTokenPattern } from "../../../catalog/token-patterns.js";
import type { ColumnRow, ConstraintRow, IndexRow, RelationRow } from "./catalog-queries.js";
import { formatRelationName } from "./names.js";
import type { PostgresTypeResolver } from "./type-resolver.js";

/** Locales that sort by code point. Examples use a linguistic collation unless a column specifies one of these. */
const CODE_POINT_LOCALES = /^(C|POSIX|ucs_basic|pg_c_utf8|pg_unicode_fast|C\.utf-?8)$/i;
const UNSUPPORTED_REASON = "it uses a function, type or collation that examples lack";

/** The state used to build a catalog. The maps are keyed by relation OID. */
export interface CatalogContext {
  relations: Map<string, RelationRow>;
  columns: Map<string, ColumnRow[]>;
  constraints: Map<string, ConstraintRow[]>;
  indexes: Map<string, IndexRow[]>;
  types: PostgresTypeResolver;
  locale: string;
  warnings: string[];
}

export function getRelationName({ schema, name }: RelationRow): string {
  return formatRelationName(schema, name);
}

/**
 * The generated DDL has no foreign keys, because the search maintains them, and no defaults, because it supplies every
 * value.
 */
export function buildTableSchema(
  relation: RelationRow,
  context: CatalogContext,
): Omit<SampledTable, "sample" | "complete"> {
  const { id, sqlName, description } = relation;
  const name = getRelationName(relation);
  const filterCopyable = <Item extends { name: string; copyable: boolean }>(items: Item[] = []): Item[] => {
    for (const item of items.filter(({ copyable }) => !copyable)) {
      context.warnings.push(
        `Examples may break the constraint ${item.name} of ${name}, because ${UNSUPPORTED_REASON}.`,
      );
    }
    return items.filter(({ copyable }) => copyable);
  };
  const columns = (context.columns.get(id) ?? []).map((row) => buildColumnSchema(row, name, context));
  const allConstraints = context.constraints.get(id) ?? [];
  const unvalidated = allConstraints.filter(({ validated }) => !validated);
  for (const constraint of unvalidated) {
    context.warnings.push(
      `Examples may break the constraint ${constraint.name} of ${name}, because it is NOT VALID or NOT ENFORCED.`,
    );
  }
  const constraints = filterCopyable(allConstraints.filter(({ validated }) => validated));
  const indexes = filterCopyable(context.indexes.get(id));
  const primaryKey = getColumnNames(id, constraints.find(({ kind }) => kind === "p")?.columns, context);
  const checks = constraints.flatMap(({ check }) => check ?? []);
  const definitions = [
    ...columns.map(({ definitionSql }) => definitionSql),
    ...(primaryKey.length > 0 ? [`PRIMARY KEY (${primaryKey.map(quoteSqlIdentifier)})`] : []),
    ...checks.map((check) => `CHECK (${check})`),
    ...constraints.filter(({ kind }) => kind === "x").map(({ definition }) => definition),
  ];
  return {
    name,
    sqlName,
    description,
    columns: columns.map(({ schema }) => schema),
    primaryKey,
    uniques: indexes.flatMap((index) => (index.columns ? [getColumnNames(id, index.columns, context)] : [])),
    foreignKeys: constraints.flatMap((constraint) => toForeignKeys(constraint, context)),
    unenforcedForeignKeys: unvalidated.flatMap((constraint) => toForeignKeys(constraint, context)),
    ...(relation.hasRowSecurity && { hasRowSecurity: true }),
    checks: [...checks, ...columns.flatMap((column) => column.checks)].map(unqualifyOperators),
    ddl: [
      `CREATE UNLOGGED TABLE ${sqlName} (${definitions.join(", ")})`,
      ...indexes.map(({ definition }) => definition),
    ],
  };
}

function buildColumnSchema(
  row: ColumnRow,
  tableName: string,
  context: CatalogContext,
): { schema: ColumnSchema; definitionSql: string; checks: string[] } {
  const { name, description } = row;
  const addWarning = (text: string): number => context.warnings.push(`In examples, ${tableName}.${name} ${text}.`);
  const resolvedType = context.types.resolveType(row.type, row.declaredType);
  if (!resolvedType) addWarning(`is plain text, because they cannot hold the type ${row.declaredType}`);
  if (row.deterministic === false) addWarning("tells capitals and accents apart, which its collation does not");
  if (row.generatedAs && !row.copyable) addWarning(`is not computed, because ${UNSUPPORTED_REASON}`);

  const { base, checks, ...typeProperties } = resolvedType ?? {
    base: "text",
    checks: [],
    type: "other" as const,
    notNull: false,
  };
  const generated = resolvedType && row.copyable && row.generatedAs;
  const notNull = row.notNull || typeProperties.notNull;
  const clauses = [
    `${quoteSqlIdentifier(name)} ${resolvedType ? row.declaredType : "text"}`,
    buildCollateClause(row.collation === "default" ? context.locale : row.collation),
    generated && `GENERATED ALWAYS AS (${generated}) STORED`,
    notNull && "NOT NULL",
  ];
  return {
    schema: {
      ...typeProperties,
      name,
      description,
      notNull,
      declaredType: base.replace(/^public\./, ""),
      generated: generated ? true : undefined,
      collation: /\bcitext$/.test(base) ? "nocase" : undefined,
    },
    definitionSql: clauses.filter(Boolean).join(" "),
    checks: checks.map((check) =>
      replaceTokens(check, ({ text }) => (text === "VALUE" ? quoteSqlIdentifier(name) : undefined)),
    ),
  };
}

function buildCollateClause(locale: string | undefined): string | undefined {
  if (!locale || !CODE_POINT_LOCALES.test(locale)) return undefined;
  // Both collations sort identically, but only pg_c_utf8 has case mappings for non-ASCII letters.
  return /^(C|POSIX|ucs_basic)$/.test(locale) ? 'COLLATE "C"' : "COLLATE pg_c_utf8";
}

function toForeignKeys(
  { kind, owner, columns, parent, parentColumns }: ConstraintRow,
  context: CatalogContext,
): ForeignKey[] {
  const parentRelation = kind === "f" && context.relations.get(parent);
  if (!parentRelation) return [];
  return [
    {
      columns: getColumnNames(owner, columns, context),
      parent: getRelationName(parentRelation),
      parentColumns: getColumnNames(parent, parentColumns, context),
    },
  ];
}

function getColumnNames(relationId: string, attributeNumbers: number[] | undefined, context: CatalogContext): string[] {
  const columns = context.columns.get(relationId) ?? [];
  return (attributeNumbers ?? []).flatMap(
    (attributeNumber) => columns.find((column) => column.attributeNumber === attributeNumber)?.name ?? [],
  );
}

/** Rewrites an extension's schema-qualified operator, such as `OPERATOR(public.~*)`, as the bare operator. */
function unqualifyOperators(check: string): string {
  let prefixEnd: number | undefined;
  return replaceTokens(check, ({ text }, index, tokens) => {
    prefixEnd ??= matchTokenPattern(tokens, "OPERATOR ( <name> .", index);
    if (prefixEnd === undefined || (index >= prefixEnd && text !== ")")) return undefined;
    if (text === ")") prefixEnd = undefined;
    return "";
  });
}
