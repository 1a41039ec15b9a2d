import type { Proposer } from "../proposer/proposer.js";
import type { Store } from "../store/store.js";
import type { EngineOptions } from "./api.js";
import type { Policy } from "./policy.js";
import type { SourceDomains } from "./state/source-domains.js";
import type { UtteranceStateCache } from "./state/state-cache.js";
import type { UtteranceStateWriter } from "./state/state-writer.js";

/** The dependencies that all engine modules share. */
export interface EngineContext {
  store: Store;
  stateCache: UtteranceStateCache;
  stateWriter: UtteranceStateWriter;
  domains: SourceDomains;
  policy: Policy;
  proposer?: Proposer;
  tokenCaps: EngineOptions["tokenCaps"];
  clock(): number;
  onError(error: unknown): void;
  /** Aborted when the engine closes. */
  closeSignal: AbortSignal;
}
