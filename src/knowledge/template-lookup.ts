import { getAt } from "../collections.js";
import { formatRequestShape, tokenizeRequest } from "../domains/request-tokens.js";
import {
  listMatchingRequestTemplates,
  listRequestsContainingWords,
  type TemplateRecord,
} from "../store/knowledge/templates.js";
import type { Store } from "../store/store.js";
import { extractWordSet, rankBySimilarity } from "../text-similarity.js";

/** Each costs a call to the sandbox. */
const MAX_TEMPLATES = 5;
/** The store preselects this many requests by the request's longest words, because ranking all of them is slow. */
const MAX_RANKED_REQUESTS = 100;
const MAX_SEARCH_WORDS = 6;

/** Returns the verified requests that may differ from `request` only in their values, newest first. */
export function findVerifiedRequestTemplates(
  store: Store,
  source: string,
  request: string,
  visibleIn: string | null,
): TemplateRecord[] {
  const shape = formatRequestShape(tokenizeRequest(request));
  return listMatchingRequestTemplates(store, { source, request, shape, visibleIn, limit: MAX_TEMPLATES });
}

/** Returns the verified requests that share the most words with `request`, one for each program. */
export function findSimilarVerifiedRequests(
  store: Store,
  source: string,
  request: string,
  visibleIn: string | null,
): TemplateRecord[] {
  const words = [...extractWordSet(request)].sort((a, b) => b.length - a.length).slice(0, MAX_SEARCH_WORDS);
  const records = listRequestsContainingWords(store, { source, words, visibleIn, limit: MAX_RANKED_REQUESTS });
  const similar = rankBySimilarity(request, records, (record) => record.request).filter(({ score }) => score > 0);
  return [...Map.groupBy(similar, ({ item }) => item.program).values()]
    .slice(0, MAX_TEMPLATES)
    .map((matches) => getAt(matches, 0).item);
}
