import { LRUCache } from "lru-cache";
import { UserError } from "../../errors.js";
import { type LearnedModel, UNTRAINED_MODEL } from "../../inference/training/em-trainer.js";
import { readLearnedModel, readModelFitMetadata } from "../../store/model.js";
import type { Store } from "../../store/store.js";
import type { StoredPool } from "../../store/utterances/pools.js";
import { findUtteranceById, getUtteranceBySeq, type UtteranceRecord } from "../../store/utterances/utterances.js";
import type { Policy } from "../policy.js";
import { computePosteriorState, type PosteriorState } from "../posterior/posterior-state.js";
import { readUtteranceSnapshot, type UtteranceSnapshot } from "./snapshot.js";

export interface StateCacheEntry {
  snapshot: UtteranceSnapshot;
  /** Undefined until the utterance has candidates. */
  state?: PosteriorState;
}

/**
 * The unit is the memory of one answer; an entry without answers takes about 200. `max` fits twenty heavily answered
 * utterances.
 */
const CACHE_SIZE = { max: 36_000, perEntry: 200 };

/** Caches each utterance's snapshot and posterior. It only reads the store; see `UtteranceStateWriter`. */
export class UtteranceStateCache {
  readonly #entries = new LRUCache<number, StateCacheEntry>({
    maxSize: CACHE_SIZE.max,
    sizeCalculation: ({ snapshot }) => Math.min(CACHE_SIZE.max, CACHE_SIZE.perEntry + snapshot.answers.length),
  });
  #model = { revision: 0, model: UNTRAINED_MODEL };

  constructor(
    private readonly store: Store,
    private readonly policy: Policy,
  ) {}

  get model(): LearnedModel {
    const revision = readModelFitMetadata(this.store)?.revision ?? 0;
    if (revision !== this.#model.revision)
      this.#model = { revision, model: revision ? readLearnedModel(this.store) : UNTRAINED_MODEL };
    return this.#model.model;
  }

  getUtterance(id: string): UtteranceRecord {
    const utterance = findUtteranceById(this.store, id);
    if (!utterance) throw new UserError(`There is no utterance "${id}".`);
    return utterance;
  }

  getSnapshot(seq: number): UtteranceSnapshot {
    const cached = this.#entries.get(seq)?.snapshot;
    return this.store.readTransaction(() => {
      const utterance = getUtteranceBySeq(this.store, seq);
      return cached?.utterance.revision === utterance.revision
        ? cached
        : readUtteranceSnapshot(this.store, utterance, cached);
    });
  }

  getEntry(seq: number): StateCacheEntry {
    const snapshot = this.getSnapshot(seq);
    const cached = this.#entries.get(seq);
    return cached?.snapshot === snapshot && cached.state?.model === this.model ? cached : this.computeEntry(snapshot);
  }

  /** Reads the snapshot even if its revision is unchanged. `storedPool`, if it is current, is not parsed again. */
  reloadSnapshot(seq: number, storedPool?: StoredPool): UtteranceSnapshot {
    const cached = this.#entries.get(seq)?.snapshot;
    return readUtteranceSnapshot(this.store, getUtteranceBySeq(this.store, seq), {
      ...cached,
      storedPool: storedPool ?? cached?.storedPool,
    });
  }

  /** Computes the posterior of `snapshot`, and replaces the utterance's cached entry. */
  computeEntry(snapshot: UtteranceSnapshot): StateCacheEntry {
    const pool = snapshot.storedPool?.pool;
    const entry = {
      snapshot,
      state: pool?.candidates.length ? computePosteriorState(snapshot, pool, this.model, this.policy) : undefined,
    };
    this.#entries.set(snapshot.utterance.seq, entry);
    return entry;
  }
}
