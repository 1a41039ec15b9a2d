import type { Command } from "commander";

export function defineDiffCommand(program: Command): void {
  program
    .command("diff")
    .description("find a small example on which two programs give different outputs")
    .usage("[options] <source> <a> <b>")
    .argument("[source]")
    .argument("[a]", "a query or pattern, or a .sql file that holds one")
    .argument("[b]", "another")
    .option("--batch <file>", "compare many pairs: one a line, with id, source, a and b")
    .option("--json", "print one line of JSON for each pair")
    .action(async (source, a, b, options) =>
      (await import("../commands/analysis/diff.js")).runDiffCommand(source, a, b, options),
    );
}
