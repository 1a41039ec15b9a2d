import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { SetOperator } from "../../../../ast/nodes.js";
import { getColumnName, getColumnValues, type TranslatedQuery } from "./translation-context.js";
import { convertToType, getCommonType, getGroupKey, type TypedSql, throwUnsupported } from "./values.js";

/** Applies a set operator. SQLite's own would compare text byte by byte. */
export function combineQueries(left: TranslatedQuery, operator: SetOperator, right: TranslatedQuery): TranslatedQuery {
  if (left.types.length !== right.types.length)
    throw new UserError("The used SELECT statements have a different number of columns");
  const types = left.types.map((type, index) => getCommonType([type, getAt(right.types, index)]));
  const [leftSql, rightSql] = [left, right].map((query) => {
    const values = getColumnValues(query).map((value, index) => ({
      ...value,
      sql: convertToType(value, getAt(types, index)),
    }));
    return `SELECT ${formatSelectList(values)} FROM (${query.sql})`;
  });
  const keys = getColumnValues({ sql: "", types }).map(getGroupKey);
  const matchingRows = `SELECT 1 FROM (SELECT ${keys.map((key, index) => `${key} AS "#key${index}"`)} FROM (${rightSql}))
    WHERE (${keys.map((_, index) => `"#key${index}"`)}) IS (${keys})`;
  switch (operator) {
    case "union all":
      return { types, sql: `${leftSql} UNION ALL ${rightSql}` };
    case "union":
      return { types, sql: `SELECT * FROM (${leftSql} UNION ALL ${rightSql}) GROUP BY ${keys}` };
    case "intersect":
    case "except":
      return {
        types,
        sql: `SELECT * FROM (${leftSql}) WHERE ${operator === "except" ? "NOT " : ""}EXISTS (${matchingRows}) GROUP BY ${keys}`,
      };
    default:
      return throwUnsupported(operator.toUpperCase());
  }
}

export function formatSelectList(values: TypedSql[]): string {
  return values.map(({ sql }, index) => `${sql} AS ${getColumnName(index)}`).join(", ");
}
