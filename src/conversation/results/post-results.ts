import { hash } from "node:crypto";
import PQueue from "p-queue";
import { z } from "zod";
import type { Session } from "../../application/access/session.js";
import type { Application } from "../../application/application.js";
import {
  isRealDataAllowedInChat,
  isVerified,
  listLeadingReadings,
  queryLeadingReadings,
  queryRealData,
} from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import { UserError } from "../../errors.js";
import { createJsonCodec } from "../../json-codec.js";
import type { Outbox, Post } from "../../store/chat/outbox.js";
import { createPostedResultWriter, findPostedResult, savePostedResult } from "../../store/chat/results.js";
import { formatPhrase } from "../messages/phrases.js";
import { formatUserError } from "../messages/refusals.js";
import {
  addQueryTime,
  buildProvisionalView,
  buildResultView,
  MAX_DISPLAY_QUERY_ROWS,
  type ResultView,
} from "./result-view.js";

/** How long a new post waits for its result. After that it is sent without one, and updated later. */
const HOLD_MS = 2_000;
/** Provisional answers run one at a time, so that a process is always free for a verified one. */
const MAX_CONCURRENT_PROVISIONAL_QUERIES = 1;

const strings = z.array(z.string());
const RESULT_VIEW_JSON = createJsonCodec<ResultView>()(
  z.object({
    summary: z.string().optional(),
    headline: z.string().optional(),
    chart: z
      .object({
        kind: z.enum(["bar", "line"]),
        title: z.string(),
        unit: z.object({ prefix: z.string(), suffix: z.string() }),
        labels: strings,
        series: z.array(z.object({ name: z.string(), values: z.array(z.number()) })),
      })
      .optional(),
    table: z.string().optional(),
    notes: strings,
    isPartial: z.boolean().optional(),
  }),
);

interface RunningQuery {
  holdsPost: boolean;
  finished: Promise<void>;
}

/**
 * The results that public posts show. A post runs its query once, with the rights of any reader of its channel, and
 * keeps the result. Nothing here waits for a query: the post becomes due again when its query ends.
 */
export class PostResults {
  /** Called when a post has become due. */
  onPostDue?: () => void;
  readonly #running = new Map<number, RunningQuery>();
  readonly #provisionalQueue = new PQueue({ concurrency: MAX_CONCURRENT_PROVISIONAL_QUERIES });
  #isClosed = false;

  constructor(
    private readonly application: Application,
    private readonly outbox: Outbox,
    private readonly reportError: (error: unknown) => void,
  ) {}

  /**
   * Returns what `post` shows of the verified request `view`: its result, or a note that says why there is none.
   * Undefined if the source shows no results, or showed none when the post was sent.
   */
  get(post: Post, view: UtteranceView): ResultView | undefined {
    const stored = findPostedResult(this.outbox.store, post.id);
    if (!isVerified(view) || !this.#isAllowed(post, view) || (!stored && this.outbox.isPosted(post.id)))
      return undefined;
    const programs = hash("sha256", view.program ?? "");
    if (stored && stored.programs !== programs) return { notes: [formatPhrase("result.erased")] };
    if (stored?.content) return RESULT_VIEW_JSON.parse(stored.content);
    if (!stored) savePostedResult(this.outbox.store, { post: post.id, source: view.source, programs, content: null });
    this.#startQuery(post, view, programs, async (session) => {
      const { result } = await queryRealData(session, view.id, MAX_DISPLAY_QUERY_ROWS);
      return addQueryTime(buildResultView(result), session.clock());
    });
    return { notes: [formatPhrase("result.running")] };
  }

  /** Returns the latest provisional answer to `view`, and queries again if its leading readings have changed. */
  getProvisional(post: Post, view: UtteranceView): ResultView | undefined {
    if (!this.#isAllowed(post, view)) return undefined;
    const stored = findPostedResult(this.outbox.store, post.id);
    const readings = listLeadingReadings(view);
    const programs = hash("sha256", JSON.stringify(readings.map(({ program }) => program)));
    if (readings.length > 0 && stored?.programs !== programs)
      this.#startQuery(post, view, programs, (session) =>
        this.#provisionalQueue.add(async () =>
          buildProvisionalView((await queryLeadingReadings(session, view.id, MAX_DISPLAY_QUERY_ROWS)).readings),
        ),
      );
    return stored?.content ? RESULT_VIEW_JSON.parse(stored.content) : undefined;
  }

  /** Returns the query that post `id` waits for, if there is one. */
  findRunningQuery(id: number): Pick<RunningQuery, "holdsPost"> | undefined {
    return this.#running.get(id);
  }

  /** Waits for the queries that are running, and returns whether there were any. */
  async waitForQueries(): Promise<boolean> {
    return (await Promise.all(this.#running.values().map(({ finished }) => finished))).length > 0;
  }

  /** Abandons the running queries. Their posts are still due, so they run again after a restart. */
  close(): void {
    this.#isClosed = true;
    this.#provisionalQueue.clear();
  }

  #isAllowed(post: Post, { source }: UtteranceView): boolean {
    return isRealDataAllowedInChat(this.#openSession(post).scope, source);
  }

  #openSession({ channel }: Post): Session {
    return this.application.openChannelSession({ platform: this.outbox.platform, channel });
  }

  #startQuery(
    post: Post,
    { source }: UtteranceView,
    programs: string,
    query: (session: Session) => Promise<ResultView>,
  ): void {
    if (this.#running.has(post.id) || this.#isClosed) return;
    const markPostDue = (): void => {
      if (this.#isClosed) return;
      this.outbox.save({ ...this.outbox.get(post.id), dueAt: this.application.clock() });
      this.onPostDue?.();
    };
    const holdTimer = setTimeout(() => {
      running.holdsPost = false;
      Promise.try(markPostDue).catch(this.reportError);
    }, HOLD_MS).unref();
    const saveResult = createPostedResultWriter(this.outbox.store, source);
    const finished = query(this.#openSession(post))
      .catch((error) => (this.#isClosed ? undefined : buildFailureView(error, this.reportError)))
      .then((result) => {
        clearTimeout(holdTimer);
        this.#running.delete(post.id);
        if (!result || this.#isClosed) return;
        // If nothing is saved, the post runs its query again.
        saveResult({ post: post.id, programs, content: RESULT_VIEW_JSON.stringify(result) });
        markPostDue();
      })
      .catch(this.reportError);
    const running = { holdsPost: true, finished };
    this.#running.set(post.id, running);
  }
}

/** Only a `UserError` is safe to display. */
export function buildFailureView(error: unknown, reportError: (error: unknown) => void): ResultView {
  if (error instanceof UserError) return { notes: [formatUserError(error)] };
  reportError(error);
  return { notes: [formatPhrase("result.failed")] };
}
