import { UserError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import {
  deleteExplanation,
  findExplanation,
  setExplanationInterpretation,
  writeExplanation,
} from "../../store/utterances/explanations.js";
import { findQuestion } from "../../store/utterances/questions.js";
import { setUnreadExplanationFlag } from "../../store/utterances/unread-explanations.js";
import type { Explanations } from "../api.js";
import type { EngineContext } from "../context.js";
import { assertMaxLength } from "./submission.js";

export function createExplanationsApi({ store, stateWriter, proposer }: EngineContext): Explanations {
  return {
    put: (explanation) => {
      assertMaxLength("The explanation", explanation.text, LIMITS.explanationCharacters);
      store.transaction(() => {
        const question = findQuestion(store, explanation.question);
        if (!question) throw new UserError(`There is no question "${explanation.question}".`);
        writeExplanation(store, { ...explanation, unread: Number(proposer !== undefined) });
        const { snapshot } = stateWriter.recompute(question.utterance);
        if (!proposer) setUnreadExplanationFlag(store, snapshot.utterance.id);
      });
    },
    erase: (id) => {
      if (!findExplanation(store, id)) return;
      store.transaction(() => {
        const explanation = findExplanation(store, id);
        deleteExplanation(store, id);
        if (explanation) stateWriter.recompute(explanation.utterance, { cause: "explanation" });
      });
    },
    undo: (id, person) =>
      store.transaction(() => {
        const explanation = findExplanation(store, id);
        if (!explanation) return;
        if (explanation.person !== person)
          throw new UserError("Only the person who wrote an explanation can undo its reading.");
        setExplanationInterpretation(store, explanation);
        stateWriter.recompute(explanation.utterance, { cause: "explanation" });
      }),
  };
}
