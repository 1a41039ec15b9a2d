import { createContext, Script } from "node:vm";
import { getAt } from "../../collections.js";

/** Without catastrophic backtracking, a pattern takes microseconds on a question's string. */
const TIMEOUT_MS = 40;

const context = createContext({ work: undefined });
const script = new Script("work()");
/** CPU time that each pattern has used in runs that were interrupted. */
const interruptedCpuMs = new WeakMap<RegExp, number>();

export function hasRegexTimedOut(pattern: RegExp): boolean {
  return (interruptedCpuMs.get(pattern) ?? 0) >= TIMEOUT_MS;
}

function testRegexFromStart(pattern: RegExp, text: string): boolean {
  pattern.lastIndex = 0;
  return pattern.test(text);
}

/**
 * Tests each pattern on each string with the native RegExp. A pattern that exceeds `TIMEOUT_MS` yields `undefined`, in
 * this and all later calls. After `maxTimeouts` such patterns the rest are skipped and also yield `undefined`. The
 * sandbox's watchdog would stop them too, but at the cost of one second and a new process for each.
 */
export function matchWithNativeRegExp(
  patterns: RegExp[],
  strings: string[],
  maxTimeouts = Infinity,
): (boolean[] | undefined)[] {
  const results: (boolean[] | undefined)[] = [];
  context.work = (): void => {
    for (const pattern of patterns.slice(results.length))
      results.push(hasRegexTimedOut(pattern) ? undefined : strings.map((text) => testRegexFromStart(pattern, text)));
  };
  for (let timeoutCount = 0; results.length < patterns.length && timeoutCount < maxTimeouts;) {
    const [startIndex, startCpuUsage] = [results.length, process.cpuUsage()];
    try {
      script.runInContext(context, { timeout: TIMEOUT_MS });
    } catch {
      // The timeout measures wall-clock time, so on a busy machine it also interrupts patterns that used little CPU
      // time.
      if (results.length > startIndex) continue;
      const pattern = getAt(patterns, startIndex);
      const { user, system } = process.cpuUsage(startCpuUsage);
      interruptedCpuMs.set(pattern, (interruptedCpuMs.get(pattern) ?? 0) + Math.max(1, (user + system) / 1000));
      if (hasRegexTimedOut(pattern)) timeoutCount++;
    }
  }
  return patterns.map((_, index) => results[index]);
}
