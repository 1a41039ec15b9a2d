import type { Command } from "commander";

export function defineChatCommands(program: Command): void {
  program
    .command("start")
    .description("serve if Slack or Discord tokens are set, and otherwise open the demo")
    .action(async () => (await import("../commands/chat/start.js")).runStartCommand());

  program
    .command("demo")
    .description("try apel in this terminal on a billing warehouse, with no tokens or model")
    .action(async () => (await import("../commands/chat/demo.js")).runDemoCommand());

  program
    .command("chat")
    .description("ask, answer and review in this terminal, as in Slack or Discord")
    .option("--expert", "take your answers as right, and one person as enough")
    .action(async (options) => (await import("../commands/chat/chat.js")).runChatCommand(options));
}
