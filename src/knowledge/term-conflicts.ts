import type { TermDefinition } from "../domains/knowledge.js";
import { hashText } from "../hash.js";
import type { HashedDefinition } from "../store/knowledge/term-definitions.js";

export function hashTermDefinition({
  otherPhrases,
  subject,
  decisions,
  amountColumns,
  openColumns,
}: TermDefinition): HashedDefinition {
  return {
    otherPhrases: otherPhrases.join(", "),
    subject: subject.join(", "),
    amountColumns: amountColumns.join(", "),
    openColumns,
    decisions: decisions.map(({ decision: { kind, subject, key }, isGeneral, values }) => ({
      kind,
      subject,
      isGeneral,
      keyHash: hashText(key),
      valueHashes: values.map((value) => hashText(value)),
    })),
  };
}

/** Whether both make decisions of `kind`, and share none. */
function decideDifferently(a: HashedDefinition, b: HashedDefinition, kind: string): boolean {
  const listKeyHashes = ({ decisions }: HashedDefinition): Set<number> =>
    new Set(decisions.flatMap((decision) => (decision.kind === kind ? decision.keyHash : [])));
  const [hashesA, hashesB] = [listKeyHashes(a), listKeyHashes(b)];
  return hashesA.size > 0 && hashesB.size > 0 && hashesA.isDisjointFrom(hashesB);
}

/** Whether `a` has a filter that `b` lacks or varies, and that no other word of either request can account for. */
function hasUnsharedFilter(a: HashedDefinition, b: HashedDefinition): boolean {
  return a.decisions.some(({ kind, subject, keyHash, isGeneral, valueHashes }) => {
    if (kind !== "filter" || b.openColumns.includes(subject)) return false;
    const other = b.decisions.find((decision) => decision.kind === kind && decision.subject === subject);
    if (other?.keyHash === keyHash) return false;
    // "French" may select a country. Two overlapping sets of statuses are two attempts at the same thing.
    return (
      isGeneral || a.otherPhrases === b.otherPhrases || valueHashes.some((hash) => other?.valueHashes.includes(hash))
    );
  });
}

/** `a` and `b` must define the same term. */
export function areDefinitionsInConflict(a: HashedDefinition, b: HashedDefinition): boolean {
  const sumsOtherColumns = a.amountColumns !== "" && b.amountColumns !== "" && a.amountColumns !== b.amountColumns;
  if (sumsOtherColumns || decideDifferently(a, b, "measure")) return true;
  return (
    a.subject === b.subject &&
    (hasUnsharedFilter(a, b) ||
      hasUnsharedFilter(b, a) ||
      ["date-column", "time-zone"].some((kind) => decideDifferently(a, b, kind)))
  );
}
