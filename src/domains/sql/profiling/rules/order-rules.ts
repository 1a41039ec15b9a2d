// Infers that one value is at most another: two dates, or a part and its whole.

import { getAt } from "../../../../collections.js";
import { Random } from "../../../../random.js";
import { getToday } from "../../../../today.js";
import type { Cell } from "../../../scene.js";
import { type ColumnProfile, type DataRule, getForeignKeys } from "../../catalog/definition.js";
import { formatDate, ISO_DATE_FORMAT, sortsChronologically } from "../../types/date-formats.js";
import { type DraftColumn, type DraftTable, getNonEmptyPairs, isNonEmptyCell } from "../draft-table.js";
import { BIRTH_NAME_PATTERN, toNamePhrase } from "../name-heuristics.js";

type CellPair = [low: NonNullable<Cell>, high: NonNullable<Cell>];

/** Loosely related names need this many rows that agree with them. */
const MIN_ROWS = 5;
/** If pairing rows at random gives this many inversions, chance gives none about once in 3,000 times. */
const MIN_RANDOM_INVERSIONS = 8;

const CREATION =
  /^(date )?(created|creation|opened|placed|issued|submitted|ordered|order|signup|signed up|registered)( (at|on|date|time))?$/;
const LATER_EVENT =
  /\b(updated|modified|paid|due|required|shipped|delivered|resolved|closed|completed|cancell?ed|deleted|archived|refunded|returned|approved|rejected|response|responded|replied|churned)\b/;
const PAST_EVENT = /\b(\w{2,}ed|paid|sent|sold|seen|signup)( up| in)? (at|on|date|time)$/;
const PLANNED_EVENT =
  /\b(due|expir\w+|renew\w*|schedul\w+|plann?\w*|expected|estimated|promised|required|deadline|next|target|end|until|to|valid|effective|eta)\b/;

/** Names of the lower and the higher of two columns whose names are otherwise equal. */
const PARALLEL_NAMES: [RegExp, RegExp][] = [
  [/\b(start|started|begin|from|open|opened|first)\b/, /\b(end|ended|finish|finished|to|until|close|closed|last)\b/],
  [/\b(min|minimum|low|lowest)\b/, /\b(max|maximum|high|highest)\b/],
  [/\b(arrived|arrival|admitted|in)\b/, /\b(departed|departure|discharged|out)\b/],
  [BIRTH_NAME_PATTERN, /\b(death|died|hire|hired|joined)\b/],
];
const DATE_NAMES: [RegExp, RegExp][] = [
  [CREATION, LATER_EVENT],
  [/\b(start|started)\b/, /\b(ended|finished|completed|cancell?ed|churned)\b/],
  [/\b(shipped|sent|dispatched)\b/, /\b(delivered|received)\b/],
];
const PART_NAMES: [RegExp, RegExp][] = [
  [/\b(refund|refunded|discount|tax)\b/, /^((gross|total|sub ?total|amount) ?)+(cent|usd|eur)?$/],
  [/\b(used|sold|booked|occupied)\b/, /\b(capacity|limit|quota)\b/],
  [/\bclick$/, /\bimpression$/],
];
const RATIO_NAME = /\b(rate|ratio|percent|percentage|pct|bps)\b/;

/** Returns the number of leading characters by which two date columns compare: the day, unless their formats agree. */
export function getComparableDatePrefixLength(low: ColumnProfile, high: ColumnProfile): number | undefined {
  return low.dateFormat === high.dateFormat ? undefined : ISO_DATE_FORMAT.length;
}

/** Whether the stored values of the two columns can be compared with `<=`. */
export function areColumnsComparable(a: ColumnProfile, b: ColumnProfile): boolean {
  if (!a.dateFormat || !b.dateFormat) return a.holds === "number" && b.holds === "number";
  return a.dateFormat === b.dateFormat
    ? sortsChronologically(a.dateFormat)
    : a.dateFormat.startsWith(ISO_DATE_FORMAT) && b.dateFormat.startsWith(ISO_DATE_FORMAT);
}

/** Whether `column` holds dates with a year that can be compared with today's. */
export function isSortableDateColumn({ dateFormat }: ColumnProfile): boolean {
  return !!dateFormat && sortsChronologically(dateFormat) && !dateFormat.startsWith("HH");
}

/** Returns the latest stored value that is not in the future in some time zone. */
export function getLatestPastValue({ dateFormat = ISO_DATE_FORMAT }: ColumnProfile): string {
  return formatDate(new Date(`${Temporal.PlainDate.from(getToday()).add({ days: 2 })}`), dateFormat);
}

export function inferColumnOrderRules(columns: DraftColumn[]): DataRule[] {
  const sortable = columns.filter((column) => column.dateFormat || column.storedAs === "number");
  const phrases = new Map(sortable.map((column) => [column, toNamePhrase(column.name)]));
  return sortable.flatMap((low) =>
    sortable.flatMap((high): DataRule[] => {
      if (low === high || !areColumnsComparable(low, high)) return [];
      const isInverted = createOrderViolationTest(low, high);
      const hasInversion = low.cells.some((cell, index) => {
        const other = getAt(high.cells, index);
        return isNonEmptyCell(cell) && isNonEmptyCell(other) && isInverted([cell, other]);
      });
      if (hasInversion) return [];
      const pairs = getNonEmptyPairs(low, high);
      const names = [phrases.get(low), phrases.get(high)] as [string, string];
      const hasEvidence =
        doNamesImplyOrder(names, !!low.dateFormat, pairs.length) || isColumnOrderSignificant(pairs, isInverted);
      return hasEvidence ? [{ kind: "ordered", low: low.name, high: high.name }] : [];
    }),
  );
}

