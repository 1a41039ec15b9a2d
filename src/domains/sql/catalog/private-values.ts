import { getAt } from "../../../collections.js";
import type { SqlDefinition } from "./definition.js";
import { tokenizeSql, unquoteToken } from "./sql-tokenizer.js";

/** Numbers and dates that anybody could choose as a bound, so that a query which has one reveals no stored value. */
const COMMON_BOUNDS = [
  // At most two significant digits.
  /^[^\d]*[0.]*(\d\.?\d?)?[0.]*[^\d]*$/,
  // A year, a month, or the first or last day of a month.
  /^(19|20)\d\d(-\d\d(-(01|28|29|30|31)([ t]00:00[:0.z+]*)?)?)?$/,
];

/**
 * Returns a function that lists, in lowercase, a program's literals that are shared in `before` but not in `after`.
 */
export function createPrivateValueFinder(before: SqlDefinition, after: SqlDefinition): (program: string) => string[] {
  const stillPublic = new Set([...listSharedValues(after).map(({ value }) => value), ...getSchemaTerms(before)]);
  const nowPrivate = Map.groupBy(
    listSharedValues(before).filter(({ value }) => !stillPublic.has(value)),
    ({ value }) => value,
  );
  return (program) => {
    const tokens = [...tokenizeSql(program)];
    const names = new Set(tokens.map((token) => toTrimmedLowercaseText(unquoteToken(token))));
    // A number can equal a value of an unrelated column by chance.
    const isCopied = ({ value, column }: SharedValue): boolean =>
      /\p{L}/u.test(value) || (names.has(column) && !COMMON_BOUNDS.some((pattern) => pattern.test(value)));
    return tokens
      .filter(({ kind }) => kind === "string" || kind === "quoted" || kind === "number")
      .map((token) => toTrimmedLowercaseText(unquoteToken(token).replace(/^%|%$/g, "")))
      .filter((value) => nowPrivate.get(value)?.some(isCopied));
  };
}

/** Both fields are in lowercase. A number has no sign, as its token has none. */
interface SharedValue {
  column: string;
  value: string;
}

function listSharedValues({ tables }: SqlDefinition): SharedValue[] {
  return tables.flatMap(({ columns, rows }) =>
    columns.flatMap(({ name, shared, stored = [], values, copied }, index) => {
      const cells = shared ? [...stored, ...(copied ? values : []), ...rows.map((row) => getAt(row, index) ?? "")] : [];
      return cells.map((cell) => ({
        column: toTrimmedLowercaseText(name),
        value: toTrimmedLowercaseText(typeof cell === "number" ? Math.abs(cell) : cell),
      }));
    }),
  );
}

function getSchemaTerms({ tables }: SqlDefinition): string[] {
  return tables
    .flatMap(({ name, columns }) => [name, ...columns.flatMap((column) => [column.name, ...(column.choices ?? [])])])
    .map(toTrimmedLowercaseText);
}

function toTrimmedLowercaseText(value: unknown): string {
  return String(value).trim().toLowerCase();
}
