/** Programs are timed by CPU time, not wall time, so that a busy or paused machine causes no false timeouts. */
export function getCpuTimeMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
