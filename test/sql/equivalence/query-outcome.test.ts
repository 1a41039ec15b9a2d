import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addToLastDigit, parseNumericCell } from "../../../src/domains/cells.js";
import { roundForDisplay } from "../../../src/domains/sql/equivalence/display-rounding.js";
import { hashOutput } from "../../../src/domains/sql/equivalence/query-outcome.js";
import { findQuestion, openSqliteDomain } from "../search/shop-fixture.js";

test.each([
  ["2.50000000000000000000", 2.5],
  ["9007199254740991", 9007199254740991],
  ["-9007199254740993", "-9007199254740993"],
  ["1000000000000000000", "1000000000000000000"],
  ["0.1234567890123456789000", "0.1234567890123456789"],
  ["0.30000000000000004", 0.30000000000000004],
  ["0.000000000000000001", 1e-18],
  ["1.2345678901234567e+300", 1.2345678901234567e300],
  ["NaN", "NaN"],
])("the number %s is the cell %j", (text, expected) => {
  expect(parseNumericCell(text)).toBe(expected);
});

test("adding to a long number's last digit carries and borrows", () => {
  expect(addToLastDigit("99999999999999999.99", 1)).toBe("100000000000000000");
  expect(addToLastDigit("-0.1000000000000000000", 1)).toBe("-0.0999999999999999999");
});

test.each([
  [0.1 + 0.2, 0.3],
  [10 / 3, 3.33333],
  ["3.3333333333333333", 3.33333],
  [1e6 / 3, 333333.33],
  [1234567.891, 1234567.891],
  ["123456789012345678.9166666", "123456789012345678.92"],
  ["1.10", "1.10"],
])("%j is displayed as %j", (cell, expected) => {
  expect(roundForDisplay(cell)).toBe(expected);
});

test("two outputs have equal hashes exactly when they differ only by the order of whole columns", async () => {
  const PERMUTATIONS = ["012", "021", "102", "120", "201", "210"];
  const output = fc.array(fc.shuffledSubarray([1, 1, "a", null], { minLength: 3, maxLength: 3 }), {
    minLength: 2,
    maxLength: 2,
  });
  const property = fc.property(output, output, (a, b) => {
    const serializeRows = (rows, order = "012") =>
      rows.map((row) => JSON.stringify([...order].map((index) => row[index])));
    const isSameSequence = PERMUTATIONS.some((order) => `${serializeRows(a, order)}` === `${serializeRows(b)}`);
    const isSameMultiset = PERMUTATIONS.some(
      (order) => `${serializeRows(a, order).sort()}` === `${serializeRows(b).sort()}`,
    );
    expect(hashOutput(a).sequenceHash === hashOutput(b).sequenceHash).toBe(isSameSequence);
    expect(hashOutput(a).multisetHash === hashOutput(b).multisetHash).toBe(isSameMultiset);
  });
  await fc.assert(property, { seed: 1, numRuns: 2_000 });
});

test("an answer is judged on the digits that its card showed", async () => {
  const domain = await openSqliteDomain("CREATE TABLE t (n INTEGER NOT NULL)");
  const { question } = await findQuestion(domain, ["SELECT count(*) FROM t", "SELECT sum(n) FROM t"]);
  const option = { ...question.options[0], key: "A", output: { columns: ["n"], rows: [[123457]] } };
  const questions = [option, { ...option, precision: undefined }].map((shown) => ({ ...question, options: [shown] }));
  expect(await domain.judge(questions, ["SELECT 123456.78"])).toMatchObject([[{ options: [] }], [{ options: ["A"] }]]);
});

test("a private digit code has examples with a leading zero", async () => {
  const domain = await openSqliteDomain("CREATE TABLE t (zip TEXT); INSERT INTO t VALUES ('01234'), ('02139')", []);
  expect((await domain.diff("SELECT zip FROM t", "SELECT CAST(zip AS INTEGER) FROM t")).verdict).toBe("different");
});
