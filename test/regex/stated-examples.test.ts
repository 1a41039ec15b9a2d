import * as fc from "fast-check";
import { expect, test } from "vitest";
import { extractExampleStringsFromRequest } from "../../src/domains/regex/stated-examples.js";

test.each([
  [
    'An order code. It must match "AB1234" and "CD123456" but not "AB12".',
    { AB1234: true, CD123456: true, AB12: false },
  ],
  ["a zip code; should accept `12345`, and must not match `1234`", { 12345: true, 1234: false }],
  ["A price: “9.50” is valid, “9.5” is not valid", { "9.50": true, "9.5": false }],
  ["Initials (valid: 'JS', 'AB'; invalid: 'js')", { JS: true, AB: true, js: false }],
  ['The customer\'s code. "x 1" should be rejected.', { "x 1": false }],
])("extracts the strings stated in %s", (request, expected) => {
  expect(Object.fromEntries(extractExampleStringsFromRequest(request))).toEqual(expected);
});

test.each([
  'The prefix must match "ab".',
  'It must match "ab" followed by two digits.',
  'It must start with "ab" or "cd".',
  'Letters only, but it should accept "-" and "_".',
  "It must match `\\d+`.",
  'It must match "ab". It must not match "ab".',
  'Three parts; the first is "ab", "cd" is valid for the second.',
  'For the unit, "kg" is valid.',
])("extracts nothing from %s", (request) => {
  expect(extractExampleStringsFromRequest(request)).toEqual([]);
});

test("returns exactly the quoted text, whatever it contains", async () => {
  const texts = fc.stringMatching(/^[a-z0-9][a-zA-Z0-9 .,;:!?'()-]{1,20}$/);
  await fc.assert(
    fc.property(texts, texts, (accepted, rejected) => {
      fc.pre(accepted !== rejected);
      expect(
        new Map(
          extractExampleStringsFromRequest(`A code. It must match "${accepted}". It must not match "${rejected}".`),
        ),
      ).toEqual(
        new Map([
          [accepted, true],
          [rejected, false],
        ]),
      );
    }),
    { seed: 1 },
  );
});
