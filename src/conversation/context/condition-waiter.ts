/** Lets a response wait for background work. `close` ends all waits, so none outlives the conversation. */
export class ConditionWaiter {
  readonly #pending = new Set<(isFinalAttempt: boolean) => void>();
  #closed = false;

  /**
   * Resolves with the first defined result of `poll`, which is called on each `pollAll`, or with undefined after
   * `timeoutMs`.
   */
  waitUntil<Result>(poll: () => Result | undefined, timeoutMs: number): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => attempt(true), timeoutMs);
      const attempt = (isFinalAttempt: boolean): void => {
        try {
          const result = poll();
          if (result === undefined && !isFinalAttempt) return;
          resolve(result);
        } catch (error) {
          reject(error);
        }
        clearTimeout(timer);
        this.#pending.delete(attempt);
      };
      this.#pending.add(attempt);
      attempt(this.#closed);
    });
  }

  pollAll(): void {
    for (const attempt of this.#pending) attempt(this.#closed);
  }

  close(): void {
    this.#closed = true;
    this.pollAll();
  }
}
