// Defines the commands, and runs the one in `process.argv`.
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { getPackagePath } from "../../src/package-files.js";
import { defineChatCommands } from "./definitions/chat.js";
import { defineDiffCommand } from "./definitions/diff.js";
import { defineExchangeCommands } from "./definitions/exchange.js";
import { defineKnowledgeCommands } from "./definitions/knowledge.js";
import { defineOwnerCommands } from "./definitions/owner.js";
import { defineServeCommands } from "./definitions/serve.js";
import { defineSimulateCommand } from "./definitions/simulate.js";
import { defineSourceCommands } from "./definitions/sources.js";
import { formatError } from "./error-messages.js";
import { printNotice } from "./output.js";
import { loadDotEnvFile } from "./settings/environment.js";

const { description, version } = JSON.parse(readFileSync(getPackagePath("package.json"), "utf8"));

const program = new Command("apel")
  .description(description)
  .version(version)
  .option("--home <dir>", "the folder that holds all state (default: APEL_HOME, or .apel)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how the command is used.")
  .hook("preAction", () => loadDotEnvFile(program.opts<{ home?: string }>().home));

// Definitions import no large module: each action imports its command lazily, which keeps --help fast.
for (const defineCommands of [
  defineChatCommands,
  defineServeCommands,
  defineSourceCommands,
  defineExchangeCommands,
  defineOwnerCommands,
  defineKnowledgeCommands,
  defineDiffCommand,
  defineSimulateCommand,
]) {
  defineCommands(program);
}

// A closed pipe (as with `head`) is not an error. `printLine` rejects, which stops the command and runs its cleanup.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const message = formatError(error);
  if (message !== undefined) {
    printNotice(`apel: ${message}`);
    process.exitCode = 1;
  }
}
