import type { Engine, EngineOptions, Sources } from "../engine/api.js";
import { openEngine } from "../engine/engine.js";
import { normalizePersonName } from "../person-names.js";
import { Session } from "./access/session.js";
import { recordAnswer, releaseQuestionOffer } from "./answers.js";
import { saveExplanation } from "./explanations.js";
import { forgetPerson } from "./maintenance.js";
import { approveRequest } from "./review.js";
import { beginSourceUpdate, removeSource } from "./sources/replacement.js";

/**
 * Opens an engine on `options.home`. Several engines may share one home, in the same process or different ones. The
 * caller is an operator, who acts for whichever person a method names.
 */
export function openLibraryEngine(options: EngineOptions): Engine {
  const engine = openEngine(options);
  const { review, explanations } = engine;
  const openSession = (person = "library", isExpert?: boolean): Session =>
    new Session(engine, { role: "operator", person, isExpert }, options.clock);
  // Callers need not await `remove`.
  let pendingRemovals: Promise<unknown> = Promise.resolve();

  const sources: Sources = {
    ...engine.sources,
    put: async (source, declaredChange) => {
      const replaceSource = beginSourceUpdate(openSession(), source.name);
      await pendingRemovals;
      const { changed, restoredCount, ...outcome } = await replaceSource(source, { declaredChange });
      return outcome;
    },
    remove: (name, declaredChange) => {
      const removal = removeSource(openSession(), name, declaredChange);
      pendingRemovals = Promise.allSettled([pendingRemovals, removal]);
      return removal;
    },
  };
  return {
    ...engine,
    sources,
    review: {
      approve: async (id, owner, program) => approveRequest(openSession(owner), id, program),
      check: (id, program) => review.check(id, program),
      supply: (id, program) => review.supply(id, program),
      reword: (id, texts) => review.reword(id, texts),
      reopen: (id) => review.reopen(id),
      discard: (id) => review.discard(id),
    },
    explanations: {
      put: ({ person, ...explanation }) => saveExplanation(openSession(person), explanation),
      erase: explanations.erase,
      undo: (id, person) => explanations.undo(id, normalizePersonName(person)),
    },
    submit: (submissions) => engine.submit(submissions.map(normalizeAsker)),
    list: (filter = {}) => engine.list(normalizeAsker(filter)),
    next: (person, nextOptions) => engine.next(normalizePersonName(person), nextOptions),
    answer: ({ person, expert, ...answer }) => recordAnswer(openSession(person, expert), answer),
    release: (person) => releaseQuestionOffer(openSession(person)),
    forget: (person) => forgetPerson(openSession(), person),
    close: async () => {
      await pendingRemovals;
      await engine.close();
    },
  };
}

function normalizeAsker<Value extends { asker?: string }>(value: Value): Value {
  return { ...value, asker: value.asker && normalizePersonName(value.asker) };
}