function doNamesImplyOrder([low, high]: [string, string], isDate: boolean, rowCount: number): boolean {
  const matches = ([lowPattern, highPattern]: [RegExp, RegExp]): boolean =>
    lowPattern.test(low) && highPattern.test(high);
  const isParallel = ([lowPattern, highPattern]: [RegExp, RegExp]): boolean =>
    (isDate && rowCount >= MIN_ROWS) || low.replace(lowPattern, "") === high.replace(highPattern, "");
  if (PARALLEL_NAMES.filter(matches).some(isParallel)) return true;
  return isDate ? DATE_NAMES.some(matches) : PART_NAMES.some(matches) && !RATIO_NAME.test(low);
}

/** Infers that a date of `table` is not before a date of the row that it references. */
export function inferParentDateOrderRules(table: DraftTable, tablesByName: Map<string, DraftTable>): DataRule[] {
  const dates = table.columns.filter((column) => isSortableDateColumn(column) && !column.generated);
  return (dates.length > 0 ? getForeignKeys(table) : []).flatMap(({ columns, parent: parentName, parentColumns }) => {
    const parent = tablesByName.get(parentName);
    const via = table.columns.find(({ name }) => name === columns[0]);
    const key = parent?.columns.find(({ name }) => name === parentColumns[0]);
    if (!parent || !via || !key || columns.length > 1) return [];
    const parentIndexes = new Map(key.cells.map((cell, index) => [String(cell), index]));
    // An optional reference, such as an assignee, can be set long after its row was created.
    const isOwner = parent !== table && !via.hasNulls;
    return parent.columns.flatMap((low) => {
      if (!isSortableDateColumn(low) || low.generated) return [];
      const joined = { cells: via.cells.map((cell) => low.cells[parentIndexes.get(String(cell)) ?? -1] ?? null) };
      const isCreation = CREATION.test(toNamePhrase(low.name));
      const followers = dates.filter((high) => {
        if (!areColumnsComparable(low, high)) return false;
        const [pairs, isInverted] = [getNonEmptyPairs(joined, high), createOrderViolationTest(low, high)];
        const isNamed = isOwner && isCreation && PAST_EVENT.test(toNamePhrase(high.name));
        return !pairs.some(isInverted) && (isNamed || isColumnOrderSignificant(pairs, isInverted));
      });
      return followers
        .filter((high) => !followers.some((other) => isAlwaysEarlier(table, other, high)))
        .map(
          ({ name }): DataRule => ({
            kind: "follows",
            column: name,
            via: via.name,
            parent: parent.name,
            parentColumn: low.name,
          }),
        );
    });
  });
}

/** Whether `low` is filled and at most `high`, and not the reverse. A lower bound on `low` is then one on `high` too. */
function isAlwaysEarlier({ rules }: DraftTable, low: DraftColumn, high: DraftColumn): boolean {
  const hasRule = (a: DraftColumn, b: DraftColumn): boolean =>
    rules.some((rule) => rule.kind === "ordered" && rule.low === a.name && rule.high === b.name);
  return !low.hasNulls && hasRule(low, high) && !hasRule(high, low);
}

export function inferPastDateRules(columns: DraftColumn[]): DataRule[] {
  return columns.filter(isSortableDateColumn).flatMap((column): DataRule[] => {
    const [phrase, cells] = [toNamePhrase(column.name), column.cells.filter(isNonEmptyCell)];
    const [latest, isInverted] = [getLatestPastValue(column), createOrderViolationTest(column, column)];
    const hasEvidence =
      cells.length >= MIN_ROWS || [PAST_EVENT, CREATION, BIRTH_NAME_PATTERN].some((pattern) => pattern.test(phrase));
    return hasEvidence && !PLANNED_EVENT.test(phrase) && !cells.some((cell) => isInverted([cell, latest]))
      ? [{ kind: "past", column: column.name }]
      : [];
  });
}

function createOrderViolationTest(low: ColumnProfile, high: ColumnProfile): (pair: CellPair) => boolean {
  const length = getComparableDatePrefixLength(low, high);
  return low.storedAs === "number"
    ? ([a, b]) => Number(a) > Number(b)
    : ([a, b]) => String(a).slice(0, length) > String(b).slice(0, length);
}

/** A permutation test. It rejects two columns that merely have different ranges, such as an age and a salary. */
function isColumnOrderSignificant(pairs: CellPair[], isInverted: (pair: CellPair) => boolean): boolean {
  const highs = new Random(1).shuffle(pairs.map(([, high]) => high));
  const inversions = pairs.filter(([low], index) => isInverted([low, getAt(highs, index)]));
  return inversions.length >= MIN_RANDOM_INVERSIONS;
}
