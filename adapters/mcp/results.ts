// The JSON that tools return. It names no person, and holds only the cells that a card showed.
import type { Option, Scene } from "../../src/domains/scene.js";
import type { CheckResult, UtteranceView } from "../../src/engine/views.js";
import { selectVisibleColumns, toOptionRecord } from "../../src/exchange/json-records.js";

/** An unverified program is under another key, so that an agent cannot mistake it for a verified one. */
export function toRequestResult(view: UtteranceView): object {
  const { id, source, text, status, reason, program, assumptions, untested } = view;
  const request = { id, source, question: text, status: view.discarded ? "discarded" : status, reason };
  return request.status === "verified"
    ? {
        ...request,
        sql: program,
        approved_by_owner: view.approvedBy !== undefined,
        assumptions,
        untested,
        reported_wrong: view.complaints.some(({ isResolved }) => !isResolved),
      }
    : { ...request, unverified_sql: program ?? undefined };
}

export function toExampleResult({ tables, text, notes }: Scene): object {
  return { tables: Object.fromEntries(tables.map((table) => [table.name, selectVisibleColumns(table)])), text, notes };
}

export function toCheckResult({ passed, failed }: CheckResult): object {
  const selectOptions = (options: Option[], keys: string[]): object[] =>
    options.filter(({ key }) => keys.includes(key)).map(toOptionRecord);
  return {
    verdict: failed.length > 0 ? "fails" : passed.length > 0 ? "passes" : "untested",
    passed_count: passed.length,
    failures: failed.map(({ question, agreed, given }) => ({
      example: toExampleResult(question.scene),
      expected: selectOptions(question.options, agreed),
      actual: selectOptions(question.options, given),
    })),
  };
}
