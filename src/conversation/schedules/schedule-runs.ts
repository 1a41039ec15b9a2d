import { z } from "zod";
import { isRealDataAllowedInChat, isVerified } from "../../application/real-data.js";
import { getNextRunTime } from "../../application/threads/recurrence.js";
import { prepareScheduledRequest } from "../../application/threads/schedules.js";
import { createJsonCodec } from "../../json-codec.js";
import { deleteSchedule, listDueSchedules, type Schedule, tryAdvanceSchedule } from "../../store/chat/schedules.js";
import type { ChatContext } from "../context/chat-context.js";
import { getOrOpenSilentTopic } from "../posting/topic-lifecycle.js";

export interface ScheduledRun {
  schedule: number;
  dueAt: number;
  timeZone: string;
  /** The number of earlier runs that fell due while the bot was down. This one stands for them. */
  missedCount: number;
}

/** A run is the `subject` of its post. */
export const SCHEDULED_RUN_JSON = createJsonCodec<ScheduledRun>()(
  z.object({ schedule: z.number(), dueAt: z.number(), timeZone: z.string(), missedCount: z.number() }),
);

/**
 * Prepares the request of each due schedule, which is safe to repeat, and then enqueues its post in the transaction
 * that advances it. So a run is neither lost nor doubled, wherever the process stops.
 */
export function startDueSchedules(chat: ChatContext): void {
  for (const schedule of listDueSchedules(chat.store, chat.platform, chat.now())) {
    void chat.tasks.run(`schedule ${schedule.id}`, async () => {
      const session = chat.application.openChannelSession(schedule);
      const isVisible = session.scope.findUtterance(schedule.utterance) !== undefined;
      const utterance = isVisible ? await prepareScheduledRequest(session, schedule.utterance) : schedule.utterance;
      return () => chat.store.transaction(() => advanceScheduleAndEnqueuePost(chat, { ...schedule, utterance }));
    });
  }
}

function advanceScheduleAndEnqueuePost(chat: ChatContext, schedule: Schedule): void {
  const { id, channel, utterance, timeZone } = schedule;
  const run: ScheduledRun = { schedule: id, dueAt: schedule.nextRunAt, timeZone, missedCount: 0 };
  let nextRunAt = getNextRunTime(schedule, run.dueAt);
  for (; nextRunAt <= chat.now(); nextRunAt = getNextRunTime(schedule, nextRunAt))
    Object.assign(run, { dueAt: nextRunAt, missedCount: run.missedCount + 1 });
  if (!tryAdvanceSchedule(chat.store, schedule, nextRunAt)) return;
  const scope = chat.getScope(channel);
  const view = scope.findUtterance(utterance);
  if (view?.discarded) deleteSchedule(chat.store, id);
  const topic = view ? getOrOpenSilentTopic(chat, utterance, channel) : chat.topics.getChannelTopic(channel);
  const hasResult = view && isVerified(view) && isRealDataAllowedInChat(scope, view.source);
  const subject = SCHEDULED_RUN_JSON.stringify(run);
  chat.outbox.add(
    topic,
    { kind: hasResult ? "scheduled" : "skipped-run", subject, round: topic.round - 1 },
    chat.now(),
  );
}
