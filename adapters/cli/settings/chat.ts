import { z } from "zod";
import { createIntegerSchema, listSchema } from "./parser.js";

function createRegexStringSchema(pattern: RegExp, expected: string): z.ZodString {
  return z.string().regex(pattern, `expected ${expected}`);
}

const slackUserIdsSchema = listSchema.pipe(
  z.array(createRegexStringSchema(/^[UW][A-Z0-9]+$/, "member IDs such as U012AB3CD, not names")),
);
const discordIdsSchema = listSchema.pipe(
  z.array(createRegexStringSchema(/^\d{17,20}$/, "IDs of 17 to 20 digits, not names")),
);
const httpUrlSchema = z.url({ protocol: /^https?$/, error: "expected an http or https address" });
const hoursError = "expected a number of hours above zero";

export const CHAT_SETTINGS = z.object({
  SLACK_BOT_TOKEN: createRegexStringSchema(/^xoxb-/, "the bot token, which starts with xoxb-").optional(),
  SLACK_APP_TOKEN: createRegexStringSchema(/^xapp-/, "the app-level token, which starts with xapp-").optional(),
  SLACK_OWNERS: slackUserIdsSchema,
  SLACK_EXPERTS: slackUserIdsSchema,
  SLACK_CHANNEL: createRegexStringSchema(/^[CG][A-Z0-9]+$/, "a channel ID such as C012AB3CD, not a name").optional(),
  SLACK_OTHER_WORKSPACES: listSchema.pipe(
    z.array(createRegexStringSchema(/^[TE][A-Z0-9]+$/, "workspace IDs such as T012AB3CD")),
  ),
  SLACK_API_URL: httpUrlSchema.default("https://slack.com/api/"),

  DISCORD_TOKEN: z.string().optional(),
  DISCORD_SERVERS: discordIdsSchema,
  DISCORD_OWNERS: discordIdsSchema,
  DISCORD_EXPERTS: discordIdsSchema,
  DISCORD_CHANNEL: createRegexStringSchema(/^\d{17,20}$/, "a channel ID of 17 to 20 digits, not a name").optional(),
  DISCORD_API_URL: httpUrlSchema.default("https://discord.com/api"),

  APEL_OPEN_CARDS: createIntegerSchema(1).optional(),
  APEL_REMIND_HOURS: z.coerce.number({ error: hoursError }).positive(hoursError).optional(),
  APEL_HEALTH_PORT: createIntegerSchema(0, 65_535).optional(),
  APEL_HEALTH_HOST: z.string().default("127.0.0.1"),
});

export type ChatSettings = z.output<typeof CHAT_SETTINGS>;
