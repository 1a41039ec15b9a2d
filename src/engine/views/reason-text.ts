import type { UtteranceOutcome } from "../../store/utterances/utterances.js";
import { fillPlaceholders, getTemplateEntry } from "../../templates.js";

type Section = "request" | "status" | "finding" | "withdrawal" | "next" | "untested" | "hold" | "decision";

/** Returns a sentence of templates/reasons.yaml. */
export function formatReasonTemplate(
  section: Section,
  key: string,
  values: Record<string, string | string[]> = {},
): string {
  return fillPlaceholders(getTemplateEntry("reasons.yaml", section, key), values);
}

/** Explains the status. After a withdrawn verification, the text also says what changed and what happens next. */
export function formatStatusReason({ status, reason, withdrawal }: UtteranceOutcome): string | undefined {
  const reasonText = reason ? formatReasonTemplate("status", reason.code, reason) : undefined;
  if (!withdrawal) return reasonText;
  const nextText = formatReasonTemplate("next", status === "open" || status === "preparing" ? "questions" : "owner");
  return [
    formatReasonTemplate("withdrawal", withdrawal.cause, { finding: withdrawal.finding ?? "" }),
    reasonText ?? [],
    nextText,
  ]
    .flat()
    .join(" ");
}
