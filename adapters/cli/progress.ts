export type ProgressCallback = (doneCount: number, total: number) => void;

/** Shows a progress bar on standard error while `task` runs, if standard error is a terminal. */
export async function withProgress<Result>(
  label: string,
  task: (reportProgress: ProgressCallback) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return task(() => {});
  const { SingleBar, Presets } = (await import("cli-progress")).default;
  const format = `${label} {bar} {value}/{total}, {eta_formatted} left`;
  const bar = new SingleBar({ format, barsize: 24, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  let started = false;
  try {
    return await task((doneCount, total) => {
      if (!started) bar.start(total, doneCount);
      started = true;
      bar.setTotal(total);
      bar.update(doneCount);
    });
  } finally {
    bar.stop();
  }
}
