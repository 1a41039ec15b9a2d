import { sumBy } from "./collections.js";

export function extractWordSet(text: string): Set<string> {
  // In scripts without spaces, each character counts as a word. A plural counts as its singular.
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.map((word) => word.replace(/s$/, "")));
}

/** Sorts `items` by the words that they share with `query`, rare words counting most. No shared word scores zero. */
export function rankBySimilarity<Item>(
  query: string,
  items: Item[],
  getText: (item: Item) => string,
): { item: Item; score: number }[] {
  const documents = items.map((item) => ({ item, words: extractWordSet(getText(item)) }));
  const wordWeights = [...extractWordSet(query)].map((word) => ({
    word,
    rarity: Math.log(1 + documents.length / (1 + sumBy(documents, ({ words }) => Number(words.has(word))))),
  }));
  return documents
    .map(({ item, words }) => ({
      item,
      score: sumBy(wordWeights, ({ word, rarity }) => (words.has(word) ? rarity : 0)) / Math.sqrt(words.size + 1),
    }))
    .sort((a, b) => b.score - a.score);
}
