import * as fc from "fast-check";

/** Returns all strings over `characters` up to `maxLength`, shortest first. */
export function enumerateStrings(characters: string, maxLength: number): string[] {
  const strings = [""];
  for (const text of strings)
    if (text.length < maxLength) strings.push(...[...characters].map((character) => text + character));
  return strings;
}

export const javascriptPatterns = fc.letrec<{ pattern: string }>((tie) => ({
  pattern: fc.oneof(
    { maxDepth: 4, depthSize: "large" },
    fc.constantFrom("a", "B", "1", "-", "\\d", "\\w", "\\W", "\\s", ".", "[a-z]", "[^a]", "[A-Z1]"),
    fc.constantFrom("a", ".*", "\\w+", "^", "$", "\\b", "\\B"),
    fc.array(tie("pattern"), { minLength: 2, maxLength: 3 }).map((parts) => parts.join("")),
    fc.tuple(tie("pattern"), tie("pattern")).map(([a, b]) => `(${a}|${b})`),
    fc
      .tuple(tie("pattern"), fc.constantFrom("?", "*", "+", "+?", "{2}", "{0,2}", "{2,3}", "{2,}"))
      .map(([operand, quantifier]) => `(?:${operand})${quantifier}`),
    fc
      .tuple(fc.constantFrom("=", "!", "=", "!", "<=", "<!"), tie("pattern"), tie("pattern"))
      .map(([kind, condition, rest]) => `(?${kind}${condition})${rest}`),
  ),
})).pattern;

/** A StructuredRegex program with a reference matcher that tries every split of the string. */
interface ReferencePattern {
  text: string;
  accepts(string: string): boolean;
}

const createCharacterPattern = (text: string, characters: RegExp): ReferencePattern => ({
  text,
  accepts: (input) => input.length === 1 && characters.test(input),
});
const listSplits = (input: string) =>
  Array.from({ length: input.length + 1 }, (_, index) => [input.slice(0, index), input.slice(index)]);

function matchesRepeat(operand: ReferencePattern, min: number, max: number, input: string): boolean {
  if (input === "") return min <= 0 || operand.accepts("");
  return (
    max > 0 &&
    listSplits(input).some(
      ([head, tail]) => head && operand.accepts(head) && matchesRepeat(operand, min - 1, max - 1, tail),
    )
  );
}

const UNARY_OPERATORS: Record<string, (operand: ReferencePattern, input: string) => boolean> = {
  "not(_)": (operand, input) => !operand.accepts(input),
  "startwith(_)": (operand, input) => listSplits(input).some(([head]) => operand.accepts(head)),
  "endwith(_)": (operand, input) => listSplits(input).some(([, tail]) => operand.accepts(tail)),
  "contain(_)": (operand, input) =>
    listSplits(input).some(([, tail]) => listSplits(tail).some(([head]) => operand.accepts(head))),
  "optional(_)": (operand, input) => matchesRepeat(operand, 0, 1, input),
  "star(_)": (operand, input) => matchesRepeat(operand, 0, Infinity, input),
  "repeat(_, 2)": (operand, input) => matchesRepeat(operand, 2, 2, input),
  "repeatatleast(_,2)": (operand, input) => matchesRepeat(operand, 2, Infinity, input),
  "repeatrange(_,1,3)": (operand, input) => matchesRepeat(operand, 1, 3, input),
};

const BINARY_OPERATORS: Record<string, (a: ReferencePattern, b: ReferencePattern, input: string) => boolean> = {
  and: (a, b, input) => a.accepts(input) && b.accepts(input),
  or: (a, b, input) => a.accepts(input) || b.accepts(input),
  concat: (a, b, input) => listSplits(input).some(([head, tail]) => a.accepts(head) && b.accepts(tail)),
};

export const structuredPatterns = fc.letrec<{ pattern: ReferencePattern }>((tie) => ({
  pattern: fc.oneof(
    { maxDepth: 3, depthSize: "large" },
    fc.constantFrom(
      createCharacterPattern("<num>", /\d/),
      createCharacterPattern("<let>", /[a-z]/i),
      createCharacterPattern("<cap>", /[A-Z]/),
      createCharacterPattern("<spec>", /-/),
      createCharacterPattern("<any>", /./s),
      createCharacterPattern("<a>", /a/),
      createCharacterPattern("<->", /-/),
      createCharacterPattern("notcc(<low>)", /[^a-z]/),
      { text: "const(<aB>)", accepts: (input) => input === "aB" },
    ),
    fc.tuple(fc.constantFrom(...Object.keys(UNARY_OPERATORS)), tie("pattern")).map(([form, operand]) => ({
      text: form.replace("_", operand.text),
      accepts: (input) => UNARY_OPERATORS[form](operand, input),
    })),
    fc.tuple(fc.constantFrom(...Object.keys(BINARY_OPERATORS)), tie("pattern"), tie("pattern")).map(([name, a, b]) => ({
      text: `${name}(${a.text},${b.text})`,
      accepts: (input) => BINARY_OPERATORS[name](a, b, input),
    })),
  ),
})).pattern;
