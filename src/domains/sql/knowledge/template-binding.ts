// Rewrites a verified query for a request that differs only in its values. Wherever it is not certain which literal a
// value stands for, nothing is bound, and the request is asked as a new one.

import { getAt } from "../../../collections.js";
import { getToday } from "../../../today.js";
import { formatRequestShape, hasSameWording, type RequestToken, tokenizeRequest } from "../../request-tokens.js";
import type { ExpressionNode, LiteralNode } from "../ast/nodes.js";
import { formatStringLiteral } from "../ast/syntax.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { quoteSqlString } from "../catalog/sql-tokenizer.js";
import { listKnownColumnValues } from "../decisions/alternatives/category-filters.js";
import { RequestWords } from "../decisions/alternatives/request-words.js";
import type { EditableQuery } from "../decisions/editable-query.js";
import { listMovedPeriodNames, listReplacedValues, type ReplacedValue, rebindAliases } from "./alias-binding.js";
import { rebindDatePeriodLiterals } from "./date-literals.js";
import { canReplacePeriods, findDayOfMonthToken, listRequestDatePeriods, type Period } from "./request-periods.js";

const QUANTITY = /^([+-]?)(\d+(?:\.\d+)?)( [a-z]+)$/i;
/** These also convert units or test for existence. */
const STRUCTURAL_NUMBERS = [0, 1, 100];
/** Only a number before one of these is the number of digits to round to. */
const DIGITS_WORD = /^(decimals?|digits?|places?|dp)$/;
const TIME_UNIT = /^(second|minute|hour|day|week|month|quarter|year)s?$/;
/** A duration may also appear in a smaller unit. */
const TIME_UNIT_FACTORS = [3, 7, 12, 24, 30, 60, 365];

/** A text literal that the request names, at the tokens from `start` up to `end`. */
interface CategorySlot {
  literal: LiteralNode;
  start: number;
  end: number;
  table: string;
  /** The values that its column is known to hold. */
  values: string[];
}

function joinRequestTokens(tokens: RequestToken[]): string {
  return tokens.map(({ text }) => text).join(" ");
}

/** Quoted text must equal `value`. Other text may differ in case, and in a space, "_" or "-" between words. */
function matchesCategoryValue(tokens: RequestToken[], value: string): boolean {
  const text = tokens.map(({ prefix, spelling }, index) => (index === 0 ? spelling : prefix + spelling)).join("");
  const normalizeText = (original: string): string =>
    original.toLowerCase().replaceAll(/(?<=[\p{L}\p{N}])[_-](?=\p{L})/gu, " ");
  return tokens.some(({ isQuoted }) => isQuoted) ? text === value : normalizeText(text) === normalizeText(value);
}

/** Replaces the tokens from `start` up to `end` by one wildcard, which keeps the punctuation around them. */
function maskCategoryTokens(tokens: RequestToken[], start: number, end: number): RequestToken[] {
  const { suffix } = getAt(tokens, end - 1);
  return tokens.toSpliced(start, end - start, {
    ...getAt(tokens, start),
    kind: "word",
    text: "*",
    spelling: "*",
    suffix,
  });
}

/** Finds the first value that the request names once, and that is the query's only test of a column with known values. */
function findCategorySlot(query: EditableQuery, tokens: RequestToken[]): CategorySlot | undefined {
  const { facts, schema } = query.analysis;
  const literals = query.literals;
  return facts.predicates
    .flatMap(({ column, operator, value, transforms }): CategorySlot[] => {
      const [literal, ...repeats] = literals.filter((node) => node.type === "text" && node.value === value);
      const isOnlyTest = facts.predicates.filter((other) => other.column === column).length === 1;
      if (!literal || repeats.length > 0 || !isOnlyTest || operator !== "=" || transforms.length > 0) return [];
      const valueTokens = tokenizeRequest(`${value}`);
      const starts = [...tokens.keys()].filter(
        (index) =>
          joinRequestTokens(tokens.slice(index, index + valueTokens.length)) === joinRequestTokens(valueTokens),
      );
      const values = listKnownColumnValues(schema.getColumnDefinition(column));
      const start = getAt(starts, 0);
      const end = start + valueTokens.length;
      return starts.length === 1 &&
        end > start &&
        values.length > 1 &&
        matchesCategoryValue(tokens.slice(start, end), `${value}`)
        ? [{ literal, start, end, table: column.table, values }]
        : [];
    })
    .at(0);
}

