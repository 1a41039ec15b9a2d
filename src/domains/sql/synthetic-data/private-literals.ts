// A schema can spell out private values in its views and defaults. Examples run on a copy of the schema without them.

import { getAt } from "../../../collections.js";
import { hashText } from "../../../hash.js";
import type { ViewSchema } from "../catalog/catalog.js";
import type { ColumnDefinition, SqlDefinition } from "../catalog/definition.js";
import {
  findClosingParenthesis,
  isKeywordToken,
  quoteSqlString,
  replaceTokens,
  type SqlToken,
  tokenizeSql,
  unquoteToken,
} from "../catalog/sql-tokenizer.js";
import { splitIntoSingularWords } from "../profiling/name-heuristics.js";

type Schema = Pick<SqlDefinition, "tables" | "views">;

/** The words of date modifiers and formats, and states that are common to all businesses. They identify nobody. */
const GENERIC_WORDS = splitIntoSingularWords(
  "now start of second minute hour day week weekday month mon quarter year epoch unixepoch localtime utc ago dow doy " +
    "yyyy iyyy yy iw mm dd hh mi ss fmmonth dy true false yes no none unknown other private active inactive open closed " +
    "pending paid unpaid complete completed cancelled canceled refunded failed succeeded shipped delivered draft deleted",
);
const DATE_OR_TIME = /^(\d{4}-\d\d(-\d\d)?)?([ T]?\d\d:[\d:.]+(Z|[-+][\d:]+)?)?$/;
const PATTERN_OPERATORS = ["LIKE", "ILIKE", "GLOB", "~"];
const EQUALITY_OPERATORS = new Set(["=", "==", "<>", "!=", "IN", "IS", ...PATTERN_OPERATORS]);
const RANGE_OPERATORS = new Set(["<", "<=", ">", ">=", "BETWEEN"]);
const EXPRESSION_OPENERS = new Set(["SELECT", "VALUES", "WHERE", "ON", "HAVING", "WHEN", "THEN", "ELSE", "AND", "OR"]);
/** Precede a string that names a JSON key or a time zone. */
const NAME_OPERATORS = /^(->>?|#>>?|.*ZONE)$/;
const TEXT_TYPES = /^(text|character|varchar|bpchar|citext|name)$/i;
const NUMERIC_TYPES = /^(numeric|bigint|integer|double|real)$/i;
/** Smaller numbers are codes and counts. A bound below `bound` is kept, and a larger one is rounded. */
const MIN_PRIVATE_NUMBER = { value: 100, bound: 10_000 };

/** Identifies the view as its source defines it, whether or not its literals are masked. */
export function getViewFingerprint({ fingerprint, ddl }: ViewSchema): number {
  return fingerprint ?? hashText(JSON.stringify(ddl));
}

/** Identifies the invented literals that examples of `schema` depend on. Undefined if there are none. */
export function hashMaskedViews({ views }: Schema): number | undefined {
  const maskedViews = views.filter(({ fingerprint }) => fingerprint !== undefined);
  return maskedViews.length > 0 ? hashText(maskedViews.map(({ ddl }) => ddl).join()) : undefined;
}

/**
 * Returns `schema` without column defaults, and with an invented literal for each private one in a view.
 * `onMask` receives each value that is replaced.
 */
export function maskPrivateLiterals<Masked extends Schema>(schema: Masked, onMask?: (value: string) => void): Masked {
  const tables = schema.tables.map((table) => ({ ...table, ddl: table.ddl.map(removeColumnDefaultsFromDdl) }));
  if (schema.views.length === 0) return { ...schema, tables };
  const masker = new LiteralMasker(schema, onMask);
  return { ...schema, tables, views: schema.views.map((view) => masker.maskView(view)) };
}

/** An example supplies every cell, so it needs no default. */
function removeColumnDefaultsFromDdl(ddl: string): string {
  let defaultRange = { first: -1, last: -1 };
  return replaceTokens(ddl, (token, index, tokens) => {
    if (isKeywordToken(token, "DEFAULT") && !isKeywordToken(tokens[index - 1], "SET")) {
      const first = index + 1;
      const opener = tokens[first]?.upperCaseText ?? "";
      const hasPrefix = ["-", "+"].includes(opener) || (opener === "X" && tokens[first + 1]?.kind === "string");
      defaultRange = {
        first,
        last: opener === "(" ? findClosingParenthesis(tokens, first) : first + Number(hasPrefix),
      };
    }
    if (index < defaultRange.first || index > defaultRange.last) return undefined;
    return index === defaultRange.first ? "NULL" : "";
  });
}

/** How a literal is used. `columns` has every column that the compared name may denote. */
interface LiteralContext {
  columns: ColumnDefinition[];
  isEquality: boolean;
  castType?: string;
}

export class LiteralMasker {
  readonly #publicWords: Set<string>;
  readonly #columnsByRelation = new Map<string, ColumnDefinition[]>();
  /** Equal values get equal replacements in all views. */
  readonly #replacements = new Map<string, string>();

  constructor(
    { tables, views }: Schema,
    private readonly onMask?: (value: string) => void,
  ) {
    const columns = tables.flatMap((table) => table.columns);
    const names = [...tables, ...views, ...columns].map(({ name }) => name);
    const terms = [
      ...names,
      ...views.flatMap((view) => view.columns),
      ...columns.flatMap(({ choices }) => choices ?? []),
    ];
    this.#publicWords = new Set([...GENERIC_WORDS, ...terms.flatMap((term) => splitIntoSingularWords(String(term)))]);
    for (const table of tables) this.#columnsByRelation.set(table.name, table.columns);
    for (const { name, reads } of views)
      this.#columnsByRelation.set(name, [...new Set(reads.flatMap((read) => this.#columnsByRelation.get(read) ?? []))]);
  }

  maskView(view: ViewSchema): ViewSchema {
    const columns = this.#columnsByRelation.get(view.name) ?? [];
    if (columns.length > 0 && columns.every(({ shared }) => shared)) return view;
    const maskSql = (sql: string): string =>
      replaceTokens(removeComments(sql), (_, index, tokens) => this.#maskToken(tokens, index, columns));
    const ddl = maskSql(view.ddl);
    if (ddl === view.ddl) return view;
    return { ...view, ddl, sql: view.sql && maskSql(view.sql), fingerprint: getViewFingerprint(view) };
  }

  /** Returns the invented SQL literal for each of `tokens` that is a private one. */
  maskTokens(tokens: SqlToken[], columns: ColumnDefinition[]): Map<SqlToken, string> {
    return new Map(
      tokens.flatMap((token, index) => {
        const replacement = this.#maskToken(tokens, index, columns);
        return replacement === undefined ? [] : [[token, replacement]];
      }),
    );
  }

  /** `columns` are those that `tokens` can refer to. */
  hasPrivateLiteral(tokens: SqlToken[], columns: ColumnDefinition[]): boolean {
    return this.maskTokens(tokens, columns).size > 0;
  }

  /** Whether `tokens` match a column with a private value. A range or, if they read one column, a pattern is a format. */
  hasPrivateMatch(tokens: SqlToken[], columns: ColumnDefinition[]): boolean {
    const names = new Set(tokens.map((token) => token.kind !== "string" && unquoteToken(token).toLowerCase()));
    const readsOneColumn = columns.filter(({ name }) => names.has(name.toLowerCase())).length === 1;
    if (readsOneColumn && tokens.some(({ upperCaseText }) => PATTERN_OPERATORS.includes(upperCaseText))) return false;
    return tokens.some(
      (_, index) =>
        this.#maskToken(tokens, index, columns) !== undefined && getLiteralContext(tokens, index, columns).isEquality,
    );
  }

  #maskToken(tokens: SqlToken[], index: number, viewColumns: ColumnDefinition[]): string | undefined {
    const token = getAt(tokens, index);
    if (token.kind !== "string" && token.kind !== "number") return undefined;
    const value = unquoteToken(token);
    const context = getLiteralContext(tokens, index, viewColumns);
    const isAllowed = ({ shared, values, choices = [] }: ColumnDefinition): boolean =>
      shared || [...values, ...choices].map(String).includes(value);
    if (context.columns.length > 0 && context.columns.every(isAllowed)) return undefined;
    const isNumber = token.kind === "number" || NUMERIC_TYPES.test(context.castType ?? "");
    const neighbors = [tokens[index - 1]?.text, tokens[index + 1]?.text];
    const isFactor = neighbors.some((text) => text === "*" || text === "/" || text === "%");
    const operator = tokens.slice(Math.max(0, index - 3), index).map(({ upperCaseText }) => upperCaseText);
    if (isNumber ? isFactor : operator.some((_, start) => NAME_OPERATORS.test(operator.slice(start).join(""))))
      return undefined;
    const replacement = isNumber ? this.#maskNumber(value, context) : this.#maskText(value, context);
    if (replacement === undefined || replacement === value) return undefined;
    this.onMask?.(value);
    return token.kind === "number" ? replacement : quoteSqlString(replacement);
  }

  #maskNumber(text: string, { columns: [column], isEquality }: LiteralContext): string | undefined {
    const magnitude = Math.abs(Number(text));
    if (column && isEquality && !column.years && magnitude >= MIN_PRIVATE_NUMBER.value) {
      const numbers = column.values.filter((value) => Number(value) > 0);
      return this.#getReplacement(text, (count) => String(numbers[count % numbers.length] ?? count + 1));
    }
    return magnitude >= MIN_PRIVATE_NUMBER.bound ? String(Number(Number(text).toPrecision(2))) : undefined;
  }

  #maskText(text: string, { columns: [column], isEquality, castType }: LiteralContext): string | undefined {
    const isDate = DATE_OR_TIME.test(text);
    if (isDate ? !(column && isEquality && text) : this.#isGenericText(text, isEquality)) return undefined;
    const [, prefix = "", core = "", suffix = ""] = /^([%*{]*)(.*?)([%*}]*)$/s.exec(text) ?? [];
    if (castType && !TEXT_TYPES.test(castType) && !isDate)
      return /^(uuid|inet|cidr|jsonb?)$/i.test(castType)
        ? this.#getReplacement(text, (count) => synthesizeValueOfType(castType.toLowerCase(), count))
        : undefined;
    // Another state from the pool, such as "Closed", would mislead.
    const pool = column && (column.holds !== "category" || column.length) ? column.values : undefined;
    const invent = (count: number): string => String(pool?.[count % pool.length] ?? `Private ${count + 1}`);
    return prefix + this.#getReplacement(core, invent) + suffix;
  }

  #isGenericText(text: string, isEquality: boolean): boolean {
    // A JSON path, or a format of `strftime` or `printf`.
    if (!isEquality && (/^\$[.[]/.test(text) || /^([^\p{L}]*%[\d.]*\p{L})+[^\p{L}]*$/u.test(text))) return true;
    const words = splitIntoSingularWords(text);
    const digitCount = text.replace(/\D/g, "").length;
    const isYear = /^(19|20)\d\d$/.test(text);
    return (
      (digitCount <= 3 || isYear) && words.every((word) => /^(\p{L}|\d+)$/u.test(word) || this.#publicWords.has(word))
    );
  }

  #getReplacement(value: string, invent: (count: number) => string): string {
    return this.#replacements.getOrInsertComputed(value, () => invent(this.#replacements.size));
  }
}

