import type { PortableDecision } from "../../domains/knowledge.js";
import type { ConventionRecord } from "../../store/knowledge/conventions.js";
import { formatReasonTemplate } from "../views/reason-text.js";

export function formatDecision({ kind, subject, value }: PortableDecision): string {
  return formatReasonTemplate("decision", value === null ? `no-${kind}` : kind, { subject, value: value ?? "" });
}

export function formatConvention({ decision, term }: ConventionRecord): string {
  const text = formatDecision(decision);
  return term ? formatReasonTemplate("decision", "term", { term, decision: text }) : text;
}
