import { getAt, sumBy } from "../collections.js";
import { isDataValueCell, MISSING_VALUE_PATTERN, TOTAL_LABEL_PATTERN } from "./cell-patterns.js";
import { type CsvRow, countFilledCells, isAnnotationRow } from "./rows.js";

// Column names are sent to chat and to the model, so a row is a header only on positive evidence.

/** Column names that are never data. "Kansas City" and "Wrong number" are, so the words must stand alone. */
const CERTAIN_NAME =
  /^((first|last|full) name|id|name|date|type|status|category|description|title|address|amount|qty|quantity|surname|gender|age)s?$/i;
/** Column names that can also be data, such as a role, a genre or a billing period. */
const LIKELY_NAME =
  /^(.* (id|name|date|code|number|status|amount)|account|agent|answer|article|author|balance|artist|office|pupil|species|station|branch|brand|campaign|channel|city|client|code|colou?r|comment|company|cost|count|country|county|course|currency|customer|day|department|e-? ?mail|employee|event|firm|group|hour|invoice|item|key|kind|label|language|location|manager|member|model|month|note|number|order|owner|payee|person|phone|plan|player|price|product|profit|project|quarter|question|region|request|result|revenue|role|salary|sale|school|score|segment|shop|site|sku|source|state|store|student|supplier|tag|task|team|text|time|total|unit|user|value|vendor|view|week|weight|year|zip|anzahl|betrag|datum|kunde|menge|preis|umsatz|montant|prix|quantité|cantidad|fecha|importe|precio)s?$/i;
/** No value is written as "order_date" or "orderDate". */
const IDENTIFIER_NAME =
  /^\w+([_.](ID|id|name|date|code|number|status|amount)|(?<=[a-z])(I[dD]|Name|Date|Code|Number|Status|Amount))$/;
const PLACEHOLDER = /^(|tb[acd]|unknown|pending|missing|(no|not|bad|invalid|missing|unknown|wrong) .*)$/i;
/** Above numbers, these name a measurement: "Sepal width", "wind_speed", "Rain (mm)", "Margin %", "Jan" or "Q1". */
const MEASURE_NAME =
  /\b(length|width|height|depth|weight|mass|size|area|volume|speed|distance|duration|temperature|population|rating|rank|points|goals|count|total|score|average|percent(age)?|latitude|longitude|tax|income|expenses|budget|fee|margin|spend|clicks)$|[([]([%$€£¥]|usd|eur|gbp|°[cf]|[kcm]?[glmw]h?|m?s|min|h|days)[)\]]$|\p{L} ?%$|^(jan(uary)?|feb(ruary)?|monday|q1)\b/iu;
/** Years and dates can be column names. */
const TIME_PERIOD = /^(19|20)\d\d([-/]\d\d?){0,2}$|^\d\d?[-/.]\d\d?[-/.](\d\d){1,2}$/;
const NAMED_MONTH_DATE = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d/i;
/** A definite name has the score `definite`, and so does a usual name above numbers. Any other sign counts for one. */
const SCORES = { definite: 3, resembling: -2 };
const MIN_SIGN_COUNT = 2;

/** Returns the only row that reads as a header with nothing but titles above it, or undefined. */
export function detectHeaderRow(rows: CsvRow[]): CsvRow | undefined {
  const widths = rows.filter((row) => !isAnnotationRow(row)).map(countFilledCells);
  const typicalWidth = widths.sort((a, b) => a - b)[Math.floor(widths.length * 0.75)] ?? 0;
  const [header, ...alternatives] = rows.filter(
    (row, index) =>
      // An index column is often unnamed.
      countFilledCells(row) + Number(row.cells[0] === "") >= 0.75 * typicalWidth &&
      rows.slice(0, index).every((above) => isTitleRow(above, row, rows)) &&
      isHeaderRow(row, rows.slice(index + 1)),
  );
  const isRival = (row: CsvRow): boolean =>
    row.cells.some(isDefiniteColumnName) && row.cells.join() !== header?.cells.join();
  return alternatives.some(isRival) ? undefined : header;
}

function matchesName(pattern: RegExp, cell: string): boolean {
  // "Sales by date" is a title.
  return !/ (by|for|per) /i.test(cell) && pattern.test(cell.replace(/[_.]|(?<=[a-z])(?=[A-Z])/g, " "));
}

function isDefiniteColumnName(cell: string): boolean {
  // "Boise ID" and "No ID" are values.
  const isIdOfUsualName = / id$/i.test(cell) && matchesName(LIKELY_NAME, cell.slice(0, -" id".length));
  return isIdOfUsualName || matchesName(CERTAIN_NAME, cell) || IDENTIFIER_NAME.test(cell);
}

