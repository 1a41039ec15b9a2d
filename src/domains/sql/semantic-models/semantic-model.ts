// What dbt manifests, Snowflake semantic models and Apache Ossie models have in common.

import { unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { ExpressionNode } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { collectExpressions } from "../ast/traversal.js";
import { getNonCommentTokens, unquoteToken } from "../catalog/sql-tokenizer.js";

export interface ModelColumn {
  name: string;
  /** As the model spells it. */
  dataType?: string;
  description?: string;
  notNull?: boolean;
  acceptedValues?: (string | number | boolean)[];
}

/** A table of the database. */
export interface ModelTable {
  schema?: string;
  name: string;
  description?: string;
  columns: ModelColumn[];
  /** The first is the primary key if `hasPrimaryKey`. */
  uniqueKeys: string[][];
  hasPrimaryKey?: boolean;
  foreignKeys: { columns: string[]; parent: ModelTable; parentColumns: string[] }[];
}

/** A table under the model's own names, which its metrics and verified queries use. */
export interface LogicalTable {
  name: string;
  table: ModelTable;
  /** `column` is set if `expression` is only that column. */
  fields: { name: string; expression: string; column?: ModelColumn }[];
}

/** A named aggregate, or a named condition. */
export interface ModelMetric {
  /** Its name, then its synonyms. */
  names: string[];
  description?: string;
  expression: string;
  isFilter?: boolean;
  /** The table of the names in `expression` that have no qualifier. */
  logicalTable?: LogicalTable;
}

export interface FieldDeclaration extends Pick<ModelColumn, "name" | "dataType" | "description"> {
  expression: string;
}

export function isSameName(a: string | undefined, b: string | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase();
}

export function findByName<Item extends { name: string }>(items: Item[], name: string | undefined): Item | undefined {
  return items.find((item) => item.name === name) ?? items.find((item) => isSameName(item.name, name));
}

/** Returns the unquoted parts of a name such as `"db"."schema"."table"`, or undefined if `text` is anything else. */
export function splitQualifiedName(text: string, foldCase = (word: string): string => word): string[] | undefined {
  const tokens = getNonCommentTokens(text);
  const isName = tokens.every((token, index) =>
    index % 2 === 0 ? token.kind === "word" || token.kind === "quoted" : token.text === ".",
  );
  if (!isName || tokens.length % 2 === 0) return undefined;
  // One pair of backticks may enclose the whole path.
  return tokens
    .filter((_, index) => index % 2 === 0)
    .flatMap((token) => {
      if (token.kind === "word") return foldCase(token.text);
      return token.text.startsWith("`") ? unquoteToken(token).split(".") : unquoteToken(token);
    });
}

export function getOrAddColumn({ columns }: ModelTable, name: string): ModelColumn {
  return findByName(columns, name) ?? (columns[columns.push({ name }) - 1] as ModelColumn);
}

export function addUniqueKey(table: ModelTable, names: string[], isPrimary = false): void {
  if (names.length === 0) return;
  const key = names.map((name) => getOrAddColumn(table, name).name);
  const otherKeys = table.uniqueKeys.filter((other) => !isSameKey(other, key));
  if (isPrimary && !table.hasPrimaryKey) Object.assign(table, { uniqueKeys: [key, ...otherKeys], hasPrimaryKey: true });
  else if (otherKeys.length === table.uniqueKeys.length) table.uniqueKeys.push(key);
}

export function isSameKey(a: string[], b: string[]): boolean {
  return new Set(a).symmetricDifference(new Set(b)).size === 0;
}

export function addForeignKey(table: ModelTable, names: string[], parent: ModelTable, parentNames: string[]): void {
  const columns = names.map((name) => getOrAddColumn(table, name).name);
  const parentColumns = parentNames.map((name) => getOrAddColumn(parent, name).name);
  if (!table.foreignKeys.some((key) => key.parent === parent && isSameKey(key.columns, columns)))
    table.foreignKeys.push({ columns, parent, parentColumns });
}

export class SemanticModel {
  readonly tables: ModelTable[] = [];
  readonly logicalTables: LogicalTable[] = [];
  readonly metrics: ModelMetric[] = [];
  readonly verifiedQueries: { question: string; sql: string }[] = [];
  /** Free text for whoever writes queries. */
  readonly instructions: string[] = [];
  /** One sentence for each thing that was left out or assumed. */
  readonly warnings: string[] = [];
  readonly #tablesByKey = new Map<string, ModelTable>();

  constructor(readonly syntax: SqlSyntax) {}

  /** Like `splitQualifiedName`, with each unquoted part in the case to which the dialect folds it. */
  parseName(text: string): string[] | undefined {
    const { quoteIdentifier } = this.syntax;
    // A reserved word needs quotes in either case, so an ordinary name shows which case the dialect prefers.
    const [keepsLowerCase, keepsUpperCase] = ["name_1", "NAME_1"].map((name) => quoteIdentifier(name) === name);
    return splitQualifiedName(text, (word) => {
      if (keepsLowerCase === keepsUpperCase) return word;
      return keepsLowerCase ? word.toLowerCase() : word.toUpperCase();
    });
  }

  /** Returns the column of the table that the field `name` stands for. A name that is no field is taken for a column. */
  getPhysicalColumnName({ fields }: LogicalTable, name: string): string {
    return findByName(fields, name)?.column?.name ?? this.parseName(name)?.at(-1) ?? name;
  }

  /** `path` ends with the schema, if there is one, and the table. */
  getOrAddTable(path: string[]): ModelTable {
    const [name = "", schema] = path.toReversed();
    return this.#tablesByKey.getOrInsertComputed(JSON.stringify([schema, name]).toLowerCase(), () => {
      const table: ModelTable = { schema, name, columns: [], uniqueKeys: [], foreignKeys: [] };
      this.tables.push(table);
      return table;
    });
  }

  /** Also adds the columns that the fields read to `table`. */
  addLogicalTable(name: string, table: ModelTable, declarations: FieldDeclaration[]): LogicalTable {
    const fields = declarations.flatMap((field) => {
      const node = this.parseExpression(field.expression, `The field ${name}.${field.name}`);
      if (!node) return [];
      if (node.kind !== "column") return { ...field, node };
      const column = getOrAddColumn(table, node.name);
      column.dataType ??= field.dataType;
      column.description ??= field.description;
      return { ...field, node, column };
    });
    const readNames = collectExpressions(fields.map(({ node }) => node)).flatMap((node) =>
      node.kind === "column" && !findByName(fields, node.name) ? node.name : [],
    );
    for (const readName of unique(readNames)) getOrAddColumn(table, readName);
    const logicalTable = { name, table, fields };
    this.logicalTables.push(logicalTable);
    return logicalTable;
  }

  /** `columnPairs` has the names of fields, the child's first. */
  addRelationship(childName: string, parentName: string, columnPairs: [string, string][]): void {
    const [child, parent] = [childName, parentName].map((name) => findByName(this.logicalTables, name));
    if (!child || !parent || columnPairs.length === 0) {
      this.warnings.push(
        `The relationship from ${childName} to ${parentName} is left out: it lacks a table or a column.`,
      );
      return;
    }
    addForeignKey(
      child.table,
      columnPairs.map(([name]) => this.getPhysicalColumnName(child, name)),
      parent.table,
      columnPairs.map(([, name]) => this.getPhysicalColumnName(parent, name)),
    );
  }

  /** Returns undefined, with a warning about `subject`, if the dialect cannot parse `expression`. */
  parseExpression(expression: string, subject: string): ExpressionNode | undefined {
    try {
      return this.syntax.parseExpression(expression);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.warnings.push(`${subject} does not parse in this source's dialect: ${error.message}`);
      return undefined;
    }
  }
}

/** Reads one kind of file. */
export interface ModelFormat {
  /** Completes "The tables were read from ...". */
  description: string;
  matches(document: Record<string, unknown>): boolean;
  /** Returns the name or the display name of the dialect that the file is written for, if it says. */
  getDialectHint(document: Record<string, unknown>): string | undefined;
  /** Throws a `ZodError` if `document` does not have the format. `catalog` is the catalog.json beside a dbt manifest. */
  read(model: SemanticModel, document: unknown, catalog?: unknown): void;
}
