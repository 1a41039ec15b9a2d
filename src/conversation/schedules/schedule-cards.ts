import type { Schedule } from "../../store/chat/schedules.js";
import type { ChatContext } from "../context/chat-context.js";
import { createButtonRows, createPhraseCard, createPhraseText, truncateText } from "../messages/card-builders.js";
import { formatPhrase, type PhraseValues } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { formatRecurrence, formatRunDate } from "./recurrence-words.js";

const MAX_REQUEST_LENGTH = 120;

function getScheduleValues(chat: ChatContext, schedule: Schedule): PhraseValues {
  const request = chat.getScope(schedule.channel).findUtterance(schedule.utterance)?.text;
  return {
    request: truncateText(request ?? formatPhrase("post.hidden"), MAX_REQUEST_LENGTH),
    recurrence: formatRecurrence(schedule),
    date: formatRunDate(schedule.nextRunAt, schedule.timeZone),
    person: [schedule.person === null ? formatPhrase("words.forgotten") : chat.formatPerson(schedule.person)],
  };
}

export function createScheduleConfirmationCard(chat: ChatContext, schedule: Schedule): Card {
  const buttons = createButtonRows([createButton("cancelSchedule", "unschedule", schedule.id)]);
  return createPhraseCard(
    chat.local ? "schedule.createdLocally" : "schedule.created",
    getScheduleValues(chat, schedule),
    ...buttons,
  );
}

export function createScheduleListCard(chat: ChatContext, schedules: Schedule[]): Card {
  if (schedules.length === 0) return createPhraseCard("schedule.empty");
  const lines = schedules.map((schedule, index) =>
    createPhraseText("schedule.line", { ...getScheduleValues(chat, schedule), number: index + 1 }),
  );
  const buttons = schedules.map(({ id }, index) => ({
    id: buildActionId("unschedule", id),
    label: formatPhrase("button.cancelNumbered", { number: index + 1 }),
  }));
  return createPhraseCard("schedule.list", {}, ...lines, ...createButtonRows(buttons));
}
