import { randomUUID } from "node:crypto";
import type { Domain } from "../../domains/domain.js";
import {
  BUILT_IN_SOURCES,
  hasDedicatedProcess,
  openDomain,
  registerHomeSources,
  type Source,
} from "../../domains/registry.js";
import { UserError } from "../../errors.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { getSourceCacheDirectory } from "../../store/home-files.js";
import { getSourceRevision, listSources, readStoredSource } from "../../store/sources.js";
import type { Store } from "../../store/store.js";

interface VersionedSource {
  revision: string;
  source: Source;
}

/** Looks up the current version of a source by name, and its domain in the sandbox. */
export class SourceDomains {
  readonly #cache = new Map<string, VersionedSource>();
  readonly #startedKinds = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly sandbox: Sandbox,
  ) {
    registerHomeSources(sandbox, () => listSources(store).map(({ name }) => this.getSource(name)));
  }

  list(): Omit<Source, "definition">[] {
    return [...listSources(this.store), ...BUILT_IN_SOURCES.map(({ definition: _, ...settings }) => settings)];
  }

  getSource(name: string): Source {
    return this.#getCurrentVersion(name).source;
  }

  /** All calls for one `utterance` go to the same child process. */
  getDomain(name: string, utterance?: number, isBulk = false): Domain {
    const { source, revision } = this.#getCurrentVersion(name);
    const cacheDirectory = getSourceCacheDirectory(this.store.home, name);
    return openDomain(this.sandbox, source, revision, { affinity: utterance, isBulk, cacheDirectory });
  }

  /**
   * Starts the dedicated process of each dialect that has a source, and its database, once, because that takes seconds.
   * An error is left for the first request to report.
   */
  startDedicatedProcesses(): void {
    for (const { name, kind } of listSources(this.store)) {
      if (this.#startedKinds.has(kind) || !hasDedicatedProcess(kind)) continue;
      this.#startedKinds.add(kind);
      this.getDomain(name)
        .admit(["SELECT 1"])
        .catch(() => {});
    }
  }

  /** Opens a version of a source that is not stored yet. */
  openUnsavedDomain(source: Source): Domain {
    return openDomain(this.sandbox, source, randomUUID());
  }

  #getCurrentVersion(name: string): VersionedSource {
    const builtIn = BUILT_IN_SOURCES.find((source) => source.name === name);
    if (builtIn) return { revision: name, source: builtIn };
    const cached = this.#cache.get(name);
    const current =
      cached && cached.revision === getSourceRevision(this.store, name) ? cached : readStoredSource(this.store, name);
    if (!current) {
      const names = this.list().map((source) => source.name);
      throw new UserError(`There is no source "${name}". Add it, or use one of: ${names.join(", ")}.`);
    }
    this.#cache.set(name, current);
    return current;
  }
}
