import { getAt } from "../../collections.js";
import { UserError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { ChatChannel } from "../../store/chat/channels.js";
import {
  deleteSchedule,
  insertSchedule,
  listChannelSchedules,
  type Recurrence,
  type Schedule,
} from "../../store/chat/schedules.js";
import { RefusalError } from "../access/refusal.js";
import type { Session } from "../access/session.js";
import { isRealDataAllowedInChat, isVerified } from "../real-data.js";
import { findEarlierRequest, getSubmitterAttribution } from "../requests.js";
import { getNextRunTime } from "./recurrence.js";

function getChannel({ actor }: Session): ChatChannel {
  if (!actor.channel) throw new UserError("A schedule belongs to a chat channel, and this session has none.");
  return actor.channel;
}

/** Returns the schedules of the actor's channel, oldest first. */
export function listSchedules(session: Session): Schedule[] {
  return listChannelSchedules(session.authorize("participate").store, getChannel(session));
}

/** Has the result of request `id` posted in the actor's channel at each `recurrence`. Repeating it adds nothing. */
export function scheduleRequest(session: Session, id: string, { pattern, timeZone }: Recurrence): Schedule {
  const { store } = session.authorize("participate");
  const { scope, person, clock } = session;
  const { status, discarded, source } = scope.getUtterance(id);
  if (status !== "verified" || discarded)
    throw new RefusalError("not-verified", `The request "${id}" is ${status}; only a verified one can be scheduled.`);
  if (!isRealDataAllowedInChat(scope, source))
    throw new RefusalError("real-data-closed", `The source ${source} shows no real results in chat.`, { source });
  return store.transaction(() => {
    const schedules = listSchedules(session);
    const same = schedules.find(
      (other) => other.utterance === id && other.pattern === pattern && other.timeZone === timeZone,
    );
    if (same) return same;
    const limit = LIMITS.schedulesPerChannel;
    if (schedules.length >= limit)
      throw new RefusalError(
        "schedule-count",
        `This channel has ${schedules.length} schedules; the maximum is ${limit}.`,
        { limit },
      );
    const nextRunAt = getNextRunTime({ pattern, timeZone }, clock());
    return insertSchedule(store, { ...getChannel(session), utterance: id, person, pattern, timeZone, nextRunAt });
  });
}

/** Its creator or a reviewer may cancel a schedule. Does nothing if the actor's channel has no schedule `id`. */
export function cancelSchedule(session: Session, id: number): void {
  const schedule = listSchedules(session).find((other) => other.id === id);
  if (!schedule) return;
  if (schedule.person !== session.person && !session.hasPermission("review"))
    throw new RefusalError("not-schedule-creator", `Only its creator or an owner can cancel schedule ${id}.`);
  deleteSchedule(session.authorize("participate").store, id);
}

/**
 * Returns the id of the request that a run of `id` posts: `id` itself or, once its dates have expired, the same words
 * asked today. Checks on the real data what its verification assumed. A false assumption reopens it.
 */
export async function prepareScheduledRequest(session: Session, id: string): Promise<string> {
  const engine = session.authorize("participate");
  const view = session.scope.getUtterance(id);
  const { source, expired } = view;
  if (!expired || !isVerified(view)) return engine.revalidate(id).then(() => id);
  // As with an import, the channel hears of it only if it needs answers.
  const { origin } = getSubmitterAttribution(session, { bulk: true });
  const { id: renewedId } =
    findEarlierRequest(session, source, expired.request) ??
    getAt(engine.submit([{ source, text: expired.request, origin, urgent: true }]), 0);
  await engine.drain({ utterance: renewedId });
  await engine.revalidate(renewedId);
  return renewedId;
}
