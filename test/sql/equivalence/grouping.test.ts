import { expect, it } from "vitest";
import { splitGroupByOutcome } from "../../../src/domains/sql/equivalence/program-partition.js";
import { hashOutput } from "../../../src/domains/sql/equivalence/query-outcome.js";

const createOutcome = (...names: string[]) => ({ ordered: true, outputs: names.map((name) => hashOutput([[name]])) });

it("keeps programs together that differ only in the ties that they broke", () => {
  const outcomes = new Map([
    ["always Bo", createOutcome("Bo")],
    ["always Cy", createOutcome("Cy")],
    ["Ada or Bo", createOutcome("Ada", "Bo")],
    ["Ada or Cy", createOutcome("Ada", "Cy")],
  ]);
  expect(splitGroupByOutcome([...outcomes.keys()], outcomes)).toEqual([
    ["always Bo", "Ada or Bo", "Ada or Cy"],
    ["always Cy"],
  ]);
});