function synthesizeValueOfType(type: string, count: number): string {
  if (type === "uuid") return `00000000-0000-4000-8000-${String(count + 1).padStart(12, "0")}`;
  return type.startsWith("json") ? "{}" : `192.0.2.${count % 256}`;
}

export function removeComments(sql: string): string {
  const comments = [...tokenizeSql(sql)].filter(({ kind }) => kind === "comment");
  return comments.reduceRight(
    (rest, { start, text }) => `${rest.slice(0, start)} ${rest.slice(start + text.length)}`,
    sql,
  );
}

/** Scans back from the literal at `index` to a comparison operator, and from there to the compared column. */
function getLiteralContext(tokens: SqlToken[], index: number, viewColumns: ColumnDefinition[]): LiteralContext {
  const castType = tokens[index + 1]?.text === "::" ? tokens[index + 2]?.text : undefined;
  let operator: string | undefined;
  for (let position = index - 1; position >= 0; position--) {
    const token = getAt(tokens, position);
    if (EXPRESSION_OPENERS.has(token.upperCaseText)) break;
    if (EQUALITY_OPERATORS.has(token.upperCaseText) || RANGE_OPERATORS.has(token.upperCaseText))
      operator ??= token.upperCaseText;
    if ((token.kind !== "word" && token.kind !== "quoted") || tokens[position - 1]?.text === "::") continue;
    const name = unquoteToken(token).toLowerCase();
    const columns = viewColumns.filter((column) => column.name.toLowerCase() === name);
    if (columns.length === 0) continue;
    if (operator) return { columns, isEquality: EQUALITY_OPERATORS.has(operator), castType };
    break;
  }
  return { columns: [], isEquality: EQUALITY_OPERATORS.has(operator ?? ""), castType };
}
