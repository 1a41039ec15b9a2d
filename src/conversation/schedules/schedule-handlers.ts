import type { Session } from "../../application/access/session.js";
import { cancelSchedule, listSchedules, scheduleRequest } from "../../application/threads/schedules.js";
import type { Schedule } from "../../store/chat/schedules.js";
import {
  createCardResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { createPhraseCard } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { buildActionId } from "../routing/action-ids.js";
import { stripScheduleVerb } from "../threads/message-intent.js";
import { parseRecurrence } from "./recurrence-words.js";
import { createScheduleConfirmationCard, createScheduleListCard } from "./schedule-cards.js";

export function scheduleFromWords(session: Session, id: string, words: string): Schedule {
  return scheduleRequest(session, id, parseRecurrence(stripScheduleVerb(words)));
}

function createSchedule(interaction: InteractionContext, id: string, words: string): PrivateResponse {
  interaction.assertCanPostCards();
  return createCardResponse(
    createScheduleConfirmationCard(interaction.chat, scheduleFromWords(interaction.session, id, words)),
  );
}

/** `line` is a request's id, and then when to post it. */
export function submitScheduleCommand(interaction: InteractionContext, line: string): PrivateResponse {
  const [, id, words] = /^(\S+)\s+(.+)$/s.exec(line) ?? [];
  if (id === undefined || words === undefined || !interaction.scope.findUtterance(id))
    throw createUserError("schedule.commandUsage");
  return createSchedule(interaction, id, words);
}

export function openScheduleForm(interaction: InteractionContext, handle: string): PrivateResponse {
  interaction.getUtteranceByHandle(handle);
  interaction.assertCanPostCards();
  return createFormResponse({
    id: buildActionId("schedule", handle),
    title: formatPhrase("button.schedule"),
    fields: [
      { kind: "text", name: "text", label: formatPhrase("schedule.label"), hint: formatPhrase("schedule.hint") },
    ],
  });
}

export function submitScheduleForm(
  interaction: InteractionContext,
  form: FormSubmission,
  handle: string,
): PrivateResponse {
  return createSchedule(interaction, interaction.getUtteranceByHandle(handle).id, form.texts.text ?? "");
}

export function showSchedules({ chat, session }: InteractionContext): PrivateResponse {
  return createCardResponse(createScheduleListCard(chat, listSchedules(session)));
}

export function submitScheduleCancellation({ session }: InteractionContext, id: string): PrivateResponse {
  cancelSchedule(session, Number(id));
  return createCardResponse(createPhraseCard("schedule.canceled"));
}
