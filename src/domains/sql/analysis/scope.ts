import type {
  ExpressionNode,
  JoinNode,
  QueryNode,
  RelationNode,
  SelectItemNode,
  SelectNode,
  TableFunctionNode,
} from "../ast/nodes.js";
import type { ViewSchema } from "../catalog/catalog.js";
import type { TableDefinition } from "../catalog/definition.js";
import type { BaseColumn } from "./facts.js";

/** A column of a table, view, CTE, subquery or table function. */
export interface RelationField {
  name: string;
  /** Set if the field belongs directly to a base table. */
  baseColumn?: BaseColumn;
  /** Set if the field belongs directly to a table function. `index` counts its output columns. */
  functionOutput?: { relation: TableFunctionNode; index: number };
  /** Whether a star leaves it out. */
  isHidden?: boolean;
  /** Otherwise, where its values come from: one source for each arm of a compound, or each row of VALUES. */
  sources: (ExpressionNode | RelationField)[];
}

/** A resolved relation of a FROM clause. */
export interface RangeVariable {
  relation: RelationNode;
  /** The name that qualifies its columns. Undefined for a subquery without an alias. */
  name?: string;
  /** The alias of a parenthesized join around the relation, which also qualifies its columns. */
  joinAlias?: string;
  fields: RelationField[];
  /** Set for a base table. */
  table?: TableDefinition;
  /** Set for a CTE or a subquery. */
  query?: QueryNode;
  view?: ViewSchema;
  /** Set for a view. Its nodes belong to the view's own text. */
  viewQuery?: QueryNode;
  /** Whether it is a CTE that is read from within its own definition. */
  isRecursive?: boolean;
  /** Whether an outer join can fill its columns with NULL. */
  isNullable: boolean;
}

export interface FieldBinding {
  range: RangeVariable;
  field: RelationField;
  item?: undefined;
}

/** What a column reference resolves to: a field of a range variable, or an aliased item of the same SELECT. */
export type NameBinding = FieldBinding | { item: SelectItemNode; range?: undefined; field?: undefined };

/** How a query's rows are used: as the final output, as a derived table, as values in an expression, or by EXISTS. */
export type QueryRole = "output" | "table" | "values" | "exists";

/** One SELECT with its names resolved. */
export interface SelectScope {
  select: SelectNode;
  /** The query of which `select` is an arm. */
  query: QueryNode;
  role: QueryRole;
  /** The enclosing scope, in which correlated references are resolved. */
  outer?: SelectScope;
  /** In source order. */
  ranges: RangeVariable[];
  /** In source order: the keywords of `joins[i]` are between `ranges[i]` and `ranges[i + 1]`. */
  joins: JoinNode[];
  /** The output columns, with stars expanded. */
  fields: RelationField[];
  /**
   * The SELECT's expressions in pre-order, starting with the select list. They include those of ORDER BY, unless it is
   * an arm of a compound.
   */
  expressions: ExpressionNode[];
  /** Columns matched by USING or NATURAL. */
  mergedColumns: [FieldBinding, FieldBinding][];
}

/** Whether the scope is in the recursive arm of a CTE, which reads the CTE itself. */
export function isRecursiveCteScope({ ranges }: SelectScope): boolean {
  return ranges.some((range) => range.isRecursive);
}

/** Returns the query's sort keys if they apply to this SELECT, and none if it is an arm of a compound. */
export function getSortKeys({ query }: SelectScope): QueryNode["orderBy"] {
  return query.arms.length === 1 ? query.orderBy : [];
}

/** Applies the column `names` of a CTE, view or table alias to `fields`. */
export function applyColumnAliases(fields: RelationField[], names: string[] = []): RelationField[] {
  if (names.length === 0) return fields;
  return [...names.map((name, index) => ({ sources: [], ...fields[index], name })), ...fields.slice(names.length)];
}
