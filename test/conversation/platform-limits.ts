import * as discord from "../../adapters/discord/render.js";
import * as slack from "../../adapters/slack/render.js";
import type { Card, ModalForm } from "../../src/conversation/platform/card.js";
import { validateDiscordMessage, validateDiscordModal } from "../fakes/discord/validation.js";
import { validateSlackMessage, validateSlackModal } from "../fakes/slack/validation.js";

export function fitsBothPlatforms(card: Card): boolean {
  return slack.isWithinLimits(card) && discord.isWithinLimits(card);
}

export function findSlackViolations(card: Card): string[] {
  return validateSlackMessage(slack.renderCard(card));
}

export function findDiscordViolations(card: Card): string[] {
  return validateDiscordMessage(discord.renderCard(card));
}

/**
 * Returns the limits of either platform that `card` violates. Tests use names as user ids, so these are first replaced
 * with a well-formed id.
 */
export function findCardViolations(card: Card): string[] {
  const partsWithIds = JSON.parse(JSON.stringify(card.parts), (key, value) => (key === "user" ? "U012AB3CD" : value));
  return [findSlackViolations, findDiscordViolations].flatMap((findViolations) =>
    findViolations({ ...card, parts: partsWithIds }),
  );
}

export function findFormViolations(form: ModalForm): string[] {
  return [...validateSlackModal(slack.renderForm(form)), ...validateDiscordModal(discord.renderForm(form))];
}