/** Returns a GLOB pattern that the shape of every request matches for which `rebindQueryToNewRequest` could succeed. */
export function buildRequestShapeGlob(query: EditableQuery, request: string): string {
  const tokens = tokenizeRequest(request);
  const slot = findCategorySlot(query, tokens);
  return formatRequestShape(slot ? maskCategoryTokens(tokens, slot.start, slot.end) : tokens);
}

function rebindCategoryLiteral(
  query: EditableQuery,
  slot: CategorySlot,
  tokens: RequestToken[],
): TextEdit[] | undefined {
  const [value, ...otherValues] = slot.values.filter((known) => matchesCategoryValue(tokens, known));
  if (value === undefined || otherValues.length > 0) return undefined;
  const edits = [createReplacementEdit(slot.literal, formatStringLiteral(query.analysis.syntax, value))];
  if (value === slot.literal.value) return edits;
  // "Internal" may be a segment, in a query that leaves out internal accounts by another column.
  const words = new RequestWords(value);
  const { columns, constants } = query.analysis.facts;
  // Shipped orders may be dated by `shipped_at`, and canceled ones by `canceled_at`.
  const isNamedAfter = (name: string, category: string): boolean => !!new RequestWords(name).findValue(category);
  const hasConflict =
    columns.some(({ column }) => words.findName(column) || isNamedAfter(column, `${slot.literal.value}`)) ||
    query.analysis.schema.findTable(slot.table)?.columns.some(({ name }) => isNamedAfter(name, value)) ||
    constants.some((constant) => constant !== slot.literal.value && words.findValue(`${constant}`));
  return hasConflict ? undefined : edits;
}

function parseLiteralNumber({ type, value }: LiteralNode): number {
  if (typeof value === "number") return value;
  return type === "text" ? Number(QUANTITY.exec(`${value}`)?.[2]) : Number.NaN;
}

/** Returns the literals that count digits or characters, as in `round(total, 2)` and `substr(day, 1, 7)`. */
function listDigitCounts({ analysis: { names, functions } }: EditableQuery): Set<ExpressionNode> {
  return new Set(
    names.expressions.flatMap((node) =>
      node.kind === "call" && functions.hasMeaning(node, "round", "substring", "prefix") ? node.operands.slice(1) : [],
    ),
  );
}

/** Whether the query may have the request's duration in another unit, as `interval '28 days'` for "4 weeks". */
function hasConvertedDuration(literals: LiteralNode[], duration: number): boolean {
  return literals.some((literal) => {
    const number = Math.abs(parseLiteralNumber(literal));
    const hasUnit = literal.type === "text";
    return TIME_UNIT_FACTORS.some(
      (factor) => number === duration * factor || (hasUnit && number * factor === duration),
    );
  });
}

function rebindNumberLiterals(literals: LiteralNode[], oldNumber: number, newNumber: number): TextEdit[] | undefined {
  // A seven-day average divides by 7 and reads 6 preceding rows. A threshold in dollars may also appear in cents.
  const derivedNumbers = [oldNumber - 1, oldNumber + 1, oldNumber * 100, oldNumber / 100, -oldNumber];
  const hasDerivedLiteral = literals
    .map(parseLiteralNumber)
    .some((number) => derivedNumbers.includes(number) && !STRUCTURAL_NUMBERS.includes(number));
  const [literal, ...repeats] = literals.filter((node) => parseLiteralNumber(node) === oldNumber);
  if (!literal || repeats.length > 0 || hasDerivedLiteral || STRUCTURAL_NUMBERS.includes(oldNumber)) return undefined;
  // A sign or a fraction can change the literal's type, and so what LIMIT or a division does.
  if (Math.min(oldNumber, newNumber) <= 0 || Number.isInteger(oldNumber) !== Number.isInteger(newNumber))
    return undefined;
  const [, sign, , unit] = QUANTITY.exec(`${literal.value}`) ?? [];
  const fraction = literal.type === "real" && Number.isInteger(newNumber) ? ".0" : "";
  return [
    createReplacementEdit(literal, unit ? quoteSqlString(`${sign}${newNumber}${unit}`) : `${newNumber}${fraction}`),
  ];
}

/** Omits the day in "June 30", which is part of a period. */
function listNumbers(tokens: RequestToken[]): { value: number; nextWord: string }[] {
  const dayTokens = new Set(tokens.map((_, index) => findDayOfMonthToken(tokens, index)));
  return tokens.flatMap((token, index) =>
    token.kind === "number" && !dayTokens.has(token)
      ? { value: token.value, nextWord: tokens[index + 1]?.text ?? "" }
      : [],
  );
}

