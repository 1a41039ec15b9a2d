import { refitModel } from "../../../../src/application/maintenance.js";
import { withExistingHome } from "../../application.js";
import { printJson, printLine, stripControlCodes } from "../../output.js";

export async function runLearnCommand(options: { hard?: boolean; json?: boolean }): Promise<void> {
  const summary = await withExistingHome((session) => refitModel(session, { hard: options.hard }));
  if (options.json) return printJson(summary);
  const { answers, utterances, objective, reopened } = summary;
  if (answers === 0) return printLine("There are no answers to learn from yet.");
  await printLine(`Answers: ${answers}. Requests: ${utterances}. Rounds of EM: ${objective.length}.`);
  await printLine(
    `Penalised log-likelihood: ${objective[0]?.toFixed(2)} at first, ${objective.at(-1)?.toFixed(2)} now.`,
  );
  await printLine(stripControlCodes(`Reopened: ${reopened.join(", ") || "none"}.`));
}
