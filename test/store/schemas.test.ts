import { expect, test } from "vitest";
import { PROPOSALS_JSON } from "../../src/store/schemas.js";
import { POOL_JSON } from "../../src/store/utterances/pools.js";
import { PROGRESS_JSON } from "../../src/store/utterances/progress.js";

test("stored JSON with a missing or mistyped field is rejected, and the error names the field", () => {
  expect(() => PROPOSALS_JSON.parse('[{"sql":"SELECT 1","weight":1}]')).toThrow(/program/);
  expect(() => POOL_JSON.parse('{"candidates":[]}')).toThrow(/traits/);
});

test("a value that could not be read back is never written", () => {
  expect(() => PROPOSALS_JSON.stringify([{ program: "SELECT 1", weight: Number.NaN }])).toThrow(/weight/);
});

test("a field outside the schema does not reach the store", () => {
  expect(PROGRESS_JSON.stringify({ needsSamples: true, scratch: 1 })).toBe('{"needsSamples":true}');
});
