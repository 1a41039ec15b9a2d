import { listReviewQueue } from "../../../../src/application/review.js";
import { formatQuestion } from "../../../../src/conversation/scene/scene-parts.js";
import {
  type QuestionView,
  STATUSES,
  type Status,
  type UtteranceSummary,
  type UtteranceView,
} from "../../../../src/engine/views.js";
import { toUtteranceRecord } from "../../../../src/exchange/json-records.js";
import { withExistingHome } from "../../application.js";
import { collapseWhitespace, indentText, printParagraphs, TERMINAL_WIDTH } from "../../display.js";
import { printJson, printLine, printNotice } from "../../output.js";
import { getHomePath } from "../../settings/environment.js";

const MAX_CANDIDATES_SHOWN = 5;

export async function runStatusCommand(options: { source?: string; json?: boolean }): Promise<void> {
  const counts = await withExistingHome(({ scope }) => scope.countUtterances(options.source));
  if (options.json) return printJson(counts);
  await printLine(STATUSES.map((name) => `${name.padEnd(10)} ${counts[name]}`).join("\n"));
}

export async function runRequestListCommand(options: { status?: Status[]; source?: string }): Promise<void> {
  const utterances = await withExistingHome(({ scope }) =>
    scope.listUtterances({ statuses: options.status, source: options.source }),
  );
  const qualifier = options.status || options.source ? "such " : "";
  if (utterances.length === 0) return printNotice(`There are no ${qualifier}requests in ${getHomePath()}.`);
  await printRequestList(utterances);
}

export async function runReviewQueueCommand(): Promise<void> {
  const utterances = await withExistingHome((session) =>
    listReviewQueue(session).map((summary) =>
      summary.status === "verified"
        ? { ...summary, reason: session.scope.getUtterance(summary.id).exportHold }
        : summary,
    ),
  );
  if (utterances.length === 0) return printNotice(`There are no such requests in ${getHomePath()}.`);
  await printRequestList(utterances);
}

async function printRequestList(utterances: UtteranceSummary[]): Promise<void> {
  const idWidth = utterances.reduce((maxLength, { id }) => Math.max(maxLength, id.length), 0);
  const lines = utterances.map(({ id, status, text, reason }) =>
    [
      id.padEnd(idWidth),
      status.padEnd(9),
      collapseWhitespace(text),
      ...(reason ? [`(${collapseWhitespace(reason)})`] : []),
    ].join("  "),
  );
  await printParagraphs(lines.join("\n"));
}

export async function runRequestShowCommand(id: string, options: { json?: boolean }): Promise<void> {
  const view = await withExistingHome(({ scope }) => scope.getUtterance(id));
  if (options.json) return printJson(toUtteranceRecord(view, true));
  const topCandidates = view.posterior.slice(0, MAX_CANDIDATES_SHOWN);
  await printParagraphs(
    `${view.id} on ${view.source}: ${view.discarded ? "discarded" : view.status}\n${view.text}`,
    view.reason,
    view.exportHold,
    ...view.complaints
      .filter(({ isResolved }) => !isResolved)
      .map(({ person, text }) => `${person} says that it looks wrong. ${collapseWhitespace(text)}`.trim()),
    view.approvedBy && `Approved by ${view.approvedBy}:\n${indentText(view.program ?? "")}`,
    ...topCandidates.map(({ probability, program }) => `${(100 * probability).toFixed(1)}%\n${indentText(program)}`),
    view.portable && `For other tools:\n${indentText(view.portable)}`,
    view.assumptions.length > 0 && `Checked on the data:\n${indentText(view.assumptions.join("\n"))}`,
    ...view.untested,
    ...view.dropped.map(({ program, reason }) => `Dropped: ${reason}\n${indentText(program)}`),
    ...view.questions
      .filter(({ answers }) => answers.length > 0)
      .map((question) => formatAnsweredQuestion(view, question)),
  );
}

function formatAnsweredQuestion({ explanations }: UtteranceView, question: QuestionView): string {
  const answerLines = question.answers.map(({ person, choice, alsoAccepts, flag }) =>
    [`${person}: ${[choice, ...alsoAccepts].join(" or ")}`, ...(flag ? [`(${flag})`] : [])].join(" "),
  );
  const explanationLines = explanations
    .filter((explanation) => explanation.question === question.id)
    .map((explanation) => `${explanation.person} wrote: ${collapseWhitespace(explanation.text)}`);
  const card = formatQuestion(question.text, question, { width: TERMINAL_WIDTH - 4 });
  return `Question ${question.id}\n${indentText([card, "", ...answerLines, ...explanationLines].join("\n"))}`;
}
