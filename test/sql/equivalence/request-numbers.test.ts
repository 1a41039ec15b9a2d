import * as fc from "fast-check";
import { expect, test } from "vitest";
import { extractIntegers } from "../../../src/domains/number-extraction.js";

test.each([
  ["the twenty-five largest, and seventeen more", [25, 17]],
  ["the 1,500 largest of 2024", [1500, 2024]],
  ["the hundred best, or a dozen", [100, 12]],
  ["two thousand three hundred and five", [2305]],
  ["top 10k, 2 million, 5km", [10_000, 2_000_000, 5]],
  ["one two, sixty, 1,2,3", [1, 2, 60, 3]],
  ["someone often attends", []],
])("%j contains the numbers %j", (text, numbers) => {
  expect([...extractIntegers(text)]).toEqual(numbers);
});

test("parses numbers with each locale's digit grouping", async () => {
  const property = fc.property(fc.nat(), fc.constantFrom("en-US", "de-DE", "de-CH", "fr-FR"), (number, locale) => {
    expect([...extractIntegers(`the ${number.toLocaleString(locale)} largest`)]).toEqual([number]);
  });
  await fc.assert(property, { seed: 1 });
});
