import type { Session } from "../../../../src/application/access/session.js";
import { type AuditVerdict, getAuditVerdict } from "../../../../src/application/exchange/audit.js";
import { checkProgramAsReviewer } from "../../../../src/application/review.js";
import type { QuestionView, UtteranceView } from "../../../../src/engine/views.js";
import { toOptionRecord } from "../../../../src/exchange/json-records.js";
import { withSession } from "../../application.js";
import { collapseWhitespace, indentText, printParagraphs } from "../../display.js";
import { formatFailedExample } from "../../failed-example.js";
import { printJson, printNotice } from "../../output.js";
import { submitRequestsFromFile } from "./import.js";

const DISCARDED_MESSAGE = "It was discarded or reworded. To audit it afresh, give it another id.";
const NO_QUESTION_MESSAGE =
  "Another program is verified, and no card could show where they differ. An owner can approve either.";

/**
 * Submits the new or edited (request, program) pairs in `path` and prints every pair's current verdict. Run it again to
 * see later verdicts.
 */
export async function runAuditCommand(path: string, options: { source?: string; json?: boolean }): Promise<void> {
  await withSession(async (session) => {
    const verdictCounts = { confirmed: 0, refuted: 0, undecided: 0 };
    let needsAnswers = false;
    for (const id of await submitRequestsFromFile(session, path, { source: options.source, audit: true })) {
      const { view, audit } = await getAuditVerdict(session, id);
      verdictCounts[audit.verdict]++;
      needsAnswers ||= audit.verdict === "undecided" && !needsOwnerReview(view);
      const example = view.questions.find((question) => question.id === audit.question);
      if (options.json) await printJson(toAuditRecord(view, audit, example));
      else await printAuditVerdict(session, view, audit, example);
    }
    printNotice(
      `Confirmed: ${verdictCounts.confirmed}. Refuted: ${verdictCounts.refuted}. Undecided: ${verdictCounts.undecided}.`,
    );
    if (needsAnswers) printNotice('Answer the questions in chat or with "apel chat", then run this command again.');
  });
}

function needsOwnerReview({ status, discarded }: UtteranceView): boolean {
  return discarded || (status !== "open" && status !== "preparing");
}

function toAuditRecord(
  view: UtteranceView,
  { program, verdict, difference }: AuditVerdict,
  example?: QuestionView,
): object {
  const { id, source, text, status } = view;
  return {
    id,
    source,
    question: text,
    program,
    verdict,
    status,
    ...(verdict === "confirmed" && { untested: view.untested }),
    ...(verdict === "refuted" && { better: view.program }),
    ...(difference && { example: difference }),
    ...(example && {
      example: { ...example.example, options: example.options.map(toOptionRecord), agreed: example.agreed },
    }),
  };
}

async function printAuditVerdict(
  session: Session,
  view: UtteranceView,
  audit: AuditVerdict,
  example?: QuestionView,
): Promise<void> {
  const heading = `${audit.verdict.padEnd(9)} ${view.id}: ${collapseWhitespace(view.text)}`;
  if (audit.verdict === "confirmed") return printParagraphs(heading, ...view.untested.map((gap) => indentText(gap)));
  if (audit.verdict === "undecided")
    return printParagraphs(
      heading,
      needsOwnerReview(view) && indentText(view.discarded ? DISCARDED_MESSAGE : (view.reason ?? NO_QUESTION_MESSAGE)),
    );
  // A program that fails to execute is refuted without an example.
  const { failed, error } = await checkProgramAsReviewer(session, view.id, audit.program).then(
    (result) => ({ failed: result.failed.find(({ question }) => question.id === example?.id), error: undefined }),
    (error: Error) => ({ failed: undefined, error }),
  );
  const leaderHeading = view.status === "verified" ? "Better, and verified:" : "The best so far, not verified:";
  await printParagraphs(
    heading,
    indentText(audit.program),
    error && indentText(error.message),
    audit.difference && indentText('It differs from the program that an owner approved. "apel diff" shows where.'),
    failed && formatFailedExample(failed.question, failed.agreed, failed.given),
    view.program !== null && indentText(`${leaderHeading}\n${view.program}`),
    " ",
  );
}
