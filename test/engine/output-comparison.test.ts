import { expect, test } from "vitest";
import { hasDisprovedEquivalent } from "../../src/engine/validation/output-comparison.js";
import { SourceUnavailableError, UserError } from "../../src/errors.js";

const createGrid = (cell, cut = false) => ({ columns: ["total"], rows: [[cell]], cut });

/** `outputs` are those of the reported program, of the other member, and of the reported program's second run. */
function compareOutputs(outputs) {
  const members = ["a", "b"].map((program, computationHash) => ({
    candidate: { program, computationHash, kinds: [], shape: [] },
    prior: 0.5,
  }));
  const runOnSource = async (programs) => {
    if (outputs instanceof Error) throw outputs;
    return programs.map(() => outputs.shift());
  };
  return hasDisprovedEquivalent({ runOnSource }, { members, reported: members[0].candidate, prior: 1 });
}

test.each([
  ["another number", [createGrid(5), createGrid(6), createGrid(5)], true],
  ["more rows than the limit in one output", [createGrid(5), createGrid(5, true), createGrid(5)], true],
  ["floating-point error", [createGrid(0.3), createGrid(0.1 + 0.2)], false],
  ["a number as text", [createGrid(1.5), createGrid("1.50")], false],
  ["data that changed between the runs", [createGrid(5), createGrid(6), createGrid(6)], false],
  ["two truncated outputs", [createGrid(5, true), createGrid(6, true)], false],
  ["a failed run", [createGrid(5), { refusal: "timeout" }], false],
  ["a source without data", new UserError("no rows"), false],
])("decides whether %s disproves an equivalence", async (_, outputs, expected) => {
  expect(await compareOutputs(outputs)).toBe(expected);
});

test("an unavailable source delays the comparison", async () => {
  await expect(compareOutputs(new SourceUnavailableError("down"))).rejects.toThrow("down");
});
