/** The spellings of each date part, after the first, which is DuckDB's name for it. */
const SPELLINGS = [
  "year y yy yyy yyyy yr years yrs",
  "quarter q qtr qtrs quarters",
  "month mm mon mons months",
  "week w wk weeks weekofyear woy wy weekiso week_iso",
  "day d dd days dayofmonth",
  "hour h hh hr hours hrs",
  "minute m mi min minutes mins",
  "second s sec seconds secs",
  "millisecond ms msec milliseconds",
  "microsecond us usec microseconds",
  "dayofweek weekday dow dw",
  "isodow dayofweekiso weekday_iso dow_iso dw_iso",
  "dayofyear yearday doy dy",
  "isoyear yearofweek yearofweekiso",
  "epoch epoch_second epoch_seconds",
  "epoch_ms epoch_millisecond epoch_milliseconds",
  "epoch_us epoch_microsecond epoch_microseconds",
].map((spellings) => spellings.split(" "));

/** Returns DuckDB's name for a date part in lower case, or undefined if it is unknown. */
export function normalizeDatePart(part: unknown): string | undefined {
  return ["isodow", "isoyear", "epoch_ms", "epoch_us"].includes(`${part}`)
    ? undefined
    : SPELLINGS.find((spellings) => spellings.includes(`${part}`))?.[0];
}

/** The functions that extract the part of the same name. */
export const DATE_PART_FUNCTIONS =
  "year quarter month week weekofyear weekiso day dayofmonth dayofweek dayofweekiso dayofyear hour minute second";
