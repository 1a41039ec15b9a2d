import type { HostedObjectOptions, Sandbox } from "../sandbox/sandbox.js";
import type { Domain } from "./domain.js";
import type { CacheableOrigin } from "./sql/catalog/catalog.js";
import type { SqlDefinition } from "./sql/catalog/definition.js";
import { DIALECT_NAMES, type DialectName, getDedicatedProcess } from "./sql/dialect-registry.js";
import { addHomeServerUrls } from "./sql/home-servers.js";
import { openSqlDomainProxy } from "./sql/real-data/data-proxy.js";

export { registerHomeSources } from "./sql/home-servers.js";

export type SourceKind = DialectName | "regex";

export const SOURCE_KINDS: readonly SourceKind[] = [...DIALECT_NAMES, "regex"];

/** A database or pattern notation that utterances refer to. */
export interface Source {
  name: string;
  kind: SourceKind;
  /** JSON data that only the kind's domain reads. */
  definition: unknown;
  description?: string;
  /** Owners' notes for the language model, such as "revenue excludes refunds". */
  notes: string[];
  /** The only chat channels that may see this source. Empty means all. */
  channels: string[];
  /** Whether chat may show results on the real data. With "shared", it shows numbers and shared columns only. */
  answersInChat: boolean | "shared";
  /** Whether a verified utterance is exported only after an owner has approved it. */
  requireSignOff?: boolean;
}

function createRegexSource(name: string, notation: string, description: string): Source {
  return { name, kind: "regex", definition: { notation }, description, notes: [], channels: [], answersInChat: false };
}

export const BUILT_IN_SOURCES: readonly Source[] = [
  createRegexSource("regex", "javascript", "JavaScript patterns, matched against the whole string"),
  createRegexSource("structured-regex", "structured", "StructuredRegex patterns"),
];

export function hasDedicatedProcess(kind: SourceKind): boolean {
  return kind !== "regex" && getDedicatedProcess(kind) !== undefined;
}

/**
 * Returns a proxy for the source's domain in the sandbox. Calls with equal `affinity` reuse one process and its caches.
 */
export function openDomain(
  sandbox: Sandbox,
  source: Pick<Source, "kind" | "definition">,
  key: string,
  {
    cacheDirectory,
    ...scheduling
  }: Pick<HostedObjectOptions, "affinity" | "isBulk"> & { cacheDirectory?: string } = {},
): Domain {
  // Each module exports `open(definition)`, which returns a `Domain`.
  if (source.kind === "regex")
    return sandbox.createProxy<Domain>({
      module: "domains/regex/open.js",
      key,
      setup: source.definition,
      ...scheduling,
    });
  const definition = source.definition as SqlDefinition;
  const origin = addHomeServerUrls(sandbox, definition.origin);
  return openSqlDomainProxy(sandbox, {
    dedicatedProcess: getDedicatedProcess(source.kind),
    // `origin` changes when another source is added, and a new setup needs a new key.
    key: "url" in origin ? `${key} ${origin.homeServerUrls}` : key,
    setup: { ...definition, origin: "url" in origin ? origin : ({ ...origin, cacheDirectory } as CacheableOrigin) },
    ...scheduling,
  });
}
