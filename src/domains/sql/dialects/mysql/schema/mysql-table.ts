import { UserError } from "../../../../../errors.js";
import type { ForeignKey, TableSchema } from "../../../catalog/catalog.js";
import { quoteMysqlName } from "../literals.js";
import { DEFAULT_COLLATION } from "../types.js";
import {
  type MysqlColumn,
  parseCollationOption,
  parseColumnAttribute,
  parseColumnHead,
  parseDefaultValue,
  setCollation,
} from "./column-parser.js";
import { getTokenValue, tokenizeMysqlStatement } from "./script-tokenizer.js";
import { TokenReader } from "./token-reader.js";

/** `name` is the one by which a later statement can drop the constraint. */
type Constraint = { name?: string } & (
  | { kind: "primary" | "unique"; columns: string[] }
  | { kind: "unique-expression"; expressions: string[] }
  | { kind: "check"; expression: string }
  | ({ kind: "foreign" } & ForeignKey)
);

const CONSTRAINT_KEYWORDS = "PRIMARY|UNIQUE|FOREIGN|CHECK";
const INDEX_KEYWORDS = "KEY|INDEX|FULLTEXT|SPATIAL";

/** A table as the DDL statements so far define it. */
export class MysqlTable {
  columns: MysqlColumn[] = [];
  constraints: Constraint[] = [];
  description?: string;
  #columnCount = 0;

  /** `id` stays the same when the table is renamed. */
  constructor(
    readonly id: number,
    public name: string,
    private collation: string,
  ) {}

  /** Reads what follows the name in CREATE TABLE. */
  define(reader: TokenReader): void {
    const definitions = reader.readList();
    while (!reader.isAtEnd) this.#parseOption(reader);
    for (const definition of definitions) this.#addDefinition(definition);
  }

  /** Applies one clause of ALTER TABLE, except a change of the table's name. */
  alter(reader: TokenReader): void {
    if (reader.accept("ADD|DROP PARTITION")) return;
    if (reader.accept("ADD COLUMN?")) {
      for (const definition of reader.startsWith("(") ? reader.readList() : [reader]) this.#addDefinition(definition);
    } else if (reader.accept("MODIFY COLUMN?")) this.#addColumn(reader, (name) => this.getColumn(name));
    else if (reader.accept("CHANGE COLUMN?")) {
      const replacedColumn = this.getColumn(reader.readName());
      this.#addColumn(reader, () => replacedColumn);
    } else if (reader.accept("RENAME COLUMN")) {
      const column = this.getColumn(reader.readName());
      reader.accept("TO");
      this.#renameColumn(column, reader.readName());
    } else if (reader.accept("DROP")) this.#drop(reader);
    else if (reader.accept("CONVERT TO")) {
      while (!reader.isAtEnd) this.#parseOption(reader);
      for (const { schema } of this.columns) setCollation(schema, this.collation);
    } else if (reader.startsWith("ALTER COLUMN? <name> SET|DROP DEFAULT") && reader.accept("ALTER COLUMN?")) {
      const column = this.getColumn(reader.readName());
      column.defaultValue = reader.accept("SET DEFAULT") ? parseDefaultValue(reader) : undefined;
    } else while (!reader.isAtEnd) this.#parseOption(reader);
  }

  /** Reads the parenthesized parts of a unique index. */
  addUniqueKey(reader: TokenReader, name: string | undefined): void {
    const parts = reader.readList().map((part) => {
      if (part.startsWith("(")) return { expression: part.readParenthesizedSql() };
      const column = part.readName();
      return part.startsWith("(")
        ? { expression: `left(${quoteMysqlName(column)}, ${part.readParenthesizedSql()})` }
        : { column, expression: quoteMysqlName(column) };
    });
    const columns = parts.flatMap(({ column }) => column ?? []);
    this.constraints.push(
      columns.length === parts.length
        ? { kind: "unique", name: name ?? columns[0], columns }
        : { kind: "unique-expression", name, expressions: parts.map(({ expression }) => expression) },
    );
  }

  dropConstraint(name: string, kinds?: Constraint["kind"][]): void {
    this.constraints = this.constraints.filter(
      (constraint) => !isSameName(constraint.name, name) || kinds?.includes(constraint.kind) === false,
    );
  }

