import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/**
 * A seeded pseudorandom number generator. All randomized code takes one as an argument, so results are reproducible.
 */
export class Random {
  readonly #generator: ReturnType<typeof xoroshiro128plus>;

  constructor(seed: number) {
    // The generator's first outputs correlate with its seed, so the seed is mixed and those outputs are discarded.
    this.#generator = xoroshiro128plus(Math.imul(seed ^ (seed >>> 15), 0x9e3779b1));
    for (let skipped = 0; skipped < 8; skipped++) this.#generator.next();
  }

  /** Returns a number in [0, 1). */
  nextFloat(): number {
    return (this.#generator.next() >>> 0) / 2 ** 32;
  }

  /** Returns an integer in [0, `upperBound`). */
  nextInt(upperBound: number): number {
    return Math.floor(this.nextFloat() * upperBound);
  }

  /** Returns true with the given `probability`. */
  nextBoolean(probability: number): boolean {
    return this.nextFloat() < probability;
  }

  /** Returns a uniformly chosen item. `items` must not be empty. */
  pick<Item>(items: readonly Item[]): Item {
    return items[this.nextInt(items.length)] as Item;
  }

  /** Returns a shuffled copy of `items`. */
  shuffle<Item>(items: readonly Item[]): Item[] {
    const result = [...items];
    for (let lastIndex = result.length - 1; lastIndex > 0; lastIndex--) {
      const swapIndex = this.nextInt(lastIndex + 1);
      [result[lastIndex], result[swapIndex]] = [result[swapIndex] as Item, result[lastIndex] as Item];
    }
    return result;
  }
}
