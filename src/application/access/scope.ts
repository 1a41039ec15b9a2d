import type { Source } from "../../domains/registry.js";
import type { Engine } from "../../engine/api.js";
import type { QuestionView, Status, UtteranceSummary, UtteranceView } from "../../engine/views.js";
import { type ChatChannel, getChannelKey, isUtteranceVisibleIn } from "../../store/chat/channels.js";
import { findUtteranceOfQuestion } from "../../store/utterances/questions.js";
import type { UtteranceFilter } from "../../store/utterances/utterances.js";
import { RefusalError } from "./refusal.js";

export type SourceSummary = Omit<Source, "definition">;

/**
 * The part of a home that the readers of `channel` may see: the sources that allow it, and their requests, except those
 * asked in other private channels. Without a channel, it is the whole home. Hidden things are reported as unknown.
 */
export class Scope {
  constructor(
    private readonly engine: Engine,
    private readonly channel?: ChatChannel,
  ) {}

  /** Returns the options that restrict an engine query to this scope. */
  getFilter(): Pick<UtteranceFilter, "sources" | "visibleIn"> {
    return this.channel ? { sources: this.listSourceNames(), visibleIn: getChannelKey(this.channel) } : {};
  }

  listSources(): SourceSummary[] {
    const { channel } = this.channel ?? {};
    return this.engine.sources
      .list()
      .filter(({ channels }) => channel === undefined || channels.length === 0 || channels.includes(channel));
  }

  listSourceNames(): string[] {
    return this.listSources().map(({ name }) => name);
  }

  findSource(name: string): SourceSummary | undefined {
    return this.listSources().find((source) => source.name === name);
  }

  /** Matches `input` to a source's name, ignoring case. */
  findSourceName(input: string): string | undefined {
    const names = this.listSourceNames();
    return names.includes(input) ? input : names.find((name) => name.toLowerCase() === input.toLowerCase());
  }

  getSourceName(input: string): string {
    const name = this.findSourceName(input);
    if (name !== undefined) return name;
    const sources = this.listSourceNames();
    const message = `There is no source "${input}". Add it with "apel source add", or use one of: ${sources.join(", ")}.`;
    throw new RefusalError("unknown-source", message, { name: input, sources });
  }

  includes({ id, source }: Pick<UtteranceSummary, "id" | "source">): boolean {
    if (!this.channel) return true;
    return (
      this.findSource(source) !== undefined && isUtteranceVisibleIn(this.engine.store, id, getChannelKey(this.channel))
    );
  }

  findUtterance(id: string): UtteranceView | undefined {
    const view = this.engine.utterance(id);
    return view && this.includes(view) ? view : undefined;
  }

  getUtterance(id: string): UtteranceView {
    const view = this.findUtterance(id);
    if (!view) throw new RefusalError("unknown-request", `There is no request "${id}". "apel list" shows their ids.`);
    return view;
  }

  findQuestion(id: string): QuestionView | undefined {
    const question = this.engine.question(id);
    return question && this.includes({ id: question.utterance, source: question.source }) ? question : undefined;
  }

  getQuestion(id: string): QuestionView {
    const question = this.findQuestion(id);
    if (!question) throw createUnknownQuestionError(id);
    return question;
  }

  /** Throws unless question `id` is in a restricted scope. The whole home also includes withdrawn questions. */
  assertIncludesQuestion(id: string): void {
    if (!this.channel) return;
    const utterance = findUtteranceOfQuestion(this.engine.store, id);
    if (!utterance || !this.includes(utterance)) throw createUnknownQuestionError(id);
  }

  /** Throws if `filter.source` is unknown, instead of matching nothing. */
  listUtterances(filter: Omit<UtteranceFilter, "sources" | "visibleIn"> = {}): UtteranceSummary[] {
    const source = filter.source === undefined ? undefined : this.getSourceName(filter.source);
    return this.engine.list({ ...filter, source, ...this.getFilter() });
  }

  countUtterances(source?: string): Record<Status, number> {
    const { sources, visibleIn } = this.getFilter();
    return this.engine.counts(source === undefined ? sources : [this.getSourceName(source)], visibleIn);
  }
}

function createUnknownQuestionError(id: string): RefusalError {
  return new RefusalError("unknown-question", `There is no question "${id}".`);
}