  dropColumn(column: MysqlColumn): void {
    this.columns = this.columns.filter((other) => other !== column);
    const isKept = (name: string): boolean => !isSameName(name, column.schema.name);
    this.constraints = this.constraints.flatMap((constraint): Constraint[] => {
      if (constraint.kind === "check") return getTokenValues(constraint.expression).every(isKept) ? [constraint] : [];
      if (constraint.kind === "unique-expression") return [constraint];
      const columns = constraint.columns.filter(isKept);
      return columns.length > 0 ? [{ ...constraint, columns }] : [];
    });
  }

  getColumn(name: string): MysqlColumn {
    const column = this.columns.find(({ schema }) => isSameName(schema.name, name));
    if (!column) throw new UserError(`The table ${this.name} has no column ${name}.`);
    return column;
  }

  /** `findTable` resolves the parents of foreign keys. A key whose parent is unknown is left out. */
  toSchema(sqlName: string, findTable: (name: string) => MysqlTable | undefined): TableSchema {
    const getKeys = (kind: "primary" | "unique"): string[][] =>
      this.constraints.flatMap((key) => (key.kind === kind ? [this.#getDeclaredNames(key.columns)] : []));
    const [primaryKey = []] = getKeys("primary");
    const foreignKeys = this.constraints.flatMap((key): ForeignKey[] => {
      const parent = key.kind === "foreign" && findTable(key.parent);
      if (!parent) return [];
      const parentColumns = parent.#getDeclaredNames(key.parentColumns);
      return [{ columns: this.#getDeclaredNames(key.columns), parent: parent.name, parentColumns }];
    });
    return {
      name: this.name,
      sqlName,
      description: this.description,
      columns: this.columns.map(({ schema }) => ({
        ...schema,
        notNull: schema.notNull || primaryKey.includes(schema.name),
      })),
      primaryKey,
      uniques: getKeys("unique"),
      foreignKeys,
      checks: this.constraints.flatMap((constraint) => (constraint.kind === "check" ? constraint.expression : [])),
      ddl: [this.#formatDdl()],
    };
  }

  #getDeclaredNames(names: string[]): string[] {
    return names.map((name) => this.getColumn(name).schema.name);
  }

  /** Leaves out defaults and comments, which can contain private values, and foreign keys. */
  #formatDdl(): string {
    const columns = this.columns.map(({ schema: { name, declaredType, collation, notNull }, expression }) =>
      [
        `${quoteMysqlName(name)} ${declaredType}`,
        collation ? ` COLLATE ${collation}` : "",
        expression ? ` AS (${expression})` : "",
        notNull ? " NOT NULL" : "",
      ].join(""),
    );
    const constraints = this.constraints.flatMap((constraint) => {
      if (constraint.kind === "foreign") return [];
      if (constraint.kind === "check") return `CHECK (${constraint.expression})`;
      if (constraint.kind === "unique-expression") return `UNIQUE (${constraint.expressions.map((sql) => `(${sql})`)})`;
      return `${constraint.kind.toUpperCase()} KEY (${constraint.columns.map(quoteMysqlName)})`;
    });
    return `CREATE TABLE ${quoteMysqlName(this.name)} (${[...columns, ...constraints].join(", ")})`;
  }

  #parseOption(reader: TokenReader): void {
    const collation = parseCollationOption(reader);
    if (collation) this.collation = collation;
    else if (reader.accept("COMMENT =?")) this.description = reader.readName() || undefined;
    else if (reader.accept("SELECT")) throw new UserError("CREATE TABLE ... SELECT is not supported.");
    else reader.readElement();
  }

  #addDefinition(reader: TokenReader): void {
    const name = parseConstraintName(reader);
    if (reader.accept("PRIMARY KEY")) {
      parseIndexName(reader);
      this.constraints.push({ kind: "primary", name: "PRIMARY", columns: reader.readNameList() });
    } else if (reader.accept("UNIQUE KEY|INDEX?")) this.addUniqueKey(reader, parseIndexName(reader) ?? name);
    else if (reader.accept("FOREIGN KEY")) {
      parseIndexName(reader);
      const columns = reader.readNameList();
      reader.accept("REFERENCES");
      this.#addForeignKey(reader, columns, name);
    } else if (reader.accept("CHECK")) this.#addCheck(reader, name);
    else if (!reader.startsWith(INDEX_KEYWORDS)) this.#addColumn(reader);
  }

  #addColumn(reader: TokenReader, getReplacedColumn?: (name: string) => MysqlColumn): void {
    const isSerial = reader.startsWith("<name> SERIAL");
    const schema = parseColumnHead(reader, this.collation);
    const replacedColumn = getReplacedColumn?.(schema.name);
    const column: MysqlColumn = { id: replacedColumn?.id ?? this.#columnCount++, schema, isAutoIncrement: isSerial };
    if (replacedColumn) this.#renameColumn(replacedColumn, schema.name);
    let index = replacedColumn ? this.columns.indexOf(replacedColumn) : this.columns.length;
    this.columns = this.columns.filter((other) => other !== replacedColumn);
    if (this.columns.some((other) => isSameName(other.schema.name, schema.name)))
      throw new UserError(`The table ${this.name} already has a column ${schema.name}.`);
    const columns = [schema.name];
    while (!reader.isAtEnd) {
      const name = parseConstraintName(reader);
      if (reader.accept("UNIQUE KEY?")) this.constraints.push({ kind: "unique", name: schema.name, columns });
      else if (reader.accept("PRIMARY? KEY")) this.constraints.push({ kind: "primary", name: "PRIMARY", columns });
      else if (reader.accept("CHECK")) this.#addCheck(reader, name);
      else if (reader.accept("REFERENCES")) this.#addForeignKey(reader, columns, name);
      else if (reader.accept("FIRST")) index = 0;
      else if (reader.accept("AFTER")) index = this.columns.indexOf(this.getColumn(reader.readName())) + 1;
      else parseColumnAttribute(reader, column);
    }
    if (isSerial) this.constraints.push({ kind: "unique", name: schema.name, columns });
    this.columns.splice(index, 0, column);
  }

  #addCheck(reader: TokenReader, name: string | undefined): void {
    const expression = reader.readParenthesizedSql();
    if (!reader.accept("NOT ENFORCED"))
      this.constraints.push({ kind: "check", name: name ?? this.#generateName("check", "chk"), expression });
  }

  #addForeignKey(reader: TokenReader, columns: string[], name = this.#generateName("foreign", "ibfk")): void {
    const parent = reader.readName();
    this.constraints.push({ kind: "foreign", name, columns, parent, parentColumns: reader.readNameList() });
  }

  /** Returns the name that MySQL gives to an unnamed constraint. */
  #generateName(kind: Constraint["kind"], infix: string): string {
    const prefix = `${this.name}_${infix}_`;
    const count = this.constraints.filter((other) => other.kind === kind && other.name?.startsWith(prefix)).length;
    return prefix + (count + 1);
  }

  #drop(reader: TokenReader): void {
    if (reader.accept("PRIMARY KEY")) this.dropConstraint("PRIMARY");
    else if (reader.accept("FOREIGN KEY")) this.dropConstraint(reader.readName(), ["foreign"]);
    else if (reader.accept("KEY|INDEX")) this.dropConstraint(reader.readName(), ["unique", "unique-expression"]);
    else if (reader.accept("CHECK|CONSTRAINT")) this.dropConstraint(reader.readName());
    else {
      reader.accept("COLUMN");
      this.dropColumn(this.getColumn(reader.readName()));
    }
  }

