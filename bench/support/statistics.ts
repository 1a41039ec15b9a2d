import { getAt } from "../../src/collections.js";

/** Returns the value below which `fraction` of `values` lie, rounded to one decimal. */
export function computeQuantile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return Math.round(getAt(sorted, Math.min(sorted.length - 1, Math.floor(fraction * sorted.length))) * 10) / 10;
}
