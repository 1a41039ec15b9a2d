import type { Sandbox } from "../../sandbox/sandbox.js";
import type { FileOrigin, SourceOrigin } from "./catalog/catalog.js";
import type { SqlDefinition } from "./catalog/definition.js";

export interface ServerOrigin {
  format: string;
  url: string;
  /**
   * The URLs of the home's sources in this format, which are not stored with it. A password from the environment is sent
   * only if they show that it cannot be another server's.
   */
  homeServerUrls?: string[];
}

type SourceLister = () => { name: string; kind: string; definition: unknown }[];

/** Keyed by sandbox, because that is all that the public `readSource` is given of a home. */
const sourceListers = new WeakMap<Sandbox, SourceLister>();

/** Declares that `sandbox` serves the home whose stored sources `listSources` returns. */
export function registerHomeSources(sandbox: Sandbox, listSources: SourceLister): void {
  sourceListers.set(sandbox, listSources);
}

/**
 * Returns `origin` with `homeServerUrls` set, if it is a server. The stored version of `replacedSource` is not counted.
 */
export function addHomeServerUrls(
  sandbox: Sandbox,
  origin: SourceOrigin,
  replacedSource?: string,
): FileOrigin | ServerOrigin {
  if (!("url" in origin)) return origin;
  const homeServerUrls = (sourceListers.get(sandbox)?.() ?? []).flatMap(({ name, kind, definition }) => {
    if (kind === "regex" || name === replacedSource) return [];
    const storedOrigin = (definition as SqlDefinition).origin;
    return "url" in storedOrigin && storedOrigin.format === origin.format ? storedOrigin.url : [];
  });
  return { ...origin, homeServerUrls };
}
