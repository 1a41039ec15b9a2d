import type { Session } from "../../../../src/application/access/session.js";
import {
  addKnowledgeRule,
  confirmConvention,
  getConvention,
  listKnowledge,
  retractConvention,
} from "../../../../src/application/knowledge.js";
import { formatConventionEvidence } from "../../../../src/conversation/cards/knowledge.js";
import { formatPhrase } from "../../../../src/conversation/messages/phrases.js";
import { formatQuestion } from "../../../../src/conversation/scene/scene-parts.js";
import type { ConventionView } from "../../../../src/engine/views.js";
import { withExistingHome } from "../../application.js";
import { collapseWhitespace, indentText, printParagraphs, TERMINAL_WIDTH } from "../../display.js";
import { printJson, printNotice } from "../../output.js";
import { getTerminalPerson } from "./review.js";

function formatConventionLine({ id, source, status, text }: ConventionView): string {
  return [`${id}`.padStart(3), source, status.padEnd(11), collapseWhitespace(text)].join("  ");
}

export async function runKnowledgeListCommand(options: { source?: string; json?: boolean }): Promise<void> {
  const conventions = await withExistingHome((session) => listKnowledge(session, options.source));
  if (options.json) return printJson(conventions);
  if (conventions.length === 0) return printNotice(formatPhrase("knowledge.empty"));
  await printParagraphs(conventions.map(formatConventionLine).join("\n"));
}

function formatConventionExample({ scope }: Session, { supports: [support] }: ConventionView): string | undefined {
  const question = support && scope.findQuestion(support.question);
  if (!question) return undefined;
  const card = indentText(formatQuestion(question.text, question, { width: TERMINAL_WIDTH - 4 }));
  return `On this example of ${support.utterance}, people chose ${question.agreed.join(" or ")}:\n\n${card}`;
}

export function runKnowledgeExplainCommand(id: string): Promise<void> {
  return withExistingHome((session) => {
    const convention = getConvention(session, id);
    return printParagraphs(
      `${convention.text}\n${formatPhrase(`knowledge.${convention.status}`)}`,
      ...formatConventionEvidence(convention),
      formatConventionExample(session, convention),
    );
  });
}

export async function runKnowledgeAddCommand(source: string, query: string, term?: string): Promise<void> {
  const rules = await withExistingHome((session) => addKnowledgeRule(session, source, query, term));
  await printParagraphs(rules.map(formatConventionLine).join("\n"));
}

export async function runKnowledgeImportCommand(
  source: string,
  file: string,
  options: { approve?: boolean },
): Promise<void> {
  const { importSemanticModel } = await import("../../../../src/application/exchange/model-import.js");
  const {
    addedCounts,
    ids,
    warnings,
    stale,
    reopened = [],
  } = await withExistingHome((session) => importSemanticModel(session, source, file, options), {
    person: getTerminalPerson(),
  });
  for (const warning of warnings) printNotice(warning);
  const counts = Object.entries(addedCounts).map(([setting, count]) => `${setting} ${count}`);
  printNotice(`Added to the settings of ${source}: ${counts.join(", ")}.`);
  printNotice(`Verified queries ${options.approve ? "approved" : "submitted for audit"}: ${ids.length}.`);
  if (stale.length + reopened.length > 0) printNotice(`No longer verified: ${[...stale, ...reopened].join(", ")}.`);
}

export function runKnowledgeConfirmCommand(id: string): Promise<void> {
  return withExistingHome(async (session) => {
    await confirmConvention(session, id);
    printNotice(`${id} is now a rule.`);
  });
}

export function runKnowledgeRetractCommand(id: string): Promise<void> {
  return withExistingHome((session) => {
    printNotice(`${id} is retracted. Requests reopened: ${retractConvention(session, id).join(", ") || "none"}.`);
  });
}
