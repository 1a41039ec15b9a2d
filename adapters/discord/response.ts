import { InteractionResponseType as Callback, MessageFlags, type REST, RESTJSONErrorCodes, Routes } from "discord.js";
import type { Card } from "../../src/conversation/platform/card.js";
import type { PrivateResponse } from "../../src/conversation/platform/events.js";
import { getErrorMessage } from "../../src/errors.js";
import { buildUploadFailureCard } from "../platform.js";
import { createAttachmentFiles } from "./attachments/files.js";
import { getApiErrorCode } from "./client.js";
import { type DiscordMessagePayload, listCharts, renderCard, renderForm } from "./render.js";

export interface DiscordInteraction {
  id: string;
  token: string;
  application_id: string;
}

/** Acknowledges an `interaction` that the conversation has handled, and sends `response` as ephemeral messages. */
export async function respondToInteraction(
  rest: REST,
  interaction: DiscordInteraction,
  response: PrivateResponse,
): Promise<void> {
  const { id, token, application_id: applicationId } = interaction;
  const acknowledge = (type: Callback, data?: object): Promise<unknown> =>
    rest.post(Routes.interactionCallback(id, token), { body: { type, data }, auth: false }).catch((error) => {
      // The event was delivered twice, or an earlier attempt succeeded.
      if (getApiErrorCode(error) !== RESTJSONErrorCodes.InteractionHasAlreadyBeenAcknowledged) throw error;
    });
  if (response.kind === "form") {
    await acknowledge(Callback.Modal, renderForm(response.form));
    return;
  }

  const { immediate, deferred: later, replaces } = response;
  // An upload may exceed the initial response's three-second deadline, so a card with a file is deferred.
  const firstCard = immediate.slice(0, 1).find((card) => !card.file && listCharts(card).length === 0);
  if (firstCard && replaces) await acknowledge(Callback.UpdateMessage, renderCard(firstCard));
  else if (firstCard) await acknowledge(Callback.ChannelMessageWithSource, toEphemeralMessage(renderCard(firstCard)));
  else if (replaces) await acknowledge(Callback.DeferredMessageUpdate);
  else await acknowledge(Callback.DeferredChannelMessageWithSource, { flags: MessageFlags.Ephemeral });

  let deferred = !firstCard;
  const sendCard = async (card: Card): Promise<unknown> => {
    const request = { files: await createAttachmentFiles(card), auth: false };
    return deferred
      ? rest.patch(Routes.webhookMessage(applicationId, token), { ...request, body: renderCard(card) })
      : rest.post(Routes.webhook(applicationId, token), { ...request, body: toEphemeralMessage(renderCard(card)) });
  };
  for (const cards of [firstCard ? immediate.slice(1) : immediate, later]) {
    for (const card of (await cards) ?? []) {
      await sendCard(card).catch((error) => {
        if (!card.file) throw error;
        return sendCard(buildUploadFailureCard(card.file.name, getErrorMessage(error)));
      });
      deferred = false;
    }
  }
}

function toEphemeralMessage(message: DiscordMessagePayload): DiscordMessagePayload {
  return { ...message, flags: message.flags | MessageFlags.Ephemeral };
}
