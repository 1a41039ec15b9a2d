import type { DataType } from "../../duckdb/engine/data-types.js";
import { formatIsoParsing } from "../../duckdb/translation/dates.js";
import {
  createCast,
  createGuardedCast,
  getFamily,
  isSameType,
  NUMBER_PATTERN,
  TYPES,
  type TypeFamily,
  type Value,
} from "../../duckdb/translation/values.js";

/** The text that can be cast to each family. */
const TEXT_PATTERNS: Partial<Record<TypeFamily, string>> = {
  integer: String.raw`\s*[-+]?(\d+|0[xX][\da-fA-F]+)\s*`,
  decimal: NUMBER_PATTERN,
  float: `${NUMBER_PATTERN}|(?i)[-+]?inf(inity)?|nan`,
  boolean: "(?i)true|false",
  date: String.raw`\d{4}-\d\d?-\d\d?`,
  time: String.raw`\d\d?:\d\d?:\d\d?(\.\d+)?`,
  datetime: String.raw`\d{4}-\d\d?-\d\d?([ T][\d:.]+)?`,
};
/** DuckDB's text of each family as a string. `$` is the value. */
const STRING_TEMPLATES: Partial<Record<TypeFamily, string>> = {
  integer: "$",
  boolean: "$",
  date: "$",
  time: "$",
  datetime: "$",
  timestamp: "CAST($ AS VARCHAR) || '+00'",
  float: String.raw`regexp_replace(CAST($ AS VARCHAR), '\.0\z', '')`,
  decimal: String.raw`regexp_replace(CAST($ AS VARCHAR), '\.0*\z|(\.\d*[1-9])0*\z', '\1')`,
};

export function castValue({ sql, type: sourceType }: Value, type: DataType, isTry: boolean): Value | undefined {
  const [from, to] = [getFamily(sourceType), getFamily(type)];
  const [template, pattern] = [STRING_TEMPLATES[from], TEXT_PATTERNS[to]];
  if (to === "text")
    return template === undefined
      ? undefined
      : createCast(
          template.replace("$", () => sql),
          TYPES.text,
        );
  if (["integer boolean", "boolean integer", "text json"].includes(`${from} ${to}`))
    return createCast(sql, type, isTry);
  if (type.kind !== "scalar") return onlyAddsFields(sourceType, type) ? createCast(sql, type) : undefined;
  if (from !== "text") return undefined;
  if (to === "timestamp") return { sql: formatIsoParsing(sql, true, isTry), type };
  return pattern === undefined ? undefined : createGuardedCast(sql, pattern, type, isTry);
}

/** Whether `target` is `source` with more struct fields, as in a later table of a wildcard. DuckDB casts fields by name. */
function onlyAddsFields(source: DataType, target: DataType): boolean {
  if (source.kind === "list" && target.kind === "list") return onlyAddsFields(source.element, target.element);
  if (source.kind !== "struct" || target.kind !== "struct") return isSameType(source, target);
  const keptFields = target.fields.filter(({ name }) => source.fields.some((field) => field.name === name));
  return source.fields.every(
    ({ name, type }, index) => keptFields[index]?.name === name && onlyAddsFields(type, keptFields[index].type),
  );
}
