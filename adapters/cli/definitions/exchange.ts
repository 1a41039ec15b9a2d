import { type Command, Option } from "commander";
import { EXPORT_FORMATS } from "../../../src/exchange/export-formats.js";
import { parsePositiveInteger } from "../arguments.js";

export function defineExchangeCommands(program: Command): void {
  program
    .command("import")
    .description("add requests from a file")
    .argument("<file>", 'JSON lines, CSV, a plain list, or Spider or BIRD JSON; "-" is standard input')
    .option("--source <name>", "the source of requests that name none")
    .action(async (file, options) => (await import("../commands/exchange/import.js")).runImportCommand(file, options));

  program
    .command("audit")
    .description("submit existing programs to be confirmed or refuted, and print the verdicts so far")
    .argument("<file>", "pairs of request and program, in any format that import reads")
    .option("--source <name>", "the source of requests that name none")
    .option("--json", "print one line of JSON for each pair")
    .action(async (file, options) => (await import("../commands/exchange/audit.js")).runAuditCommand(file, options));

  program
    .command("label")
    .description("ask and answer questions from a script")
    .option("--json", "answer each line of standard input with one line of JSON")
    .option("--expert", "take each answer as right, and one person as enough")
    .option("--max-questions <n>", "the most questions for one request", parsePositiveInteger)
    .action(async (options) => (await import("../commands/exchange/label.js")).runLabelCommand(options));

  const formatHelpLines = Object.entries(EXPORT_FORMATS).map(
    ([name, { description }]) => `  ${name.padEnd(14)} ${description}`,
  );
  program
    .command("export")
    .description("print verified requests and their programs")
    .addOption(new Option("--format <format>", "see below").choices(Object.keys(EXPORT_FORMATS)).default("jsonl"))
    .option("--all", "include requests that are not verified")
    .option("--source <name>", "only this source")
    .option("--with-people", "include names and explanations (jsonl only)")
    .option("--output-directory <dir>", "write the files that the tool reads (dbt, spider, bird and wren only)")
    .addHelpText("after", `\nFormats:\n${formatHelpLines.join("\n")}`)
    .action(async (options) => (await import("../commands/exchange/export.js")).runExportCommand(options));

  program
    .command("check")
    .description("run programs against the examples that people answered; exit 1 if any fails")
    .argument("[file]", "predictions: a program, and an id or a question, in each entry")
    .option("--id <id>", "the request that --program is for")
    .option("--program <text>", "one program, in place of a file")
    .option("--suite <file>", "take the examples from an exported suite, and not from the home")
    .option("--json", "print one line of JSON for each program")
    .action(async (file, options) => (await import("../commands/exchange/check.js")).runCheckCommand(file, options));
}
