import { sumBy } from "../../../collections.js";
import { Random } from "../../../random.js";

/** When the sample is too large, each item stays with this probability. */
const RETENTION_RATE = 0.8;
/** With fewer items, however heavy, the sample would not be spread over the stream. */
const MIN_ITEMS = 10;
/** Items are kept in runs of this weight, because a repeated value is far likelier in adjacent rows than in random ones. */
const RUN_WEIGHT = 10;

/** Keeps a uniform, reproducible sample of a stream of unknown length, in the stream's order. */
export class RandomSampler<Item> {
  readonly #random = new Random(1);
  #entries: { item: Item; weight: number; priority: number }[] = [];
  #totalWeight = 0;
  #threshold = 1;
  #run = { priority: 0, weight: RUN_WEIGHT };

  /** The sample weighs at least `minWeight`, unless it is the whole stream, and is not much heavier. */
  constructor(private readonly minWeight: number) {}

  /** Returns the sample, and starts a new one. */
  takeItems(): Item[] {
    const items = this.#entries.map(({ item }) => item);
    [this.#entries, this.#totalWeight, this.#threshold] = [[], 0, 1];
    return items;
  }

  /** `createItem` is called only if the item joins the sample. */
  add(createItem: () => Item, weight = 1): void {
    if (this.#run.weight >= RUN_WEIGHT) this.#run = { priority: this.#random.nextFloat(), weight: 0 };
    this.#run.weight += weight;
    const { priority } = this.#run;
    if (priority >= this.#threshold) return;
    this.#entries.push({ item: createItem(), weight, priority });
    this.#totalWeight += weight;
    if (this.#totalWeight * RETENTION_RATE ** 2 < this.minWeight) return;
    const retained = this.#entries.filter((entry) => entry.priority < this.#threshold * RETENTION_RATE);
    const retainedWeight = sumBy(retained, (entry) => entry.weight);
    if (retained.length < MIN_ITEMS || retainedWeight < this.minWeight) return;
    this.#threshold *= RETENTION_RATE;
    [this.#entries, this.#totalWeight] = [retained, retainedWeight];
  }
}
