import { type Command, Option } from "commander";
import { STATUSES } from "../../../src/engine/views.js";
import { parsePositiveInteger } from "../arguments.js";

export function defineOwnerCommands(program: Command): void {
  program
    .command("status")
    .description("count the requests in each state")
    .option("--source <name>", "only this source")
    .option("--json", "print JSON")
    .action(async (options) => (await import("../commands/requests/status.js")).runStatusCommand(options));

  program
    .command("list")
    .description("list requests with their ids")
    .addOption(new Option("--status <states...>", "only these states").choices(STATUSES))
    .option("--source <name>", "only this source")
    .action(async (options) => (await import("../commands/requests/status.js")).runRequestListCommand(options));

  program
    .command("show")
    .description("show a request, its likely programs and its answers")
    .argument("<id>")
    .option("--json", "print JSON")
    .action(async (id, options) => (await import("../commands/requests/status.js")).runRequestShowCommand(id, options));

  defineReviewCommands(program.command("review").description("list the requests that need an owner, or settle one"));

  program
    .command("answer")
    .description("run a request's candidates on the real data, and print the best result")
    .argument("<id>")
    .option("--rows <n>", "the most rows", parsePositiveInteger, 100)
    .option("--json", "print JSON")
    .action(async (id, options) => {
      // The query's process starts while this one imports the command.
      const sandbox = new (await import("../../../src/sandbox/sandbox.js")).Sandbox();
      sandbox.preloadRealDataProcess("domains/sql/real-data/preload.js");
      try {
        await (await import("../commands/requests/answer.js")).runAnswerCommand(id, options, sandbox);
      } finally {
        await sandbox.close();
      }
    });

  program
    .command("learn")
    .description("refit error rates, the prior and effort to all answers")
    .option("--hard", "train on each request's most probable program alone")
    .option("--json", "print JSON")
    .action(async (options) => (await import("../commands/analysis/learn.js")).runLearnCommand(options));

  program
    .command("report")
    .description("write an HTML page of progress and evidence")
    .option("--out <file>", "where to write it", "apel-report.html")
    .option("--gold <file>", "known right programs, to compare confidence with accuracy")
    .option("--anonymous", "leave out names, explanations and people's reliability")
    .action(async (options) => (await import("../commands/analysis/report.js")).runReportCommand(options));

  program
    .command("backup")
    .description("copy the home to a new folder, even while the bot runs")
    .argument("<folder>")
    .action(async (directory) => (await import("../commands/maintenance/backup.js")).runBackupCommand(directory));

  program
    .command("forget")
    .description("erase a person's name and explanations")
    .argument("<person>", "such as slack:U024BE7LH")
    .action(async (person) => (await import("../commands/maintenance/forget.js")).runForgetCommand(person));
}

function defineReviewCommands(review: Command): void {
  review
    .command("approve")
    .description("verify a request on your word")
    .argument("<id>")
    .argument("[program]", "one of its programs (default: the most probable)")
    .action(async (id, program) => (await import("../commands/requests/review.js")).runApproveCommand(id, program));

  review
    .command("supply")
    .description("add your own program, if it passes every answered example")
    .argument("<id>")
    .argument("<program>")
    .action(async (id, program) => (await import("../commands/requests/review.js")).runSupplyCommand(id, program));

  review
    .command("reword")
    .description("replace a request by a clearer one, or split it into several")
    .argument("<id>")
    .argument("<wordings...>", "each in quotes")
    .action(async (id, wordings) => (await import("../commands/requests/review.js")).runRewordCommand(id, wordings));

  review
    .command("reopen")
    .description("ask afresh about a settled request, or retry a failed one")
    .argument("<id>")
    .action(async (id) => (await import("../commands/requests/review.js")).runReopenCommand(id));

  review
    .command("discard")
    .description("set a request aside, keeping its answers")
    .argument("<id>")
    .action(async (id) => (await import("../commands/requests/review.js")).runDiscardCommand(id));

  // This must come last, or the subcommands above would inherit `allowExcessArguments`.
  review.allowExcessArguments().action(async () => {
    if (review.args.length > 0) review.error(`error: unknown command '${review.args[0]}'`);
    await (await import("../commands/requests/status.js")).runReviewQueueCommand();
  });
}
