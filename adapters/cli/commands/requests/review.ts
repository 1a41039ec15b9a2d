import { userInfo } from "node:os";
import type { Session } from "../../../../src/application/access/session.js";
import {
  addReviewerProgram,
  approveRequest,
  discardRequest,
  reopenRequest,
  rewordRequest,
} from "../../../../src/application/review.js";
import { UserError } from "../../../../src/errors.js";
import { withExistingHome } from "../../application.js";
import { printParagraphs } from "../../display.js";
import { formatFailedExample } from "../../failed-example.js";
import { printNotice } from "../../output.js";

export function getTerminalPerson(): string {
  return `terminal:${userInfo().username}`;
}

/** Runs `action`, and prints the resulting status of request `id`. */
function applyReviewAction(id: string, action: (session: Session) => unknown, person?: string): Promise<void> {
  return withExistingHome(
    async (session) => {
      await action(session);
      const { status, discarded } = session.scope.getUtterance(id);
      printNotice(`${id} is now ${discarded ? "discarded" : status}.`);
    },
    { person },
  );
}

export function runApproveCommand(id: string, program?: string): Promise<void> {
  return applyReviewAction(id, (session) => approveRequest(session, id, program), getTerminalPerson());
}

export function runSupplyCommand(id: string, program: string): Promise<void> {
  return applyReviewAction(id, async (session) => {
    const { passed, failed } = await addReviewerProgram(session, id, program);
    if (failed.length > 0) {
      await printParagraphs(
        ...failed.map(({ question, agreed, given }) => formatFailedExample(question, agreed, given)),
      );
      throw new UserError(
        `The program was not added. Answered examples that it fails: ${failed.length}. ` +
          `If those answers are wrong, override them with "apel review approve ${id} PROGRAM".`,
      );
    }
    printNotice(`Added. Answered examples that it passes: ${passed.length}.`);
  });
}

export function runRewordCommand(id: string, wordings: string[]): Promise<void> {
  return applyReviewAction(id, (session) => printParagraphs(rewordRequest(session, id, wordings).join("\n")));
}

export function runReopenCommand(id: string): Promise<void> {
  return applyReviewAction(id, (session) => reopenRequest(session, id));
}

export function runDiscardCommand(id: string): Promise<void> {
  return applyReviewAction(id, (session) => discardRequest(session, id));
}
