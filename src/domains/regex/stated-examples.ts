// Extracts strings that a request says must or must not match. A false extraction would count as an answer, so only
// quoted strings in a clause that says nothing else are used: `the prefix must match "ab"` describes a substring.
const QUOTED_STRING = /(?<![\p{L}\p{N}])(?:"[^"\n]*"|“[^”\n]*”|`[^`\n]*`|'[^'\n]*'|‘[^’\n]*’)/gu;

/**
 * Each quoted string is replaced by its index between two private-use characters, which simplifies the clause patterns.
 */
const PLACEHOLDER = "\uE000\\d+\uE001";
const LIST = `${PLACEHOLDER}(?:(?:,| and| or| nor|, and|, or) ${PLACEHOLDER})*`;
const MODAL = "(?:must|should|has to|needs to)";
const NEGATION = "(?:(?:must|should|does|do) (?:not|never)|mustn['’]t|shouldn['’]t|doesn['’]t|don['’]t|never)";
const SUBJECT = "(?:(?:it|this|the (?:pattern|regex|regexp|expression)) )?";
const VERB = `(?:${MODAL}|${NEGATION}|it |reject|accept|match|(?:in)?valid)`;
/** After a comma, a quoted string starts a clause only if a clause about another string has just ended. */
const CLAUSE_START = `(?:^|[.;:!?(\n] ?|(?:,| and| but) (?=${VERB})|(?<=valid|accepted|rejected|match)(?:,|,? and|,? but) )`;
const CLAUSE_END = `(?= ?(?:$|[.;!?)\n])|(?:,|,? and|,? but) (?:${VERB}|${LIST} (?:is |are |${MODAL})))`;
const CONTRAST = `(?:,? (?:but|and) not (?<others>${LIST})|, not (?<also>${LIST}))?`;

const CLAUSES: [source: string, accepted: boolean][] = [
  [`${SUBJECT}(?:${MODAL} )?(?:match(?:es)?|accepts?):? (?<list>${LIST})${CONTRAST}`, true],
  [`${SUBJECT}(?:${NEGATION} (?:match(?:es)?|accepts?)|(?:${MODAL} )?rejects?):? (?<list>${LIST})`, false],
  [`(?<list>${LIST}) (?:${MODAL} (?:match|be (?:accepted|valid))|(?:is|are) valid)`, true],
  [
    `(?<list>${LIST}) (?:${NEGATION} (?:match|be (?:accepted|valid))|${MODAL} be rejected|(?:is|are) (?:invalid|not valid))`,
    false,
  ],
  [`valid(?: examples?)?: (?<list>${LIST})`, true],
  [`invalid(?: examples?)?: (?<list>${LIST})`, false],
];

const CLAUSE_MATCHERS = CLAUSES.map(([source, accepted]) => ({
  clause: new RegExp(`${CLAUSE_START}${source}${CLAUSE_END}`, "gi"),
  accepted,
}));

/** Returns each stated string and whether it must be accepted. A string that is stated both ways is omitted. */
export function extractExampleStringsFromRequest(request: string): [text: string, accepted: boolean][] {
  const quotes: string[] = [];
  const maskedRequest = request
    .replace(/[\uE000\uE001]/g, "?")
    .replace(QUOTED_STRING, (quote) => `\uE000${quotes.push(quote.slice(1, -1)) - 1}\uE001`)
    .replace(/[^\S\n]+/g, " ");
  const resultsByString = new Map<string, Set<boolean>>();
  const recordStrings = (list: string | undefined, accepted: boolean): void => {
    for (const [quoteIndex] of list?.matchAll(/\d+/g) ?? []) {
      const text = quotes[Number(quoteIndex)] ?? "";
      // `it must accept "-"` more likely allows a character than names a whole string, and `\d+` is a pattern.
      if (text.length > 1 && /[\p{L}\p{N}]/u.test(text) && !/[\\[\]{}*|^]/.test(text))
        resultsByString.set(text, (resultsByString.get(text) ?? new Set<boolean>()).add(accepted));
    }
  };
  for (const { clause, accepted } of CLAUSE_MATCHERS)
    for (const { groups } of maskedRequest.matchAll(clause)) {
      recordStrings(groups?.list, accepted);
      recordStrings(groups?.others ?? groups?.also, !accepted);
    }
  return [...resultsByString]
    .filter(([, results]) => results.size === 1)
    .map(([text, results]) => [text, results.has(true)]);
}
