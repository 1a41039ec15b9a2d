import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { open } from "../../src/domains/regex/open.js";
import { buildStringQuestion, COVERAGE_ACCEPTED, COVERAGE_REJECTED } from "../../src/domains/regex/question.js";
import { DEFAULT_EFFORT, estimateAnswerSeconds } from "../../src/inference/effort.js";
import { enumerateStrings, javascriptPatterns } from "./pattern-arbitraries.js";

const javascriptDomain = open({ notation: "javascript" });
const structuredDomain = open({ notation: "structured" });
const CODE_PATTERN = "[A-Z]{2}\\d{4,6}";

const toAnchoredRegExp = (source) => new RegExp(`^(?:${source})$`);
const getGroups = async (programs) =>
  (await javascriptDomain.merge(programs)).map(({ group, refusal }) => refusal ?? group);
const getQuestionStrings = (results) => results.map(({ question }) => question.example.string);

function runSearch(programs, request = {}) {
  const contenders = programs.map((program, group) => ({ program, group, weight: 1 / programs.length }));
  const defaults = { purpose: "ask", asked: [], reusable: [], uncovered: [], effort: DEFAULT_EFFORT, seed: 1 };
  return javascriptDomain.search({ contenders, ...defaults, ...request });
}

describe("admit", () => {
  test.each([
    ["^\\d+$", "^\\d+$"],
    ["/\\d+/g", "\\d+"],
    ["/[a-z]+/gi", "/[a-z]+/i"],
    ["\\p{Lu}+", "/\\p{Lu}+/u"],
    ["/usr/(bin|lib)/", "/usr/(bin|lib)/"],
    [" a ", " a "],
  ])("%s as %s", async (input, program) => {
    expect(await javascriptDomain.admit([input])).toEqual([{ program }]);
  });

  test.each([
    [javascriptDomain, "(a", /Unterminated group/],
    [javascriptDomain, "\\A\\d+\\z", /\\A does not mean in JavaScript/],
    [javascriptDomain, "[[:alpha:]]+", /\[:alpha:\]/],
    [javascriptDomain, "", /empty/],
    [javascriptDomain, `${"(".repeat(300)}a${")".repeat(300)}`, /nested/],
    [structuredDomain, "concat(<a>)", /expected ","/],
    [structuredDomain, "repeatrange(<a>,3,2)", /backwards/],
    [structuredDomain, "notcc(const(<ab>))", /one character/],
  ])("refuses with the cause (%#)", async (domain, input, cause) => {
    expect(await domain.admit([input])).toEqual([{ refusal: expect.stringMatching(cause) }]);
  });
});

describe("merge", () => {
  test("groups exactly the patterns that have the same language", async () => {
    const programs = [CODE_PATTERN, "^[A-Z][A-Z][0-9]{4}\\d?\\d?$", "(?=.{6,8}$)[A-Z]{2}\\d+", ".{1,255}", ".{1,256}"];
    expect(await getGroups(programs)).toEqual([0, 0, 0, 3, 4]);
  });

  test("refuses a pattern that can match nothing", async () => {
    expect(await getGroups(["a$b"])).toEqual(["it matches no string at all"]);
  });

  test("falls back to sampling for backreferences and state explosions, and reports it", async () => {
    expect(await getGroups(["(\\w+)-\\1", "(?<x>\\w+)-\\k<x>", "\\w+-\\w+"])).toEqual([0, 0, 2]);
    expect(await getGroups(["[ab]*a[ab]{24}", "(?:a|b)*a[ab]{23}[ab]"])).toEqual([0, 0]);
    for (const program of ["(\\w+)-\\1", "[ab]*a[ab]{24}"])
      expect((await javascriptDomain.inspect(program, [])).untested).toEqual([expect.stringContaining("not proved")]);
    expect((await javascriptDomain.inspect(CODE_PATTERN, [])).untested).toEqual([]);
  });
});

