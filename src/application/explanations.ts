import type { ExplanationView } from "../engine/views.js";
import { RefusalError } from "./access/refusal.js";
import type { Session } from "./access/session.js";

interface ExplanationKey {
  id: string;
  question: string;
}

/** Stores the actor's explanation, or replaces the one with the same `id`. */
export function saveExplanation(session: Session, explanation: ExplanationKey & { text: string }): void {
  const engine = session.authorize("participate");
  session.scope.assertIncludesQuestion(explanation.question);
  engine.explanations.put({ ...explanation, person: session.person });
}

/** Returns undefined if the explanation was erased, and throws if somebody else wrote it. */
export function findOwnExplanation(
  { scope, person }: Session,
  { id, question }: ExplanationKey,
): ExplanationView | undefined {
  const { explanations } = scope.getUtterance(scope.getQuestion(question).utterance);
  const explanation = explanations.find((other) => other.id === id);
  if (explanation && explanation.person !== person)
    throw new RefusalError("not-author", `Only its author can change the explanation "${id}".`);
  return explanation;
}

/** Keeps the text, and removes the model's interpretation of it. */
export function undoOwnInterpretation(session: Session, key: ExplanationKey): void {
  if (findOwnExplanation(session, key)) session.authorize("participate").explanations.undo(key.id, session.person);
}

export function eraseOwnExplanation(session: Session, key: ExplanationKey): void {
  if (findOwnExplanation(session, key)) session.authorize("participate").explanations.erase(key.id);
}
