import type { Permission } from "../../application/access/actor.js";
import { formatPhrase } from "../messages/phrases.js";

export interface CommandInfo {
  name: CommandName;
  /** At most 100 characters. */
  description: string;
  /** The single text argument that may follow the command name. */
  argument?: { name: string; description: string; required: boolean };
  permission: Permission;
}

interface CommandSpec {
  argumentName?: string;
  required?: boolean;
  permission?: Permission;
}

const COMMAND_SPECS = {
  ask: { argumentName: "request", required: true },
  next: {},
  status: {},
  show: { argumentName: "id", required: true },
  answer: { argumentName: "id", required: true },
  schedule: { argumentName: "schedule", required: true },
  schedules: {},
  sources: {},
  knowledge: { argumentName: "convention" },
  tutorial: {},
  mute: {},
  unmute: {},
  help: {},
  review: { argumentName: "id", permission: "review" },
  rule: { argumentName: "rule", required: true, permission: "review" },
  upload: { argumentName: "source", permission: "exchange" },
  audit: { argumentName: "source", permission: "exchange" },
  export: { argumentName: "format", permission: "exchange" },
} satisfies Record<string, CommandSpec>;

/** By the name of an argument. Any other is free text. */
const MAX_WORD_COUNTS: Record<string, number> = { id: 1, source: 1, convention: 1, format: 3 };

export type CommandName = keyof typeof COMMAND_SPECS;

/** Lists the subcommands of `/apel`, for the help text and for platforms that require registration. */
export function listSlashSubcommands(): CommandInfo[] {
  return (Object.entries(COMMAND_SPECS) as [CommandName, CommandSpec][]).map(
    ([name, { argumentName, required = false, permission = "participate" }]) => ({
      name,
      description: formatPhrase(`command.${name}`),
      argument: argumentName
        ? { name: argumentName, description: formatPhrase(`argument.${argumentName}`), required }
        : undefined,
      permission,
    }),
  );
}

/** Whether `text` fits a command. "Show the totals by month" starts like one, but is too long for an id. */
export function isCommandLine(text: string): boolean {
  const [firstWord = "", ...otherWords] = text.trim().split(/\s+/);
  const command = listSlashSubcommands().find(({ name }) => name === firstWord.toLowerCase());
  const argumentName = command?.argument?.name;
  const maxWordCount = argumentName ? (MAX_WORD_COUNTS[argumentName] ?? Number.POSITIVE_INFINITY) : 0;
  return command !== undefined && otherWords.length <= maxWordCount;
}
