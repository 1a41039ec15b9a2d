// What a request's own words say about conventions. In doubt they say "maybe", which costs a question and no more.

import { unique } from "../../../collections.js";
import type { ColumnDefinition, TableDefinition } from "../catalog/definition.js";
import { listKnownColumnValues } from "../decisions/alternatives/category-filters.js";
import type { RequestWords } from "../decisions/alternatives/request-words.js";
import { getStem, splitIntoSingularWords } from "../profiling/name-heuristics.js";
import type { ResolvedDecision } from "./resolved-decision.js";

const QUALIFIER =
  /\b(includ\w*|incl|exclud\w*|excl|except\w*|without|only|gross|raw|unfiltered|regardless|ignor\w*|even|too|also|as well|plus|minus|not|non|instead|rather|apart|other than|leav\w+ out|no matter|everyone|everybody|everything|all(?![ -]time)|(before|after)(?= \p{L}))\b|n['’]t\b/iu;
/** The same in German, French, Spanish, Portuguese, Italian, Dutch and the Scandinavian languages. */
const FOREIGN_QUALIFIER =
  /(?<!\p{L})((in|e[xs])[ck]lu\p{L}*|in[ck]l|e[xs][ck]l|e[xc]cep?t\p{L}*|brut\p{L}{0,3}|lord[oi]|(ein|aus)schließlich|ohne|nur|außer|auch|nicht|kein\p{L}{0,2}|alle[nrs]?|alla|sans|sauf|hors|seul\p{L}*|uniquement|compris\p{L}*|aussi|pas|tou(s|te?s?)|sin|s[oó]lo|solamente|salvo|también|tod[oa]s?|sem|só|somente|apenas|também|não|senza|soltanto|tranne|anche|tutt[aeio]|zonder|alleen|behalve|ook|niet|u[td][ae]n|endast|kun|bara|inte|ikke)(?!\p{L})/iu;
/** A request in any further language may have a qualifier that no list has. */
const UNKNOWN_LANGUAGE_LETTER = /[^\P{L}a-zà-ÿßœªº]/iu;
const TIME_ZONE_WORD =
  /\b(utc|gmt|[a-z]{1,2}[sd]t time|[pmce][sd]t|cest|time ?zones?|\w+ time(?<!all time|over time))\b/i;
const TIE_WORD = /\b(ties?|tied|exactly)\b/i;
const COMMON_WORDS = `the and for from with what which who how many much our are was were did does have has had each per
  this that these those their there show list give get need please pls can you total number count sum average top most
  last first now right current today day week month quarter year monthly weekly daily yearly name dollar euro amount
  split breakdown time january february march april may june july august september october november december`;
const COMMON_STEMS = new Set(splitIntoSingularWords(COMMON_WORDS).map(getStem));
const MIN_TERM_LENGTH = 3;

export function hasQualifierWord(request: string): boolean {
  return [QUALIFIER, FOREIGN_QUALIFIER, UNKNOWN_LANGUAGE_LETTER].some((pattern) => pattern.test(request));
}

/** A table's name is no term: every request about that table has it. */
export function extractRequestTerms(request: string, tables: TableDefinition[]): string[] {
  const tableStems = new Set(tables.flatMap(({ name }) => splitIntoSingularWords(name).map(getStem)));
  return unique(splitIntoSingularWords(request).map(getStem)).filter(
    (stem) =>
      stem.length >= MIN_TERM_LENGTH && /^\p{L}/u.test(stem) && !COMMON_STEMS.has(stem) && !tableStems.has(stem),
  );
}

/** Whether the request states the decision, or asks for another on its topic. */
export function isDecisionAddressedByRequest(
  words: RequestWords,
  { decision, table, columns, valueSet }: ResolvedDecision,
): boolean {
  const isNamed = ({ name }: ColumnDefinition): boolean => words.findName(name) !== undefined;
  const isMentioned = (value: string): boolean => words.findValue(value) !== undefined;
  const [column] = columns;
  const otherColumns = table?.columns.filter((other) => other !== column && other.holds === column?.holds) ?? [];
  switch (decision.kind) {
    case "time-zone":
      return TIME_ZONE_WORD.test(words.text);
    case "ties":
      return TIE_WORD.test(words.text);
    case "measure":
      return columns.every(isNamed) || otherColumns.some(isNamed);
    case "date-column":
      return [...columns, ...otherColumns].some(isNamed);
    default: {
      if (columns.some(isNamed)) return true;
      if (!valueSet || !column) return false;
      const { values, isExcluded } = valueSet;
      const droppedValues = isExcluded
        ? values
        : listKnownColumnValues(column).filter((value) => !values.includes(value));
      // "Active" may well be the team's word for two statuses, one of which has that name.
      return droppedValues.some(isMentioned) || values.every(isMentioned);
    }
  }
}
