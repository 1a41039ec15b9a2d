import type { Database as Connection, Statement } from "better-sqlite3";

/** For each function that can read the clock, the index of its first time-value argument. */
const TIME_ARGUMENT_INDEXES = { date: 0, time: 0, datetime: 0, julianday: 0, unixepoch: 0, timediff: 0, strftime: 1 };

/**
 * Overrides the date and time functions on `connection` so that "now" is noon of `getToday()`. The overrides delegate
 * to SQLite's built-in functions on `builtinConnection`.
 */
export function overrideSqlDateFunctions(
  connection: Connection,
  builtinConnection: Connection,
  getToday: () => string,
): void {
  const getNoon = (): string => `${getToday()} 12:00:00`;
  connection.function("current_date", getToday);
  connection.function("current_time", () => "12:00:00");
  connection.function("current_timestamp", getNoon);
  for (const [name, timeArgumentIndex] of Object.entries(TIME_ARGUMENT_INDEXES)) {
    const statementsByArity: Statement[] = [];
    connection.function(name, { varargs: true, safeIntegers: true }, (...args: unknown[]) => {
      const values = args.map((value) => (typeof value === "string" && /^now$/i.test(value) ? getNoon() : value));
      if (values.length === timeArgumentIndex) values.push(getNoon());
      statementsByArity[values.length] ??= builtinConnection
        .prepare(`SELECT ${name}(${values.map(() => "?").join()})`)
        .pluck()
        .safeIntegers();
      return statementsByArity[values.length]?.get(values);
    });
  }
}