function isLikelyColumnName(cell: string): boolean {
  return isDefiniteColumnName(cell) || matchesName(LIKELY_NAME, cell);
}

function isPlaceholderCell(cell: string): boolean {
  return PLACEHOLDER.test(cell) || MISSING_VALUE_PATTERN.test(cell);
}

/** Whether `row`, which is above `header`, can be neither a data row nor the header of rows with unquoted separators. */
function isTitleRow(row: CsvRow, header: CsvRow, rows: CsvRow[]): boolean {
  if (isAnnotationRow(row) || row.cells[0]?.startsWith("#")) return true;
  const width = countFilledCells(row);
  const hasKnownName = header.cells.some(isLikelyColumnName);
  const followsEmptyLine = !rows.some(({ line }) => line === header.line - 1);
  if (width < countFilledCells(header)) return width === 1 || hasKnownName;
  const isSentence = row.cells[0]?.includes(" ") === true && header.cells.every(isLikelyColumnName);
  return width <= 2 && hasKnownName && (followsEmptyLine || isSentence);
}

function isHeaderRow(row: CsvRow, laterRows: CsvRow[]): boolean {
  if (row.cells.some((cell) => isDataValueCell(cell) && !TIME_PERIOD.test(cell))) return false;
  const dataRows = laterRows.filter(
    ({ cells }) => cells.join() !== row.cells.join() && !cells.some((cell) => TOTAL_LABEL_PATTERN.test(cell)),
  );
  const scores = row.cells.map((cell, index) =>
    scoreHeaderCell(
      cell,
      dataRows.map(({ cells }) => cells[index] ?? "").filter((below) => !isPlaceholderCell(below)),
    ),
  );
  const names = row.cells.filter(Boolean);
  if (new Set(names).size < names.length && !names.some(isLikelyColumnName)) return false;
  const score = sumBy(scores, (cellScore) => cellScore);
  // A cell without a sign of its own would be a private value if the other signs were stray words, however many.
  return row.cells.some((cell, index) => cell !== "" && getAt(scores, index) <= 0)
    ? (scores.includes(SCORES.definite) || hasThreeConsecutiveYears(row)) && score >= SCORES.definite
    : score >= Math.min(MIN_SIGN_COUNT, row.cells.length);
}

function hasThreeConsecutiveYears({ cells }: CsvRow): boolean {
  const years = new Set(cells.filter((cell) => TIME_PERIOD.test(cell)).map(Number));
  return years.values().some((year) => !Number.isNaN(year) && years.has(year + 1) && years.has(year + 2));
}

/** Positive if `cell` differs from `column`, the cells below it, as a name does. Negative if it resembles them. */
function scoreHeaderCell(cell: string, column: string[]): number {
  if (cell === "") return 0;
  if (isDefiniteColumnName(cell)) return SCORES.definite;
  if (isPlaceholderCell(cell) || column.includes(cell)) return SCORES.resembling;
  const likelyNameScore = Number(isLikelyColumnName(cell));
  if (column.length === 0) return likelyNameScore;
  const shape = getCharacterClassSignature(cell);
  const sameShapeCount = column.filter((below) => getCharacterClassSignature(below) === shape).length;
  if (!likelyNameScore && shape.replace("Aa", "A").length > 1 && sameShapeCount > column.length / 2)
    return SCORES.resembling;
  if (TIME_PERIOD.test(cell)) return column.every((below) => TIME_PERIOD.test(below)) ? SCORES.resembling : 1;
  const differsInShape = sameShapeCount === 0 && !/^\d/.test(cell);
  if (differsInShape && column.every((below) => isDataValueCell(below) || NAMED_MONTH_DATE.test(below)))
    return likelyNameScore || matchesName(MEASURE_NAME, cell) ? SCORES.definite : 1;
  const differsInDigits = !/\d/.test(cell) && column.every((below) => /\d/.test(below));
  const differsInCase = /^\p{Ll}/u.test(cell) && column.every((below) => /^\p{Lu}/u.test(below));
  return likelyNameScore + Number(differsInCase || differsInDigits);
}

/** "Ann Lee" has the shape "Aa Aa", and "INV-001" has "A-9". */
function getCharacterClassSignature(cell: string): string {
  return cell
    .replace(/\p{Lu}+/gu, "A")
    .replace(/[\p{Ll}\p{Lo}]+/gu, "a")
    .replace(/\d+/g, "9");
}
