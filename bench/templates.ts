// Times the lookups of a template and of a reworded request among 10,000 verified requests.
// Usage: node dist/bench/templates.js
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getAt } from "../src/collections.js";
import { findSimilarVerifiedRequests, findVerifiedRequestTemplates } from "../src/knowledge/template-lookup.js";
import { setTemplatePattern } from "../src/store/knowledge/templates.js";
import { Store } from "../src/store/store.js";
import { insertUtterance, updateUtterance } from "../src/store/utterances/utterances.js";

const UTTERANCE_COUNT = 10_000;
const LOOKUP_COUNT = 100;
const FIRST_INDEX = 5_000;

using home = mkdtempDisposableSync(join(tmpdir(), "apel-bench-"));
const store = new Store(home.path);
store.transaction(() => {
  const defaults = { source: "shop", asker: null, origin: null, urgent: 0, createdAt: 0, progress: {}, work: 0 };
  for (let index = 0; index < UTTERANCE_COUNT; index++) {
    const text = `What was the East region's metric${index} in March 2025?`;
    const seq = insertUtterance(store, { ...defaults, id: `u${index}`, text });
    updateUtterance(store, seq, { status: "verified", program: `SELECT ${index}` });
    setTemplatePattern(store, seq, `what was the * region s metric${index} in {month} {year}`);
  }
});
const LOOKUPS = [
  { name: "template", find: findVerifiedRequestTemplates, wording: "what was the West region's METRIC in May 2024" },
  { name: "rewording", find: findSimilarVerifiedRequests, wording: "need the March METRIC number for the East region" },
];
for (const { name, find, wording } of LOOKUPS) {
  const durations = Array.from({ length: LOOKUP_COUNT }, (_, index) => {
    const start = performance.now();
    const [match] = find(store, "shop", wording.replace("METRIC", `metric${FIRST_INDEX + index}`), null);
    if (match?.id !== `u${FIRST_INDEX + index}`)
      throw new Error(`The ${name} lookup found ${match?.id}; expected u${FIRST_INDEX + index}.`);
    return performance.now() - start;
  }).sort((a, b) => a - b);
  const formatPercentile = (share: number): string => getAt(durations, Math.floor(share * LOOKUP_COUNT)).toFixed(1);
  console.log(
    `${name} lookup among ${UTTERANCE_COUNT} verified requests: median ${formatPercentile(0.5)} ms, p95 ${formatPercentile(0.95)} ms`,
  );
}
store.close();
