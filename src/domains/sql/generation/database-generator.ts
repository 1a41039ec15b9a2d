import type { ExampleDatabase } from "../execution/executor.js";

/** A source of starting databases for a search. The same seed gives the same series. */
export interface DatabaseGenerator {
  /** Successive iterations, counted from 0, vary in size and shape. */
  generate(iteration: number): ExampleDatabase;
}

/** Returns a generator that draws from `solved` once in every `period` iterations, and otherwise from `random`. */
export function interleaveGenerators(
  solved: DatabaseGenerator,
  random: DatabaseGenerator,
  period: number,
): DatabaseGenerator {
  return {
    generate: (iteration) =>
      iteration % period === 0
        ? solved.generate(iteration / period)
        : random.generate(iteration - Math.ceil(iteration / period)),
  };
}
