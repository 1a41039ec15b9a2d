import { UserError } from "../../../../../errors.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import { getTypeModifiers, type SqlToken } from "../../../catalog/sql-tokenizer.js";
import { quoteMysqlString } from "../literals.js";
import {
  DEFAULT_COLLATION,
  getBaseTypeName,
  getCharsetCollation,
  getDecimalScale,
  getIntegerRange,
  mysqlTypes,
} from "../types.js";
import type { TokenReader } from "./token-reader.js";

const TYPE_SYNONYMS: Record<string, string> = { bool: "tinyint(1)", boolean: "tinyint(1)", serial: "bigint unsigned" };
const DEFAULT_DECIMAL_PRECISION = 10;

export interface MysqlColumn {
  /** Stays the same when the column is renamed or redefined. */
  id: number;
  schema: ColumnSchema;
  /** The expression of a generated column. */
  expression?: string;
  defaultValue?: SqlToken[];
  isAutoIncrement?: boolean;
}

/** Parses a column's name and type. `parseColumnAttribute` reads what follows. */
export function parseColumnHead(reader: TokenReader, tableCollation: string): ColumnSchema {
  const name = reader.readName();
  reader.accept("NATIONAL");
  const typeName = reader.accept("CHAR|CHARACTER VARYING") ? "varchar" : reader.readName().toLowerCase();
  reader.accept("PRECISION");
  const members = ["enum", "set"].includes(typeName) ? reader.readNameList() : undefined;
  const modifiers = members?.map(quoteMysqlString).join() ?? (reader.startsWith("(") && reader.readParenthesizedSql());
  const sign = reader.accept("UNSIGNED|ZEROFILL") ? " unsigned" : "";
  const declaredType = TYPE_SYNONYMS[typeName] ?? `${typeName}${modifiers ? `(${modifiers})` : ""}${sign}`;
  const isFlag = ["tinyint(1)", "bit(1)", "bit"].includes(declaredType);
  const type = mysqlTypes.getColumnType(declaredType);
  if (!type) throw new UserError(`The column ${name} has the type ${typeName}, which MySQL does not have.`);
  const column: ColumnSchema = { name, declaredType, type: isFlag ? "boolean" : type, notNull: typeName === "serial" };
  if (type === "text") setCollation(column, tableCollation);
  return { ...column, ...(members ? { choices: members } : { length: getColumnLength(column) }) };
}

/** Consumes one attribute that concerns only `column`, or else one token. */
export function parseColumnAttribute(reader: TokenReader, column: MysqlColumn): void {
  const { schema } = column;
  const collation = parseCollationOption(reader);
  if (collation) setCollation(schema, collation);
  else if (reader.accept("BINARY"))
    setCollation(schema, `${(schema.collation ?? DEFAULT_COLLATION).split("_")[0]}_bin`);
  else if (reader.accept("NOT NULL")) schema.notNull = true;
  else if (reader.accept("AUTO_INCREMENT")) [column.isAutoIncrement, schema.notNull] = [true, true];
  else if (reader.accept("COMMENT")) schema.description = reader.readName() || undefined;
  else if (reader.accept("AS")) [column.expression, schema.generated] = [reader.readParenthesizedSql(), true];
  else if (reader.accept("DEFAULT")) column.defaultValue = parseDefaultValue(reader);
  else reader.readElement();
}

export function parseDefaultValue(reader: TokenReader): SqlToken[] {
  return [...(reader.startsWith("-|+") ? reader.readElement() : []), ...reader.readElement()];
}

/** Consumes a COLLATE or CHARACTER SET option if one comes next, and returns the collation that it selects. */
export function parseCollationOption(reader: TokenReader): string | undefined {
  if (reader.accept("COLLATE =?")) return reader.readName().toLowerCase();
  if (!reader.accept("CHARSET =?") && !reader.accept("CHARACTER SET =?")) return undefined;
  return getCharsetCollation(reader.readName());
}

export function setCollation(column: ColumnSchema, collation: string): void {
  if (column.type === "text") column.collation = collation === DEFAULT_COLLATION ? undefined : collation;
}

/** Returns `ColumnSchema.length`. An integer type has as many digits as always fit. */
function getColumnLength({ type, declaredType }: ColumnSchema): number | undefined {
  const [size] = getTypeModifiers(declaredType);
  const name = getBaseTypeName(declaredType);
  if (type === "text") return name.endsWith("text") ? undefined : (size ?? 1);
  if (name === "tinyint" || name === "smallint") return `${getIntegerRange(declaredType)[1]}`.length - 1;
  const scale = type === "real" ? getDecimalScale(declaredType) : undefined;
  return scale === undefined ? undefined : (size ?? DEFAULT_DECIMAL_PRECISION) - scale;
}