describe("a catastrophic pattern", () => {
  const longQuestion = buildStringQuestion("a".repeat(60));

  test("is evaluated by its automaton", async () => {
    const [[fit]] = await javascriptDomain.judge([longQuestion], ["(a+)+b"]);
    expect(fit.options).toEqual(["no"]);
    expect((await javascriptDomain.inspect("(a+)+b", [])).untested).toEqual([expect.stringContaining("very long")]);
  });

  test("is dropped if it has no automaton, without affecting other patterns", async () => {
    const [fits] = await javascriptDomain.judge([longQuestion], ["(a+)+\\1b", "(a+)\\1"]);
    expect(fits).toMatchObject([{ runaway: "it ran past the deadline" }, { options: ["yes"] }]);
  });
});

describe("search", () => {
  test("finds a string that scores at least as high as every short string", async () => {
    const strings = enumerateStrings("aB1-", 4);
    const computeScore = (programs, text) => {
      const acceptingShare = programs.filter((program) => program.test(text)).length / programs.length;
      const bits =
        acceptingShare % 1 === 0
          ? 0
          : -acceptingShare * Math.log2(acceptingShare) - (1 - acceptingShare) * Math.log2(1 - acceptingShare);
      return bits / estimateAnswerSeconds(buildStringQuestion(text).reading, DEFAULT_EFFORT);
    };
    const regularPatterns = javascriptPatterns.filter((source) => !/\(\?<|\\[bB]|(?<!\[)\^/.test(source));
    await fc.assert(
      fc.asyncProperty(fc.array(regularPatterns, { minLength: 3, maxLength: 6 }), async (programs) => {
        const patterns = programs.map(toAnchoredRegExp);
        const getBestScore = (texts) => Math.max(0, ...texts.map((text) => computeScore(patterns, text)));
        expect(getBestScore(getQuestionStrings(await runSearch(programs)))).toBeGreaterThanOrEqual(
          getBestScore(strings) - 1e-6,
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("generates strings that are easy to count, and never repeats one", async () => {
    const programs = [CODE_PATTERN, "[A-Z]{2}\\d{3,6}"];
    expect(getQuestionStrings(await runSearch(programs))[0]).toBe("AB123");
    expect(getQuestionStrings(await runSearch(programs, { asked: [{ string: "AB123" }] }))).not.toContain("AB123");
  });

  test("distinguishes patterns that have no automaton", async () => {
    const [{ question, fits }] = await runSearch(["(\\d)-\\1", "\\d-\\d"]);
    expect(question.example.string).toMatch(/^(\d)-(?!\1)\d$/);
    expect(fits.map(({ options }) => options)).toEqual([["no"], ["yes"]]);
  });

  test.each([COVERAGE_ACCEPTED, COVERAGE_REJECTED])("with a single candidate, asks about %s", async (tag) => {
    const [{ fits }] = await runSearch([CODE_PATTERN], { purpose: "check", uncovered: [tag] });
    expect(fits[0].covers).toContain(tag);
  });

  test("the baseline asks about a string that the leader accepts", async () => {
    const results = await runSearch([CODE_PATTERN, "\\d+"], { baseline: "accepted-string" });
    expect(getQuestionStrings(results)).toEqual([expect.stringMatching(toAnchoredRegExp(CODE_PATTERN))]);
  });
});

test.each([CODE_PATTERN, "([A-Z])[A-Z]\\d{4,6}\\1?"])(
  "a far miss of %s has a lower strength than a near miss",
  async (program) => {
    const [[near], [far]] = await javascriptDomain.judge(
      [buildStringQuestion("AB123"), buildStringQuestion("hello")],
      [program],
    );
    expect([near.covers, far.covers]).toEqual([[COVERAGE_REJECTED], undefined]);
    expect(near.strength).toBeGreaterThan(far.strength);
  },
);

test("questions show invisible characters as symbols", () => {
  expect(buildStringQuestion("a b\n").scene).toMatchObject({
    text: "a␣b↵",
    notes: ["␣ stands for a space.", "↵ stands for a line break."],
  });
  expect(buildStringQuestion("").scene).toMatchObject({
    text: "(empty)",
    notes: [expect.stringContaining("no characters")],
  });
  expect(buildStringQuestion("a\u200b").scene.text).toBe("a⟨U+200B⟩");
});

test.each([
  [
    javascriptDomain,
    CODE_PATTERN,
    ["[A-Z]{2}\\d{3,6}", "[A-Z]{2}\\d{4,}", "[A-Za-z]{2}\\d{4,6}", "(?:[A-Z]{2})?\\d{4,6}"],
  ],
  [javascriptDomain, "/ab-?\\w+.com/i", ["/ab-\\w+.com/i", "/ab-?\\w*.com/i", "/ab-?\\w+\\.com/i"]],
  [javascriptDomain, "\\d{2}:\\d{2}", ["\\d{1,2}:\\d{1,2}", "\\d{1,2}:\\d{2}"]],
  [
    structuredDomain,
    "and(star(<low>),startwith(<a>))",
    ["star(<low>)", "and(star(<let>),startwith(<a>))", "and(star(<low>),not(startwith(<a>)))"],
  ],
])("variants keep the rest of the pattern as it was written (%#)", async (domain, parent, expected) => {
  const [variants] = await domain.vary([parent], "near");
  expect(variants.map(({ program }) => program)).toEqual(expect.arrayContaining(expected));
});

test("exports get an anchored JavaScript pattern", async () => {
  const getPortablePattern = async (domain, program) => (await domain.inspect(program, [])).portable;
  expect(await getPortablePattern(javascriptDomain, "/cat|dog/i")).toBe("/^(?:cat|dog)$/i");
  expect(await getPortablePattern(javascriptDomain, "/^a$/m")).toBe("/(?<![\\s\\S])^a$(?![\\s\\S])/m");
  expect(await getPortablePattern(javascriptDomain, "^\\d+$")).toBeUndefined();
  expect(await getPortablePattern(structuredDomain, "concat(repeat(<cap>,2),repeatrange(<num>,4,6))")).toBe(
    `^${CODE_PATTERN}$`,
  );
});

test("diff returns the shortest distinguishing string", async () => {
  expect(await javascriptDomain.diff("\\d{2,3}", "\\d{2,}")).toMatchObject({
    example: { string: "1234" },
    outputs: [{ rows: [["rejected"]] }, { rows: [["accepted"]] }],
  });
  expect(await javascriptDomain.diff("a+", "aa*")).toEqual({ verdict: "not-separated" });
  expect(await javascriptDomain.diff("a", "(")).toMatchObject({ verdict: "invalid" });
  expect(await javascriptDomain.diff("😀+", "/😀+/u")).toMatchObject({ example: { string: "😀😀" } });
});

test("patterns are tagged with how they differ from the request", async () => {
  const request = 'The letters "ORD", a dash and 4 digits, or up to six';
  const getTags = async (program) => (await javascriptDomain.merge([program], request))[0].shape;
  const [matchingTags, mismatchedTags] = [await getTags("ORD-\\d{4,6}"), await getTags("ID-\\d{5,6}")];
  expect(mismatchedTags.filter((tag) => !matchingTags.includes(tag))).toEqual([
    "unasked-word",
    "unasked-count",
    "quoted-word-missing",
    "number-missing",
  ]);
});

test("of two patterns that differ only beyond U+FFFF, the one that reads whole characters is reported", async () => {
  const [codeUnits, codePoints] = await javascriptDomain.merge([".{3}", "/.{3}/u"]);
  expect(codePoints.group).toBe(codeUnits.group);
  expect(codePoints.complexity).toBeLessThan(codeUnits.complexity);
});
