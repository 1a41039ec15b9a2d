import { LRUCache } from "lru-cache";
import { getErrorMessage, UserError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { NO_COMPARISON } from "../comparison.js";
import { type Domain, type DomainTraits, isRefusedProgram, type RefusedProgram, type Variant } from "../domain.js";
import { NO_KNOWLEDGE } from "../knowledge.js";
import { getCachedRegexAutomata } from "./automata/automata.js";
import { diffRegexPatterns } from "./diff.js";
import { inspectRegexPattern } from "./inspection.js";
import { groupEquivalentRegexes } from "./merge.js";
import { javascriptNotation } from "./notations/javascript.js";
import type { ParsedPattern, PatternNotation } from "./notations/notation.js";
import { structuredNotation } from "./notations/structured.js";
import {
  buildStringQuestion,
  COVERAGE_ACCEPTED,
  COVERAGE_HIGHEST,
  COVERAGE_REJECTED,
  computeRegexQuestionFits,
} from "./question.js";
import { REGEX_BASELINES, searchRegexQuestions } from "./search/question-search.js";
import { extractExampleStringsFromRequest } from "./stated-examples.js";
import { generatePatternVariants, type PatternVariantReach } from "./variants/variant-generator.js";

const TRAITS: DomainTraits = {
  offersNone: false,
  // The paper's model missed 23% of patterns, and variants recover about a tenth of those.
  missingMass: 0.2,
  variantShare: 0.1,
  mustCover: [COVERAGE_ACCEPTED, COVERAGE_REJECTED, COVERAGE_HIGHEST],
  baselines: REGEX_BASELINES,
};
/** The limit for all parents of one call together. Every variant adds work after every answer, and few are correct. */
const MAX_VARIANTS = { near: 48, wide: 400 };
const MAX_CACHED_CHARACTERS = 200_000;

export function open({ notation: name }: { notation: "javascript" | "structured" }): Domain {
  const notation: PatternNotation = { javascript: javascriptNotation, structured: structuredNotation }[name];
  const parseCache = new LRUCache<string, ParsedPattern | RefusedProgram>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 1,
  });

  function tryParsePattern(text: string): ParsedPattern | RefusedProgram {
    if (text.length > LIMITS.programCharacters)
      return { refusal: `it is longer than ${LIMITS.programCharacters} characters` };
    let result = parseCache.get(text);
    if (!result) {
      try {
        result = notation.parse(text);
      } catch (error) {
        result = { refusal: error instanceof RangeError ? "it is nested too deeply" : getErrorMessage(error) };
      }
      parseCache.set(text, result);
    }
    return result;
  }

  function parsePatternOrThrow(program: string): ParsedPattern {
    const pattern = tryParsePattern(program);
    if (isRefusedProgram(pattern)) throw new UserError(`The pattern cannot be used: ${pattern.refusal}.`);
    return pattern;
  }

  function generateValidVariants(pattern: ParsedPattern, reach: PatternVariantReach, parentCount = 1): Variant[] {
    const variants = generatePatternVariants(pattern, notation, reach, Math.ceil(MAX_VARIANTS[reach] / parentCount));
    return variants.filter(({ program }) => !isRefusedProgram(tryParsePattern(program)));
  }

  return {
    traits: async () => TRAITS,
    brief: async () => notation.promptContext,
    admit: async (programs) =>
      programs
        .map(tryParsePattern)
        .map((pattern) => (isRefusedProgram(pattern) ? pattern : { program: pattern.program })),
    vary: async (parents, reach) =>
      parents.map((parent) => generateValidVariants(parsePatternOrThrow(parent), reach, parents.length)),
    ...NO_KNOWLEDGE,
    ...NO_COMPARISON,
    repair: async () => [],
    compose: async ({ parents }) => parents.map(() => []),
    merge: async (programs, request = "") => {
      const patterns = programs.map(tryParsePattern);
      const behaviors = groupEquivalentRegexes(
        patterns.filter((pattern): pattern is ParsedPattern => !isRefusedProgram(pattern)),
        request,
      ).values();
      return patterns.map((pattern) =>
        isRefusedProgram(pattern) ? pattern : (behaviors.next().value as RefusedProgram),
      );
    },
    search: async (request) =>
      searchRegexQuestions(
        request,
        request.contenders.map(({ program }) => parsePatternOrThrow(program)),
        (leader, reach) =>
          generateValidVariants(leader, reach).map(({ program, weight }) => ({
            pattern: parsePatternOrThrow(program),
            weight,
          })),
      ),
    judge: async (questions, programs) => {
      const patterns = programs.map(parsePatternOrThrow);
      return computeRegexQuestionFits(
        getCachedRegexAutomata(patterns),
        patterns,
        questions.map(({ example }) => String(example.string)),
      );
    },
    inspect: async (program) => inspectRegexPattern(parsePatternOrThrow(program)),
    // A pattern is verified on all strings, so nothing is assumed of any data.
    listAssumptions: async (programs) => programs.map(() => []),
    checkAssumptions: async (checks) => ({ results: checks.map(() => ({ failures: [] })) }),
    stated: async (request) =>
      extractExampleStringsFromRequest(request).map(([text, accepted]) => ({
        question: buildStringQuestion(text),
        choice: accepted ? "yes" : "no",
      })),
    diff: async (a, b) => {
      const [first, second] = [tryParsePattern(a), tryParsePattern(b)];
      if (isRefusedProgram(first)) return { verdict: "invalid", error: first.refusal };
      return isRefusedProgram(second)
        ? { verdict: "invalid", error: second.refusal }
        : diffRegexPatterns(first, second);
    },
    runOnSource: refuseRealData,
    runPrograms: refuseRealData,
    queryResults: refuseRealData,
  };
}

async function refuseRealData(): Promise<never> {
  throw new UserError("Patterns have no data to run on.");
}
