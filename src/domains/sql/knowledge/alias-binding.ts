// An alias is the header of a result, so `march_revenue` must not label the revenue of April.

import { getAt } from "../../../collections.js";
import { MONTH_NAMES, type RequestToken } from "../../request-tokens.js";
import { createReplacementEdit } from "../ast/text-edits.js";
import { collectSqlNodes } from "../ast/traversal.js";
import { getNonCommentTokens, unquoteToken } from "../catalog/sql-tokenizer.js";
import type { EditableQuery } from "../decisions/editable-query.js";
import type { Period } from "./request-periods.js";

/** A value of the old request, and the one that the new request has in its position. All are in lowercase. */
export interface ReplacedValue {
  oldSpellings: string[];
  newSpelling: string;
}

const SEPARATOR = /[^\p{L}\p{N}]+/gu;

/** The two requests must have the same shape. */
export function listReplacedValues(oldTokens: RequestToken[], newTokens: RequestToken[]): ReplacedValue[] {
  return oldTokens.map((token, index) => {
    const month = token.kind === "month" ? getAt(MONTH_NAMES, token.value - 1) : undefined;
    const oldSpellings = month ? [month, month.slice(0, 3)] : [token.text];
    const newSpelling = getAt(newTokens, index).text;
    return { oldSpellings, newSpelling };
  });
}

/** An alias may name the month, quarter or year that a relative period began in, as `may_revenue` for "last month". */
export function listMovedPeriodNames(oldPeriods: Period[], newPeriods: Period[]): ReplacedValue[] {
  const listNames = ({ boundaries }: Period): string[] => {
    const { year, month } = Temporal.PlainDate.from(getAt(boundaries, 0));
    const monthName = getAt(MONTH_NAMES, month - 1);
    return [monthName, monthName.slice(0, 3), `q${Math.ceil(month / 3)}`, `${year}`];
  };
  return oldPeriods.flatMap((period, index) => {
    const newNames = listNames(getAt(newPeriods, index));
    return period.expiresOn
      ? listNames(period).map((name, position) => ({ oldSpellings: [name], newSpelling: getAt(newNames, position) }))
      : [];
  });
}

/** A number may adjoin letters, as in `top5` and `last_30d`, but the 2 of `q2` is no number. */
function buildSpellingPattern(spelling: string): string {
  const words = spelling.split(SEPARATOR).map(RegExp.escape).join("[_ ]?");
  return /^\d/.test(spelling) ? String.raw`(?<!\d|(?<!\p{L})q)${words}(?!\d)` : String.raw`(?<!\p{L})${words}(?!\p{L})`;
}

/** Renames the aliases that spell a replaced value. Returns undefined if a table or column has the old or new name. */
export function rebindAliases(query: EditableQuery, replacedValues: ReplacedValue[]): EditableQuery | undefined {
  const values = replacedValues.filter(({ oldSpellings, newSpelling }) => !oldSpellings.includes(newSpelling));
  if (values.length === 0) return query;
  const pattern = new RegExp(
    values.map(({ oldSpellings }) => `(${oldSpellings.map(buildSpellingPattern).join("|")})`).join("|"),
    "giu",
  );
  const renameAlias = (text: string): string =>
    text.replace(pattern, (match, ...groups) =>
      getAt(values, groups.indexOf(match)).newSpelling.replaceAll(SEPARATOR, "_"),
    );
  const { query: root, facts, schema } = query.analysis;
  const aliases = new Set(
    collectSqlNodes(root).flatMap((node) =>
      node.kind === "select-item" && node.alias && renameAlias(node.alias) !== node.alias
        ? node.alias.toLowerCase()
        : [],
    ),
  );
  const hasNameCollision = facts.tables
    .flatMap((table) => [table, ...(schema.findTable(table)?.columns.map(({ name }) => name) ?? [])])
    .some((name) => aliases.values().some((alias) => [alias, renameAlias(alias)].includes(name.toLowerCase())));
  if (hasNameCollision) return undefined;
  return query.edit(
    getNonCommentTokens(query.sql)
      .filter((token) => token.kind !== "string" && aliases.has(unquoteToken(token).toLowerCase()))
      .map(({ start, text }) => createReplacementEdit({ start, end: start + text.length }, renameAlias(text))),
  );
}
