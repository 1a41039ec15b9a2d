/** Words that continue a statement, so a line that starts with one is not prose because of its words alone. */
const CLAUSE_KEYWORD =
  /^(?:select|from|where|and|or|not|on|using|join|inner|left|right|full|cross|natural|group|having|window|qualify|order|limit|offset|fetch|union|intersect|except|case|when|then|else|end)\b/i;
/** Bold text, a heading, a horizontal rule, a one-word label, or a sentence. */
const MARKED_PROSE = /^(?:---+$|(?!.*--)(?:\*\*\p{L}|#+ |\p{Lu}\p{Ll}+:(?!:)|\p{Lu}\p{Ll}*[ ,'’].*[.:!]$))/u;
/** A label of up to four words, or the start of a sentence that has no final punctuation. */
const UNMARKED_PROSE = /^(?:\p{L}+(?: \p{L}+){1,3}(?::(?:\s|$)|：)|\p{Lu}\p{Ll}+(?: (?!as |from )\p{Ll}+){4})/u;

export function isProseLine(line: string): boolean {
  return MARKED_PROSE.test(line) || (UNMARKED_PROSE.test(line) && !CLAUSE_KEYWORD.test(line));
}