function rebindRequestLiterals(
  query: EditableQuery,
  oldTokens: RequestToken[],
  newTokens: RequestToken[],
  [oldPeriods, newPeriods]: [Period[], Period[]],
): TextEdit[] | undefined {
  if (formatRequestShape(oldTokens) !== formatRequestShape(newTokens)) return undefined;
  const literals = query.literals;
  const [oldNumbers, newNumbers] = [listNumbers(oldTokens), listNumbers(newTokens)];
  if (oldNumbers.length !== newNumbers.length || oldPeriods.length !== newPeriods.length) return undefined;
  const numberEdits = oldNumbers.map(({ value, nextWord }, index) => {
    const newValue = getAt(newNumbers, index).value;
    if (value === newValue) return [];
    const isUnique = oldNumbers.filter((other) => other.value === value).length === 1;
    const eligibleLiterals = DIGITS_WORD.test(nextWord)
      ? literals
      : [...new Set(literals).difference(listDigitCounts(query))];
    return isUnique && !(TIME_UNIT.test(nextWord) && hasConvertedDuration(eligibleLiterals, value))
      ? rebindNumberLiterals(eligibleLiterals, value, newValue)
      : undefined;
  });
  const hasUnboundYear = oldTokens.some(
    ({ kind, text }, index) =>
      kind === "year" &&
      text !== newTokens[index]?.text &&
      !oldPeriods.some(
        ({ year }, position) => `${year}` === text && `${newPeriods[position]?.year}` === newTokens[index]?.text,
      ),
  );
  const edits = [
    ...numberEdits,
    hasUnboundYear || !canReplacePeriods(oldPeriods, newPeriods)
      ? undefined
      : rebindDatePeriodLiterals(literals, oldPeriods, newPeriods),
  ];
  return edits.every((group) => group !== undefined) ? edits.flat() : undefined;
}

/** Binds the numbers and dates, unless the requests also differ in something that no edit accounts for. */
function rebindQuery(
  query: EditableQuery,
  oldTokens: RequestToken[],
  newTokens: RequestToken[],
  oldDay: string,
  category?: { edits: TextEdit[]; replacedValue: ReplacedValue },
): EditableQuery | undefined {
  try {
    const periods: [Period[], Period[]] = [
      listRequestDatePeriods(oldTokens, oldDay),
      listRequestDatePeriods(newTokens, getToday()),
    ];
    const edits = rebindRequestLiterals(query, oldTokens, newTokens, periods)?.concat(category?.edits ?? []);
    const editOffsets = new Set(edits?.map(({ span }) => span.start));
    const fixedTexts = query.literals.flatMap(({ type, start, value }) =>
      type === "text" && !editOffsets.has(start) ? `${value}` : [],
    );
    if (edits?.length !== editOffsets.size || !hasSameWording(oldTokens, newTokens, fixedTexts)) return undefined;
    const bound = query.edit(edits);
    const replacedValues = [...listReplacedValues(oldTokens, newTokens), ...listMovedPeriodNames(...periods)];
    return bound && rebindAliases(bound, replacedValues.concat(category?.replacedValue ?? []));
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Returns `query`, which was verified for `oldRequest` as read on `oldDay`, with the values of `newRequest` today. */
export function rebindQueryToNewRequest(
  query: EditableQuery,
  oldRequest: string,
  newRequest: string,
  oldDay: string = getToday(),
): EditableQuery | undefined {
  const [oldTokens, newTokens] = [tokenizeRequest(oldRequest), tokenizeRequest(newRequest)];
  const slot = findCategorySlot(query, oldTokens);
  if (!slot) return rebindQuery(query, oldTokens, newTokens, oldDay);
  const { start, end } = slot;
  const newEnd = end + newTokens.length - oldTokens.length;
  const categoryEdits = newEnd > start && rebindCategoryLiteral(query, slot, newTokens.slice(start, newEnd));
  return categoryEdits
    ? rebindQuery(
        query,
        maskCategoryTokens(oldTokens, start, end),
        maskCategoryTokens(newTokens, start, newEnd),
        oldDay,
        {
          edits: categoryEdits,
          replacedValue: {
            oldSpellings: [joinRequestTokens(oldTokens.slice(start, end))],
            newSpelling: joinRequestTokens(newTokens.slice(start, newEnd)),
          },
        },
      )
    : rebindQuery(query, oldTokens, newTokens, oldDay);
}
