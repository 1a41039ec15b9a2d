const RETRY_DELAY_MS = 60_000;

/** Work that is stored until it is done, so that `stop` need not wait for it: the next start takes it up again. */
export class BackgroundTasks {
  isStopped = false;
  /** Called after each task that succeeds. */
  onFinish?: () => void;
  readonly #running = new Map<string, Promise<void>>();
  readonly #retryAt = new Map<string, number>();

  constructor(private readonly onError: (error: unknown) => void) {}

  /**
   * Runs `prepare`, and then the function that it returns, unless `stop` was called meanwhile. Does nothing new if the
   * task `key` is running, or failed within `RETRY_DELAY_MS`. Never rejects.
   */
  async run(key: string, prepare: () => Promise<() => void>): Promise<void> {
    if (performance.now() < (this.#retryAt.get(key) ?? 0)) return;
    this.#retryAt.delete(key);
    await this.#running.getOrInsertComputed(key, () =>
      this.#execute(key, prepare).finally(() => this.#running.delete(key)),
    );
  }

  async waitUntilIdle(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  stop(): void {
    this.isStopped = true;
  }

  async #execute(key: string, prepare: () => Promise<() => void>): Promise<void> {
    try {
      const commit = await prepare();
      if (this.isStopped) return;
      commit();
      this.onFinish?.();
    } catch (error) {
      this.#retryAt.set(key, performance.now() + RETRY_DELAY_MS);
      if (!this.isStopped) this.onError(error);
    }
  }
}
