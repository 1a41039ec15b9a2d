import type { AnswerInput, NextOptions } from "../engine/api.js";
import type { AnswerView, Flag, Offer, QuestionView, Receipt } from "../engine/views.js";
import { findLatestChoice } from "../store/utterances/answers.js";
import type { Session } from "./access/session.js";

/** Returns the best question for the actor among those that they may see. */
export function findNextQuestionOffer(
  session: Session,
  options: Omit<NextOptions, "expert" | "sources" | "visibleIn"> = {},
): Promise<Offer | null> {
  const { person, actor, scope } = session;
  return session.authorize("participate").next(person, { ...options, ...scope.getFilter(), expert: actor.isExpert });
}

/** Lets others be offered the question that the actor holds. */
export function releaseQuestionOffer(session: Session): void {
  session.authorize("participate").release(session.person);
}

export function recordAnswer(session: Session, answer: Omit<AnswerInput, "person" | "expert">): Receipt {
  const engine = session.authorize("participate");
  session.scope.assertIncludesQuestion(answer.question);
  return engine.answer({ ...answer, person: session.person, expert: session.actor.isExpert });
}

/** Returns the actor's current choice on question `id`, without building the question's view. */
export function findOwnChoice(session: Session, id: string): string | undefined {
  return findLatestChoice(session.authorize("participate").store, id, session.person);
}

export function findOwnAnswer({ person }: Session, { answers }: QuestionView): AnswerView | undefined {
  return answers.find((answer) => answer.person === person);
}

/**
 * Flags a question. Non-empty `choices` replace the actor's answer; otherwise the flag is stored with a copy of it.
 * Returns false and stores nothing if that answer predates a reopening, because the copy would count as a new vote.
 */
export function flagQuestion(
  session: Session,
  { choices = [], ...answer }: Pick<AnswerInput, "question" | "event" | "at"> & { flag: Flag; choices?: string[] },
): boolean {
  const previous = findOwnAnswer(session, session.scope.getQuestion(answer.question));
  if (choices.length === 0 && previous?.setAside) return false;
  const accepted = choices.length > 0 ? choices : [previous?.choice ?? "unsure", ...(previous?.alsoAccepts ?? [])];
  const choice = accepted.find((key) => key === previous?.choice) ?? accepted[0] ?? "unsure";
  recordAnswer(session, { ...answer, choice, alsoAccepts: accepted.filter((key) => key !== choice) });
  return true;
}
