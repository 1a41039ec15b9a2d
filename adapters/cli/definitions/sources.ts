import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { RESULT_LEVELS } from "../../../src/domains/sql/catalog/settings.js";
import { READ_AS_VALUES } from "../../../src/domains/sql/csv/csv-settings.js";
import { DIALECT_NAMES, SOURCE_FORMATS } from "../../../src/domains/sql/dialect-registry.js";

const loadUpdateCommands = (): Promise<typeof import("../commands/sources/update.js")> =>
  import("../commands/sources/update.js");
const loadShowCommands = (): Promise<typeof import("../commands/sources/show.js")> =>
  import("../commands/sources/show.js");

function parseListOption(text: string, previous: string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (!items.some(Boolean)) throw new InvalidArgumentError("It must not be empty.");
  return [...previous, ...items.filter(Boolean)];
}

function parseReadAsOption(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const [, column, format] = new RegExp(`^(.+)=(${READ_AS_VALUES.join("|")})$`).exec(text) ?? [];
  if (!column || !format)
    throw new InvalidArgumentError(`Write TABLE.COLUMN= or TABLE:LINE=, then one of ${READ_AS_VALUES.join(", ")}.`);
  return { ...previous, [column]: format };
}

export function defineSourceCommands(program: Command): void {
  const source = program.command("source").description("add and manage the databases that requests are about");
  const urlSchemes = SOURCE_FORMATS.flatMap((format) => (format.kind === "server" ? `${format.urlSchemes[0]}://` : []));
  const columnsHelp = '"all", or TABLE.COLUMN and TABLE.* separated by commas';
  const resultLevels = Object.keys(RESULT_LEVELS);
  const resultsHelp =
    'what chat shows of results on the real data; "shared", for numbers and shared columns, is recommended';

  source
    .command("add")
    .description("read a source, and print what will reach chat and the model")
    .argument("<name>")
    .argument(
      "<path>",
      `a database file, a .sql schema or dump, a CSV file or folder, or a ${urlSchemes.join(" or ")} URL`,
    )
    .option("--share-values <columns>", `let stored values reach chat and the model: ${columnsHelp}`, parseListOption)
    .option("--dialect <dialect>", `for a .sql file that does not show its dialect: ${DIALECT_NAMES.join(", ")}`)
    .option("--tables <names>", "read only these tables and views", parseListOption)
    .option("--channels <ids>", "keep the source to these chat channels", parseListOption)
    .addOption(new Option("--results <level>", resultsHelp).choices(resultLevels))
    .addOption(new Option("--answers-in-chat", "the same as --results all").conflicts("results"))
    .option("--description <text>", "what the source is")
    .option(
      "--read-as <column=way>",
      `for a CSV file's TABLE.COLUMN or TABLE:LINE: ${READ_AS_VALUES.join(", ")}`,
      parseReadAsOption,
    )
    .option("--settings <file>", "start from this settings file")
    .action(async (name, path, options) => (await loadUpdateCommands()).runSourceAddCommand(name, path, options));

  source
    .command("list")
    .description("list the sources")
    .action(async () => (await loadShowCommands()).runSourceListCommand());

  source
    .command("show")
    .description("print a source's columns, example values and inferred rules")
    .argument("<name>")
    .argument("[table]", "only this table")
    .option("--request <words>", "print the schema text that the model would get for this request")
    .action(async (name, table, options) => (await loadShowCommands()).runSourceShowCommand(name, table, options));

  source
    .command("refresh")
    .description("read a source and its settings file again")
    .argument("<name>")
    .argument("[path]", "where it is now, if it has moved")
    .option("--read-as <column=way>", "as for add", parseReadAsOption)
    .action(async (name, path, options) => (await loadUpdateCommands()).runSourceRefreshCommand(name, path, options));

  source
    .command("share")
    .description("let columns' stored values reach chat and the model")
    .argument("<name>")
    .argument("<columns...>", columnsHelp, parseListOption)
    .action(async (name, patterns) => (await loadUpdateCommands()).runSourceShareCommand(name, patterns));

  source
    .command("unshare")
    .description("make columns private again, and withdraw the cards that used their values")
    .argument("<name>")
    .argument("<columns...>", columnsHelp, parseListOption)
    .action(async (name, patterns) => (await loadUpdateCommands()).runSourceUnshareCommand(name, patterns));

  source
    .command("results")
    .description("set what chat shows of results on the real data")
    .argument("<name>")
    .addArgument(new Argument("<level>", resultsHelp).choices(resultLevels))
    .action(async (name, level) => (await loadUpdateCommands()).runSourceResultsCommand(name, level));

  source
    .command("remove")
    .description("remove a source; its requests become stale and keep their answers")
    .argument("<name>")
    .action(async (name) => (await loadUpdateCommands()).runSourceRemoveCommand(name));
}
