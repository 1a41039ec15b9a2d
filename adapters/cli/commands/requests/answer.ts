import { queryConsensus } from "../../../../src/application/real-data.js";
import type { Sandbox } from "../../../../src/sandbox/sandbox.js";
import { withExistingHome } from "../../application.js";
import { printParagraphs, TERMINAL_WIDTH } from "../../display.js";
import { printJson, printNotice } from "../../output.js";

export async function runAnswerCommand(
  id: string,
  options: { rows: number; json?: boolean },
  sandbox: Sandbox,
): Promise<void> {
  await withExistingHome(
    async (session) => {
      // The layout's modules load while the query runs.
      const [{ output, cut, share, program, view, unmatchedTexts }, { formatGrid }] = await Promise.all([
        queryConsensus(session, id, options.rows),
        import("../../../../src/conversation/scene/grid-layout.js"),
      ]);
      const { status } = view;
      if (options.json) return printJson({ id, status, ...output, cut, share, program, unmatchedTexts });
      await printParagraphs(formatGrid(output, { width: TERMINAL_WIDTH }));
      for (const finding of unmatchedTexts ?? []) printNotice(finding);
      if (view.description && program === view.program) printNotice(view.description);
      if (cut) printNotice(`Only the first ${options.rows} rows are shown. Raise --rows for more.`);
      const statusText = status === "verified" ? "verified" : `${status}, and not verified`;
      printNotice(
        `Candidates with ${Math.floor(share * 100)}% of the probability give this result. The request is ${statusText}.`,
      );
      printNotice(program);
    },
    { sandbox },
  );
}
