import { getAt } from "../../../../collections.js";
import type { ColumnLayout } from "../../execution/schema-layout.js";
import { setJsonMember } from "../../solver/operations/json.js";
import { asApplicationTerm, type OperationName, type Term } from "../../solver/terms.js";
import type { Value } from "../../solver/values.js";

const NUMBERS = [20, 3, 10, 1, 40];
const DATES = ["2024-03-15", "2024-03-17", "2024-04-20"];
const WORDS = ["red", "blue", "red", "green", "blue"];
const MAX_NULL_MEMBERS = 3;

/**
 * Returns JSON documents that have every member that `subterms` read from the column, and copies in which one is JSON's
 * null. A document with a single member would make `amount - tax` NULL.
 */
export function listDocumentValues(subterms: Term[], columnLayout: ColumnLayout, isAggregated: boolean): string[] {
  const getLeaves = (member: Term): Value[] => {
    const isOperandOf = (...names: OperationName[]): boolean =>
      subterms.some((term) => asApplicationTerm(term, ...names)?.operands.some(({ key }) => key === member.key));
    if (isOperandOf("to-timestamp")) return DATES;
    return isAggregated || isOperandOf("to-number", "+", "-", "*", "/", "<", "<=", ">", ">=") ? NUMBERS : WORDS;
  };
  const members = new Map<string, { path: Value[]; leaves: Value[] }>();
  for (const term of subterms) {
    const [document, ...segments] = asApplicationTerm(term, "json-scalar", "json-document")?.operands ?? [];
    if (document?.kind !== "cell" || document.columnLayout !== columnLayout || segments.length === 0) continue;
    const path = segments.map((segment) => (segment.kind === "constant" ? segment.value : null));
    members.set(term.key, { path, leaves: getLeaves(term) });
  }
  const buildDocument = (offset: number, nullIndex?: number): string =>
    JSON.stringify(
      members
        .values()
        .reduce<unknown>(
          (document, { path, leaves }, index) =>
            setJsonMember(document, path, index === nullIndex ? null : getAt(leaves, (offset + index) % leaves.length)),
          undefined,
        ),
    );
  if (members.size === 0) return [];
  return [
    ...NUMBERS.map((_, offset) => buildDocument(offset)),
    ...Array.from({ length: Math.min(members.size, MAX_NULL_MEMBERS) }, (_, index) => buildDocument(0, index)),
  ];
}
