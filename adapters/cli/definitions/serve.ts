import type { Command } from "commander";

export function defineServeCommands(program: Command): void {
  program
    .command("serve")
    .description("run the bot on Slack, Discord or both, whichever have tokens")
    .action(async () => (await import("../commands/chat/serve.js")).runServeCommand());

  program
    .command("mcp")
    .description("serve verified queries to an agent over the Model Context Protocol, on standard input and output")
    .action(async () => (await import("../commands/chat/mcp.js")).runMcpCommand(program.version() ?? ""));

  program
    .command("doctor")
    .description("check tokens, permissions, the model and the sources, and say how to mend them")
    .action(async () => (await import("../commands/maintenance/doctor.js")).runDoctorCommand());
}
