// Inverting one operation at a time cannot satisfy conditions that together describe a format, such as "seven digits".

import { unique } from "../../../collections.js";
import type { Random } from "../../../random.js";
import { asApplicationTerm, type CellTerm, collectSubterms, type Term } from "./terms.js";
import { addMilliseconds, DAY_MS, toText } from "./values.js";

const ALPHABETS = ["1234567890", "ABCDEFGHJKLMNPRSTUVWXYZ", "abcdefghijkmnpqrstuvwxyz"];
const MAX_LENGTH = 64;
const MAX_PART_COUNT = 6;
const FIRST_DATE = new Date("2024-03-13T09:30Z");
const DATE_RANGE_DAYS = 200;
/** The date, the timestamp, the month and the time of day within an ISO 8601 timestamp. */
const TIMESTAMP_SLICES = [[0, 10], [0], [0, 7], [11]];

/** False if `condition` only compares `cell` or tests its letter case, which an ordinary word can satisfy. */
export function isFormatCondition(condition: Term, cell: CellTerm): boolean {
  return collectSubterms(condition).some(
    (term) =>
      term.kind === "application" &&
      term.operands.includes(cell) &&
      !term.operation.isComparison &&
      !asApplicationTerm(term, "lower", "upper", "coalesce"),
  );
}

/** Yields texts in common formats, built from the lengths and separators that `conditions` mention. */
export function* generateTextProposals(conditions: Term[], current: string, random: Random): Iterable<string> {
  const constants = conditions
    .flatMap(collectSubterms)
    .flatMap((term) => (term.kind === "application" && !asApplicationTerm(term, "regexp") ? term.operands : []))
    .flatMap((term) => (term.kind === "constant" ? [term.value] : []));
  const counts = unique(constants.filter((value) => typeof value === "number")).filter(
    (count) => Number.isInteger(count) && count > 0 && count <= MAX_LENGTH,
  );
  const fragments = unique(constants.filter((value) => typeof value === "string")).filter(Boolean);
  const createText = (alphabet: string, length: number): string =>
    Array.from({ length }, () => random.pick([...alphabet])).join("");

  for (const length of unique([...counts, current.length]))
    for (const alphabet of [...ALPHABETS, ...fragments]) yield createText(alphabet, length);
  for (const separator of fragments) {
    for (const count of counts.filter((other) => other <= MAX_PART_COUNT))
      for (const partCount of [count, count + 1])
        yield Array.from({ length: partCount }, () => 1 + random.nextInt(99)).join(separator);
    yield separator + current.slice(separator.length);
  }
  const timestamp = toText(addMilliseconds(FIRST_DATE, random.nextInt(DATE_RANGE_DAYS * 24) * (DAY_MS / 24)));
  for (const [start, end] of TIMESTAMP_SLICES) yield timestamp.slice(start, end);
}
