import type { Engine } from "../../src/engine/api.js";
import { findUtteranceByHandle } from "../../src/store/chat/handles.js";
import { Outbox } from "../../src/store/chat/outbox.js";
import { ChatPeople } from "../../src/store/chat/people.js";
import { TopicRepository } from "../../src/store/chat/topics.js";
import { readLearnedModel } from "../../src/store/model.js";
import { listUtterancesWithUnreadExplanations } from "../../src/store/utterances/unread-explanations.js";

/**
 * Returns a home's contents as the current code reads them, without probabilities, which better inference may change.
 */
export function readHomeContents(engine: Engine) {
  const utterances = engine.changedSince(0, 100).map(({ id }) => {
    const { confidence, missing, safest, busy, change, posterior, questions, ...stored } = engine.utterance(id);
    return {
      ...stored,
      supported: posterior.some(({ supporters }) => supporters.length > 0),
      groups: posterior.length,
      questions: questions.map(({ score, agreed, ...question }) => question),
    };
  });
  const { slips, misreads } = readLearnedModel(engine.store);
  const contents = {
    sources: engine.sources.list(),
    utterances: utterances.toSorted((a, b) => a.id.localeCompare(b.id)),
    people: engine.reliability().map(({ person, answers }) => ({ person, answers })),
    fitted: { slips: [...slips], misreads: [...misreads] },
    chat: readChatContents(engine),
  };
  return JSON.parse(JSON.stringify(contents));
}

function readChatContents({ store, list }: Engine) {
  const topics = new TopicRepository(store, "test");
  const outbox = new Outbox(store, "test");
  const people = new ChatPeople(store);
  return {
    cursor: topics.getCursor(),
    topics: list()
      .flatMap(({ id }) => topics.listByUtterance(id))
      .map((topic) => ({
        ...topic,
        posts: outbox.listByTopic(topic.id).map((post) => ({ ...post, pages: outbox.listPages(post.id) })),
      })),
    helpers: people.listRecentAnnotators("general"),
    muted: people.isMuted("test:bob"),
    firstHandle: findUtteranceByHandle(store, 1),
    unread: listUtterancesWithUnreadExplanations(store),
  };
}
