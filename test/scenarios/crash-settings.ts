/** Each kill test takes a fixed fraction of this number. `KILLS=200` is the long run. */
export const KILL_COUNT = Number(process.env.KILLS ?? 20);

/** Returns the environment in which apel is killed `writeCount` writes after the first that matches `sqlPattern`. */
export const createCrashEnv = (sqlPattern: string, writeCount: number) => ({
  NODE_OPTIONS: `--import=${new URL("crash-injector.mjs", import.meta.url)}`,
  CRASH_SQL_PATTERN: sqlPattern,
  CRASH_AFTER_WRITES: `${writeCount}`,
});