  #renameColumn({ schema }: MysqlColumn, newName: string): void {
    for (const constraint of this.constraints) {
      if ("columns" in constraint)
        constraint.columns = constraint.columns.map((name) => (isSameName(name, schema.name) ? newName : name));
    }
    schema.name = newName;
  }
}

/** Parses the statement in `TableSchema.ddl`. */
export function parseStoredTable({ name, ddl }: TableSchema): MysqlTable {
  const reader = new TokenReader([...tokenizeMysqlStatement(ddl.join(""))]);
  reader.accept("CREATE TABLE <name>");
  const table = new MysqlTable(0, name, DEFAULT_COLLATION);
  table.define(reader);
  return table;
}

export function isSameName(a: string | undefined, b: string): boolean {
  return a?.toLowerCase() === b.toLowerCase();
}

function getTokenValues(sql: string): string[] {
  return [...tokenizeMysqlStatement(sql)].filter(({ kind }) => kind !== "string").map(getTokenValue);
}

function parseConstraintName(reader: TokenReader): string | undefined {
  return reader.accept("CONSTRAINT") && !reader.startsWith(CONSTRAINT_KEYWORDS) ? reader.readName() : undefined;
}

/** Consumes what precedes an index's parts. */
function parseIndexName(reader: TokenReader): string | undefined {
  const name = reader.startsWith("(|USING") ? undefined : reader.readName();
  reader.accept("USING <name>");
  return name;
}
