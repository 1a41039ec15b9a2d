import { getAt } from "../../../collections.js";
import type { DatePart } from "../ast/functions.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { getConstantValue } from "../ast/traversal.js";
import { type Duration, durationToDays, isDateUnit, parseSqlInterval } from "./operations/dates.js";
import {
  asApplicationTerm,
  createConstantTerm,
  type OperationName,
  type OptionalTerm,
  type Term,
  tryCreateApplicationTerm,
} from "./terms.js";
import { toDate, toText, type Value } from "./values.js";

/** The days in each unit that can be extracted from an interval. */
const INTERVAL_PART_DAYS: Partial<Record<DatePart, number>> = { epoch: 1 / 86_400, day: 1, year: 365.25 };

export function buildTimestampTerm(operand: OptionalTerm, truncatesToDay: boolean, today: string): OptionalTerm {
  const isNow = operand?.kind === "constant" && /^(now|today)$/i.test(toText(operand.value));
  const timestamp = isDateTerm(operand)
    ? operand
    : tryCreateApplicationTerm("to-timestamp", isNow ? `${today} 12:00` : operand);
  return truncatesToDay ? tryCreateApplicationTerm("date-truncate", timestamp, "day") : timestamp;
}

/** Translates a time value and the modifiers after it, as in `date(day, 'start of month', '+1 day')`. */
export function applySqliteDateModifiers([value, ...modifiers]: OptionalTerm[], today: string): OptionalTerm {
  const texts = modifiers.map((modifier) =>
    modifier?.kind === "constant" ? toText(modifier.value).toLowerCase() : "",
  );
  return texts.reduce<OptionalTerm>(
    (date, text) => {
      if (text === "unixepoch") return tryCreateApplicationTerm("from-epoch", value);
      const [unit, duration] = [text.replace("start of ", ""), parseSqlInterval(text)];
      if (isDateUnit(unit)) return tryCreateApplicationTerm("date-truncate", date, unit);
      return duration && buildAddOrSubtractTerm("+", date, buildDayCountTerm(duration), duration);
    },
    buildTimestampTerm(value, false, today),
  );
}

export function getIntervalNodeDuration(node: ExpressionNode | undefined): Duration | undefined {
  const isInterval = node?.kind === "interval" || (node?.kind === "cast" && node.type.type === "interval");
  const unit = node?.kind === "interval" ? (node.units[0] ?? "") : "";
  return isInterval ? parseSqlInterval(`${getConstantValue(node)} ${unit}`) : undefined;
}

export function buildDayCountTerm(duration: Duration | undefined): OptionalTerm {
  return duration && createConstantTerm(durationToDays(duration));
}

/** `duration` is set if `right` is a constant interval. */
export function buildAddOrSubtractTerm(
  operator: "+" | "-",
  left: OptionalTerm,
  right: OptionalTerm,
  duration?: Duration,
): OptionalTerm {
  if (duration?.months && isDateTerm(left)) {
    const shiftedDate = tryCreateApplicationTerm(
      "add-months",
      left,
      operator === "+" ? duration.months : -duration.months,
    );
    return tryCreateApplicationTerm(operator, shiftedDate, duration.days);
  }
  // An untyped literal takes the type of the other operand.
  const toOperand = (term: OptionalTerm, other: OptionalTerm): OptionalTerm | Value =>
    term?.kind === "constant" && typeof term.value === "string" && isDateTerm(other)
      ? (toDate(term.value) ?? buildDayCountTerm(parseSqlInterval(term.value)))
      : term;
  return tryCreateApplicationTerm(operator, toOperand(left, right), toOperand(right, left));
}

export function buildDatePartTerm(operand: OptionalTerm, part: DatePart | undefined): OptionalTerm {
  const difference = asApplicationTerm(operand, "-");
  if (!difference?.operands.every(isDateTerm)) return tryCreateApplicationTerm("date-part", operand, part);
  return tryCreateApplicationTerm("integer /", operand, part && INTERVAL_PART_DAYS[part]);
}

export function buildTimeZoneShiftTerm(timestamp: OptionalTerm, zone: OptionalTerm): OptionalTerm {
  return (
    timestamp && tryCreateApplicationTerm(hasTimeZone(timestamp) ? "to-local-time" : "from-local-time", timestamp, zone)
  );
}

function hasTimeZone(term: Term): boolean {
  if (term.kind !== "application")
    return term.kind === "constant" || !/without time zone|^timestamp$/i.test(term.columnLayout.column.declaredType);
  if (term.name === "from-local-time" || term.name === "from-epoch") return true;
  return term.name !== "to-local-time" && hasTimeZone(getAt(term.operands, 0));
}

function isDateTerm(term: OptionalTerm): boolean {
  if (term?.kind !== "application") return term?.kind === "constant" && term.value instanceof Date;
  if (term.name === "-") return isDateTerm(term.operands[0]) && !isDateTerm(term.operands[1]);
  if (term.name === "+" || term.name === "coalesce") return term.operands.some(isDateTerm);
  const names: OperationName[] = ["to-timestamp", "parse-date", "date-truncate", "add-months", "from-epoch"];
  return names.includes(term.name) || term.name.endsWith("local-time");
}
