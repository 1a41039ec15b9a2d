import { expect, test } from "vitest";
import { hasQualifierWord } from "../../src/domains/sql/knowledge/request-reading.js";
import { selectConvention } from "../../src/knowledge/convention-selection.js";
import { assessConvention } from "../../src/knowledge/convention-status.js";
import type { EvidenceRecord } from "../../src/store/knowledge/convention-evidence.js";
import type { ConventionRecord } from "../../src/store/knowledge/conventions.js";

const createFilter = (value: string | null) => ({
  kind: "filter",
  subject: "",
  topic: "status",
  key: `${value}`,
  value,
});
const [FILTER, NO_FILTER] = [createFilter("status <> 'void'"), createFilter(null)];
const RECORD = {
  id: 1,
  decision: FILTER,
  isGeneral: true,
  term: "",
  overruledHashes: [] as number[],
} as ConventionRecord;

/** In `history`, "+" is a request about sales that chose the filter, and "-" one about carriers that rejected it. */
function assessHistory(history: string) {
  const evidence = [...history].map(
    (sign, index): EvidenceRecord => ({
      convention: sign === "+" ? RECORD.id : null,
      rejected: sign === "+" ? NO_FILTER : FILTER,
      terms: [sign === "+" ? "sale" : "carrier"],
      utterance: `${index}`,
      request: "",
      status: "verified",
      isVisible: true,
      answers: ["ann", "bo"].map((person) => ({ person, question: `${index}`, expert: 0 })),
    }),
  );
  return assessConvention(RECORD, evidence, 2);
}

test.each([
  ["+++", "Sales by month", "established", true],
  ["++-", "Sales by month", "contested", false],
  ["+++-", "Sales by month", "established", false],
  ["+++-+", "Sales by month", "established", true],
  ["+++-+", "Bills by Carrier", "established", false],
  ["+++--", "Sales by month", "contested", false],
])("after %s, for %j, a convention is %s, and settled: %s", (history, request, status, isSettled) => {
  const convention = assessHistory(history);
  const context = { request, terms: [], isQualified: false, proposedDecisions: [FILTER], settledUseCount: 0 };
  expect([convention.status, selectConvention(convention, context)?.isSettled]).toEqual([status, isSettled]);
});

test.each([
  ["Umsatz inklusive Testkunden", true],
  ["Chiffre d'affaires brut", true],
  ["Ingresos sin reembolsos", true],
  ["含税收入", true],
  ["Выручка с возвратами", true],
  ["Umsatz je Monat in München", false],
  ["Revenue since May by single region", false],
])("%j may ask for an exception: %s", (request, expected) => {
  expect(hasQualifierWord(request)).toBe(expected);
});
