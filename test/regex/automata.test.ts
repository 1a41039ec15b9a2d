import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getCachedRegexAutomata } from "../../src/domains/regex/automata/automata.js";
import { findShortestCounterexample } from "../../src/domains/regex/automata/equivalence.js";
import { javascriptNotation } from "../../src/domains/regex/notations/javascript.js";
import { toAnchoredJavaScriptRegex } from "../../src/domains/regex/notations/portable-pattern.js";
import { structuredNotation } from "../../src/domains/regex/notations/structured.js";
import { enumerateStrings, javascriptPatterns, structuredPatterns } from "./pattern-arbitraries.js";

const PROPERTY_OPTIONS = { seed: 1, numRuns: 500 };
const STRINGS = enumerateStrings("aB1-\n", 4);

function filterByAutomaton(pattern) {
  const automata = getCachedRegexAutomata([pattern]);
  const start = automata.getStartState(pattern);
  fc.pre(start !== undefined);
  return STRINGS.filter((text) =>
    automata.runWithBudget(() => automata.accepts(start, automata.alphabet.encode(text))),
  );
}

function filterByRegExp(source, flags = "") {
  const anchored = new RegExp(`(?<![^])(?:${source})(?![^])`, flags);
  return STRINGS.filter((text) => anchored.test(text));
}

describe("automata", () => {
  test("accept what RegExp accepts, lookarounds, anchors and flags included", async () => {
    const flags = fc.constantFrom("", "", "i", "s", "m", "u");
    await fc.assert(
      fc.property(javascriptPatterns, flags, (source, flag) => {
        expect(filterByAutomaton(javascriptNotation.parse(`/${source}/${flag}`))).toEqual(filterByRegExp(source, flag));
      }),
      PROPERTY_OPTIONS,
    );
  });

  test("accept the same strings as a structured pattern's reference matcher and its JavaScript form", async () => {
    await fc.assert(
      fc.property(structuredPatterns, ({ text, accepts }) => {
        const pattern = structuredNotation.parse(text);
        const expected = STRINGS.filter(accepts);
        expect(filterByAutomaton(pattern)).toEqual(expected);
        const portable = new RegExp(toAnchoredJavaScriptRegex(pattern));
        expect(STRINGS.filter((string) => portable.test(string))).toEqual(expected);
      }),
      { ...PROPERTY_OPTIONS, numRuns: PROPERTY_OPTIONS.numRuns / 2 },
    );
  });

  test("are equal only when no string distinguishes them, and otherwise yield a shortest such string", async () => {
    await fc.assert(
      fc.property(javascriptPatterns, javascriptPatterns, (first, second) => {
        const sources = [first, `${first}|${second}`];
        const patterns = sources.map((source) => javascriptNotation.parse(source));
        const automata = getCachedRegexAutomata(patterns);
        const [a, b] = patterns.map((pattern) => automata.getStartState(pattern));
        const word = a && b && automata.runWithBudget(() => findShortestCounterexample(automata.terms, a, b));
        fc.pre(word !== undefined);
        const [left, right] = sources.map((source) => new RegExp(`^(?:${source})$`));
        const differs = (text) => left.test(text) !== right.test(text);
        const shortest = STRINGS.find(differs);
        if (word === "equal") return shortest === undefined;
        return differs(automata.alphabet.decode(word)) && word.length <= (shortest?.length ?? Infinity);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe("notations", () => {
  test.each([
    ["JavaScript", javascriptNotation, javascriptPatterns],
    ["StructuredRegex", structuredNotation, structuredPatterns.map(({ text }) => text)],
  ])("%s formats a parsed pattern as an equivalent one", async (_, notation, patterns) => {
    await fc.assert(
      fc.property(patterns, (text) => {
        const pattern = notation.parse(text);
        expect(notation.parse(pattern.program).program).toBe(pattern.program);
        expect(filterByAutomaton(notation.parse(notation.format(pattern.tree, pattern)))).toEqual(
          filterByAutomaton(pattern),
        );
      }),
      { ...PROPERTY_OPTIONS, numRuns: 100 },
    );
  });

  test.each([
    ["JavaScript", javascriptNotation, [..."()[]{}?*+|\\/^$<=!a1,"]],
    [
      "StructuredRegex",
      structuredNotation,
      ["concat(", "repeat(", "notcc(", "const(", "<a>", "<", ">", ",", ")", "2", " "],
    ],
  ])("%s parses any text or throws a SyntaxError", async (_, notation, tokens) => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...tokens) }), (text) => {
        try {
          notation.parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(SyntaxError);
        }
      }),
      { ...PROPERTY_OPTIONS, numRuns: 1000 },
    );
  });
});
