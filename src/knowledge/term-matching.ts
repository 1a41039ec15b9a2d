import { unique } from "../collections.js";
import { normalizeConventionTerm } from "./convention-selection.js";

/** Participles and adjectives that can name another state than a term's own. Few other words are that long and end so. */
const STATE_WORD = /^(\p{L}{3,}(ed|ing)|unpaid|lost|churn|overdue|due|open|future|potential|forecast|trial)$/u;

/** Whether `request` has a state before the normalized `term`, as "churned MRR" and "outstanding revenue" do. */
export function hasStateBeforeTerm(request: string, term: string): boolean {
  const precedingTexts = term === "" ? [] : ` ${normalizeConventionTerm(request)} `.split(` ${term} `).slice(0, -1);
  return precedingTexts.some((text) => STATE_WORD.test(text.slice(text.lastIndexOf(" ") + 1)));
}

/** Returns the normalized `terms` that `request` has outside any longer one: "forecast sales" does not say "sales". */
export function findTermsInRequest(request: string, terms: string[]): Set<string> {
  let remainingText = ` ${normalizeConventionTerm(request)} `;
  const usedTerms = new Set<string>();
  for (const term of unique(terms).sort((a, b) => b.length - a.length)) {
    if (term === "" || !remainingText.includes(` ${term} `)) continue;
    usedTerms.add(term);
    remainingText = remainingText.replaceAll(` ${term} `, " | ");
  }
  return usedTerms;
}
