import { DECIMAL_TEXT, parseNumericCell } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import { getTypeModifiers } from "../../../catalog/sql-tokenizer.js";
import { DEFAULT_COLLATION, getBaseTypeName, getDecimalScale, getIntegerRange, isUnsignedType } from "../types.js";
import { getCollation } from "./runtime/collations.js";
import { formatDate, formatDateTime, formatTime, parseDateTime, parseTimeSeconds } from "./runtime/date-parsing.js";
import { roundDecimal } from "./runtime/number-functions.js";
import { formatJson } from "./runtime/text-functions.js";

type ValueConverter = (value: string | number) => Cell | undefined;

/** The years that a TIMESTAMP covers in every time zone. */
const TIMESTAMP_YEARS = { min: 1971, max: 2037 };

const PLAIN_DATE = /^(19[89]|20[0-2])\d-(0[1-9]|1[0-2])-([01][1-9]|2[0-8]|10)( ([01]\d|2[0-3])(:[0-5]\d){2})?$/;

/** Returns a function that gives a cell as `column` stores it, or undefined if MySQL rejects it in strict mode. */
export function createCellConverter(column: ColumnSchema): (cell: Cell) => Cell | undefined {
  const convertValue = createValueConverter(column);
  return (cell) => (cell === null ? null : convertValue(typeof cell === "boolean" ? Number(cell) : cell));
}

function createValueConverter(column: ColumnSchema): ValueConverter {
  const { type, declaredType } = column;
  switch (type) {
    case "boolean":
    case "integer": {
      const [min, max] = getIntegerRange(declaredType);
      return (value) => {
        if (typeof value === "number" && Number.isSafeInteger(value))
          return value >= min && value <= max ? value : undefined;
        const isIntegerText = typeof value === "string" && DECIMAL_TEXT.test(value) && !value.includes(".");
        const integer = isIntegerText ? BigInt(value) : roundDecimal(toNumber(value), 0);
        return integer >= min && integer <= max ? parseNumericCell(`${integer}`) : undefined;
      };
    }
    case "real": {
      const scale = getDecimalScale(declaredType);
      const limit = 10 ** (column.length ?? Number.POSITIVE_INFINITY);
      return (value) => {
        const number = scale === undefined ? toNumber(value) : roundDecimal(toNumber(value), scale);
        return Math.abs(number) < limit && (number >= 0 || !isUnsignedType(declaredType)) ? number : undefined;
      };
    }
    case "date":
    case "timestamp":
      return (value) => {
        if (isPlainDate(value) && value.length === (type === "date" ? 10 : 19)) return value;
        const dateTime = parseDateTime(String(value));
        const isOutOfRange = ({ year }: Temporal.PlainDateTime): boolean =>
          declaredType.startsWith("timestamp") && (year < TIMESTAMP_YEARS.min || year > TIMESTAMP_YEARS.max);
        if (!dateTime || isOutOfRange(dateTime)) return undefined;
        if (type === "date") return formatDate(dateTime);
        return formatDateTime(declaredType.includes("(") ? dateTime : dateTime.round("second"));
      };
    case "time":
      return (value) => {
        const seconds = parseTimeSeconds(String(value));
        return seconds === undefined
          ? undefined
          : formatTime(roundDecimal(seconds, getTypeModifiers(declaredType)[0] ?? 0));
      };
    case "json":
      return normalizeJson;
    default:
      return createTextConverter(column);
  }
}

function createTextConverter({ declaredType, length, choices, collation }: ColumnSchema): ValueConverter {
  const typeName = getBaseTypeName(declaredType);
  if (typeName === "enum" || typeName === "set") {
    const { getKey } = getCollation(collation ?? DEFAULT_COLLATION);
    const members = new Map(choices?.map((member) => [getKey(String(member)), member]));
    return (value) => members.get(getKey(String(value)));
  }
  return (value) => {
    const text = typeName === "char" ? String(value).replace(/ +$/, "") : String(value);
    return length === undefined || text.length <= length || [...text].length <= length ? text : undefined;
  };
}

/** Recognizes most stored dates much faster than parsing does. */
function isPlainDate(value: string | number): value is string {
  return typeof value === "string" && PLAIN_DATE.test(value);
}

function toNumber(value: string | number): number {
  return value === "" ? Number.NaN : Number(value);
}

function normalizeJson(value: string | number): string | undefined {
  try {
    return formatJson(JSON.parse(String(value)));
  } catch {
    return undefined;
  }
}
