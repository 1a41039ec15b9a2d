export function sumBy<Item>(items: Iterable<Item>, getValue: (item: Item, index: number) => number): number {
  let total = 0;
  let index = 0;
  for (const item of items) total += getValue(item, index++);
  return total;
}

/** Returns the first item with the highest `getValue(item)`, or undefined if `items` is empty. */
export function maxBy<Item>(items: Iterable<Item>, getValue: (item: Item) => number): Item | undefined {
  let best: Item | undefined;
  let maxValue = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const score = getValue(item);
    if (best === undefined || score > maxValue) [best, maxValue] = [item, score];
  }
  return best;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

/** Returns `items[index]` without a bounds check. The caller guarantees that `index` exists. */
export function getAt<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}

/** Returns `compute` with its results kept for as long as their first arguments exist. Later arguments are no part of the key. */
export function memoizeByObject<Key extends object, Rest extends unknown[], Result>(
  compute: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const results = new WeakMap<Key, Result>();
  return (key, ...rest) => results.getOrInsertComputed(key, () => compute(key, ...rest));
}

/** Returns `compute` with its results kept. All are dropped once there are `maxSize`, which is cheaper than an LRU order. */
export function memoizeByText<Result>(compute: (text: string) => Result, maxSize = 5_000): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    if (results.size >= maxSize) results.clear();
    return results.getOrInsertComputed(text, compute);
  };
}
