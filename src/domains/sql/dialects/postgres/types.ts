import type { ColumnType } from "../../catalog/catalog.js";
import type { SqlTypes } from "../../dialect.js";

/** The types for which values can be synthesized, by their names in `pg_type`. */
const TYPE_PATTERNS: [ColumnType, RegExp][] = [
  ["integer", /^(int[248]|oid)$/],
  ["real", /^(numeric|float[48]|money)$/],
  ["text", /^(text|varchar|bpchar|name|citext)$/],
  ["boolean", /^bool$/],
  ["date", /^date$/],
  ["time", /^time(tz)?$/],
  ["timestamp", /^timestamp(tz)?$/],
  ["interval", /^interval$/],
  ["uuid", /^uuid$/],
  ["json", /^jsonb?$/],
  ["blob", /^bytea$/],
  ["other", /^(inet|cidr|macaddr|point|xml|varbit|tsvector|hstore|ltree|(int[48]|num|ts|tstz|date)range)$/],
];

const LITERAL_GENERATORS: [RegExp, (n: number) => string][] = [
  [/hstore/, (n) => `"n"=>"${n}"`],
  [/interval/, (n) => (n === 1 ? "1 day" : `${n} days`)],
  [/inet|cidr/, (n) => `192.0.2.${n}`],
  [/macaddr/, (n) => `02:00:00:00:00:${String(n).padStart(2, "0")}`],
  [/point/, (n) => `(${n},${n})`],
  [/int\d?range|numrange/, (n) => `[${n},${n + 1})`],
  // Every fourth has no end, as a current period does.
  [/range/, (n) => `[${2000 + n}-01-01,${n % 4 === 0 ? "" : `${2001 + n}-01-01`})`],
  [/bit/, (n) => String(n % 2)],
  [/money|oid|xid/, (n) => String(10 * n)],
  [/xml/, (n) => `<n>${n}</n>`],
];

export const postgresTypes: SqlTypes = {
  getColumnType: (typeName) => TYPE_PATTERNS.find(([, pattern]) => pattern.test(typeName))?.[0],
  synthesizeLiteral: (declaredType, n) => LITERAL_GENERATORS.find(([pattern]) => pattern.test(declaredType))?.[1](n),
  formatArray: (elements) =>
    `{${elements.map((element) => (/^[\w.-]+$/.test(element) ? element : JSON.stringify(element)))}}`,
};
