import {
  type APIChatInputApplicationCommandInteractionData,
  type APIInteraction,
  type APIModalSubmission,
  ApplicationCommandOptionType,
  ApplicationCommandType,
  type Client,
  ComponentType,
  GatewayDispatchEvents,
  InteractionType,
  MessageFlags,
  SnowflakeUtil,
} from "discord.js";
import type { Conversation, FormSubmission, PrivateResponse } from "../../../src/conversation/platform/events.js";
import type { AdapterHost } from "../../platform.js";
import { getConversationChannelId } from "../client.js";
import { toUpload } from "../download.js";
import { respondToInteraction } from "../response.js";
import type { MessageReader } from "./messages.js";

/** Forwards commands, clicks and form submissions. `conversation` commits each one before it is acknowledged. */
export function forwardInteractions(
  { client, servers }: MessageReader,
  conversation: Conversation,
  host: AdapterHost,
): void {
  const forwardInteraction = (interaction: APIInteraction, workspace: string): void => {
    const handled = dispatchInteraction(client, interaction, workspace, conversation);
    host.trackTask(handled.then((response) => response && respondToInteraction(client.rest, interaction, response)));
  };
  // Raw gateway payloads are used, because discord.js objects depend on the contents of its caches.
  client.ws.on(GatewayDispatchEvents.InteractionCreate, (interaction: APIInteraction) => {
    if (interaction.guild_id) forwardInteraction(interaction, interaction.guild_id);
    else
      host.trackTask(
        servers.resolve(interaction.user?.id ?? "").then((server) => forwardInteraction(interaction, server)),
      );
  });
}

async function dispatchInteraction(
  client: Client,
  interaction: APIInteraction,
  workspace: string,
  conversation: Conversation,
): Promise<PrivateResponse | undefined> {
  const { id, channel, guild_id, member, user } = interaction;
  const parentId = channel && "parent_id" in channel ? channel.parent_id : undefined;
  const actor = {
    event: id,
    user: (member?.user ?? user)?.id ?? "",
    workspace,
    isDirect: guild_id === undefined,
    channel: channel ? getConversationChannelId(client, { ...channel, parentId }) : "",
  };
  switch (interaction.type) {
    case InteractionType.ApplicationCommand:
      if (interaction.data.type !== ApplicationCommandType.ChatInput) return undefined;
      return conversation.handleCommand({ ...actor, text: getCommandText(interaction.data) });
    case InteractionType.MessageComponent:
      return conversation.enqueueClick({
        ...actor,
        button: interaction.data.custom_id,
        private: ((interaction.message.flags ?? 0) & MessageFlags.Ephemeral) !== 0,
        clickedAt: SnowflakeUtil.timestampFrom(id),
      });
    case InteractionType.ModalSubmit:
      return conversation.handleFormSubmission({
        ...actor,
        form: interaction.data.custom_id,
        ...getFormValues(interaction.data),
      });
    default:
      return undefined;
  }
}

function getCommandText({ options }: APIChatInputApplicationCommandInteractionData): string {
  const subcommand = options?.[0];
  if (subcommand?.type !== ApplicationCommandOptionType.Subcommand) return "";
  return [subcommand.name, ...(subcommand.options ?? []).map(({ value }) => value)].join(" ");
}

function getFormValues({
  components,
  resolved,
}: APIModalSubmission): Pick<FormSubmission, "texts" | "choices" | "upload"> {
  const values: ReturnType<typeof getFormValues> = { texts: {}, choices: {} };
  for (const field of components.flatMap((component) =>
    component.type === ComponentType.Label ? component.component : [],
  )) {
    if (field.type === ComponentType.TextInput) values.texts[field.custom_id] = field.value;
    if (field.type === ComponentType.StringSelect) values.choices[field.custom_id] = field.values;
  }
  const [attachment] = Object.values(resolved?.attachments ?? {});
  return attachment ? { ...values, upload: toUpload(attachment) } : values;
}
