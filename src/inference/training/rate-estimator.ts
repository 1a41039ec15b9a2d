/** Estimates a probability from soft counts, shrunk toward `defaultRate` by a Beta prior. */
class RateEstimator {
  #eventCount = 0;
  #trialCount = 0;

  /** `defaultRate` has the weight of `pseudoCount` trials. */
  constructor(
    private readonly defaultRate: number,
    private readonly pseudoCount: number,
  ) {}

  add(eventCount: number, trialCount: number): void {
    this.#eventCount += eventCount;
    this.#trialCount += trialCount;
  }

  get estimate(): number {
    return (this.#eventCount + this.defaultRate * this.pseudoCount) / (this.#trialCount + this.pseudoCount);
  }

  /** The negative log prior of `rate`, shifted to be zero at `defaultRate`. */
  computePenalty(rate: number = this.defaultRate): number {
    const { defaultRate, pseudoCount } = this;
    return (
      pseudoCount *
      (defaultRate * Math.log(defaultRate / rate) + (1 - defaultRate) * Math.log((1 - defaultRate) / (1 - rate)))
    );
  }
}

/** Rate estimators by name, for one round of EM. */
export class RateEstimatorMap {
  readonly #estimators = new Map<string, RateEstimator>();

  constructor(private readonly pseudoCount: number) {}

  getOrCreate(name: string, defaultRate: number): RateEstimator {
    return this.#estimators.getOrInsertComputed(name, () => new RateEstimator(defaultRate, this.pseudoCount));
  }

  getEstimates(): Map<string, number> {
    return new Map([...this.#estimators].map(([name, estimator]) => [name, estimator.estimate]));
  }

  computePenalty(rates: ReadonlyMap<string, number>): number {
    return [...this.#estimators].reduce(
      (cost, [name, estimator]) => cost + estimator.computePenalty(rates.get(name)),
      0,
    );
  }
}
