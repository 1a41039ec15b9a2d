// Numeric helpers. src/inference imports nothing from outside its directory, so it has its own.

export function getItemAtIndex<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}

export function addAtIndex(values: number[] | Float64Array, index: number, amount: number): void {
  values[index] = getItemAtIndex(values, index) + amount;
}

export function createZeros(length: number): number[] {
  return new Array<number>(length).fill(0);
}

export function sumValues(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

export function normalizeWeights(weights: readonly number[]): number[] {
  const total = sumValues(weights);
  return weights.map((weight) => (total > 0 ? weight / total : 1 / weights.length));
}

export function findMax(values: readonly number[]): number {
  return values.reduce((max, value) => Math.max(max, value), Number.NEGATIVE_INFINITY);
}

/** log(Σ exp(logs)), computed so that it stays finite when every term would underflow. */
export function logSumExp(logs: readonly number[]): number {
  const max = findMax(logs);
  return max === Number.NEGATIVE_INFINITY
    ? max
    : max + Math.log(logs.reduce((sum, log) => sum + Math.exp(log - max), 0));
}

export function logAddExp(a: number, b: number): number {
  const max = Math.max(a, b);
  return max === Number.NEGATIVE_INFINITY ? max : max + Math.log1p(Math.exp(Math.min(a, b) - max));
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
