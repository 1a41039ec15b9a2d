const TOKEN_VARIABLES = ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN"];

/** Runs `serve` if any chat token is set (it reports missing settings), and otherwise `demo`. */
export async function runStartCommand(): Promise<void> {
  if (TOKEN_VARIABLES.some((name) => process.env[name]?.trim())) await (await import("./serve.js")).runServeCommand();
  else await (await import("./demo.js")).runDemoCommand();
}
