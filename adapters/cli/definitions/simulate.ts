import type { Command } from "commander";
import { parsePositiveInteger } from "../arguments.js";

const STUDIES_HELP = `
Studies:
  search  accuracy after 0 to 3 questions, for this search and the paper's baselines
  prior   the learned prior's accuracy on requests that it has not seen
  effort  rightly verified requests for each minute of people's time, against the paper's policy
  parts   the same, with one part of the policy changed at a time`;

const parseNameList = (text: string): string[] => text.split(",").map((name) => name.trim());

export function defineSimulateCommand(program: Command): void {
  program
    .command("simulate")
    .description("measure apel with simulated people, on requests whose right programs are known")
    .argument("<file>", 'requests with "candidates" and "gold"; their sources are in the folder "sources" beside it')
    .option("--study <names>", "see below; separate several with commas", parseNameList, ["search"])
    .option(
      "--people <kinds>",
      "perfect, slipping, misreading, first-option or largest-option (default: those that suit the study)",
      parseNameList,
    )
    .option("--parts <names>", "the parts that the parts study changes (default: all)", parseNameList)
    .option("--seeds <n>", "runs to average, where people err", parsePositiveInteger, 3)
    .option("--every <n>", "use every nth request only", parsePositiveInteger, 1)
    .option("--private", "share none of the sources' values")
    .option("--json", "print each row as a line of JSON")
    .addHelpText("after", STUDIES_HELP)
    .action(async (file, options) =>
      (await import("../commands/analysis/simulate.js")).runSimulateCommand(file, options),
    );
}
