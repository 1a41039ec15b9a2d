import { UserError } from "../../../../../errors.js";
import type { Value } from "./values.js";

export interface Field {
  /** Undefined for an expression without an alias. */
  name?: string;
  /** The text of the select item, after which an output column without a name may be named. */
  text?: string;
  value: Value;
  /** Whether a star leaves it out. */
  isHidden?: boolean;
}

/** One item of a FROM clause. */
export interface Relation {
  sql: string;
  /** The name that qualifies its fields in the query. */
  name?: string;
  fields: Field[];
  /** Set if the name by itself is a value, as the alias of an UNNEST is. */
  element?: Value;
}

/** The names that are visible in one clause. The translation names every column itself, so DuckDB's rules never apply. */
export interface Scope {
  relations: Relation[];
  /** The fields that can be named without a qualifier, in the order of a star. */
  columns: Field[];
  /** The select items that can be named, and whether they hide a column of the same name. */
  aliases?: { fields: Field[]; hideColumns: boolean };
  outer?: Scope;
}

type NameMatcher = (a: string | undefined, b: string | undefined) => boolean;

/** Returns the value that the first of `parts` name, and the parts that remain, which are its fields. */
export function resolvePath(parts: string[], scope: Scope | undefined, isSameName: NameMatcher): [Value, string[]] {
  if (!scope) throw new UserError(`no such column: ${parts.join(".")}`);
  const [first, second] = parts;
  const relation = scope.relations.find(({ name }) => isSameName(name, first));
  const qualified = relation && findField(relation.fields, second, isSameName);
  if (qualified && !relation.element) return [qualified.value, parts.slice(2)];
  const findAlias = (): Field | undefined => scope.aliases?.fields.findLast(({ name }) => isSameName(name, first));
  const value =
    (scope.aliases?.hideColumns && !(relation && second) ? findAlias()?.value : undefined) ??
    relation?.element ??
    (findField(scope.columns, first, isSameName) ?? findAlias())?.value;
  if (value) return [value, parts.slice(1)];
  const isSchemaQualified = parts.length === 3 && scope.relations.some(({ name }) => isSameName(name, second));
  if (isSchemaQualified) throw new UserError(`Write ${parts.slice(1).join(".")} without the schema ${first}.`);
  return resolvePath(parts, scope.outer && { ...scope.outer, aliases: undefined }, isSameName);
}

/** Throws a `UserError` if several fields have the name. */
export function findField(fields: Field[], name: string | undefined, isSameName: NameMatcher): Field | undefined {
  const [match, ...otherMatches] = fields.filter((field) => isSameName(field.name, name));
  if (otherMatches.length > 0) throw new UserError(`The column name ${name} is ambiguous.`);
  return match;
}
